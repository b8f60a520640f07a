"""The manual page, the completion, the package files and the notebook's magic, in an installed tree."""

import re
import sys
import unittest

from support import BUILD, CommandTest

COUNT_DEVICES = """#include <cuda_runtime_api.h>
#include <stdio.h>
int main(void) { int count = 0; cudaGetDeviceCount(&count); printf("%d devices", count); }
"""
CONSUMER = """cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C)
find_package(drywarp 0.1 REQUIRED)
add_executable(count count.c)
target_link_libraries(count drywarp::cudart)
add_custom_target(try COMMAND drywarp::drywarp run --gpus 3 $<TARGET_FILE:count> COMMAND ${drywarp_NVCC} -V)
"""
# All that the magic asks of IPython is to be registered.
NOTEBOOK = """import sys, drywarp
class Shell:
    def register_magic_function(self, function, kind):
        try:
            function(*sys.argv[1:])
        except drywarp.CellError as error:
            print(*error._render_traceback_())
drywarp.load_ipython_extension(Shell())
"""


class Packaging(CommandTest):
    def setUp(self):
        super().setUp()
        self.output_of("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        self.tree = (self.folder / "first").rename(self.folder / "moved")

    def complete(self, *words):
        script = '. "$0"; COMP_WORDS=(drywarp "$@"); COMP_CWORD=$#; _drywarp; echo "${COMPREPLY[@]}"'
        completion = self.tree / "share/bash-completion/completions/drywarp"
        return self.output_of("bash", "-c", script, completion, *words).split()

    def cell(self, line, text):
        return self.output_of(
            sys.executable, "-c", NOTEBOOK, line, text, PYTHONPATH=self.tree / "share/drywarp/python"
        )

    def test_every_option_of_every_command_is_in_the_manual_and_completes(self):
        manual = (self.tree / "share/man/man1/drywarp.1").read_text().replace("\\-", "-")
        commands = [name for name in self.complete("") if not name.startswith("-")]
        self.assertLessEqual({"run", "cc", "build", "env", "doctor", "devices"}, set(commands))
        for command in commands:
            section = manual.split(f".SH DRYWARP {command.upper()}\n")[1].split(".SH")[0]
            options = re.findall(r"^  (?:-h, )?(--[\w-]+)", self.drywarp(command, "--help"), re.MULTILINE)
            self.assertLessEqual(set(options), set(self.complete(command, "--")), command)
            for option in options:
                self.assertIn(option + "\\fR", section)

    def test_completion_of_values(self):
        self.assertEqual(self.complete("run", "--threads", "2", "--lanes", ""), ["1", "8", "16", "32"])
        self.assertEqual(self.complete("run", "--gpus", "=", "2", "--device", "=", "T"), ["T4"])
        self.assertEqual(self.complete("cc", "a.cu", "-cudart", "sh"), ["shared"])
        self.assertEqual(self.complete("build", "make", "--"), [])

    def test_pkg_config(self):
        flags = self.output_of(
            "pkg-config", "--cflags", "--libs", "drywarp", PKG_CONFIG_PATH=self.tree / "lib/pkgconfig"
        )
        self.output_of("cc", self.write("count.c", COUNT_DEVICES), *flags.split())
        self.assertEqual(self.output_of("./a.out"), "1 devices")

    def test_cmake_package(self):
        self.write("count.c", COUNT_DEVICES)
        self.write("CMakeLists.txt", CONSUMER)
        self.output_of("cmake", "-B", "build", "-G", "Ninja", CMAKE_PREFIX_PATH=self.tree)
        self.assertIn("3 devicesdrywarp cc", self.output_of("cmake", "--build", "build", "--target", "try"))

    def test_notebook_cells(self):
        self.write("beside.h", "#include <cstdio>\n#define STATUS 3\n")
        program = """#include "beside.h"
            int main(int, char **words) {
                int count; cudaGetDeviceCount(&count); printf("%d %s %d\\n", count, words[1], __LINE__);
                return STATUS;
            }"""
        self.assertEqual(self.cell("--gpus 2 -- 'é b'", program), "2 é b 4\nThe cell ended with status 3.\n")
        self.assertIn("not 'walk'", self.cell("walk", program))
        self.assertIn("No closing quotation", self.cell("-- 'a", program))


if __name__ == "__main__":
    unittest.main()
