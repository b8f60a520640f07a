"""The commands in the console blocks of docs/tutorial.md print what the page shows, in an installed tree."""

import re
import shutil
import unittest

from support import BUILD, ROOT, CommandTest

PAGE = (ROOT / "docs/tutorial.md").read_text("utf-8")


def commands_in(page):
    """Each command, with the text below it."""
    blocks = re.findall(r"^```console\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks), re.MULTILINE)


def pattern_of(shown):
    """Three dots on a line of their own stand for any lines, and elsewhere for any part of one line."""
    return "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in shown.splitlines()
    )


class Tutorial(CommandTest):
    def test_the_commands(self):
        prefix = self.folder / "prefix"
        self.output_of("cmake", "--install", BUILD, "--prefix", prefix)
        shutil.copytree(prefix / "share/doc/drywarp/examples", self.folder / "examples")
        path = f"{prefix}/bin:{self.environment['PATH']}"
        commands = commands_in(PAGE)
        self.assertEqual(len(commands), PAGE.count("\n$ "))
        for command, shown in commands:
            with self.subTest(command):
                result = self.execute("bash", "-o", "pipefail", "-c", f"exec 2>&1; {command}", PATH=path)
                if not re.fullmatch(pattern_of(shown), result.stdout):
                    self.fail(f"The page shows:\n{shown}\nThe command prints:\n{result.stdout}")
                shows_failure = bool(re.search(r"^(drywarp: error|failed):", shown, re.MULTILINE))
                self.assertEqual(result.returncode, 1 if shows_failure else 0)

    def test_every_program_is_run(self):
        commands = " ".join(command for command, _ in commands_in(PAGE))
        programs = {f"examples/tutorial/{path.name}" for path in (ROOT / "examples/tutorial").glob("*.cu")}
        self.assertEqual(set(re.findall(r"examples/tutorial/\S+\.cu", commands)), programs)

    def test_trimmed_output_hides_no_difference(self):
        pattern = pattern_of("...\nload: 4 sectors ...\nend\n")
        self.assertTrue(re.fullmatch(pattern, "one\ntwo\nload: 4 sectors (ideal: 4)\nend\n"))
        for text in (
            "load: 44 sectors \nend\n",
            "load: 4 sectors \nmore\nend\n",
            "load: 4 sectors \nend\nmore\n",
        ):
            self.assertFalse(re.fullmatch(pattern, text), text)


if __name__ == "__main__":
    unittest.main()
