"""When and how kernels are compiled, as the map for `perf` shows it."""

import re
import unittest
from pathlib import Path

from support import DRYWARP, HELLO, CommandTest


class Compiling(CommandTest):
    def mapped_by(self, *arguments, **variables):
        """The entries of the map that a run leaves, or None."""
        with self.start(DRYWARP, "run", *arguments, **variables) as process:
            _, errors = process.communicate()
        path = Path(f"/tmp/perf-{process.pid}.map")
        self.addCleanup(path.unlink, missing_ok=True)
        self.assertEqual((process.returncode, errors), (0, ""))
        if not path.exists():
            return None
        lines = path.read_text().splitlines()
        return [re.fullmatch(r"[0-9a-f]+ [1-9a-f][0-9a-f]* (.+)", line)[1] for line in lines]

    def test_names_for_perf(self):
        self.assertIsNone(self.mapped_by(HELLO))
        self.assertEqual(self.mapped_by("--perf", HELLO), ["greet() [4x1x1]"])


if __name__ == "__main__":
    unittest.main()
