"""Finds the ways to run a kernel on this machine, and talks to the processes that do so."""

import contextlib
import os
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

PEERS = ("intel", "pocl")
TUNED, LIMIT = "tuned", "limit"
NAMES = ("drywarp", *PEERS, TUNED, "c", LIMIT)
# What holds each runtime to AVX2. The C programs have a build of their own.
AVX2_SETTINGS = {
    "DRYWARP_CPU": "x86-64-v3",
    "CL_CONFIG_CPU_TARGET_ARCH": "core-avx2",
    "OPENBLAS_CORETYPE": "Haswell",
    "POCL_KERNELLIB_NAME": "avx2",
    "POCL_LLVM_CPU_NAME": "haswell",
}
TIME_LIMIT = 300  # seconds that any one process may take
# Idle threads of the runtimes spin for a moment, and would take cores from the next in turn.
SETTLING_SECONDS = 0.01


class Failure(Exception):
    """A process gave a wrong result, or none."""


@dataclass(frozen=True)
class Backend:
    name: str
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Build:
    """A build folder, which compiler's CUDA programs to take from it, and which C programs."""

    root: Path
    compiler: str
    avx2: bool = False

    def path(self, name: str) -> Path:
        return self.root / "bench" / name

    def c_program(self, name: str) -> Path:
        return self.path(f"bench-{name}-avx2" if self.avx2 else f"bench-{name}")

    def has_program(self, name: str) -> bool:
        return (self.path(self.compiler) / name).exists()

    def on_drywarp(self, name: str, *command: str) -> list[str]:
        return [
            str(self.root / "bin" / "drywarp"),
            *(command or ["run"]),
            str(self.path(self.compiler) / name),
        ]


def find_peer(build: Build, name: str) -> Backend | None:
    """Prefers the copy from `make bench-peers` to the system's."""
    program = build.path("bench-opencl")
    prefix = Path(build.path("peers-folder").read_text()) / name
    drivers = [
        *sorted(prefix.glob(f"etc/OpenCL/vendors/{name}*.icd")),
        *sorted(Path("/etc/OpenCL/vendors").glob(f"{name}*.icd")),
    ]
    if not drivers or not program.exists():
        return None
    environment = {"OCL_ICD_VENDORS": str(drivers[0]), "POCL_CACHE_DIR": str(build.path("pocl-cache"))}
    return Backend(name, [str(program)], environment)


def find_backend(build: Build, name: str) -> Backend | None:
    if name in PEERS:
        return find_peer(build, name)
    if name == TUNED:
        peer = find_peer(build, "intel")
        return replace(peer, name=name) if peer else None
    if name == "drywarp":
        return Backend(name, build.on_drywarp("cuda")) if build.has_program("cuda") else None
    return Backend(name, [str(build.c_program(name))])


class Worker:
    """A live process for one kernel on one back end; host/process.h describes the other side.

    `figures` holds the least value of each figure that it has reported. After a failure it is empty and
    `error` says why once finish() has returned.
    """

    def __init__(self, backend: Backend, kernel: str, cache: str) -> None:
        self.figures: dict[str, float] = {}
        self.error = ""
        self._messages = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115 (closed by finish)
        self._process = subprocess.Popen(
            [*backend.command, kernel],
            env=os.environ | backend.environment | {"DRYWARP_CACHE_DIR": cache},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._messages,
            bufsize=0,
        )
        self._watchdog = threading.Timer(TIME_LIMIT, self._process.kill)
        self._watchdog.daemon = True
        self._watchdog.start()

    def measure(self, seconds: float) -> None:
        assert self._process.stdin
        # A process that has ended is explained by finish().
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(f"{seconds}\n".encode())
        self.receive()

    def end_turns(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def finish(self) -> None:
        assert self._process.stdout
        while self.receive():
            pass
        status = self._process.wait()
        self._watchdog.cancel()
        self._process.stdout.close()
        with self._messages as messages:
            if status != 0:
                messages.seek(0)
                self.error = describe_failure(status, messages.read())
                self.figures.clear()

    def receive(self) -> bool:
        assert self._process.stdout
        line = self._process.stdout.readline().decode()
        if line:
            name, value = line.split()
            self.figures[name] = min(float(value), self.figures.get(name, float("inf")))
        return bool(line)


def time_kernel(kernel: str, backends: list[Backend], rounds: int, seconds: float) -> dict[str, Worker]:
    """The back ends take turns, so that a slow spell of the machine falls on all of them."""
    with tempfile.TemporaryDirectory() as empty_cache:
        # drywarp starts alone, as its first launch is timed too. The others start together.
        workers: dict[str, Worker] = {}
        for alone in (True, False):
            group = [backend for backend in backends if (backend.name == "drywarp") == alone]
            started = {backend.name: Worker(backend, kernel, empty_cache) for backend in group}
            for worker in started.values():
                worker.receive()
            workers |= started
        for worker in [*workers.values()] * rounds:
            time.sleep(SETTLING_SECONDS)
            worker.measure(seconds)
        for worker in workers.values():
            worker.end_turns()
        for worker in workers.values():
            worker.finish()
    return workers


def describe_failure(status: int, messages: str) -> str:
    ending = f"signal {-status}" if status < 0 else f"exit status {status}"
    return f"{messages.strip()} ({ending})".strip()
