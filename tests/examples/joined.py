"""Joins steps of the ladders into one program, whose argument names the step to run.

A compiler spends nearly all of a step's time in the system's headers, which this way it reads once. As a
script, it prints the source of all steps for the linter.
"""

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "examples"))
import measure

PROGRAMS = [program for ladder in measure.ladders() for program in measure.programs_of(ladder)]
LADDER_HEADER = measure.EXAMPLES / "ladder.cuh"
MAIN = """
template <class Main> int start(Main step, char **arguments) {
    if constexpr (std::is_invocable_v<Main>)
        return step();
    else
        return step(1, arguments);
}

int main(int, char **arguments) {
    const char *name = arguments[1];
%s
    return 2;
}
"""


def expand(path, seen, outer_includes):
    """A file's lines, with those of the headers that it includes. What all steps share is set aside."""
    seen.add(path)
    yield f'#line 1 "{path}"'
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if own := re.match(r'#include "(.+)"', line):
            header = (path.parent / own[1]).resolve()
            if header not in seen:
                yield from expand(header, seen, outer_includes)
            yield f'#line {number + 1} "{path}"'
        elif system := re.match(r"#include <.+>", line):
            outer_includes.add(system[0])
            yield ""
        else:
            yield "" if line == "#pragma once" else line


def join(programs):
    """Each step gets a namespace. There, `main` no longer returns 0 by itself."""
    shared = {line for line in LADDER_HEADER.read_text().splitlines() if line.startswith("#include")}
    outer_includes, lines, choices = {"#include <type_traits>"}, [], []
    for index, program in enumerate(programs):
        body = "\n".join(expand(program.path, {LADDER_HEADER}, outer_includes))
        body = re.sub(
            r"^(int main\(.*\n(?:(?!    return |\}).*\n)*)\}", r"\1return 0; }", body, flags=re.MULTILINE
        )
        macros = re.findall(r"^#define (\w+)", body, re.MULTILINE)
        lines += [f"namespace step{index} {{", body, "}", *(f"#undef {macro}" for macro in macros)]
        choices.append(f'if (!strcmp(name, "{program.name}")) return start(step{index}::main, arguments);')
    head = [f'#include "{LADDER_HEADER}"', *sorted(outer_includes - shared)]
    return "\n".join([*head, *lines, MAIN % "\n".join(choices)])


if __name__ == "__main__":
    print(join([program for program in PROGRAMS if "lint: skip" not in program.path.read_text()]))
