#!/usr/bin/env python3
"""Builds the ladders with nvcc, and times every step beside its reference on this machine's first GPU."""

import argparse
import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

EXAMPLES = Path(__file__).resolve().parent
TIMING = re.compile(r"^size (.+): right\ntime: (\S+) ms, (\S+) GB/s, (\S+) TFLOP/s$", re.MULTILINE)
ROW = re.compile(r"^(\| *\[[^]]*\]\((?P<file>[^)]+\.cu)\).*\|)(?P<cell>[^|\n]*)\|$", re.MULTILINE)
SECONDS_OF_A_STEP = 300
# Much of a step's time goes into the page faults of its buffers on the host.
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}


class Timing(TypedDict):
    size: str
    milliseconds: float
    gigabytes_per_second: float
    teraflops: float


class Timings(TypedDict):
    medium: Timing
    large: Timing


class Recording(TypedDict):
    card: str
    steps: dict[str, Timings]


@dataclass(frozen=True)
class Program:
    """A step of a ladder, or its reference."""

    path: Path

    @property
    def name(self) -> str:
        return f"{self.path.parent.name}/{self.path.name}"

    @property
    def is_reference(self) -> bool:
        return self.path.name.startswith("reference")

    @property
    def problem(self) -> str | None:
        """The header of its folder that it solves."""
        match = re.search(r'^#include "(problem[-\w]*\.cuh)"', self.path.read_text(), re.MULTILINE)
        return match[1] if match else None

    @property
    def reference(self) -> "Program":
        own = self.path.with_name((self.problem or "problem.cuh").replace("problem", "reference")[:-1])
        return Program(own if own.exists() else self.path.with_name("reference.cu"))

    def flags(self, architecture: str = "sm_90") -> list[str]:
        match = re.search(r"Build with:(?:\n//)? (.*)", self.path.read_text())
        own = match[1].split() if match else []
        has_target = any(flag.startswith(("-arch", "-gencode")) for flag in own)
        return ["-std=c++17", *([] if has_target else [f"-arch={architecture}"]), *own]


def ladders() -> list[str]:
    """The folders with steps such as 1-naive.cu."""
    return sorted({path.parent.name for path in EXAMPLES.glob("*/[1-9]-*.cu")})


def programs_of(ladder: str) -> list[Program]:
    """The steps in their order, and then the references."""
    folder = EXAMPLES / ladder
    steps = sorted(folder.glob("[0-9]*.cu"), key=lambda path: int(path.name.partition("-")[0]))
    return [Program(path) for path in [*steps, *sorted(folder.glob("reference*.cu"), reverse=True)]]


def find_card() -> tuple[str, str]:
    """Its name, and nvcc's name for its architecture."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        sys.exit("measure.py: there is no GPU here, since NVIDIA's driver (libcuda.so.1) is missing")
    name, major, minor = ctypes.create_string_buffer(256), ctypes.c_int(), ctypes.c_int()
    status = (
        driver.cuInit(0)
        or driver.cuDeviceGetName(name, len(name), 0)
        or driver.cuDeviceComputeCapability(ctypes.byref(major), ctypes.byref(minor), 0)
    )
    if status:
        sys.exit(f"measure.py: the driver finds no GPU here (CUDA error {status})")
    return name.value.decode(), f"sm_{major.value}{minor.value}"


class StepError(Exception):
    pass


def output_of(*command: str | Path) -> str:
    try:
        result = subprocess.run(
            command, capture_output=True, text=True, timeout=SECONDS_OF_A_STEP, env=HUGE_PAGES | os.environ
        )
    except subprocess.TimeoutExpired:
        raise StepError(f"it took more than {SECONDS_OF_A_STEP} s") from None
    if result.returncode:
        raise StepError((result.stdout + result.stderr).strip() or f"exit status {result.returncode}")
    return result.stdout


def build(program: Program, architecture: str, folder: str) -> Path:
    binary = Path(folder) / program.name.replace("/", "-").removesuffix(".cu")
    output_of("nvcc", "-O2", program.path, *program.flags(architecture), "-o", binary)
    return binary


def time_binary(binary: Path) -> Timings:
    output = output_of(binary, "--time", "--medium", "--large")
    timings = [
        Timing(size=size, milliseconds=float(time), gigabytes_per_second=float(rate), teraflops=float(work))
        for size, time, rate, work in TIMING.findall(output)
    ]
    if len(timings) != 2:
        raise StepError(f"it did not print two times:\n{output}")
    return {"medium": timings[0], "large": timings[1]}


def measure(programs: list[Program], architecture: str) -> dict[str, Timings]:
    """Leaves out what fails. All builds end before the first run, since a busy host launches late."""
    steps = {}
    with tempfile.TemporaryDirectory() as folder:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            builds = [pool.submit(build, program, architecture, folder) for program in programs]
        for program, binary in zip(programs, builds, strict=True):
            try:
                steps[program.name] = time_binary(binary.result())
            except StepError as error:
                print(f"measure.py: {program.name} failed: {error}", file=sys.stderr)
    return steps


def share_of(timing: Timing, reference: Timing) -> float:
    """A copy computes nothing and has a size of its own, so its bandwidth counts."""
    if reference["teraflops"]:
        return timing["teraflops"] / reference["teraflops"]
    return timing["gigabytes_per_second"] / reference["gigabytes_per_second"]


def print_table(programs: list[Program], recording: Recording) -> None:
    large = {name: timings["large"] for name, timings in recording["steps"].items()}
    line = "{:40} {:>20} {:>9} {:>6} {:>8} {:>13}".format
    print(line(recording["card"], "size", "ms", "GB/s", "TFLOP/s", "of reference"))
    for program in programs:
        if timing := large.get(program.name):
            reference = None if program.is_reference else large.get(program.reference.name)
            figures = "{milliseconds:.4f} {gigabytes_per_second:.0f} {teraflops:.2f}".format(**timing).split()
            share = f"{share_of(timing, reference):.1%}" if reference else ""
            print(line(program.name, timing["size"], *figures, share).rstrip())


def three_digits(number: float) -> str:
    return f"{number:,.0f}" if number >= 99.95 else f"{number:#.3g}"


def update_readme(ladder: str, recording: Recording) -> None:
    """A cell keeps its unit."""

    def refresh(row: re.Match[str]) -> str:
        if not (timings := recording["steps"].get(f"{ladder}/{row['file']}")):
            return row[0]
        timing = timings["large"]
        if "TFLOP/s" in row["cell"]:
            rate = f"{three_digits(timing['teraflops'])} TFLOP/s"
        else:
            rate = f"{timing['gigabytes_per_second']:,.0f} GB/s"
        return f"{row[1]} {three_digits(timing['milliseconds'])} ms, {rate} |"

    readme = EXAMPLES / ladder / "README.md"
    readme.write_text(ROW.sub(refresh, readme.read_text()))


def read_recording(path: Path) -> Recording:
    try:
        document = json.loads(path.read_text())
        steps = document["steps"].items()
        return {
            "card": document["card"],
            "steps": {name: {"medium": each["medium"], "large": each["large"]} for name, each in steps},
        }
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        sys.exit(f"measure.py: {path} is no file that --save wrote ({error})")


def main() -> int:
    timed = [ladder for ladder in ladders() if any(program.problem for program in programs_of(ladder))]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ladders", nargs="*", metavar="LADDER", help=f"{', '.join(timed)}; all by default")
    parser.add_argument("--save", type=Path, metavar="FILE", help="write the times at both sizes as JSON")
    parser.add_argument("--load", type=Path, metavar="FILE", help="take the times from such a file")
    parser.add_argument("--readmes", action="store_true", help="write the times into the READMEs' tables")
    options = parser.parse_args()
    if unknown := [ladder for ladder in options.ladders if ladder not in timed]:
        parser.error(f"there is no ladder '{unknown[0]}' to time; choose from {', '.join(timed)}")
    chosen = options.ladders or timed
    programs = [program for ladder in chosen for program in programs_of(ladder)]

    if options.load:
        recording = read_recording(options.load)
    elif not shutil.which("nvcc"):
        sys.exit("measure.py: nvcc is not in PATH; code for a real GPU needs NVIDIA's toolkit")
    else:
        card, architecture = find_card()
        recording = {"card": card, "steps": measure(programs, architecture)}
    print_table(programs, recording)
    if options.save:
        options.save.write_text(json.dumps(recording, indent=1) + "\n")
    for ladder in chosen if options.readmes else []:
        update_readme(ladder, recording)
    if missing := [program.name for program in programs if program.name not in recording["steps"]]:
        sys.exit(f"measure.py: there is no time for {', '.join(missing)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
