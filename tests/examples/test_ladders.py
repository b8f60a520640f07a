"""The ladders' READMEs, the command line that their steps share, and examples/measure.py."""

import json
import shutil
import sys
import unittest

from joined import measure
from support import DRYWARP, CommandTest

# It builds a step that prints the times in the source's last line, or fails if there are none.
NVCC = """#!/bin/sh
echo "$@" >>"$HOME/builds"
for output; do :; done
times=$(tail -n 1 "$2")
printf '#!/bin/sh\\nprintf "size 8: right\\\\ntime: %s\\\\nsize 64: right\\\\ntime: %s\\\\n"\\n' \\
    "0.0010 ms, 1 GB/s, 0.00 TFLOP/s" "$times" >"$output"
chmod +x "$output"
[ -n "$times" ]
"""
SOURCES = {
    "1-slow.cu": '#include "problem.cuh"\n0.4000 ms, 1500 GB/s, 0.25 TFLOP/s',
    "2-dense.cu": '#include "problem-dense.cuh"\n// Build with: -arch=sm_90a\n2.5 ms, 80 GB/s, 45.0 TFLOP/s',
    "reference.cu": "0.3000 ms, 3000 GB/s, 0.00 TFLOP/s",
    "reference-dense.cu": '#include "problem-dense.cuh"\n2.2500 ms, 89 GB/s, 50.00 TFLOP/s',
}
TABLE = "Text.\n\n| [1-slow.cu](1-slow.cu) | `a` | b | {} |\n| [2-dense.cu](2-dense.cu) | c | d | {} |\n"


class Readmes(unittest.TestCase):
    def test_each_has_a_row_for_each_step(self):
        for ladder in measure.ladders():
            text = (measure.EXAMPLES / ladder / "README.md").read_text()
            listed = sorted(row["file"] for row in measure.ROW.finditer(text))
            self.assertEqual(listed, sorted(each.path.name for each in measure.programs_of(ladder)), ladder)

    def test_the_index_links_to_each(self):
        text = (measure.EXAMPLES / "README.md").read_text()
        for ladder in measure.ladders():
            self.assertIn(f"]({ladder})", text)


class Steps(CommandTest):
    def test_sizes_times_and_a_wrong_result(self):
        step = (measure.EXAMPLES / "gemv/1-thread-per-row.cu").read_text()
        source = self.write("step.cu", step.replace("y[row] = sum", "y[row] = sum + (row == 69)"))
        self.drywarp("cc", f"-I{measure.EXAMPLES}/gemv", source, "-o", "step")
        self.assertEqual(self.drywarp("run", "./step", "5"), "size 5 x 5: right\nPASSED\n")
        timings = measure.TIMING.findall(self.drywarp("run", "./step", "--time", "5", "7"))
        self.assertEqual([size for size, *_ in timings], ["5 x 7"])
        for arguments, status, phrase in (
            ([], 1, "element 69 is"),
            (["65536"], 1, "more than 2^30 elements"),
            (["0"], 2, "Usage"),
            (["1", "2", "3"], 2, "Usage"),
            (["--fast"], 2, "Usage"),
        ):
            result = self.execute(DRYWARP, "run", "./step", *arguments)
            self.assertEqual(result.returncode, status, arguments)
            self.assertIn(phrase, result.stdout + result.stderr)


class Measuring(CommandTest):
    """The card is drywarp's, and the compiler a script."""

    def setUp(self):
        super().setUp()
        self.environment["PATH"] = f"{self.write('bin/nvcc', NVCC, 0o755).parent}:{self.environment['PATH']}"
        shutil.copy(measure.__file__, self.folder)
        for name, text in SOURCES.items():
            self.write(f"sample/{name}", text)
        self.command = [sys.executable, "measure.py"]

    def assert_fails(self, command, phrase, **variables):
        result = self.execute(*command, **variables)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn(phrase, result.stderr)
        self.assertNotIn("Traceback", result.stderr)
        return result.stdout

    def test_measures_saves_and_rewrites(self):
        table = self.drywarp("run", "--device", "A100", *self.command, "--save", "times.json")
        self.assertRegex(
            table, r"A100.*\nsample/1-slow.cu +64 +0.4000 +1500 +0.25 +50.0%\n.*2-dense.* 90.0%\n"
        )
        builds = (self.folder / "builds").read_text()
        self.assertIn("1-slow.cu -std=c++17 -arch=sm_80 -o", builds)
        self.assertIn("2-dense.cu -std=c++17 -arch=sm_90a -o", builds)
        saved = json.loads((self.folder / "times.json").read_text())
        self.assertEqual(saved["steps"]["sample/1-slow.cu"]["medium"]["milliseconds"], 0.001)

        readme = self.write("sample/README.md", TABLE.format("", "1 ms, 1 TFLOP/s"))
        self.assertEqual(self.output_of(*self.command, "--load", "times.json", "--readmes"), table)
        self.assertEqual(readme.read_text(), TABLE.format("0.400 ms, 1,500 GB/s", "2.50 ms, 45.0 TFLOP/s"))

    def test_goes_on_after_a_step_that_fails(self):
        self.write("sample/1-slow.cu", "\n")
        self.assertIn("90.0%", self.assert_fails([DRYWARP, "run", *self.command], "sample/1-slow.cu failed"))

    def test_says_what_is_missing(self):
        self.assert_fails(self.command, "nvcc is not in PATH", PATH=self.temporary)
        self.assert_fails([DRYWARP, "run", *self.command], "no GPU", CUDA_VISIBLE_DEVICES="")
        self.assert_fails([*self.command, "other"], "no ladder 'other'")
        self.assert_fails(
            [*self.command, "--load", self.write("list.json", "[]")], "no file that --save wrote"
        )


if __name__ == "__main__":
    unittest.main()
