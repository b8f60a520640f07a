"""How the libraries behave in a process: signals, forks, exits and plug-ins. The cases are in process.cu."""

import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from libraries import HERE
from support import DRYWARP, CommandTest


class Process(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.built = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run([DRYWARP, "cc", HERE / "process.cu", "-o", cls.built / "process"], check=True)

    def case(self, name):
        return self.execute(DRYWARP, "run", self.built / "process", name)

    def assert_prints(self, name, *lines):
        self.assertEqual(self.drywarp("run", self.built / "process", name).splitlines(), list(lines))

    def test_host_dereference_of_device_memory(self):
        result = self.case("dereference")
        self.assertEqual(result.returncode, -signal.SIGSEGV)
        self.assertRegex(
            result.stderr, r"\Adrywarp: host code touched 0x[0-9a-f]{16}, which is device memory.*\n\Z"
        )

    def test_the_programs_handler_gets_only_its_own_signals(self):
        result = self.case("own_handler")
        self.assertEqual(
            (result.returncode, result.stdout, result.stderr), (7, "cudaErrorIllegalAddress\n", "")
        )

    def test_a_late_handler_too(self):
        result = self.case("late_handler")
        self.assertEqual(
            (result.returncode, result.stdout), (-signal.SIGSEGV, "cudaErrorIllegalAddress\nhandler\n")
        )

    def test_local_memory_in_both_forms(self):
        for lanes in "1", "32":
            output = self.drywarp("run", "--lanes", lanes, self.built / "process", "local_arrays")
            self.assertEqual(output, "cudaSuccess\n0 wrong\n")

    def test_dump_shows_every_stage(self):
        self.drywarp("run", "--dump", self.folder / "stages", self.built / "process", "rounding")
        stages = {
            "ptx": ".entry _Z6dividePff",
            "1x1x1.ir": "fdiv",
            "1x1x1.ll": "fdiv float",
            "1x1x1.s": "div",
        }
        for suffix, operation in stages.items():
            self.assertIn(operation, (self.folder / f"stages/_Z6dividePff.{suffix}").read_text())

    def test_freed_memory_is_gone(self):
        self.assert_prints("freed", "cudaErrorIllegalAddress")

    def test_local_memory_has_bounds(self):
        self.assert_prints("wild_local", "cudaErrorIllegalAddress")

    def test_stale_handles(self):
        self.assert_prints(
            "stale_handles", "cudaErrorInvalidResourceHandle", "cudaErrorInvalidResourceHandle"
        )

    def test_exit_under_an_endless_kernel(self):
        self.assert_prints("endless")

    def test_the_hosts_line_comes_before_the_kernels(self):
        self.assert_prints("print_order", "host", "kernel")

    def test_assert_names_the_thread(self):
        result = self.case("failed_assert")
        self.assertEqual(result.stdout, "cudaErrorAssert\n")
        place = r"process\.cu:\d+: void insist\(\): block: \[0,0,0\], thread: \[0,1,0\]"
        self.assertRegex(result.stderr, rf"\A.*{place} Assertion `threadIdx.y == 0` failed.\n\Z")

    def test_the_child_of_a_fork_has_no_device(self):
        self.assert_prints("forked", "cudaErrorInitializationError", "cudaSuccess")

    def test_kernels_ignore_the_hosts_rounding_mode(self):
        self.assert_prints("rounding", "3eaaaaab 1")

    def test_a_waiting_thread_runs_blocks_as_a_worker_would(self):
        self.environment["DRYWARP_THREADS"] = "2"
        self.assert_prints("waits_with_traps", "0 wrong", "cudaErrorIllegalAddress", "1")
        self.assert_prints("waits_without_signals", "0 wrong", "cudaErrorIllegalAddress")

    def test_a_plug_in_can_be_closed_and_opened_again(self):
        self.drywarp("cc", "-shared", "-Xcompiler", "-fPIC", HERE / "plug_in.cu", "-o", "plug_in.so")
        self.assert_prints("plug_in", "cudaSuccess", "41", "cudaSuccess", "41")


if __name__ == "__main__":
    unittest.main()
