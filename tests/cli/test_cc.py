"""`drywarp cc`: nvcc's flags, its phases, and its errors."""

import re
import shlex
import struct
import unittest

from support import BUILD, DRYWARP, GREETING, HELLO, ROOT, CommandTest

ARITHMETIC = """
__global__ void kernel(float *x) {
    x[0] = x[1] * x[2] + x[3];
    x[4] = sqrtf(x[4]) / sinf(x[5]);
    x[6] = __shfl_xor_sync(~0U, make_float2(x[6], 0).x, __vadd2(threadIdx.x, 1)) + erfinv((double)x[7]);
}
"""
SAVED_PTX = """\ufeff// Größe ∑\r
.version 8.0\r
.target sm_80\r
.address_size 64\r
/* é */ .visible .global .u32 seven = 7;\r
"""
LOADER = """
#include <cuda.h>
#include <stdio.h>
int main(int count, char **arguments) {
    static char image[4096];
    CUcontext context;
    CUmodule modules[2];
    if (!fread(image, 1, sizeof image - 1, fopen(arguments[1], "rb")) || cuInit(0) ||
        cuCtxCreate(&context, 0, 0) || cuModuleLoad(modules, arguments[1]) ||
        cuModuleLoadData(modules + 1, image))
        return 1;
    for (int i = 0, value; i < 2; i++) {
        CUdeviceptr address;
        if (cuModuleGetGlobal(&address, NULL, modules[i], "seven") || cuMemcpyDtoH(&value, address, 4))
            return 2;
        printf("%d ", value);
    }
}
"""
OPENMP = """
#include <omp.h>
#include <stdio.h>
int main(void) {
    int seen = 0;
#pragma omp parallel num_threads(3) reduction(| : seen)
    seen = 1 << omp_get_thread_num();
    printf("%d", seen);
}
"""
ATTRIBUTES = """
template <int size> __global__ void __cluster_dims__(size, 3U) clustered() {}
template __global__ void clustered<2>();
template __global__ void clustered<4>();
struct Table { int values[64]; };
__device__ __noinline__ int look_up(const Table *table, int index) { return table->values[index]; }
extern "C" __global__ void __maxnreg__(24)
frugal(int *out, const __grid_constant__ Table table, __grid_constant__ const int index) {
    *out = look_up(&table, index);
}
"""


class Flags(CommandTest):
    def commands(self, *flags):
        """The commands that building a C program runs, as -v shows them."""
        result = self.execute(
            DRYWARP, "cc", "-v", *flags, self.write("main.c", "int main(void) { return 0; }")
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return [shlex.split(line)[1:] for line in result.stderr.splitlines()]

    def expand(self, text, *flags):
        return self.drywarp("cc", "-E", "-Xcompiler=-P", self.write("text.c", text), *flags).split()

    def test_help_and_version(self):
        self.assertRegex(
            self.drywarp("cc", "--help"), r"(?s)Usage: drywarp cc.*-Xcompiler.*no effect.*-Xptxas"
        )
        self.assertRegex(self.drywarp("cc", "-V"), r"drywarp cc \d")

    def test_spellings_of_a_value(self):
        flags = [
            "-DA=1",
            "-D",
            "B=2",
            "-D=C=3",
            "--define-macro",
            "D=4",
            "--define-macro=E=5,F=6",
            "-DG",
            "-UG",
        ]
        self.assertEqual(self.expand("A B C D E F G", *flags), [*"123456G"])
        self.assertEqual(self.expand("A B", '-DA="x,y"', r"-DB=p\,q"), ['"x,y"', "p,q"])
        self.assertEqual(self.expand("A B C", "-Xcompiler", "-DA=1,-DB=2 '-DC=x y'"), [*"12xy"])

    def test_headers(self):
        self.write("my headers/a.h", "first")
        self.write("system/b.h", "second")
        self.write("forced.h", "forced")
        flags = ["-Imy headers", "-isystem", "system", "-include", "forced.h"]
        self.assertEqual(self.expand("#include <a.h>\n#include <b.h>", *flags), ["forced", "first", "second"])

    def test_a_toolkits_headers_are_passed_over(self):
        self.write("toolkit/crt/host_defines.h", "")
        self.write("toolkit/math_constants.h", "#error the toolkit's")
        self.assertEqual(self.expand("#include <math_constants.h>\nCUDART_ONE_F", "-Itoolkit"), ["1.0f"])

    def test_options_files(self):
        self.write("flags", '\ufeff-DA=1\r\n"-DB=x y"\r\n')
        self.assertEqual(self.expand("A B", "--options-file", "flags"), [*"1xy"])
        self.write("more flags", "-DC=2")
        self.assertEqual(self.expand("A C", "-optf=flags,more flags"), [*"12"])
        self.assert_refused(["cc", "-optf", self.write("loop", "-optf loop")], "nest")

    def test_flags_from_the_environment(self):
        self.environment |= {"NVCC_PREPEND_FLAGS": "-DA=1 -DB=1", "NVCC_APPEND_FLAGS": "-UC"}
        self.assertEqual(self.expand("A B C", "-UB", "-DC=1"), [*"1BC"])

    def test_cccl_is_found(self):
        places = {
            "DRYWARP_CCCL": "include/cccl",
            "CONDA_PREFIX": "targets/x86_64-linux/include/cccl",
            "VIRTUAL_ENV": "lib/python3.12/site-packages/nvidia/cu13/include/cccl",
        }
        for variable, below in places.items():
            self.write(f"{variable} folder/{below}/thrust/version.h", variable)
            self.environment[variable] = self.folder / f"{variable} folder"
        for variable in places:
            self.assertEqual(self.expand("#include <thrust/version.h>"), [variable])
            del self.environment[variable]
        result = self.execute(DRYWARP, "cc", self.write("a.c", "#include <thrust/absent.h>"))
        self.assertRegex(result.stderr, r"(?s)thrust/absent.h.*\ndrywarp: .*CCCL.*DRYWARP_CCCL")

    def test_headers_that_only_repeat_the_runtime_s(self):
        text = "#include <device_launch_parameters.h>\n#include <sm_60_atomic_functions.h>\nCUDART_VERSION"
        self.assertEqual(self.expand(text)[-1], "13000")

    def test_all_headers_get_on_together(self):
        # cuBLAS has two interfaces, which exclude each other.
        names = sorted(path.name for path in (ROOT / "include").glob("*.h") if path.name != "cublas.h")
        source = self.write("all.cu", "".join(f"#include <{name}>\n" for name in names))
        result = self.execute(DRYWARP, "cc", "-E", source, "-o", "all.ii", "-Xcompiler", "-Wsystem-headers")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotRegex(result.stderr, r"include/drywarp/.*macro redefined")

    def test_a_missing_header_of_the_toolkit_is_explained(self):
        for header, phrase in [("cudnn_absent.h", "lacks the part"), ("nvtx3/absent.h", "NVTX package")]:
            result = self.execute(DRYWARP, "cc", self.write("a.c", f"#include <{header}>"))
            self.assertRegex(result.stderr, f"(?s){header}.*\ndrywarp: .*{phrase}")

    def test_who_gets_what(self):
        flags = (
            "-O2 -g -arch=sm_70 -gencode arch=compute_80,code=sm_80 -m64 -t0 -lm -lcudart_static -L/somewhere"
        )
        extra = "-Xlinker -z,now -default-stream per-thread -forward-unknown-to-host-compiler -fno-common"
        compiler, linker = self.commands(*flags.split(), *extra.split())
        self.assertLessEqual(
            {"-O2", "-g", "-fno-common", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"}, set(compiler)
        )
        self.assertIn("-l m -L /somewhere -Xlinker -z -Xlinker now", " ".join(linker))
        self.assertIn("-l:libcudart.so.13", linker)
        self.assertNotIn("-l:libcudart.so.13", self.commands("-cudart", "none")[1])
        self.assertEqual(self.output_of("./a.out"), "")

    def test_flags_that_were_meant_for_gcc(self):
        flags = "-fno-gnu-unique,-fopt-info-vec,-flto=auto,-fipa-pta,-std=c++17,-fno-common"
        compiler, _ = self.commands("-O5", "-Xcompiler", flags)
        self.assertEqual(set(compiler) & {*flags.split(","), "-O3"}, {"-fno-common", "-O3"})
        result = self.execute(DRYWARP, "cc", "main.c", "-Xcompiler", "-fnonsense")
        self.assertEqual(result.returncode, 1)
        self.assertIn("'-fnonsense'", result.stderr)

    def test_a_host_compiler_of_mpi_gives_its_flags(self):
        wrapper = self.write(
            "mpicxx", '#!/bin/sh\n[ "$1" = -show ] && echo g++ -I/mpi -Wl,-z -Wl,now -lm', 0o755
        )
        compiler, linker = self.commands("-ccbin", wrapper)
        self.assertIn("-I/mpi", compiler)
        self.assertIn("-Wl,-z -Wl,now -lm", " ".join(linker))
        self.assert_refused(["cc", "main.c", "-ccbin=/absent/mpicc"], "'/absent/mpicc -show'")

    def test_objects_where_nothing_is_linked(self):
        self.drywarp("cc", "-c", self.write("a.c", "int a;"))
        self.drywarp("cc", "-c", self.write("b.c", "int main(void) {}"), "a.o", "-lm", "-o", "c.o")
        self.drywarp("cc", "-run", "c.o")
        self.assert_refused(["cc", "-c", "a.o"], "'a.o' is not a source")

    def test_the_macros_of_nvcc(self):
        self.assertEqual(self.expand("__NVCC__ __CUDACC_VER_MAJOR__ __CUDACC__"), ["1", "13", "__CUDACC__"])
        self.assertEqual(self.expand("__NVCC__", "-U__NVCC__"), ["__NVCC__"])

    def test_openmp_with_the_library_of_gcc(self):
        self.drywarp("cc", "-c", "-Xcompiler", "-fopenmp", self.write("threads.c", OPENMP))
        self.drywarp("cc", "threads.o", "-lgomp")
        self.assertEqual(self.output_of("./a.out"), "7")
        self.drywarp("build", "--nvcc=none", "gcc", "threads.o", "-fopenmp", "-lcudart")
        self.assertEqual(self.output_of("./a.out"), "7")

    def test_integers_wrap_in_host_code(self):
        self.write("a.c", "int main(int count, char **words) { return count + 0x7fffffff > count; }")
        self.drywarp("cc", "-O3", "-w", "-run", "a.c")

    def test_run(self):
        source = self.write("echo.c", "int puts(const char *); int main(int n, char **v) { puts(v[n - 1]); }")
        self.assertEqual(self.drywarp("cc", source, "-run", "-run-args", "a,b"), "b\n")

    def test_refusals(self):
        self.write("a.cu", "")
        self.write("b.cpp", "")
        self.assert_refused(["cc"], "no input files")
        for flag in ("--frobnicate", "-march=native", "-Wall", "-"):
            self.assert_refused(["cc", "a.cu", flag], f"unknown flag '{flag}'")
        self.assert_refused(["cc", "a.cu", "-o"], "-o needs a value")
        self.assert_refused(["cc", "a.cu", "-c=1"], "-c takes no value")
        self.assert_refused(["cc", "a.cu", "-std=c++99"], "c++17", "'c++99'")
        self.assert_refused(["cc", "a.cu", "-ltoir"], "-ltoir is not supported")
        for name in ("sm_7", "sm_80a", "90", "sm_90x", "sm_"):
            self.assert_refused(["cc", "a.cu", f"-arch={name}"], f"unknown architecture '{name}'")
        self.assert_refused(["cc", "a.cu", "-gencode", "code=sm_80"], "-gencode takes arch=")
        self.assert_refused(["cc", self.write("a.ptx", "")], "a.ptx", "-fatbin")
        self.assert_refused(["cc", "a.cu"], "DRYWARP_CCCL", "/absent", DRYWARP_CCCL="/absent")
        self.assert_refused(["cc", "absent.cu"], "'absent.cu'", "No such file")
        self.assert_refused(["cc", "a.cu", "-o", "./a.cu"], "both an input and the output")
        self.assert_refused(["cc", "-c", "a.cu", "b.cpp", "-o", "c.o"], "-o names one file")
        self.assert_refused(["cc", "-ptx", "b.cpp"], "'b.cpp' is not a CUDA source")
        self.assert_refused(["cc", self.write("notes.txt", "")], "notes.txt", "-x")
        self.assert_refused(["cc", "a.cu"], "clang++-19", "install", PATH="/absent")
        self.assert_refused(["cc", "a.cu"], "temporary folder", TMPDIR="/absent")


class DeviceCode(CommandTest):
    def ptx(self, *flags):
        self.drywarp("cc", "-ptx", self.write("kernel.cu", ARITHMETIC), *flags)
        return (self.folder / "kernel.ptx").read_text()

    def test_defaults_and_line_information(self):
        ptx = self.ptx("-lineinfo")
        for text in (".target sm_90", "fma.rn.f32", "div.rn.f32", "sqrt.rn.f32", ".loc", 'kernel.cu"'):
            self.assertIn(text, ptx)
        self.assertNotIn(".ftz", ptx)
        self.assertNotRegex(ptx, r"\.file.*include")

    def test_the_choice_of_a_target(self):
        several = "-gencode arch=compute_75,code=sm_75 -gencode=arch=compute_86,code=[sm_86,compute_86]"
        cases = [
            ("", "T4", "75"),
            ("-arch=native", "RTX5090", "90"),
            ("-arch all-major", "A100", "80"),
            ("-arch=sm_80 -arch=compute_52 -code=sm_61", "H100", "52"),
            (f"{several} -gencode arch=compute_120,code=sm_120", "H100", "86"),
            (several, "A100", "75"),
            (several, "V100", "75"),
            ("-gencode arch=compute_90a,code=sm_90a -gencode arch=compute_90,code=lto_90", "H100", "90a"),
        ]
        for flags, card, target in cases:
            arguments = ["cc", "-v", "-ptx", self.write("a.cu", ""), *flags.split()]
            shown = self.execute(DRYWARP, *arguments, DRYWARP_DEVICE=card, PATH="/absent").stderr
            self.assertIn(f" --cuda-gpu-arch=sm_{target} ", shown, (flags, card))

    def test_the_target_reaches_the_source_and_the_ptx(self):
        self.write(
            "a.cu",
            "#ifdef __CUDA_ARCH_FEAT_SM90_ALL\n__device__ int specific;\n#endif\n"
            "__device__ int arch = __CUDA_ARCH__;",
        )
        self.assertRegex(
            self.drywarp("cc", "-ptx", "-arch=sm_61", "a.cu", "-o", "-"), r"(?s)sm_61\n.*arch = 610"
        )
        self.assertRegex(
            self.drywarp("cc", "-ptx", "-arch=sm_90a", "a.cu", "-o", "-"),
            r"(?s)sm_90a\n.*specific.*arch = 900",
        )
        result = self.execute(DRYWARP, "cc", "-ptx", "-arch=sm_120", "a.cu", "-o", "-")
        self.assertIn("arch = 900", result.stdout)
        self.assertRegex(result.stderr, "warning: .*sm_90.*sm_120")

    def test_attributes_that_clang_lacks(self):
        self.write("a.cu", ATTRIBUTES)
        self.drywarp("cc", "-ptx", "-lineinfo", "-MMD", "a.cu")
        ptx = (self.folder / "a.ptx").read_text()
        entries = dict(re.findall(r"(?s)\.entry (\w+)\(.*?\)\n(.*?)\{", ptx))
        self.assertEqual(
            {name: text.split() for name, text in entries.items()},
            {
                "_Z9clusteredILi2EEvv": [".explicitcluster", ".reqnctapercluster", "2,", "3"],
                "_Z9clusteredILi4EEvv": [".explicitcluster", ".reqnctapercluster", "4,", "3"],
                "frugal": [".maxnreg", "24"],
            },
        )
        self.assertIn("cvta.param", ptx)
        self.assertNotRegex(ptx, "local|annotated")
        self.assertRegex((self.folder / "a.d").read_text(), r"\Aa.ptx: a.cu")

    def test_a_launch_from_device_code_is_refused_by_name(self):
        for source in [
            "__global__ void inner() {} __global__ void outer() { inner<<<1, 1>>>(); }",
            "template <int n> __global__ void k() { k<n><<<1, 1>>>(); } void f() { k<1><<<1, 1>>>(); }",
        ]:
            result = self.execute(DRYWARP, "cc", "-dc", self.write("a.cu", source))
            self.assertEqual(result.returncode, 1)
            self.assertIn("drywarp: launches from device code", result.stderr)

    def test_warp_functions_without_a_mask_may_be_named_but_not_called(self):
        self.write(
            "a.cu",
            "inline __device__ int old(int x) { return __all(x) + __shfl_xor(x, 1); }"
            "__global__ void kernel(int *x) { *x = CALL(*x); }",
        )
        self.drywarp("cc", "-c", "-DCALL=abs", "a.cu")
        self.assertIn("shfl", self.drywarp("cc", "-ptx", "-DCALL=old", "-arch=sm_61", "a.cu", "-o", "-"))
        result = self.execute(DRYWARP, "cc", "-ptx", "-DCALL=old", "a.cu")
        self.assertRegex(result.stderr, "error: .*__shfl_xor.*_sync form")

    def test_cccl_takes_its_path_for_clang(self):
        """For nvcc, it declares this function in a way that clang refuses."""
        declaration = (
            'extern "C" __host__ __device__ void __assert_fail(const char *, const char *, unsigned,'
        )
        self.write(
            "cccl/cuda/std/__cccl/compiler.h", f"#ifdef __NVCC__\n{declaration} const char *);\n#endif"
        )
        self.write("cccl/thrust/version.h", "")
        self.write("a.cu", "#include <cuda/std/__cccl/compiler.h>\n__device__ int seen = VALUE;")
        flags = ["cc", "-ptx", "-DNDEBUG", "a.cu", "-o", "-"]
        self.assertIn("seen = 1", self.drywarp(*flags, "-DVALUE=__NVCC__", DRYWARP_CCCL=self.folder / "cccl"))
        self.assertIn("seen = 2", self.drywarp(*flags, "-DVALUE=2", "-Icccl"))

    def test_fast_math(self):
        ptx = self.ptx("--use_fast_math", "-fmad=false")
        for text in ("mul.rn.ftz.f32", "div.approx.ftz.f32", "sqrt.approx.ftz.f32", "sin.approx.ftz.f32"):
            self.assertIn(text, ptx)
        self.assertNotIn(".loc", ptx)

    def test_the_fat_binary_holds_plain_ptx(self):
        self.drywarp("cc", "-fatbin", "-x", "cu", self.write("kernel.txt", ARITHMETIC))
        binary = (self.folder / "kernel.fatbin").read_bytes()
        magic, _, size, entries, kind, _, entry_size, payload = struct.unpack_from("<IHHQHHIQ", binary)
        self.assertEqual((magic, kind, size + entries), (0xBA55ED50, 1, len(binary)))
        self.assertEqual(entry_size + payload, entries)
        self.assertRegex(binary[size + entry_size :], rb"(?s)\.version.*\.entry _Z6kernelPf.*\0\Z")

    def test_an_error_appears_once_and_leaves_nothing_behind(self):
        result = self.execute(DRYWARP, "cc", "-c", self.write("bad.cu", "int x = nonsense;"))
        self.assertEqual((result.returncode, result.stderr.count("bad.cu:1:9: error")), (1, 1))
        self.assertEqual([*self.folder.glob("*.o*"), *self.temporary.iterdir()], [])

    def test_an_undefined_device_function(self):
        self.write(
            "a.cu", 'extern "C" __device__ void elsewhere(); __global__ void kernel() { elsewhere(); }'
        )
        self.assert_refused(["cc", "-c", "a.cu"], "'elsewhere'", "-rdc=true")


class Programs(CommandTest):
    def test_a_program_runs_on_its_own_and_under_drywarp(self):
        self.drywarp("cc", HELLO, "-o", "say hello", "-MD", "-MF", "rule", "-MT", "goal")
        self.assertEqual(self.output_of("./say hello"), GREETING)
        self.assertEqual(self.drywarp("run", "./say hello"), GREETING)
        self.assertRegex((self.folder / "rule").read_text(), r"(?s)\Agoal: .*hello\.cu")

    def test_a_rule_names_what_only_the_device_reads(self):
        self.write("device.h", "")
        self.write("a.cu", '#ifdef __CUDA_ARCH__\n#include "device.h"\n#endif')
        self.drywarp("cc", "-c", "-MMD", "-MP", "a.cu")
        self.assertRegex((self.folder / "a.d").read_text(), r"(?s)\Aa.o: a.cu.* device.h")

    def test_separate_compilation(self):
        """Both sources have one name and a static variable of one name, and one comes from an archive."""
        self.write(
            "one/part.cu",
            "__device__ int base = 30; static __device__ int own = 10;"
            "template <class T> __global__ void unused() {} void keep() { unused<int><<<1, 1>>>(); }"
            "__device__ int sum() { return base + own++; }",
        )
        self.write(
            "two/part.cu",
            "extern __device__ int base; static __device__ int own; __device__ int sum();"
            'static __global__ void kernel() { printf("%d", sum() + own); }'
            "void launch() { int two = 2; cudaMemcpyToSymbol(own, &two, 4); kernel<<<1, 1>>>(); }",
        )
        self.write(
            "main.cpp",
            "#include <cuda_runtime.h>\n"
            "void launch(); int main() { launch(); return cudaDeviceSynchronize(); }",
        )
        self.drywarp("cc", "-rdc=true", "-lib", "one/part.cu", "-o", "libone.a")
        self.drywarp("cc", "-dc", "two/part.cu", "-odir", "two")
        self.drywarp("cc", "-dlink", "two/part.o", "libone.a")
        self.drywarp("cc", "main.cpp", "two/part.o", "a_dlink.o", "-L.", "-lone", "-lcudadevrt")
        self.assertEqual(self.output_of("./a.out"), "42")

    def test_managed_variables_across_files_and_another_linker(self):
        self.write("data.cu", "__managed__ int total = 40; __global__ void add() { total++; }")
        self.write(
            "main.cu",
            "extern __managed__ int total; __global__ void add();"
            "__global__ void twice() { total *= 2; }"
            "int main() { total += 2; add<<<1, 1>>>(); twice<<<1, 1>>>(); cudaDeviceSynchronize();"
            '             printf("%d", total); }',
        )
        self.drywarp("cc", "-dc", "-MMD", "data.cu", "main.cu")
        self.assertRegex((self.folder / "data.d").read_text(), r"\Adata.o: data.cu")
        self.drywarp("cc", "-dlink", "data.o", "main.o", "-o", "link.o")
        runtime = BUILD / "lib/drywarp/libcudart.so.13"
        self.output_of("c++", "main.o", "data.o", "link.o", runtime)
        self.assertEqual(self.drywarp("run", "./a.out"), "86")

    def test_ptx_as_people_save_it(self):
        """Loaded as it is, from memory and from a file, and packed into a fat binary and a cubin."""
        self.write("my kernels/a é.ptx", SAVED_PTX)
        self.drywarp("cc", "-fatbin", "my kernels/a é.ptx")
        self.drywarp("cc", "-cubin", "my kernels/a é.ptx")
        self.drywarp("cc", self.write("load.c", LOADER), "-lcuda", "-cudart=none")
        for name in ("my kernels/a é.ptx", "a é.fatbin", "a é.cubin"):
            self.assertEqual(self.output_of("./a.out", name), "7 7 ")


if __name__ == "__main__":
    unittest.main()
