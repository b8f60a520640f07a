"""Measures how the kernels that are limited by arithmetic speed up with more CPUs."""

import os
import statistics
from pathlib import Path

from backends import LIMIT, Backend, Build, Failure, time_kernel
from tables import print_cells

KERNELS = (
    "sgemm_tiled",
    "sgemm_8x8",
    "collatz",
    "nbody",
    "mandelbrot",
    "black_scholes",
    "lorenz_f64",
    "attention",
)
SECONDS = 0.06


def cpus_by_core() -> list[int]:
    """The usable CPUs, with one thread of every core before any core's second."""
    siblings: dict[str, int] = {}
    ranks = []
    for cpu in sorted(os.sched_getaffinity(0)):
        topology = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        core = topology.read_text("utf-8") if topology.exists() else str(cpu)
        siblings[core] = siblings.get(core, 0) + 1
        ranks.append((siblings[core], cpu))
    return [cpu for _, cpu in sorted(ranks)]


def measure(command: list[str], kernel: str, cpu_sets: list[list[int]], rounds: int) -> list[float]:
    """Milliseconds on the first set of CPUs, and the speed-up on each of the others."""
    lists = [",".join(map(str, cpus)) for cpus in cpu_sets]
    backends = [Backend(cpus, ["taskset", "--cpu-list", cpus, *command]) for cpus in lists]
    workers = time_kernel(kernel, backends, rounds, SECONDS).values()
    if errors := [worker.error for worker in workers if worker.error]:
        raise Failure(f"{kernel}: {errors[0]}")
    first, *others = (worker.figures["best_ms"] for worker in workers)
    return [first, *(first / time for time in others)]


def print_row(label: str, figures: list[float]) -> None:
    print_cells(label, [f"{figure:.2f}" for figure in figures])


def report(build: Build, rounds: int) -> None:
    cpus = cpus_by_core()
    counts = sorted({2**power for power in range(len(cpus).bit_length())} | {len(cpus)})
    cpu_sets = [cpus[:count] for count in counts]
    print("\nThe time on one CPU, and the speed-up on more:\n")
    print_cells("scaling of", ["ms", *(f"{count} CPUs" for count in counts[1:])])
    rows = []
    for kernel in KERNELS:
        rows.append(measure(build.on_drywarp("cuda"), kernel, cpu_sets, rounds))
        print_row(kernel, rows[-1])
    print_row("geometric mean", [statistics.geometric_mean(column) for column in zip(*rows, strict=True)])
    # CPUs that share a core, or slow down together, show here.
    print_row("multiply-adds", measure([str(build.c_program(LIMIT))], "nbody", cpu_sets, rounds))
