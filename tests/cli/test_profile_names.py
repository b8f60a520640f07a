"""NVTX's ranges and the libraries' calls in drywarp profile."""

import json
import math
import shutil
import unittest

from profiling import ProfileTest
from support import DRYWARP, ROOT

RANGES = ROOT / "tests/cli/programs/ranges.cu"
NVCC = shutil.which("nvcc")

# Each range's count, launches and transfers, by its path.
NESTED = {
    "all": (1, 6, 1),
    "all/upload": (1, 0, 1),
    "all/step": (3, 6, 0),
    "all/step/solver:inner": (3, 3, 0),
    "all/step/solver:inner/reached é€😀": (3, 0, 0),
    "started": (1, 7, 0),
    "capture": (1, 0, 0),
    "replay": (1, 1, 0),
    "replay/solver:crossing": (1, 2, 0),
}

LINKED = """
int nvtxRangePushA(const char *name), nvtxRangePop(void);
int main(void) { nvtxRangePushA("linked"); return -nvtxRangePop(); }
"""


def by_path(ranges, parent=""):
    paths = {}
    for each in ranges:
        path = parent + ":".join(filter(None, (each["domain"], each["name"])))
        paths |= {path: each} | by_path(each["ranges"], path + "/")
    return paths


def counts(result):
    ranges = by_path(result.document["ranges"])
    return {path: (each["count"], each["launches"], each["transfers"]) for path, each in ranges.items()}


class Ranges(ProfileTest):
    def test_nesting_and_times(self):
        result = self.profile("nested", "--trace", "trace.json", program=(RANGES,))
        self.assertEqual(result.stdout, "0 1 1 0 -1\n")
        self.assertEqual(counts(result), NESTED)
        self.assertEqual(result.document["unmatched_range_ends"], 2)
        self.assertRegex(
            result.stderr, r"\n    step: 3 times, ~[\d.]+ us; 6 launches\n      solver: inner: 3"
        )
        launch = result.kernels["touch"]["estimates"]["nanoseconds"] // 9
        copy = result.document["transfers"][0]["estimated_nanoseconds"]
        self.assertEqual(result.document["ranges"][0]["estimated_nanoseconds"], copy + 6 * launch)

        events = self.read_json("trace.json")["traceEvents"]
        spans = [
            (each["name"], round(1000 * each["ts"]), round(1000 * each.get("dur", 0)))
            for each in events
            if "ts" in each
        ]
        self.assertIn(("all", 0, copy + 6 * launch), spans)
        self.assertIn(("solver: inner", copy + 3 * launch, launch), spans)
        self.assertIn(("reached é€😀", copy + 2 * launch, 0), spans)
        self.assertIn(("replay", copy + 7 * launch, launch), spans)
        self.assertIn({"name": "stream 3 (<b>side</b>)"}, [each["args"] for each in events])

    def test_without_the_profiler(self):
        self.assertEqual(self.drywarp("run", RANGES, "nested"), "-2 -2 -2 -2 -2\n")

    def test_names_stay_text(self):
        result = self.profile("names", "--html", "page.html", program=(RANGES,))
        names = [each["name"] for each in result.document["ranges"]]
        self.assertEqual(names, ["</script><img src=x>", r"\x1b[31m\x0a\xff%s", "x" * 200 + "...", "", ""])
        self.assertNotIn("\x1b", result.stderr)
        self.assertNotIn("<img", (self.folder / "page.html").read_text("utf-8"))

    def test_many_threads_names_and_levels(self):
        result = self.profile("crowd", program=(RANGES,))
        found = counts(result)
        self.assertEqual(
            [found[path] for path in ("main", "worker", "worker/brief")],
            [(1, 1, 0), (50, 50, 0), (10**6, 0, 0)],
        )
        self.assertEqual(sum(count for path, (count, *_) in found.items() if path.endswith("/inside")), 10000)
        self.assertGreater(found["main/(other names)/inside"][0], 5000)
        self.assertEqual(
            [result.document[key] for key in ("omitted_ranges", "unmatched_range_ends")], [1000 - 63, 0]
        )

    def test_a_forked_child_has_its_own(self):
        result = self.profile("fork", program=(RANGES,))
        self.assertEqual(counts(result), {"before": (1, 0, 0), "both": (2, 2, 0)})
        self.assertEqual(result.document["unmatched_range_ends"], 0)

    def test_the_library_of_cuda_12(self):
        self.drywarp("cc", self.write("linked.c", LINKED), "-lnvToolsExt", "-o", "linked")
        self.assertEqual(counts(self.profile("", program=("./linked",))), {"linked": (1, 0, 0)})
        self.assertEqual(self.execute(DRYWARP, "run", "./linked").returncode, 2)

    def test_the_users_headers_win(self):
        self.write("theirs/nvtx3/nvToolsExt.h", "#define THEIRS 0\n")
        source = self.write("a.c", "#include <nvToolsExt.h>\nint value = THEIRS;\n")
        for flag in ("-I", "-isystem"):
            self.drywarp("cc", "-c", flag, "theirs", source)

    @unittest.skipUnless(NVCC, "nvcc is not installed")
    def test_nvidias_headers(self):
        self.output_of(NVCC, "-cudart", "shared", RANGES, "-o", "program")
        result = self.profile("nested", program=("./program",))
        self.assertEqual((result.stdout, counts(result)), ("0 1 1 0 -1\n", NESTED))


class Calls(ProfileTest):
    def profile_calls(self, launches, *options, status=0):
        if not (self.folder / "calls").exists():
            self.drywarp("cc", ROOT / "tests/cli/programs/calls.c", "-lcublas", "-o", "calls")
        return self.profile(str(launches), *options, program=("./calls",), status=status)

    def test_figures_and_bounds(self):
        result = self.profile_calls(3, "--trace", "trace.json")
        large, small = result.document["library_calls"]
        # An H100 has 16,896 cores at 1.98 GHz, and 3,352 GB/s.
        self.assertEqual(
            large,
            {
                "function": "cublasSgemm",
                "sizes": [512, 256, 128],
                "calls": 1,
                "operations": 2 * 512 * 256 * 128,
                "unit": "f32",
                "read_bytes": 4 * (512 + 256) * 128,
                "written_bytes": 4 * 512 * 256,
                "roofline_nanoseconds": math.ceil(512 * 256 * 128 / (16896 * 1.98)),
                "bound": "compute",
            },
        )
        read, written = 4 * (100 * 3 + 3 * 20 + 100 * 20), 4 * 100 * 20
        bound = math.ceil((read + written) / 3352)
        keys = ("calls", "read_bytes", "written_bytes", "roofline_nanoseconds", "bound")
        self.assertEqual([small[key] for key in keys], [3, 3 * read, 3 * written, 3 * bound, "memory"])
        named = result.document["ranges"][0]
        self.assertEqual((named["library_calls"], named["roofline_nanoseconds"]), (3, 3 * bound))
        self.assertRegex(result.stderr, "roofline bound for the H100.*\n  cublasSgemm 512x256x128: 1 call")
        starts = [
            each["ts"] for each in self.read_json("trace.json")["traceEvents"] if each.get("cat") == "library"
        ]
        first = large["roofline_nanoseconds"]
        self.assertEqual(
            [round(1000 * start) for start in starts], [0, first, first + bound, first + 2 * bound]
        )

    def test_baselines(self):
        document = self.profile_calls(1).document
        self.write("base.json", json.dumps(document))
        self.profile_calls(1, "--baseline", "base.json")
        result = self.profile_calls(2, "--baseline", "base.json", status=1)
        self.assertIn("function cublasSgemm: calls grew from 2 to 3", result.stderr)
        # One from before there were library calls says nothing about them.
        self.write("base.json", json.dumps({"version": 1, "kernels": []}))
        self.assertNotIn("function", self.profile_calls(1, "--baseline", "base.json", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
