"""Runs every step of every ladder at its awkward sizes, under `drywarp run` and `drywarp check`.

The steps are built as two joined programs. `--full` builds and runs each as a user does, which takes minutes.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from joined import PROGRAMS, join

DRYWARP = Path(os.environ.get("DRYWARP_TEST_BUILD", Path(__file__).parents[2] / "build")) / "bin/drywarp"
COMPILERS = {"cc": [DRYWARP, "cc"], "nvcc": ["nvcc", "-cudart", "shared"]}
REPORTS = {"run": "", "check": "drywarp: 0 errors, 0 warnings\n"}
TOP_STEPS = {(each.path.parent, each.problem): each for each in PROGRAMS if not each.is_reference}.values()
SKIPPED = 77


def build(compiler, source, flags, binary):
    """A warning is a failure too."""
    result = subprocess.run(
        [*COMPILERS[compiler], source, *flags, "-o", binary], capture_output=True, text=True
    )
    if result.returncode or result.stdout or result.stderr:
        sys.exit(f"{compiler} {source} {' '.join(flags)}:\n{result.stdout}{result.stderr}")
    return binary


def build_apart(compiler, programs, folder):
    for program in programs:
        yield program, [build(compiler, program.path, program.flags(), folder / "step")]


def build_joined(compiler, programs, folder):
    """The steps that need Hopper's own target share one program, and the rest another. Both hold only PTX."""
    groups = defaultdict(list)
    for program in programs:
        groups["compute_90a" if "90a" in " ".join(program.flags()) else "compute_90"].append(program)
    for target, members in groups.items():
        libraries = {flag for program in members for flag in program.flags() if flag.startswith("-l")}
        flags = ["-std=c++17", f"-gencode=arch={target},code={target}"]
        source = folder / "steps.cu"
        source.write_text(join(members))
        binary = build(compiler, source, [*flags, *sorted(libraries)], folder / "steps")
        yield from ((program, [binary, program.name]) for program in members)


def brief_tools(compiler, program):
    """Most of the time goes into compiling kernels, which the quick tier cuts."""
    if compiler == "cc":
        return ["run --tier quick", "check --tier quick"]
    return ["run"] if program in TOP_STEPS else []


def passes(program, tool, command, folder):
    launcher = [DRYWARP, *tool.split(), "--cache-dir", folder / "cache"]
    result = subprocess.run([*launcher, *command], capture_output=True, text=True, timeout=300)
    report = REPORTS[tool.split()[0]]
    is_good = (result.returncode, result.stderr) == (0, report) and result.stdout.endswith("PASSED\n")
    detail = "" if is_good else f"\n{result.stdout}{result.stderr}"
    print(f"{'passed' if is_good else 'FAILED'} {program.name} [{tool}]{detail}", flush=True)
    return is_good


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", choices=COMPILERS)
    parser.add_argument("ladders", nargs="*", help="all by default")
    parser.add_argument("--full", action="store_true")
    options = parser.parse_args()
    if options.compiler == "nvcc" and not shutil.which("nvcc"):
        print("skipped: nvcc is not installed")
        return SKIPPED
    programs = [each for each in PROGRAMS if not options.ladders or each.path.parent.name in options.ladders]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        built = (build_apart if options.full else build_joined)(options.compiler, programs, folder)
        outcomes = [
            passes(program, tool, command, folder)
            for program, command in built
            for tool in (REPORTS if options.full else brief_tools(options.compiler, program))
        ]
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
