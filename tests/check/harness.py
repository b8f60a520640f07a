"""Runs the cases under `drywarp check`: each bug must be named, and each twin must draw no finding."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import FOLDER, NVCC, Case, build, find_cases, share_programs

SKIPPED = 77
RUN_SECONDS = 30
ONLY_PTX = ["-gencode=arch=compute_90,code=compute_90"]
NVCC_VARIANTS = {"nvcc": [*NVCC, *ONLY_PTX], "debug": [*NVCC, *ONLY_PTX, "-G"]}


def describe(finding):
    places = " ".join(f"{Path(place['file']).name}:{place['line']}" for place in finding["locations"])
    return f"{finding['kind']} {finding['severity']} [{places}] {finding['message'][:120]}"


def lines_named(case: Case, findings) -> set[int]:
    places = [place for finding in findings for place in finding["locations"]]
    return {place["line"] for place in places if Path(place["file"]).name == case.path.name}


def judge_bug(case: Case, findings, status: int) -> str:
    named = [each for each in findings if each["kind"] in case.finds and each["severity"] == case.severity]
    if not named:
        return f"no {' or '.join(case.finds)} {case.severity}"
    if missing := [min(lines) for lines in case.lines if not lines & lines_named(case, named)]:
        return f"lines {missing} are not named"
    if others := {each["kind"] for each in findings}.difference(case.finds, case.allows):
        return f"also {', '.join(sorted(others))}"
    if (status != 0) != (case.severity == "error"):
        return f"exit status {status}"
    return ""


def judge_twin(_case: Case, findings, status: int) -> str:
    if findings:
        return "false alarm"
    return f"exit status {status}" if status else ""


def run(case: Case, mode: str, program: Path, options: argparse.Namespace) -> str:
    """Says what went wrong, if anything did."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "findings.json"
        tool = ["run"] if options.without_checks else ["check", "--json", str(report)]
        # Unlike the timeout of subprocess, this one also ends the children of the command.
        command = ["timeout", str(RUN_SECONDS), options.build / "bin/drywarp", *tool, "--", program]
        result = subprocess.run(
            [*command, mode, case.name], capture_output=True, text=True, errors="replace", check=False
        )
        findings = json.loads(report.read_text("utf-8"))["findings"] if report.exists() else []
        if result.returncode == 124:
            problem = f"no end within {RUN_SECONDS} s"
        elif not report.exists() and not options.without_checks:
            problem = f"no JSON file, exit status {result.returncode}"
        else:
            problem = (judge_bug if mode == "bug" else judge_twin)(case, findings, result.returncode)
    output = (result.stdout + result.stderr).splitlines()
    if problem or options.verbose:
        details = output if options.verbose else [describe(each) for each in findings[:3]] or output[-2:]
        title = f"{'FAILED' if problem else 'passed'} {case.name} {mode} [{program.name}] {problem}"
        print("\n    ".join([title, *details]), flush=True)
    return problem


def build_programs(variant: str, folder: Path, options: argparse.Namespace) -> dict[str, Path]:
    """Gives the program for each case that the variant can build."""
    if variant in NVCC_VARIANTS and not shutil.which("nvcc"):
        print(f"skipped [{variant}]: nvcc is not installed")
        return {}
    compiler = NVCC_VARIANTS.get(variant, [str(options.build / "bin/drywarp"), "cc", "-std=c++17"])
    # A program that is kept holds every case, so that it serves any later choice of them.
    wanted = find_cases([] if options.keep else options.cases)
    wanted = [case for index, case in enumerate(wanted) if case.needs or index % options.every == 0]
    possible = [case for case in wanted if variant in NVCC_VARIANTS or not case.needs]
    members = share_programs(possible, folder / variant)
    for program, cases in members.items():
        build(cases, compiler, program)
    return {case.name: program for program, cases in members.items() for case in cases}


def print_score(variant: str, results: list[tuple[Case, str, str]]) -> None:
    passes = defaultdict(lambda: {"bug": [], "mended": []})
    for case, mode, problem in results:
        passes[case.group][mode].append(not problem)
    passes["all"] = {mode: [not each[2] for each in results if each[1] == mode] for mode in ("bug", "mended")}
    print(f"{f'[{variant}]':16}{'bugs named':>12}{'clean':>12}")
    for group, modes in passes.items():
        print(f"{group:16}" + "".join(f"{f'{sum(each)} of {len(each)}':>12}" for each in modes.values()))


def check_variant(variant: str, folder: Path, options: argparse.Namespace) -> list[str]:
    programs = build_programs(variant, folder, options)
    modes = ["mended"] if options.without_checks else options.mode or ["bug", "mended"]
    runs = []
    for case in find_cases(options.cases):
        if case.name in programs:
            runs += [(case, mode) for mode in case.modes if mode in modes]
        elif programs and case.needs:
            print(f"skipped {case.name} [{variant}]: only nvcc builds it")
    with ThreadPoolExecutor(options.jobs) as pool:
        problems = list(pool.map(lambda each: run(*each, programs[each[0].name], options), runs))
    if runs:
        print_score(variant, [(*each, problem) for each, problem in zip(runs, problems, strict=True)])
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="GROUP, NAME or GROUP/NAME (default: all)")
    parser.add_argument(
        "--build", type=Path, default=FOLDER.parents[1] / "build", help="drywarp's build tree"
    )
    parser.add_argument(
        "--variant", action="append", choices=["cc", *NVCC_VARIANTS], help="may be repeated (default: cc)"
    )
    parser.add_argument("--mode", action="append", choices=["bug", "mended"], help="default: both")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the programs there, and reuse them")
    parser.add_argument("--without-checks", action="store_true", help="only the twins, under drywarp run")
    parser.add_argument("--verbose", action="store_true", help="print every run, with all its output")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="one in N, and all that need nvcc")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    options.build = options.build.resolve()
    os.environ.setdefault("DRYWARP_CACHE_DIR", str(options.build / "tests/cache"))
    problems = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for variant in options.variant or ["cc"]:
            problems += check_variant(variant, folder, options)
    return 1 if any(problems) else 0 if problems else SKIPPED


if __name__ == "__main__":
    sys.exit(main())
