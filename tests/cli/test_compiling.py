"""When and how kernels are compiled, as the map for `perf` shows it."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import DRYWARP, ROOT, CommandTest

PROGRAM = ROOT / "tests/cli/programs/compiling.cu"
QUICK, OPTIMIZED = "add(int*) [32x1x1.quick]", "add(int*) [32x1x1]"


class Compiling(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.program = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "compiling"
        subprocess.run([DRYWARP, "cc", "-O2", PROGRAM, "-o", cls.program], check=True)

    def compiled(self, *arguments, perf="1", **variables):
        """The entries of the map that a run leaves, or None."""
        with self.start(self.program, *arguments, DRYWARP_PERF=perf, **variables) as process:
            output, errors = process.communicate(timeout=60)
        path = Path(f"/tmp/perf-{process.pid}.map")
        self.addCleanup(path.unlink, missing_ok=True)
        self.assertEqual((process.returncode, output, errors), (0, "", ""))
        if not path.exists():
            return None
        lines = path.read_text().splitlines()
        return [re.fullmatch(r"[0-9a-f]+ [1-9a-f][0-9a-f]* (.+)", line)[1] for line in lines]

    def test_no_map_unless_asked_for(self):
        self.assertIsNone(self.compiled("tiny", perf=""))

    def test_a_large_launch_gets_optimized_code_which_the_cache_then_prefers(self):
        self.assertEqual(self.compiled("tiny"), [QUICK])
        self.assertEqual(self.compiled("tiny", "large"), [QUICK, OPTIMIZED])
        self.assertEqual(self.compiled("tiny"), [OPTIMIZED])
        self.assertEqual(self.compiled("large", DRYWARP_TIER="quick"), [QUICK])
        self.assertEqual(self.compiled("tiny"), [OPTIMIZED])

    def test_a_fixed_tier(self):
        self.assertEqual(self.compiled("large", DRYWARP_TIER="quick"), [QUICK])
        self.assertEqual(self.compiled("tiny", DRYWARP_TIER="optimized"), [OPTIMIZED])
        self.assertIn("DRYWARP_TIER", self.execute(self.program, "tiny", DRYWARP_TIER="best").stderr)

    def test_many_tiny_launches_make_a_kernel_hot(self):
        self.assertEqual(self.compiled("often"), [QUICK, OPTIMIZED])

    def test_a_block_changes_its_tier_as_it_runs(self):
        self.assertEqual([name.endswith(".quick]") for name in self.compiled("poll")], [True, False])

    def test_only_a_bounded_loop_is_quick(self):
        self.assertEqual(self.compiled("bounded"), ["share(int*) [32x1x1.quick]"])
        self.assertEqual(self.compiled("loop"), ["iterate(int*, int) [32x1x1]"])

    def test_queued_kernels_keep_their_order(self):
        for threads in ("1", "4"):
            self.assertEqual(len(self.compiled("queue", DRYWARP_THREADS=threads, DRYWARP_CACHE_SIZE="0")), 24)

    def test_an_exit_lets_the_compiler_finish(self):
        self.assertEqual(len(self.compiled("exit")), 24)


if __name__ == "__main__":
    unittest.main()
