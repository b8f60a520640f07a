"""NVTX's ranges in drywarp profile."""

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
        self.assertRegex(result.stderr, r"\n    step: 3 times, ~[\d.]+ us; 6 launches\n      solver: inner: 3")
        launch = result.kernels["touch"]["estimates"]["nanoseconds"] // 9
        copy = result.document["transfers"][0]["estimated_nanoseconds"]
        self.assertEqual(result.document["ranges"][0]["estimated_nanoseconds"], copy + 6 * launch)

        events = self.read_json("trace.json")["traceEvents"]
        spans = [(each["name"], round(1000 * each["ts"]), round(1000 * each.get("dur", 0))) for each in events if "ts" in each]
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
        self.assertEqual([found[path] for path in ("main", "worker", "worker/brief")], [(1, 1, 0), (50, 50, 0), (10**6, 0, 0)])
        self.assertEqual(sum(count for path, (count, *_) in found.items() if path.endswith("/inside")), 10000)
        self.assertGreater(found["main/(other names)/inside"][0], 5000)
        self.assertEqual([result.document[key] for key in ("omitted_ranges", "unmatched_range_ends")], [1000 - 63, 0])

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


if __name__ == "__main__":
    unittest.main()
