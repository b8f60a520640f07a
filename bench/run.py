#!/usr/bin/env python3
"""Times ordinary kernels on drywarp, on two OpenCL runtimes and as C loops. See docs/performance.md."""

import argparse
import fnmatch
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import matrix_costs
import tool_costs
from backends import NAMES, PEERS, Backend, Build, Failure, Worker, find_backend, time_kernel
from startup_costs import MEASUREMENTS

GROWTH = "growth"
TENSOR_CORES = "tensor_cores"
RATIOS = ("vs peer", "vs C")
# Heading and format. Times are in milliseconds, and a ratio above 1 means that drywarp is faster.
COLUMNS = {
    **dict.fromkeys(NAMES, ".3f"),
    **dict.fromkeys(RATIOS, ".2f"),
    **dict.fromkeys(("compile", "peak MB", "data MB"), ".0f"),
}
Row = dict[str, float]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "patterns",
        nargs="*",
        metavar="NAME",
        help="kernels or other measurements, with * and ? (default: all)",
    )
    add("--list", action="store_true", help="print the names")
    add("--only", choices=("speed", "tools"), help="the comparison and start-up, or the cost of the tools")
    add("--backends", default=",".join(NAMES), metavar="A,B", help="default: %(default)s")
    add("--compiler", choices=("nvcc", "clang"), help="clang is `drywarp cc` (default: nvcc where it exists)")
    add("--rounds", type=int, default=4, help="turns that each back end gets (default: %(default)s)")
    add("--seconds", type=float, default=0.06, help="length of a turn (default: %(default)s)")
    add("--direct", action="store_true", help="become one kernel's process on one back end, for a profiler")
    add("--build", type=Path, default=Path(__file__).parent.parent / "build", metavar="DIR")
    # `make bench` can pass arguments only through a variable.
    options = parser.parse_args([*sys.argv[1:], *shlex.split(os.environ.get("BENCH", ""))])
    options.backends = options.backends.split(",")
    if not set(options.backends) <= set(NAMES):
        parser.error(f"the back ends are {', '.join(NAMES)}")
    if options.rounds < 1 or options.seconds < 0:
        parser.error("--rounds must be at least 1, and --seconds at least 0")
    return options


def open_build(root: Path, compiler: str | None) -> Build:
    root = root.resolve()
    build = Build(root, compiler or ("nvcc" if Build(root, "nvcc").has_program("cuda") else "clang"))
    if not build.path("bench-c").exists():
        sys.exit(f"The benchmark is not built in {root}: run `make bench`.")
    return build


def select_names(build: Build, patterns: list[str]) -> list[str]:
    names = [
        *subprocess.check_output([build.path("bench-c")], text=True).split(),
        *MEASUREMENTS,
        GROWTH,
        TENSOR_CORES,
    ]
    for pattern in patterns:
        if not fnmatch.filter(names, pattern):
            sys.exit(f"Nothing is named '{pattern}': see --list.")
    return [name for name in names if any(fnmatch.fnmatch(name, pattern) for pattern in patterns or ["*"])]


def select_backends(build: Build, names: list[str]) -> list[Backend]:
    backends = []
    for name in names:
        if backend := find_backend(build, name):
            backends.append(backend)
        elif name in PEERS:
            print(f"The peer '{name}' is missing: `make bench-peers` installs it.", flush=True)
        else:
            sys.exit(f"The CUDA programs have not been built with {build.compiler}: run `make bench`.")
    return backends


def make_row(workers: dict[str, Worker]) -> Row:
    row = {name: worker.figures["best_ms"] for name, worker in workers.items() if not worker.error}
    if "drywarp" not in row:
        return row
    own, figures = row["drywarp"], workers["drywarp"].figures
    # The peer that failed might have been the faster one.
    peers = [name for name in PEERS if name in workers]
    if peers and all(name in row for name in peers):
        row["vs peer"] = min(row[name] for name in peers) / own
    if "c" in row:
        row["vs C"] = row["c"] / own
    row["compile"] = max(figures["first_ms"] - own, 0)
    return row | {"peak MB": figures["peak_mb"], "data MB": figures["data_mb"]}


def print_cells(label: str, cells: list[str]) -> None:
    print((f"{label:18}" + "".join(f"{cell:>9}" for cell in cells)).rstrip(), flush=True)


def print_row(label: str, row: Row, absent: str = "") -> None:
    print_cells(label, [format(row[name], form) if name in row else absent for name, form in COLUMNS.items()])


def print_summary(rows: list[Row]) -> None:
    """A column with a gap gets no summary: a mean over the kernels that worked would flatter."""
    full = {name: [row[name] for row in rows] for name in COLUMNS if all(name in row for row in rows)}
    means = {name: statistics.geometric_mean(values) for name, values in full.items() if min(values) > 0}
    print_row("geometric mean", {name: mean for name, mean in means.items() if "MB" not in name})
    if minima := {name: min(full[name]) for name in RATIOS if name in full}:
        print_row("minimum", minima)


def report_kernels(kernels: list[str], backends: list[Backend], options: argparse.Namespace) -> bool:
    """Returns whether all went well. A peer's failure is shown, but is not ours."""
    print("Times are in ms. A ratio above 1 means that drywarp is faster.\n")
    print_cells("kernel", list(COLUMNS))
    rows, failures = [], []
    for kernel in kernels:
        workers = time_kernel(kernel, backends, options.rounds, options.seconds)
        failures += [(kernel, name, worker.error) for name, worker in workers.items() if worker.error]
        rows.append(make_row(workers))
        print_row(kernel, rows[-1], absent="-")
    print_summary(rows)
    print()
    for kernel, name, error in failures:
        print(f"{kernel} FAILED on {name}: {error}")
    return all(name in PEERS for _, name, _ in failures)


def report_cost(name: str, build: Build) -> bool:
    with tempfile.TemporaryDirectory() as empty_cache:
        try:
            print(f"{name}: {MEASUREMENTS[name](build, empty_cache)}", flush=True)
        except Failure as failure:
            print(f"{name} FAILED: {failure}", flush=True)
            return False
    return True


def run_directly(kernels: list[str], backends: list[Backend], seconds: float) -> None:
    if len(kernels) != 1 or len(backends) != 1:
        sys.exit("--direct needs one kernel and one back end.")
    command = [*backends[0].command, kernels[0], str(seconds)]
    os.execve(command[0], command, os.environ | backends[0].environment)


def main() -> int:
    options = parse_options()
    build = open_build(options.build, options.compiler)
    names = select_names(build, options.patterns)
    if options.list:
        print("\n".join(names))
        return 0
    kernels = [name for name in names if name not in (*MEASUREMENTS, GROWTH, TENSOR_CORES)]
    backends = select_backends(build, ["drywarp"] if options.only == "tools" else options.backends)
    if options.direct:
        run_directly(kernels, backends, options.seconds)

    compiler = "nvcc -cudart shared" if build.compiler == "nvcc" else "drywarp cc"
    print(f"{len(os.sched_getaffinity(0))} CPUs; CUDA programs built with `{compiler}`.")
    outcomes = [report_kernels(kernels, backends, options)] if kernels and options.only != "tools" else []
    if "drywarp" in options.backends and options.only != "tools":
        outcomes += [report_cost(name, build) for name in names if name in MEASUREMENTS]
        if TENSOR_CORES in names:
            outcomes.append(matrix_costs.report(build, options.rounds))
    if "drywarp" in options.backends and options.only != "speed":
        if kernels:
            outcomes.append(tool_costs.report_kernels(kernels, build, options.rounds, options.seconds))
        if GROWTH in names:
            outcomes.append(tool_costs.report_growth(build))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
