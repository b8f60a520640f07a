"""drywarp build and drywarp env without NVIDIA's toolkit, and what their scripts tell the real tools."""

import unittest

from projects import Projects
from support import BUILD, DRYWARP, CommandTest

LIBRARIES = str((BUILD / "lib/drywarp").resolve())
SHARED_RUNTIME = ["--push-state", "-Bdynamic", "--no-as-needed", "-lcudart", "--pop-state"]
PRINT_ARGUMENTS = "#!/bin/sh\nprintf '%s\\n' \"$@\"\n"


def ptx_flag(architecture):
    return f"-gencode=arch=compute_{architecture},code=compute_{architecture}"


class WithoutNvcc(Projects, CommandTest):
    nvcc = "none"


class Scripts(CommandTest):
    def nvcc_gets(self, *flags, options=()):
        nvcc = self.write("a toolkit/nvcc", PRINT_ARGUMENTS, 0o755)
        return self.drywarp("build", "--nvcc", nvcc, *options, "nvcc", *flags).splitlines()

    def linker_gets(self, *flags):
        tools = self.write("tools/ld", PRINT_ARGUMENTS, 0o755).parent
        wrapper = BUILD / "libexec/drywarp/wrappers/ld"
        return self.output_of(wrapper, *flags, COMPILER_PATH=f"{wrapper.parent}:{tools}").splitlines()

    def test_nvcc_keeps_ptx(self):
        self.write("flags", "--generate-code 'arch=compute_86,code=sm_86'\r\n")
        for flags, added in [
            (["-gencode", "arch=compute_80,code=sm_80", "a b.cu"], [80]),
            (["--generate-code=arch=compute_90a,code=[sm_90a]"], ["90a"]),
            (["-arch=compute_75", "-code=sm_75"], [75]),
            (["-arch=all-major"], [90]),
            (["--options-file", "flags"], [86]),
            (["-arch=sm_80"], []),
            (["-cubin", "-gencode=arch=compute_80,code=sm_80"], []),
            (["--version"], []),
        ]:
            with self.subTest(flags):
                self.assertEqual(self.nvcc_gets(*flags), flags + list(map(ptx_flag, added)))

    def test_native_is_the_modelled_card(self):
        self.assertEqual(self.nvcc_gets("-arch", "native", "-ptx"), ["-arch=sm_90", "-ptx"])
        self.assertEqual(self.nvcc_gets("-arch=native", options=["--device", "T4"]), ["-arch=sm_75"])

    def test_an_nvcc_that_looks_for_the_next_one(self):
        real = self.write("real/nvcc", PRINT_ARGUMENTS, 0o755).parent
        cache = self.write("cache/nvcc", '#!/bin/sh\nPATH=${PATH#*:} exec nvcc cached "$@"\n', 0o755).parent
        path = f"{cache}:{real}:{self.environment['PATH']}"
        self.assertEqual(self.drywarp("build", "nvcc", "-c", PATH=path), "cached\n-c\n")

    def test_the_toolkit_lies_above_the_nvcc_in_path(self):
        nvcc = self.write("launcher/nvcc", f"#!/bin/sh\necho '#$ TOP={self.folder}/toolkit' >&2\n", 0o755)
        self.write("toolkit/include/cuda.h", "the real one")
        script = 'cat "$(dirname "$(command -v nvcc)")/../include/cuda.h"'
        self.assertEqual(self.drywarp("build", "--nvcc", nvcc, "sh", "-c", script), "the real one")

    def test_nvidia_smi_describes_the_modelled_cards(self):
        for nvcc in ("none", self.write("a toolkit/nvcc", PRINT_ARGUMENTS, 0o755)):
            command = ["build", "--nvcc", nvcc, "--device=A100", "--gpus=2", "nvidia-smi"]
            query = ["--query-gpu=index,compute_cap", "--format=csv"]
            self.assertEqual(self.drywarp(*command, *query), "index, compute_cap\n0, 8.0\n1, 8.0\n")
        query = ["-i", "1", "--query-gpu", "count,index", "--format=csv,noheader"]
        self.assertEqual(self.drywarp(*command, *query), "2, 1\n")
        self.assertRegex(self.drywarp(*command, "-L"), r"\AGPU 0: .*A100.*\nGPU 1: .*\n\Z")
        self.assert_refused([*command, "--query-gpu=power.draw"], "'power.draw'")
        self.assert_refused([*command, "--id=2"], "'2'")
        self.assert_refused([*command, "topo"], "'topo'")

    def test_the_static_runtime_becomes_the_shared_one(self):
        self.write("list", '"a b.o" -lcudart_static')
        for flags, expected in [
            (["-l", "cudart_static"], SHARED_RUNTIME),
            (["/a b/libcudart_static.a"], ["-L/a b/.", *SHARED_RUNTIME]),
            (["@list"], ["a b.o", *SHARED_RUNTIME]),
            (["-lcuda"], ["-lcuda"]),
            (["-lcufft"], ["-lcufft"]),
            (["-lcublas_static"], [word.replace("cudart", "cublas") for word in SHARED_RUNTIME]),
        ]:
            with self.subTest(flags):
                self.assertEqual(self.linker_gets(*flags), ["-rpath", LIBRARIES, *expected, "-L", LIBRARIES])

    def test_other_links_are_untouched(self):
        self.write("list", "a.o")
        flags = ["-o", "libcudart_static.a", "@list", "-l", "m", "-lcudaish", "-lcudnn_static"]
        self.assertEqual(self.linker_gets(*flags), flags)

    def test_only_nvcc_s_own_flag_makes_the_stand_in_talk(self):
        self.write("empty.c", "")
        self.assertEqual(self.drywarp("build", "--nvcc=none", "nvcc", "-Xptxas", "-v", "-c", "empty.c"), "")


class Variables(CommandTest):
    def test_a_shell_gets_what_a_build_gets(self):
        awkward = {"CPATH": "it's $HOME `é` \\\n"}
        show = "env | grep -v '^_=' | sort"
        options = ["--nvcc", "none", "--gpus", "2"]
        given = self.drywarp("build", *options, "sh", "-c", show, **awkward)
        twice = f'eval "$("$0" env "$@")"; eval "$("$0" env)"; {show}'
        self.assertEqual(self.output_of("sh", "-c", twice, DRYWARP, *options, **awkward), given)
        self.assertIn("DRYWARP_GPUS=2\n", given)

    def test_the_other_formats(self):
        self.assertIn("\nDRYWARP_NVCC=none\n", "\n" + self.drywarp("env", "--nvcc=none", "plain"))
        self.assertIn(
            "set -gx DRYWARP_DUMP '/a'\\''b'\\\\'';\n", self.drywarp("env", "--dump=/a'b\\", "fish")
        )
        self.assert_refused(["env", "plain"], "CPATH", "line break", CPATH="a\nb")

    def test_the_status_is_the_command_s(self):
        self.assertEqual(self.execute(DRYWARP, "build", "--", "sh", "-c", "exit 7").returncode, 7)

    def test_refusals(self):
        self.assert_refused(["build"], "name a command")
        self.assert_refused(["build", "absent"], "'absent'", "No such file")
        self.assert_refused(["build", "--nvcc", "/absent", "make"], "'/absent'")
        self.assert_refused(["env", "csh"], "'csh'")


if __name__ == "__main__":
    unittest.main()
