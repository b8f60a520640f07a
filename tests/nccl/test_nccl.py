"""NCCL with several ranks. ranks.cpp compares the results with reference.h."""

import os
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from support import BUILD, DRYWARP, ROOT, CommandTest

HERE = Path(__file__).resolve().parent
SECONDS = 100
MISMATCH = "5 cudaErrorLaunchFailure\n"
LOSS = "6 cudaSuccess\n"
REDUCE = "collective 1, ncclReduce(count 8, ncclInt32, ncclSum, root 0)"
# The names of Open MPI 4, and of 5.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_orte_allowed_exit_without_sync": "1",
    "PRTE_MCA_prte_allowed_exit_without_sync": "1",
}
os.environ["PATH"] += ":/usr/sbin"
needs_mpirun = unittest.skipUnless(
    shutil.which("mpirun") and shutil.which("ip"), "openmpi-bin or iproute2 is not installed"
)


def build(source, *flags):
    """The parts of this file run as tests of their own, and share the program while it is up to date."""
    program = BUILD / "tests/nccl" / source.stem
    program.parent.mkdir(parents=True, exist_ok=True)
    inputs = [source, *source.parent.glob("*.h"), ROOT / "include/nccl.h", DRYWARP]
    if not program.exists() or program.stat().st_mtime < max(path.stat().st_mtime for path in inputs):
        fresh = program.with_suffix(f".{os.getpid()}")
        subprocess.run([DRYWARP, "cc", source, *flags, "-lnccl", "-o", fresh], check=True)
        fresh.replace(program)
    return program


class RanksTest(CommandTest):
    def launch(self, launcher, options, case, layout="one", **variables):
        (self.folder / "id").unlink(missing_ok=True)
        program = build(HERE / "ranks.cpp", "-O1")
        command = ["timeout", str(SECONDS), *launcher, DRYWARP, *options.split(), program, case, layout]
        return self.execute(*command, **variables)

    def assert_quiet(self, result):
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, "", ""))

    def assert_reported(self, result, output, *phrases):
        self.assertEqual(result.stdout, output, result.stderr)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)


class Devices(RanksTest):
    def test_results(self):
        for options, case, layout in [
            ("run --gpus 4", "all", "one"),
            ("run --gpus 3 --threads 1", "all", "threads"),
            ("run --gpus 3 --schedule random", "small", "one"),
            ("run --gpus 2 --schedule random", "small", "threads"),
        ]:
            with self.subTest(options=options, layout=layout):
                self.assert_quiet(self.launch([], options, case, layout))

    def test_checker(self):
        result = self.launch([], "check --gpus 3", "small")
        self.assertEqual((result.returncode, result.stdout), (0, ""), result.stderr)
        result = self.launch([], "check --gpus 3", "count")
        self.assert_reported(result, 2 * MISMATCH, "ncclReduce", "sendbuff")

    def test_mismatches(self):
        for case, call in {
            "kind": "ncclAllGather(count 8, ncclInt32)",
            "count": "ncclReduce(count 9, ncclInt32, ncclSum, root 0)",
            "type": "ncclReduce(count 8, ncclFloat32, ncclSum, root 0)",
            "op": "ncclReduce(count 8, ncclInt32, ncclMax, root 0)",
            "root": "ncclReduce(count 8, ncclInt32, ncclSum, root 1)",
        }.items():
            with self.subTest(case):
                line = f"drywarp: NCCL rank 0 of 3: {REDUCE}, does not match the call of rank 2, {call}\n"
                self.assert_reported(self.launch([], "run --gpus 3", case), 2 * MISMATCH, line)

    def test_ranks_that_never_call(self):
        for case, output, phrases in [
            ("destroys", MISMATCH, [f"rank 2 will not take part in {REDUCE}: it has destroyed"]),
            ("aborts", LOSS, [f"rank 2 will not take part in {REDUCE}: it has aborted"]),
            ("faults", LOSS, ["device 2 has failed", f"rank 2 will not take part in {REDUCE}"]),
            ("receives", MISMATCH, ["deadlock", "ncclRecv(count 8, ncclInt32, peer 0)"]),
            ("sends", MISMATCH, ["deadlock", "ncclSend"]),
        ]:
            with self.subTest(case):
                self.assert_reported(self.launch([], "run --gpus 3", case), 2 * output, *phrases)

    def test_processes_without_mpirun(self):
        result = self.launch([], "run", "small", "fork")
        self.assert_reported(result, 2 * "creation: 5\n", "rank 0 of 2", "rank 1 of 2", "mpirun -n")


@needs_mpirun
class Processes(RanksTest):
    def mpirun(self, count, options, case, layout="one", wrapper=()):
        """mpirun listens on all addresses whatever it is told, so it gets a network with only loopback."""
        alone = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        if refusal := self.execute(*alone, "true").stderr:
            self.skipTest(f"a private network is not permitted: {refusal.strip()}")
        launcher = [*alone, "mpirun", "--oversubscribe", "-n", str(count), *wrapper]
        return self.launch(launcher, options, case, layout, **MPI_SETTINGS)

    def test_results(self):
        self.assert_quiet(self.mpirun(3, "run", "all", "mpi"))
        self.assert_quiet(self.mpirun(2, "run --gpus 2", "small", "threads"))

    def test_mismatch(self):
        phrase = f"rank 1 of 3: {REDUCE}, does not match the call of rank 2"
        self.assert_reported(self.mpirun(3, "run", "count"), 2 * MISMATCH, phrase)

    def test_deadlock(self):
        self.assert_reported(self.mpirun(2, "run", "sends"), MISMATCH, "deadlock")

    def test_end(self):
        phrase = f"rank 1 will not take part in {REDUCE}: its process has ended"
        self.assert_reported(self.mpirun(2, "run", "ends"), MISMATCH, phrase)

    def test_without_ucx(self):
        broken = self.write("libraries/libucp.so.0", "")
        wrapper = ["env", f"LD_LIBRARY_PATH={broken.parent}"]
        self.assert_reported(self.mpirun(2, "run", "small", wrapper=wrapper), 2 * "creation: 2\n", "libucx0")

    def test_death(self):
        """The shell keeps mpirun from ending the others, until they have gone on without that rank."""
        wrapper = ["sh", "-c", '"$@" && touch done; until [ -e done ]; do sleep 0.05; done', "sh"]
        phrase = f"rank 2 will not take part in {REDUCE}: its process has died"
        self.assert_reported(self.mpirun(3, "run", "dies", wrapper=wrapper), 2 * LOSS, phrase)


@needs_mpirun
class Machines(RanksTest):
    """Two network namespaces with a cable between them, and nothing else."""

    def ip(self, words):
        return self.output_of("ip", *words.split())

    def test_two_namespaces(self):
        spaces = [f"drywarp-{os.getpid()}-{side}" for side in (1, 2)]
        for space in spaces:
            made = self.execute("ip", "netns", "add", space)
            if made.returncode:
                self.skipTest(f"network namespaces are not permitted: {made.stderr.strip()}")
            self.addCleanup(self.ip, f"netns delete {space}")
        self.ip(f"-n {spaces[0]} link add cable type veth peer name cable netns {spaces[1]}")
        for side, space in enumerate(spaces, 1):
            self.ip(f"-n {space} address add 10.0.0.{side}/24 dev cable")
            self.ip(f"-n {space} link set cable up")
            self.ip(f"-n {space} link set lo up")
        for space in spaces:
            while "state UP" not in self.ip(f"-n {space} link show cable"):
                time.sleep(0.02)
        # In place of ssh. With a name and an IPC namespace of its own, the second machine shares no memory.
        remote = f'ip netns exec {spaces[1]} unshare --uts --ipc sh -c "hostname second; $*"'
        agent = self.write("agent", f"#!/bin/sh\nshift\nexec {remote}\n", 0o755)
        launcher = ["ip", "netns", "exec", spaces[0], "mpirun", "--host", "10.0.0.1:2,10.0.0.2:2"]
        launcher += ["--bind-to", "none", "-n", "4"]
        agents = {"OMPI_MCA_plm_rsh_agent": agent, "PRTE_MCA_plm_ssh_agent": agent}
        self.assert_quiet(self.launch(launcher, "run", "all", **MPI_SETTINGS, **agents))
        counter = "/sys/class/net/cable/statistics/rx_bytes"
        self.assertGreater(int(self.ip(f"netns exec {spaces[1]} cat {counter}")), 4_000_000)


class Training(CommandTest):
    def losses(self, devices):
        program = build(ROOT / "examples/training/train.cu", "-lcublas")
        output = self.drywarp("run", "--gpus", str(devices), program, DRYWARP_CACHE_DIR=BUILD / "tests/cache")
        return [float(line.split()[-1]) for line in output.splitlines()]

    def test_two_devices_follow_one(self):
        one, two = self.losses(1), self.losses(2)
        self.assertLess(two[-1], two[0] / 10)
        for single, shared in zip(one, two, strict=True):
            self.assertAlmostEqual(shared, single, delta=single / 1000)


if __name__ == "__main__":
    unittest.main()
