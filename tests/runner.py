"""Runs kernels given as PTX text, on drywarp or on a GPU, in worker processes that may crash or hang.

Such a kernel is called `test` and takes two pointers: to its output, which starts as zeros, and to its input.
The variable TEST_PYTHON may hold the command that runs a worker, such as an emulator and its Python.
"""

import argparse
import ctypes
import hashlib
import os
import shlex
import struct
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_size_t, c_void_p
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import TypeVar

BUFFER_BYTES = 1 << 20
KERNEL_SECONDS = 900 if os.environ.get("TEST_PYTHON") else 30
HEADER = ".version 9.0\n.target sm_90\n.address_size 64\n"

Shape = tuple[int, int, int]
Item = TypeVar("Item")
Result = TypeVar("Result")


class LaunchError(Exception):
    """The kernel was refused, faulted, crashed its process or did not end."""


class Rejected(LaunchError):
    """The GPU's compiler did not accept the text. The worker is still usable."""


@dataclass(frozen=True)
class Launch:
    ptx: str
    grid: Shape
    block: Shape
    input: bytes
    output_size: int
    gpu_optimization: int = 4


class Dim3(ctypes.Structure):
    _fields_ = (("x", ctypes.c_uint), ("y", ctypes.c_uint), ("z", ctypes.c_uint))


class FatBinaryWrapper(ctypes.Structure):
    _fields_ = (
        ("magic", ctypes.c_uint),
        ("version", ctypes.c_uint),
        ("data", ctypes.c_char_p),
        ("_", c_void_p),
    )


def fat_binary(ptx: str) -> bytes:
    text = ptx.encode()
    text += bytes(8 - len(text) % 8)
    entry = struct.pack("<HHIQ12xI32x", 1, 0x101, 64, len(text), 90) + text
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry


class Device:
    """What both sides share: a library whose calls return a status, and the two buffers."""

    def __init__(self, library: str) -> None:
        self.library = ctypes.CDLL(library)
        self.output, self.input = c_void_p(), c_void_p()
        self.arguments = (c_void_p * 2)(ctypes.addressof(self.output), ctypes.addressof(self.input))

    def call(self, name: str, *arguments: object) -> None:
        if status := self.library[name](*arguments):
            raise LaunchError(f"{name} returned {status}")

    def run(self, launch: Launch) -> bytes:
        raise NotImplementedError


class Drywarp(Device):
    """Registers a kernel with the runtime, as a compiled program does."""

    def __init__(self, build: Path) -> None:
        super().__init__(str(build / "lib/drywarp/libcudart.so.13"))
        for buffer in (self.output, self.input):
            self.call("cudaMalloc", byref(buffer), c_size_t(BUFFER_BYTES))
        # While so large an allocation exists, every kernel is compiled in its careful variant.
        if os.environ.get("TEST_CAREFUL"):
            self.call("cudaMalloc", byref(c_void_p()), c_size_t(1 << 32))

    def run(self, launch: Launch) -> bytes:
        wrapper = FatBinaryWrapper(0x466243B1, 1, fat_binary(launch.ptx), None)
        register = self.library["__cudaRegisterFatBinary"]
        register.restype = c_void_p
        module = c_void_p(register(byref(wrapper)))
        kernel = byref(wrapper)  # any address can stand for the kernel's host function
        self.library["__cudaRegisterFunction"](module, kernel, b"test", b"test", -1, *[None] * 5)
        self.library["__cudaRegisterFatBinaryEnd"](module)
        result, size = ctypes.create_string_buffer(launch.output_size), c_size_t(launch.output_size)
        self.call("cudaMemset", self.output, 0, size)
        self.call("cudaMemcpy", self.input, launch.input, c_size_t(len(launch.input)), 1)
        self.call(
            "cudaLaunchKernel", kernel, Dim3(*launch.grid), Dim3(*launch.block), self.arguments, None, None
        )
        self.call("cudaMemcpy", result, self.output, size, 2)
        self.library["__cudaUnregisterFatBinary"](module)
        return result.raw


class Gpu(Device):
    """Goes through NVIDIA's driver, which reports why it refuses a text."""

    JIT_ERROR_LOG, JIT_ERROR_LOG_SIZE, JIT_OPTIMIZATION_LEVEL, LIMIT_STACK_SIZE = 5, 6, 7, 0

    def __init__(self) -> None:
        os.environ["CUDA_CACHE_DISABLE"] = "1"
        super().__init__("libcuda.so.1")
        context = c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.call("cuCtxSetLimit", self.LIMIT_STACK_SIZE, c_size_t(4096))
        for buffer in (self.output, self.input):
            self.call("cuMemAlloc_v2", byref(buffer), c_size_t(BUFFER_BYTES))

    def run(self, launch: Launch) -> bytes:
        module, kernel, log = c_void_p(), c_void_p(), ctypes.create_string_buffer(4096)
        options = (ctypes.c_int * 3)(self.JIT_ERROR_LOG, self.JIT_ERROR_LOG_SIZE, self.JIT_OPTIMIZATION_LEVEL)
        values = (c_void_p * 3)(ctypes.addressof(log), len(log), launch.gpu_optimization)
        if self.library.cuModuleLoadDataEx(byref(module), launch.ptx.encode(), 3, options, values):
            raise Rejected(log.value.decode(errors="replace").partition("\n")[0])
        result, size = ctypes.create_string_buffer(launch.output_size), c_size_t(launch.output_size)
        self.call("cuModuleGetFunction", byref(kernel), module, b"test")
        self.call("cuMemsetD8_v2", self.output, 0, size)
        self.call("cuMemcpyHtoD_v2", self.input, launch.input, c_size_t(len(launch.input)))
        self.call("cuLaunchKernel", kernel, *launch.grid, *launch.block, 0, None, self.arguments, None)
        self.call("cuMemcpyDtoH_v2", result, self.output, size)
        self.call("cuModuleUnload", module)
        return result.raw


def serve() -> None:
    """A worker's standard input is its connection, which first brings the build."""
    connection = Connection(os.dup(sys.stdin.fileno()))
    build = connection.recv()
    device = Drywarp(build) if build else Gpu()
    while True:
        try:
            connection.send(device.run(connection.recv()))
        except LaunchError as error:
            connection.send(error)
        except EOFError:
            return


class Runner(threading.local):
    """Gives each calling thread a worker process, and a new one after a failure. No build means the GPU."""

    def __init__(self, build: Path | None, **settings: str) -> None:
        self.build = build and build.resolve()
        # No kernel here runs twice, so a cache would only grow. Most are small enough for the quick tier.
        tier = os.environ.get("DRYWARP_TIER", "optimized")
        self.settings = {"DRYWARP_CACHE_SIZE": "0", "DRYWARP_THREADS": "2", "DRYWARP_TIER": tier, **settings}
        self.worker: subprocess.Popen[bytes] | None = None

    def start_worker(self) -> subprocess.Popen[bytes]:
        python = shlex.split(os.environ.get("TEST_PYTHON", "")) or [sys.executable]
        self.connection, theirs = Pipe()
        self.connection.send(self.build)
        with theirs:
            return subprocess.Popen(
                [*python, "-B", "-c", "from tests.runner import serve; serve()"],
                stdin=theirs.fileno(),
                env=os.environ | self.settings | {"PYTHONPATH": str(Path(__file__).resolve().parents[1])},
            )

    def run(self, launch: Launch) -> bytes:
        self.worker = self.worker or self.start_worker()
        try:
            self.connection.send(launch)
            ready = self.connection.poll(KERNEL_SECONDS)
            answer = self.connection.recv() if ready else LaunchError(f"no end within {KERNEL_SECONDS} s")
        except (EOFError, OSError):
            answer = LaunchError(f"the process ended with status {self.worker.wait()}")
        if isinstance(answer, bytes):
            return answer
        if not isinstance(answer, Rejected):
            self.worker.kill()
            self.worker.wait()
            self.worker = None
        raise answer


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item], jobs: int) -> Iterator[Result]:
    with ThreadPoolExecutor(jobs) as pool:
        yield from pool.map(function, items)


def common_options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=Path, default=Path("build"), help="drywarp's build tree")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take one kernel in N")
    parser.add_argument("--print", action="store_true", help="print the PTX and run nothing")
    parser.add_argument("--record", action="store_true", help="run on the GPU and write the recording")
    return parser
