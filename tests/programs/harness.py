"""Builds the test programs, runs them under drywarp, and compares their output with an H100's.

docs/testing.md describes the `// test:` lines of a program, and the recordings.
"""

import argparse
import difflib
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
SKIPPED = 77
BUILD_SECONDS = 600
RUN_SECONDS = 120
INFINITY_BY_DIGITS = {8: 0x7F800000, 16: 0x7FF0000000000000}


class Skip(Exception):
    """The test cannot run on this machine, or in this variant."""


class Failure(Exception):
    """The test ran and went wrong."""


@dataclass
class Program:
    """A source file, and what its `// test:` lines ask for."""

    path: Path
    flags: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    library: list[str] = field(default_factory=list)
    env: list[str] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)
    skip: list[str] = field(default_factory=list)
    runs: list[list[str]] = field(default_factory=list)
    arch: int = 0
    arch_suffix: str = ""  # the `a` of a target that only one generation runs

    @property
    def name(self) -> str:
        return f"{self.path.parent.name}/{self.path.stem}"

    @property
    def recording(self) -> Path:
        return self.path.with_suffix(".expected")

    @property
    def cuda12_recording(self) -> Path:
        """Only a program that prints something else under CUDA 12 has this one."""
        return self.path.with_suffix(".cuda12.expected")


@dataclass(frozen=True)
class Variant:
    """One way to build and run a program."""

    compiler: str
    flags: str = ""
    arch: int = 0  # the newest target that the flags name; 0 leaves it to the program
    setting: str = ""
    cpu_flag: str = ""  # what /proc/cpuinfo must list
    tool: str = "run"


SEVERAL_TARGETS = " ".join(f"-gencode arch=compute_{n},code=compute_{n}" for n in (80, 90, 100))
VARIANTS = {
    "cc": Variant("cc"),
    "unoptimized": Variant("cc", setting="DRYWARP_OPTIMIZE=0"),
    "quick": Variant("cc", setting="DRYWARP_TIER=quick"),
    "optimized": Variant("cc", setting="DRYWARP_TIER=optimized"),
    "scalar": Variant("cc", setting="DRYWARP_LANES=1"),
    "narrow": Variant("cc", setting="DRYWARP_LANES=8"),
    "one-thread": Variant("cc", setting="DRYWARP_THREADS=1"),
    "random": Variant("cc", setting="DRYWARP_SCHEDULE=random"),
    "avx2": Variant("cc", setting="DRYWARP_CPU=x86-64-v3", cpu_flag="avx2"),
    "avx512": Variant("cc", setting="DRYWARP_CPU=x86-64-v4", cpu_flag="avx512vl"),
    "nvcc": Variant("nvcc"),
    "checked": Variant("nvcc", "-lineinfo", tool="check --checks=-api"),
    "profiled": Variant("nvcc", "-lineinfo", tool="profile"),
    "debug": Variant("nvcc", "-G"),
    "lineinfo": Variant("nvcc", "-lineinfo"),
    "rdc": Variant("nvcc", "-rdc=true"),
    "compute_80": Variant("nvcc", "-arch=compute_80", arch=80),
    "gencode": Variant("nvcc", SEVERAL_TARGETS, arch=90),
    "cuda12": Variant("nvcc12"),
    "compute_50": Variant("nvcc12", "-arch=compute_50", arch=50),
}


def read_program(path: Path) -> Program:
    program = Program(path.resolve())
    for key, rest in re.findall(r"^// test: (\w+)(.*)$", path.read_text("utf-8"), re.MULTILINE):
        words = shlex.split(rest)
        if key == "run":
            program.runs.append(words)
        elif key == "each":
            program.runs += [[word] for word in words]
        elif key == "arch":
            program.arch, program.arch_suffix = int(rest.rstrip("a")), "a" * rest.endswith("a")
        elif key in ("flags", "sources", "library", "env", "needs", "skip"):
            getattr(program, key).extend(words)
        else:
            sys.exit(f"{path}: unknown line '// test: {key}'")
    return program


def find_programs(patterns: list[str]) -> list[Program]:
    """The programs whose AREA/NAME or AREA is among the patterns; all of them if there is none."""
    programs = [read_program(path) for path in sorted(FOLDER.glob("*/*.cu"))]
    for pattern in patterns:
        if not any(pattern in (each.name, each.path.parent.name) for each in programs):
            sys.exit(f"no test program is called {pattern}")
    return [each for each in programs if not patterns or {each.name, each.path.parent.name} & set(patterns)]


def compiler_command(program: Program, variant: Variant, drywarp: Path | None) -> list[str]:
    if variant.arch and (variant.arch < program.arch or program.arch_suffix):
        raise Skip(f"it needs compute_{program.arch}{program.arch_suffix}")
    flags = variant.flags.split() + program.flags
    if program.arch_suffix:
        flags.append(f"-gencode=arch=compute_{program.arch}a,code=compute_{program.arch}a")
    elif program.arch and not variant.arch:
        flags.append(f"-arch=sm_{program.arch}")
    if variant.compiler == "cc" and "nvcc" not in program.needs:
        return [str(drywarp), "cc", *flags]
    if variant.compiler == "cc" and not variant.setting:
        raise Skip("only nvcc builds it")
    nvcc = os.environ.get("NVCC_12") if variant.compiler == "nvcc12" else shutil.which("nvcc")
    if not nvcc:
        raise Skip(
            "NVCC_12 names no nvcc of CUDA 12" if variant.compiler == "nvcc12" else "nvcc is not installed"
        )
    return [nvcc, "-cudart", "shared", "-std=c++17", "-Wno-deprecated-gpu-targets", *flags]


def execute(command: list[str], folder: Path, seconds: int) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            cwd=folder,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise Failure(f"{shlex.join(command)} did not end within {seconds} s") from error


def build(program: Program, compiler: list[str], folder: Path) -> None:
    """Leaves `program` in the folder, and `library.so` if the program asks for one."""
    folder.mkdir(parents=True, exist_ok=True)
    jobs = [(["-o", "program"], [program.path.name, *program.sources])]
    if program.library:
        jobs.append((["-shared", "-Xcompiler", "-fPIC", "-o", "library.so"], program.library))
    for flags, sources in jobs:
        command = [*compiler, f"-I{FOLDER}", *flags, *(str(program.path.parent / name) for name in sources)]
        result = execute(command, folder, BUILD_SECONDS)
        if "come from the CCCL package" in result.stderr:
            raise Skip("CCCL is not installed")
        if result.returncode:
            raise Failure(f"{shlex.join(command)}\n{result.stdout}{result.stderr}")


def transcript(program: Program, launcher: list[str], folder: Path) -> tuple[str, str]:
    """What the runs of a built program print: the text to compare, and their standard error."""
    output = errors = ""
    for arguments in program.runs or [[]]:
        result = execute(["env", *program.env, *launcher, "./program", *arguments], folder, RUN_SECONDS)
        if program.runs:
            output += f"$ {shlex.join(arguments)}\n"
        output += result.stdout
        if result.returncode:
            output += f"[exit status {result.returncode}]\n"
        errors += result.stderr
    return output, errors


def floats_agree(recorded: str, seen: str, ulps: int) -> bool:
    """Compares two floats, given as their bits in hexadecimal. Infinities and signs must be the same."""
    infinity = INFINITY_BY_DIGITS.get(len(recorded))
    if not infinity or len(seen) != len(recorded) or not re.fullmatch("[0-9a-f]+", recorded + seen):
        return False
    first, second = int(recorded, 16), int(seen, 16)
    magnitudes = [bits % (1 << (4 * len(seen) - 1)) for bits in (first, second)]
    if max(magnitudes) >= infinity:
        return min(magnitudes) > infinity
    return abs(first - second) <= ulps


def forgive_rounding(recorded: str, seen: str) -> str:
    """In a line that starts with `~N`, replaces each float within N ulps of the recorded one by that one."""
    tolerance = re.match(r"~(\d+) ", recorded)
    if not tolerance or len(recorded.split()) != len(seen.split()):
        return seen
    pairs = zip(recorded.split(" "), seen.split(" "), strict=False)
    return " ".join(want if floats_agree(want, got, int(tolerance[1])) else got for want, got in pairs)


def differences(recorded: str, seen: str) -> str:
    wanted, lines = recorded.split("\n"), seen.split("\n")
    for index, line in enumerate(wanted[: len(lines)]):
        lines[index] = forgive_rounding(line, lines[index])
    return "\n".join(difflib.unified_diff(wanted, lines, "recorded", "this run", n=1, lineterm=""))


def check(program: Program, name: str, options: argparse.Namespace) -> None:
    variant = VARIANTS[name]
    if name in program.skip:
        raise Skip("the program does not apply to this variant")
    if variant.cpu_flag and variant.cpu_flag not in Path("/proc/cpuinfo").read_text("utf-8").split():
        raise Skip(f"this CPU lacks {variant.cpu_flag}")
    if not program.recording.exists():
        raise Skip("it has no recording yet: run tests/record.py on a machine with an H100")
    tests = options.build.resolve() / "tests"
    drywarp = options.build.resolve() / "bin/drywarp"
    folder = tests / "programs" / name / program.name
    compiler = compiler_command(program, variant, drywarp)
    if not (options.reuse and (folder / "program").exists()):
        build(program, compiler, folder)
    launcher = [
        f"DRYWARP_CACHE_DIR={tests / 'cache'}",
        *variant.setting.split(),
        str(drywarp),
        *variant.tool.split(),
    ]
    output, errors = transcript(program, launcher, folder)
    is_older = variant.compiler == "nvcc12" and program.cuda12_recording.exists()
    recording = program.cuda12_recording if is_older else program.recording
    if report := differences(recording.read_text("utf-8"), output):
        raise Failure(f"{report}\n{errors}(built in {folder})")


def check_and_report(program: Program, name: str, options: argparse.Namespace) -> str:
    outcome, detail = "passed", ""
    try:
        check(program, name, options)
    except Skip as reason:
        outcome, detail = "skipped", f": {reason}"
    except Failure as failure:
        outcome, detail = "FAILED", f"\n{failure}"
    print(f"{outcome} {program.name} [{name}]{detail}", flush=True)
    return outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help="AREA or AREA/NAME (default: all)")
    parser.add_argument(
        "--build", type=Path, default=FOLDER.parents[1] / "build", help="drywarp's build tree"
    )
    parser.add_argument("--variant", action="append", choices=VARIANTS, help="may be repeated (default: all)")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--reuse", action="store_true", help="do not build a program that was built before")
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        jobs = [
            pool.submit(check_and_report, program, name, options)
            for program in find_programs(options.programs)
            for name in options.variant or VARIANTS
        ]
    outcomes = [job.result() for job in jobs]
    if len(outcomes) > 1:
        print(", ".join(f"{outcomes.count(word)} {word.lower()}" for word in ("passed", "FAILED", "skipped")))
    return 1 if "FAILED" in outcomes else 0 if "passed" in outcomes else SKIPPED


if __name__ == "__main__":
    sys.exit(main())
