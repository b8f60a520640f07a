"""cuBLAS beside the program's OpenBLAS, at exit, at its limits and under the checker. See cublas.cu."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from libraries import HERE
from support import DRYWARP, CommandTest


class Cublas(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.program = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "cublas"
        subprocess.run([DRYWARP, "cc", HERE / "cublas.cu", "-lcublas", "-o", cls.program], check=True)

    def test_many_callers_leave_the_programs_openblas_alone(self):
        output = self.drywarp("run", "--threads", "4", self.program, "threads")
        self.assertEqual(output, "0 wrong, 0 threads more in the program's OpenBLAS\n")

    def test_exit_while_calls_run(self):
        result = self.execute(DRYWARP, "run", self.program, "leave_early")
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_refusals_name_their_cause(self):
        result = self.execute(DRYWARP, "run", self.program, "refusals")
        self.assertEqual(result.stdout.split(), ["CUBLAS_STATUS_NOT_SUPPORTED", "cudaErrorLaunchFailure"])
        self.assertIn("more than 31 bits", result.stderr)
        self.assertIn("cublasSgetrsBatched: a pivot is not the number of a row", result.stderr)

    def test_the_checker_knows_triangles_and_leading_dimensions(self):
        errors = self.execute(DRYWARP, "check", self.program, "mistakes").stderr
        self.assertEqual(
            re.findall(r"([\w-]+): (cublas\w+) \w+ (\w+)", errors),
            [("uninitialized", "cublasSsymv", "A"), ("out-of-bounds", "cublasSger", "A")],
        )


if __name__ == "__main__":
    unittest.main()
