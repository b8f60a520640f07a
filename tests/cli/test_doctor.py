"""drywarp doctor names each reason why a program cannot run."""

import struct
import unittest

from support import BUILD, DRYWARP, CommandTest

PTX, CUBIN = 1, 2
KERNEL = ".version 8.0\n.target sm_{}\n.address_size 64\n.entry kernel() {{ {} ret; }}\n"
SHARED_RUNTIME = ["-L", BUILD / "lib/drywarp", "-lcudart"]


class Doctor(CommandTest):
    def problems_of(self, *arguments, **variables):
        result = self.execute(DRYWARP, "doctor", *arguments, **variables)
        problems = [line for line in result.stdout.splitlines() if line.startswith("PROBLEM")]
        self.assertEqual((result.returncode, result.stderr), (int(bool(problems)), ""), result.stdout)
        self.report = result.stdout
        return "\n".join(problems)

    def build(self, name, *flags, kind=PTX, target=90, body="", call="__cudaRegisterFatBinary"):
        """A file with one fat binary. Without a call it is like one that holds the static runtime."""
        text = KERNEL.format(target, body).encode().ljust(128, b"\0")
        entry = struct.pack("<HHIQ12xI32x", kind, 0x101, 64, len(text), target) + text
        data = ",".join(map(str, struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry))
        source = f'__attribute__((section(".nv_fatbin"))) const unsigned char code[] = {{{data}}};'
        source += '__attribute__((section(".nvFatBinSegment"))) const void *wrapper = code;'
        source += f"void {call}(void); int main(void) {{ {call}(); }}" if call else "int main(void) {}"
        self.output_of("cc", self.write("a.c", source), "-o", name, "-Wl,--no-as-needed", *flags)
        return f"./{name}"

    def test_a_healthy_installation(self):
        self.assertEqual(self.problems_of(DRYWARP_NVCC="none"), "")
        self.assertIn("a kernel compiles and runs", self.report)

    def test_a_compiler_that_fails(self):
        tools = self.write("tools/clang++-19", "#!/bin/sh\necho out of order >&2; exit 1\n", 0o755).parent
        nvcc = self.write("tools/nvcc", "#!/bin/sh\necho 'release 11.8, V11.8.89'\n", 0o755)
        problems = self.problems_of(PATH=f"{tools}:{self.environment['PATH']}")
        self.assertIn(f"{nvcc}, release 11.8", problems)
        self.assertIn("a small program failed:\nout of order", self.report)

    def test_device_code(self):
        self.assertEqual(self.problems_of(self.build("good", *SHARED_RUNTIME)), "")
        self.assertIn("./good can run", self.report)
        self.assertIn("compute_90. Choose such a card", self.problems_of("--device", "T4", "./good"))
        self.assertIn("has no PTX", self.problems_of(self.build("cubin", *SHARED_RUNTIME, kind=CUBIN)))
        self.assertIn("frobnicate", self.problems_of(self.build("odd", *SHARED_RUNTIME, body="frobnicate;")))

    def test_libraries(self):
        self.build("libstatic.so", "-shared", "-fPIC", call=None)
        self.output_of("cc", "-shared", self.write("empty.c", ""), "-o", "libcusparse.so")
        program = self.build("program", *SHARED_RUNTIME, "-L.", "-lstatic", "-lcusparse")
        self.assertIn("libstatic.so is not found", self.problems_of(program))
        problems = self.problems_of(program, LD_LIBRARY_PATH=self.folder)
        self.assertIn("libstatic.so holds NVIDIA's static runtime", problems)
        self.assertIn("drywarp has no libcusparse.so", problems)

    def test_an_unsupported_function(self):
        self.problems_of(self.build("program", *SHARED_RUNTIME, call="cudaGraphicsMapResources"))
        self.assertIn("imports cudaGraphicsMapResources", self.report)

    def test_other_files(self):
        self.assertEqual(self.problems_of(self.write("script", "#!/bin/sh\ntouch ran\n", 0o755)), "")
        self.assertIn("If it is a script", self.report)
        self.assertFalse((self.folder / "ran").exists())
        result = self.execute(DRYWARP, "doctor", "absent")
        self.assertEqual(result.returncode, 1)
        self.assertIn("cannot read 'absent'", result.stderr)


if __name__ == "__main__":
    unittest.main()
