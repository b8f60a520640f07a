#!/usr/bin/env python3
"""Times ordinary kernels on drywarp, on two OpenCL runtimes and as C loops. See docs/performance.md."""

import argparse
import fnmatch
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import comparison
import growth
import matrix_costs
import scaling
import tool_costs
from backends import AVX2_SETTINGS, NAMES, PEERS, TUNED, Backend, Build, Failure, find_backend
from startup_costs import MEASUREMENTS

Reports = dict[str, Callable[[Build, int], None]]
# What follows the kernels' table. Each takes the number of rounds, and may raise Failure.
SPEED_REPORTS: Reports = {
    "openblas": matrix_costs.report_sgemm,
    "cublas": matrix_costs.report_cublas,
    "tensor_cores": matrix_costs.report_tensor_cores,
    "scaling": scaling.report,
    "growth": growth.report_run,
}
TOOL_REPORTS: Reports = {"growth": growth.report_check}
OTHER_NAMES = list(dict.fromkeys([*MEASUREMENTS, *SPEED_REPORTS, *TOOL_REPORTS]))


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
    add("--only", choices=("speed", "tools"), help="all about `drywarp run`, or the cost of the tools")
    add("--backends", default=",".join(NAMES), metavar="A,B", help="default: %(default)s")
    add("--compiler", choices=("nvcc", "clang"), help="clang is `drywarp cc` (default: nvcc where it exists)")
    add("--avx2", action="store_true", help="hold every back end to AVX2")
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


def open_build(root: Path, compiler: str | None, avx2: bool) -> Build:
    root = root.resolve()
    build = Build(root, compiler or ("nvcc" if Build(root, "nvcc").has_program("cuda") else "clang"), avx2)
    if not build.path("bench-limit").exists():
        sys.exit(f"The benchmark is not built in {root}: run `make bench`.")
    if avx2:
        if "avx2" not in Path("/proc/cpuinfo").read_text("utf-8").split():
            sys.exit("--avx2 needs a CPU with AVX2.")
        os.environ.update(AVX2_SETTINGS)
    return build


def select_names(build: Build, patterns: list[str]) -> list[str]:
    names = [*subprocess.check_output([build.c_program("c")], text=True).split(), *OTHER_NAMES]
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
        elif name == TUNED:
            print("Without the peer 'intel', there are no settings to tune.", flush=True)
        else:
            sys.exit(f"The CUDA programs have not been built with {build.compiler}: run `make bench`.")
    return backends


def report_cost(name: str, build: Build) -> bool:
    with tempfile.TemporaryDirectory() as empty_cache:
        try:
            print(f"{name}: {MEASUREMENTS[name](build, empty_cache)}", flush=True)
        except Failure as failure:
            print(f"{name} FAILED: {failure}", flush=True)
            return False
    return True


def run_reports(reports: Reports, names: list[str], build: Build, rounds: int) -> bool:
    passed = True
    for name in filter(names.__contains__, reports):
        try:
            reports[name](build, rounds)
        except Failure as failure:
            print(f"{name} FAILED: {failure}", flush=True)
            passed = False
    return passed


def run_directly(kernels: list[str], backends: list[Backend], seconds: float) -> None:
    if len(kernels) != 1 or len(backends) != 1 or backends[0].name == TUNED:
        sys.exit(f"--direct needs one kernel and one back end, other than '{TUNED}'.")
    command = [*backends[0].command, kernels[0], str(seconds)]
    os.execve(command[0], command, os.environ | backends[0].environment)


def main() -> int:
    options = parse_options()
    build = open_build(options.build, options.compiler, options.avx2)
    names = select_names(build, options.patterns)
    if options.list:
        print("\n".join(names))
        return 0
    kernels = [name for name in names if name not in OTHER_NAMES]
    backends = select_backends(build, ["drywarp"] if options.only == "tools" else options.backends)
    if options.direct:
        run_directly(kernels, backends, options.seconds)

    compiler = "nvcc -cudart shared" if build.compiler == "nvcc" else "drywarp cc"
    held = ", held to AVX2" if build.avx2 else ""
    print(f"{len(os.sched_getaffinity(0))} CPUs{held}; CUDA programs built with `{compiler}`.")
    outcomes = []
    if options.only != "tools":
        if kernels:
            outcomes.append(comparison.report(kernels, backends, options.rounds, options.seconds))
        if "drywarp" in options.backends:
            outcomes += [report_cost(name, build) for name in names if name in MEASUREMENTS]
            outcomes.append(run_reports(SPEED_REPORTS, names, build, options.rounds))
    if options.only != "speed" and "drywarp" in options.backends:
        if kernels:
            outcomes.append(tool_costs.report_kernels(kernels, build, options.rounds, options.seconds))
        outcomes.append(run_reports(TOOL_REPORTS, names, build, options.rounds))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
