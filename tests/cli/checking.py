"""What the tests of `drywarp check` share: a program with bugs to choose from, and its marked lines."""

import json
import re

from support import BUILD, DRYWARP, ROOT, CommandTest

BUGS = ROOT / "tests/cli/programs/bugs.cu"
CORNERS = BUGS.with_name("corners.cu")
LIBRARY_BUGS = BUGS.with_name("library_bugs.cu")
MARKS = {
    (path.name, number): match[1]
    for path in (BUGS, BUGS.with_suffix(".cuh"), CORNERS, LIBRARY_BUGS)
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
    if (match := re.search(r"// mark: (\w+)", line))
}
LINES = {mark: number for (_, number), mark in MARKS.items()}


def mark_at(file, line):
    return MARKS.get((file.rpartition("/")[2], line), f"{file}:{line}")


def outline(finding):
    """Its kind, and the marks of its lines."""
    marks = sorted(mark_at(place["file"], place["line"]) for place in finding["locations"])
    return " ".join([finding["kind"], *marks])


class CheckTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment["DRYWARP_CACHE_DIR"] = BUILD / "tests/cache"

    def check(self, parts, *options, program=(BUGS,), **variables):
        """The result of the command also has the JSON `document`, its `findings`, and their `outlines`."""
        command = [DRYWARP, "check", "--json", "found.json", *options, *program, *parts.split()]
        result = self.execute(*command, **variables)
        result.document = json.loads((self.folder / "found.json").read_text("utf-8"))
        result.findings = result.document["findings"]
        result.outlines = sorted(map(outline, result.findings))
        self.assertEqual(list(self.temporary.iterdir()), [])
        return result
