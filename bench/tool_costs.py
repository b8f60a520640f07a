"""Measures what the tools cost over `drywarp run`, in time and memory."""

import math
import statistics
from dataclasses import dataclass

from backends import Backend, Build, Worker, time_kernel
from tables import print_cells


@dataclass(frozen=True)
class Tool:
    column: str
    title: str
    arguments: tuple[str, ...]


RUN = Tool("run", "run", ("run",))
CHECK = Tool("check", "check with everything", ("check", "--checks", "all"))
TOOLS = (
    Tool(
        "bounds",
        "check with only out-of-bounds, use-after-free and misaligned",
        ("check", "--checks", "out-of-bounds,use-after-free,misaligned"),
    ),
    CHECK,
    Tool("profile", "profile", ("profile",)),
)

# check may take so many times the program's device memory, and so many MB more.
MEMORY_FACTOR, MEMORY_EXTRA = 8, 200


def allowance(device_mb: float) -> float:
    return MEMORY_FACTOR * device_mb + MEMORY_EXTRA


def memory_figures(worker: Worker) -> tuple[float, float]:
    """Device memory, and the peak without the benchmark's copies on the host."""
    figures = worker.figures
    return figures["device_mb"], figures["peak_mb"] - (figures["data_mb"] - figures["device_mb"])


def report_kernels(kernels: list[str], build: Build, rounds: int, seconds: float) -> bool:
    """A failure leaves no mean: one over the kernels that worked would flatter."""
    backends = [Backend(tool.column, build.on_drywarp("cuda", *tool.arguments)) for tool in (RUN, *TOOLS)]
    print("The tools' times are multiples of run's. The memory is that of check with everything.\n")
    print_cells("kernel", ["run ms", *(tool.column for tool in TOOLS), "device MB", "peak MB", "allowed"])
    ratios: list[list[float]] = []
    shares: list[tuple[float, str]] = []
    for kernel in kernels:
        workers = time_kernel(kernel, backends, math.ceil(rounds / 2), seconds)
        if failures := [f"{name}: {worker.error}" for name, worker in workers.items() if worker.error]:
            print(f"{kernel} FAILED under {failures[0]}", flush=True)
            continue
        plain = workers[RUN.column].figures["best_ms"]
        ratios.append([workers[tool.column].figures["best_ms"] / plain for tool in TOOLS])
        device, peak = memory_figures(workers[CHECK.column])
        shares.append((peak / allowance(device), kernel))
        sizes = [f"{size:.0f}" for size in (device, peak, allowance(device))]
        print_cells(kernel, [f"{value:.2f}" for value in (plain, *ratios[-1])] + sizes)
    if len(ratios) < len(kernels):
        return False
    print("\nThe cost over run, as a geometric mean:")
    for tool, column in zip(TOOLS, zip(*ratios, strict=True), strict=True):
        print(f"{statistics.geometric_mean(column):8.2f} times  {tool.title}")
    share, kernel = max(shares)
    limit = f"{MEMORY_FACTOR} times the device memory plus {MEMORY_EXTRA} MB"
    print(f"check's peak memory is at most {share:.0%} of {limit}, in {kernel}.\n")
    return True
