"""Compares random CUDA functions under drywarp with the same functions on the host."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.optimizer.kernel import Function

FOLDER = Path(__file__).resolve().parent
SKIPPED = 77
PER_PROGRAM = 24
SECONDS = 600
SETTINGS = {
    "default": "run",
    "avx2": "run --cpu x86-64-v3",
    "sse": "run --cpu x86-64-v2",
    "half": "run --lanes 16",
    "quarter": "run --lanes 8 --cpu x86-64-v3",
    "scalar": "run --lanes 1",
    "quick": "run --tier quick",
    "general": "run --schedule random",
    "checked": "check --checks=out-of-bounds,misaligned --lanes 16",
    "unoptimized": "run --optimize 0",
}


def program(seeds: list[int]) -> str:
    functions = [Function(seed) for seed in seeds]
    checks = [f"failed |= {' || '.join(function.comparisons())};" for function in functions]
    texts = [function.text() for function in functions]
    return "\n".join(
        [
            '#include "both_sides.cuh"',
            *texts,
            "int main() { bool failed = false;",
            *checks,
            "return failed; }\n",
        ]
    )


def count_failures(title: str, source: str, settings: list[str], build: Path, folder: Path) -> int:
    """The program must succeed, and print the same under all settings."""
    (folder / "program.cu").write_text(source, "utf-8")
    nvcc = ["nvcc", "-cudart", "shared", "-arch=compute_80", "-code=compute_80", "-w", f"-I{FOLDER}"]
    subprocess.run([*nvcc, "-o", "program", "program.cu", "-lcuda"], cwd=folder, check=True)
    environment = os.environ | {"DRYWARP_TIER": "optimized", "DRYWARP_CACHE_SIZE": "0"}
    has_avx2 = "avx2" in Path("/proc/cpuinfo").read_text("utf-8").split()
    failures, first_output = 0, None
    for name in settings:
        if "x86-64" in SETTINGS[name] and not has_avx2:
            print(f"skipped {name}: this CPU lacks AVX2")
            continue
        command = [build / "bin/drywarp", *SETTINGS[name].split(), folder / "program"]
        result = subprocess.run(
            command, env=environment, stdout=subprocess.PIPE, text=True, timeout=SECONDS, check=False
        )
        if first_output is None and not result.returncode:
            first_output = result.stdout
        failed = result.returncode != 0 or result.stdout != first_output
        print(
            f"FAILED {title} [{name}]\n{result.stdout}" if failed else f"passed {title} [{name}]", flush=True
        )
        failures += failed
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", nargs="?", type=int, default=0, help="the first seed")
    parser.add_argument("count", nargs="?", type=int, default=PER_PROGRAM)
    parser.add_argument(
        "--build", type=Path, default=FOLDER.parents[1] / "build", help="drywarp's build tree"
    )
    parser.add_argument("--setting", action="append", choices=SETTINGS, help="may be repeated (default: all)")
    parser.add_argument("--cases", action="store_true", help="run cases.cu instead")
    parser.add_argument("--print", action="store_true", help="print the program instead")
    options = parser.parse_args()
    seeds = list(range(options.first, options.first + options.count))
    if options.print:
        print(program(seeds))
        return 0
    if not shutil.which("nvcc"):
        print("skipped: nvcc is not installed")
        return SKIPPED
    batches = [seeds[start : start + PER_PROGRAM] for start in range(0, len(seeds), PER_PROGRAM)]
    sources = {f"seeds {batch[0]} to {batch[-1]}": program(batch) for batch in batches}
    if options.cases:
        sources = {"the cases": (FOLDER / "cases.cu").read_text("utf-8")}
    settings, build = options.setting or list(SETTINGS), options.build.resolve()
    with tempfile.TemporaryDirectory() as folder:
        return int(sum(count_failures(*each, settings, build, Path(folder)) for each in sources.items()) > 0)


if __name__ == "__main__":
    sys.exit(main())
