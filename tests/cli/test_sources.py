"""`drywarp run FILE.cu`: when it compiles, and when it uses its cache."""

import shutil
import signal
import unittest

from support import DRYWARP, CommandTest

SOURCE = """\ufeff// Größe, ∑\r
#ifdef __CUDA_ARCH__\r
#include "only $on #device.h"\r
#else\r
#define VALUE 0\r
#endif\r
__global__ void kernel() { printf("%d \\\r
é\\n", VALUE); }\r
int main(int count, char **arguments) {\r
    kernel<<<1, 1>>>();\r
    return cudaDeviceSynchronize() + (count > 1 ? atoi(arguments[1]) : 0);\r
}\r
"""


class Sources(CommandTest):
    def test_a_source_gets_all_that_its_card_has(self):
        text = "#ifdef __CUDA_ARCH_FEAT_SM90_ALL\n#define NAME 1\n#else\n#define NAME 0\n#endif\n"
        text += '__global__ void kernel() { printf("%d", NAME); }\n'
        source = self.write("own.cu", text + "int main() { kernel<<<1, 1>>>(); cudaDeviceSynchronize(); }")
        for device, has_hopper in [("H100", "1"), ("RTX5090", "0")]:
            self.assertEqual(self.drywarp("run", "--device", device, source), has_hopper)

    def replace_compiler(self, script):
        self.write("bin/clang++-19", f"#!/bin/sh\n{script}\n", 0o755)
        self.environment["PATH"] = f"{self.folder}/bin:{self.environment['PATH']}"

    def setUp(self):
        super().setUp()
        self.source = self.write("my work/a file.CU", SOURCE)
        self.header = self.write("my work/only $on #device.h", "#define VALUE 1")
        self.replace_compiler(f'touch compiled; exec {shutil.which("clang++-19")} "$@"')

    def assert_run(self, value, compiles):
        mark = self.folder / "compiled"
        mark.unlink(missing_ok=True)
        self.assertEqual((self.drywarp("run", self.source), mark.exists()), (f"{value} é\n", compiles))

    def test_the_cache_follows_what_the_compiler_read(self):
        self.assert_run(1, compiles=True)
        self.assert_run(1, compiles=False)
        self.assertEqual(self.execute(DRYWARP, "run", self.source, "9").returncode, 9)
        self.header.write_text("#define VALUE 2")
        self.assert_run(2, compiles=True)
        self.header.write_text("#define VALUE 1")
        self.assert_run(1, compiles=False)

        entries = [path for path in (self.folder / ".cache/drywarp").rglob("*") if path.is_file()]
        self.assertTrue(entries)
        for entry in entries:
            entry.write_bytes(entry.read_bytes()[:-9])
        self.assert_run(1, compiles=True)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_two_at_once(self):
        with self.start(DRYWARP, "run", self.source) as other:
            self.assertEqual(self.drywarp("run", self.source), "1 é\n")
            self.assertEqual(other.communicate(), ("1 é\n", ""))
        self.assert_run(1, compiles=False)

    def test_a_home_that_cannot_hold_a_cache(self):
        self.environment["HOME"] = self.write("not a folder", "")
        self.assert_run(1, compiles=True)

    def test_a_source_with_an_error_does_not_run(self):
        self.header.unlink()
        result = self.execute(DRYWARP, "run", self.source)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("device.h' file not found", result.stderr)

    def test_a_signal_while_compiling(self):
        self.replace_compiler('case "$*" in *--cuda-device-only*) echo started ;; esac; exec sleep 100')
        with self.start(DRYWARP, "run", self.source) as process:
            process.stdout.readline()
            process.terminate()
            # The streams end only when no compiler is left to hold them.
            self.assertEqual(process.communicate(timeout=50), ("", ""))
        self.assertEqual(process.returncode, -signal.SIGTERM)
        self.assertEqual(list(self.temporary.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
