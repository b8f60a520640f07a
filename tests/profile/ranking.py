"""Does `drywarp profile` order neighbouring steps of the ladders as an H100 does?

It profiles each step at its medium size, which takes some minutes, and prints both times for each pair.
`examples/measure.py --save tests/profile/h100/ladders.json` makes the recording.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from recordings import COMPILERS, FOLDER, HAS_NVCC, profile

sys.path.insert(0, str(FOLDER.parents[1] / "examples"))
import measure

TIE = 1.05


def neighbours(ladder):
    """The pairs of successive steps that solve the same problem."""
    steps = [each for each in measure.programs_of(ladder) if each.problem and not each.is_reference]
    steps.sort(key=lambda step: step.problem)
    return [(first, second) for first, second in itertools.pairwise(steps) if first.problem == second.problem]


def estimated_microseconds(step, folder):
    program = Path(folder) / step.path.stem
    subprocess.run([*COMPILERS["nvcc"], "-O2", step.path, *step.flags(), "-o", program], check=True)
    return sum(kernel["estimates"]["nanoseconds"] for kernel in profile(program, "--medium")["kernels"]) / 1e3


def verdict(measured_gain, estimated_gain):
    if (measured_gain > 1) == (estimated_gain > 1) and 1 not in (measured_gain, estimated_gain):
        return "same order"
    is_tie = all(1 / TIE <= gain <= TIE for gain in (measured_gain, estimated_gain))
    return "both a tie" if is_tie else "disagree"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ladders", nargs="*", help="all by default")
    pairs = [
        pair for ladder in parser.parse_args().ladders or measure.ladders() for pair in neighbours(ladder)
    ]
    if not HAS_NVCC:
        sys.exit("The recording is of nvcc's code, and nvcc is not installed.")
    recording = json.loads((FOLDER / "h100/ladders.json").read_text())["steps"]
    steps = dict.fromkeys(itertools.chain(*pairs))
    if missing := [step.name for step in steps if step.name not in recording]:
        sys.exit(f"The recording lacks {', '.join(missing)}.")
    measured = {step: recording[step.name]["medium"]["milliseconds"] * 1e3 for step in steps}
    with tempfile.TemporaryDirectory() as folder:
        estimated = {step: estimated_microseconds(step, folder) for step in steps}
    print("| Steps | H100, µs | Estimate, µs | Verdict |\n|---|--:|--:|---|")
    verdicts = []
    for first, second in pairs:
        verdicts.append(verdict(*(times[first] / times[second] for times in (measured, estimated))))
        cells = " | ".join(f"{times[first]:.1f}, {times[second]:.1f}" for times in (measured, estimated))
        print(f"| {first.name.removesuffix('.cu')}, {second.path.stem} | {cells} | {verdicts[-1]} |")
    print(
        f"\nOf {len(pairs)} pairs:",
        ", ".join(f"{verdicts.count(each)} {each}" for each in sorted(set(verdicts))),
    )


if __name__ == "__main__":
    main()
