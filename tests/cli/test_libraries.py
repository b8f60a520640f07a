"""What our libraries have in common: how they link, and what `run` and `check` make of their calls."""

import unittest

from checking import LIBRARY_BUGS, CheckTest
from support import BUILD, CommandTest

LIBRARIES = BUILD / "lib/drywarp"
# The prefix of the exports, and whether they carry the soname as their version.
SONAMES = {
    "libcublas.so.12": ("cublas", True),
    "libcublas.so.13": ("cublas", True),
    "libcublasLt.so.12": ("cublasLt", True),
    "libcublasLt.so.13": ("cublasLt", True),
    "libcufft.so.11": ("cufft", True),
    "libcufft.so.12": ("cufft", True),
    "libcurand.so.10": ("curand", True),
    "libnccl.so.2": ("p?nccl", False),
    "libnvidia-ml.so.1": ("nvml", False),
}
PRINT_VERSION = """#include <stdio.h>
int curandGetVersion(int *);
int main(void) { int version = 0; curandGetVersion(&version); printf("%d", version > 1); }
"""


class Linking(CommandTest):
    def test_each_exports_only_its_own_names_and_needs_no_optional_package(self):
        for soname, (prefix, is_versioned) in SONAMES.items():
            with self.subTest(soname):
                lines = self.output_of("nm", "-D", "--defined-only", LIBRARIES / soname).splitlines()
                names = [line.split()[2] for line in lines if line.split()[1] != "A"]
                self.assertGreater(len(names), 20)
                for name in names:
                    self.assertRegex(name, rf"^{prefix}\w+" + (f"@@{soname}$" if is_versioned else "$"))
                headers = self.output_of("readelf", "-d", LIBRARIES / soname)
                self.assertIn(f"soname: [{soname}]", headers)
                self.assertNotRegex(headers, "NEEDED.*(blas|ucp|ucs|pmix|mpi|LLVM)")

    def test_we_win_over_rpath(self):
        self.write("other.c", "int curandGetVersion(int *version) { return *version = 1; }")
        self.output_of("gcc", "-shared", "-Wl,-soname,libcurand.so.10", "other.c", "-o", "libcurand.so.10")
        flags = [f"-Wl,--disable-new-dtags,-rpath,{self.folder}", "-o", "program"]
        self.output_of("gcc", self.write("main.c", PRINT_VERSION), "libcurand.so.10", *flags)
        self.assertEqual(self.output_of("./program"), "0")
        self.assertEqual(self.drywarp("run", "./program"), "1")

    def test_a_static_library_is_the_shared_one(self):
        self.drywarp(
            "cc", self.write("main.c", PRINT_VERSION), "-lcurand_static", "-lculibos", "-o", "program"
        )
        self.assertEqual(self.output_of("./program"), "1")


class Calls(CheckTest):
    def found(self, parts):
        return self.check(parts, program=[LIBRARY_BUGS])

    def test_correct_calls_draw_nothing(self):
        result = self.found("clean waited halves")
        self.assertEqual((result.stdout, result.stderr), ("cudaSuccess\n", "drywarp: 0 errors, 0 warnings\n"))

    def test_each_mistake_is_one_finding_on_its_line(self):
        for part, outline, words in [
            (
                "leading",
                "out-of-bounds gemm",
                "cublasSgemm reads A (16 times 64 bytes, 68 bytes apart) running 60",
            ),
            ("short", "api gemm", "cublasSgemm failed with CUBLAS_STATUS_INVALID_VALUE"),
            ("wild", "out-of-bounds gemm", "in no allocation"),
            ("freed", "use-after-free gemm", "that has been freed"),
            ("beta", "uninitialized gemm", "cublasSgemm reads C, which nothing wrote"),
            ("padding", "uninitialized gemm", "a part of which nothing wrote"),
            ("stream", "race fill gemm", "two streams"),
            ("overlap", "race halves halves", "two streams both write at offset 32"),
            ("replay", "race fill replay", "two streams"),
            ("early", "race early gemm", "the host and a stream"),
            ("batch", "out-of-bounds batch", "no device address"),
            ("transform", "out-of-bounds transform", "running 8 bytes over the end"),
            ("generate", "out-of-bounds generate", "running 1024 bytes over the end"),
            ("reduce", "out-of-bounds reduce", "running 3072 bytes over the end"),
        ]:
            with self.subTest(part):
                result = self.found(part)
                self.assertEqual(result.outlines, [outline], result.stderr)
                self.assertIn(words, result.findings[0]["message"])
                self.assertEqual(result.returncode, part != "padding")

    def test_run_forgives_what_a_gpu_does_and_nothing_else(self):
        for part, error in [
            ("leading", "Success"),
            ("wild", "ErrorIllegalAddress"),
            ("batch", "ErrorIllegalAddress"),
        ]:
            self.assertEqual(self.drywarp("run", LIBRARY_BUGS, part), f"cuda{error}\n")


if __name__ == "__main__":
    unittest.main()
