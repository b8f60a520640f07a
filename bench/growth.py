"""Measures how time and memory grow with ten times the data, under `run` and under `check`."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass

from backends import Build
from startup_costs import run_process
from tables import print_cells
from tool_costs import CHECK, RUN, Tool, allowance

FORMS = ("threads", "data", "scattered")
FACTOR, REPEATS = 10, 2
# The smaller sizes. That of `run` already exceeds most caches, whose speed would otherwise count as growth.
RUN_COUNT, CHECK_COUNT = 8_000_000, 2_000_000


@dataclass(frozen=True)
class Size:
    ms: float
    peak_mb: float
    device_mb: float


Columns = dict[str, Callable[[Size, Size], str]]
COMMON: Columns = {
    "ms": lambda _, large: f"{large.ms:.0f}",
    "times": lambda small, large: f"{large.ms / small.ms:.1f}",
    "device MB": lambda _, large: f"{large.device_mb:.0f}",
}
RUN_COLUMNS: Columns = {
    "other MB": lambda _, large: f"{large.peak_mb - large.device_mb:.0f}",
    "before": lambda small, _: f"{small.peak_mb - small.device_mb:.0f}",
}
CHECK_COLUMNS: Columns = {
    "peak MB": lambda _, large: f"{large.peak_mb:.0f}",
    "before": lambda small, _: f"{small.peak_mb:.0f}",
    "allowed": lambda _, large: f"{allowance(large.device_mb):.0f}",
}


def measure(command: list[str], cache: str) -> Size:
    costs = [run_process(command, cache) for _ in range(REPEATS)]
    lines = [line for cost in costs for line in cost.output.splitlines() if line[:1].isdigit()]
    seconds, device = min(tuple(map(float, line.split())) for line in lines)
    return Size(seconds * 1e3, max(cost.peak_mb for cost in costs), device)


def report(build: Build, tool: Tool, count: int, columns: Columns) -> None:
    print(f"\n{tool.title} on {FACTOR * count:,} elements, against {count:,} before:\n")
    print_cells("growth of", list(columns))
    for form in FORMS:
        command, sizes = [*build.on_drywarp("growth", *tool.arguments), form], []
        for each in (count, FACTOR * count):
            # Both sizes compile, since that takes memory.
            with tempfile.TemporaryDirectory() as cache:
                sizes.append(measure([*command, str(each)], cache))
        print_cells(form, [cell(*sizes) for cell in columns.values()])
    print()


def report_run(build: Build, _rounds: int) -> None:
    report(build, RUN, RUN_COUNT, COMMON | RUN_COLUMNS)


def report_check(build: Build, _rounds: int) -> None:
    report(build, CHECK, CHECK_COUNT, COMMON | CHECK_COLUMNS)
