"""drywarp compare, against a recording from an H100 and against a mock of NVIDIA's driver."""

import json
import unittest

from support import BUILD, DRYWARP, HELLO, ROOT, CommandTest

PROGRAMS = ROOT / "tests/cli/programs"
SOURCE = PROGRAMS / "compared.cu"
RECORDING = PROGRAMS / "compared-h100.json"
NO_CALL = "note: the program made no CUDA call on drywarp"
# A shell's test for the side that it runs on.
ON_DRYWARP = 'echo "$LD_LIBRARY_PATH" | grep -q lib/drywarp'
PRINT_CARD = """#include <stdio.h>
int cuInit(unsigned), cuDeviceGetName(char *, int, int), cuDeviceGetCount(int *);
int main(void) {
    char name[99];
    int count = 0;
    cuInit(0), cuDeviceGetName(name, 99, 0), cuDeviceGetCount(&count);
    printf("%d of %s\\n", count, name);
}
"""


class CompareTest(CommandTest):
    def compare(self, *arguments, **variables):
        """The report's lines after its heading. The exit status must match its verdict."""
        result = self.execute(DRYWARP, "compare", *arguments, **variables)
        self.assertEqual(result.stderr, "")
        self.heading, *lines = result.stdout.splitlines()
        self.assertEqual(result.returncode, not lines[-1].startswith("same: "))
        return [line for line in lines if line != NO_CALL]

    def recording(self, **changes):
        document = json.loads(RECORDING.read_text("utf-8")) | changes
        return self.write("recording.json", json.dumps(document))


class AgainstAnH100(CompareTest):
    def test_it_agrees(self):
        lines = self.compare("--against", RECORDING, SOURCE)
        note = "note: both runs failed, and end their stderr with: too many threads: cudaErrorInvalidValue"
        self.assertEqual(lines, [note, "same: 3 lines; exit status 3 on both"])
        self.assertRegex(self.heading, r"^NVIDIA H100 80GB HBM3 with CUDA 13.0, against drywarp \S+ as H100$")

    def test_a_planted_difference_is_found(self):
        planted = self.write(
            "planted.cu", SOURCE.read_text("utf-8").replace("x + 1)", "x + 1 + (threadIdx.x == 63))")
        )
        lines = self.compare("--against", RECORDING, planted)
        recorded = json.loads(RECORDING.read_text("utf-8"))["stdout"][1]
        self.assertEqual(lines[:2], ["stdout, line 2", "  GPU:     " + recorded.strip()])
        self.assertEqual(lines[3:], ["different: 1 of 3 lines; exit status 3 on both"])
        # The sum of 1/33 to 1/64 is 0.6854, and 1/64 - 1/65 is 0.035% of that.
        for tolerance, verdict in [("0.03%", "different"), ("4e-4", "same")]:
            self.assertIn(
                verdict, self.compare("--against", RECORDING, "--tolerance", tolerance, planted)[-1]
            )

    def test_recordings_as_editors_save_them(self):
        text = RECORDING.read_text("utf-8")
        path = self.write("a b.json", "\ufeff" + text.replace("\n", "\r\n"))
        self.assertEqual(
            self.compare("--against", path, "true"), self.compare("--against", RECORDING, "true")
        )
        path.write_bytes(text.encode("utf-16"))
        self.assert_refused(["compare", "--against", path, "true"], "UTF-16")

    def test_damaged_recordings_are_refused(self):
        for changes, words in [
            ({"version": 2}, "needs a newer drywarp"),
            ({"format": None}, '"format"'),
            ({"gpu": {}}, "name"),
            ({"exit_status": 256}, '"exit_status"'),
            ({"signal": 11}, '"signal"'),
            ({"command": []}, '"command"'),
            ({"stdout": "text"}, '"stdout" is no list'),
            ({"stderr": [[256]]}, '"stderr" is no list'),
        ]:
            with self.subTest(words):
                self.assert_refused(["compare", "--against", self.recording(**changes), "true"], words)
        self.assert_refused(["compare", "--against", self.write("cut.json", '{\n"a'), "true"], "line 2")
        self.assert_refused(["compare", "--against", "absent.json", "true"], "cannot read 'absent.json'")

    def test_other_arguments_get_a_note(self):
        result = self.execute(DRYWARP, "compare", "--against", RECORDING, "true", "1024")
        self.assertIn("recording was made with other arguments", result.stderr)

    def test_wrong_options(self):
        for arguments, words in [
            (["--tolerance", "0,5"], "--tolerance takes a number"),
            (["--absolute", "-1"], "--absolute takes a number"),
            (["--tolerance", "nan"], "--tolerance takes a number"),
            (["--ignore", "("], "--ignore cannot use '('"),
            (["--record", "new.json"], "not both"),
        ]:
            self.assert_refused(["compare", "--against", RECORDING, *arguments, "true"], words)
        self.assert_refused(["compare"], "name a program")


class Lines(CompareTest):
    def differences(self, gpu, ours, *options):
        path = self.recording(stdout=[gpu], stderr=[], exit_status=0, command=["cat", "ours"])
        self.write("ours", ours)
        return self.compare("--against", path, *options, "cat", "ours")

    def test_numbers(self):
        for gpu, ours, agrees in [
            ("x=1.0000,2", "x=1.0009,2", True),
            ("x=1.0000,2", "x=1.0011,2", False),
            ("[  9.9999]", "[ 10.0000]", True),
            ("1e+06 ms", "1000100 ms", True),
            ("1e+06 ms", "1000100 us", False),
            (" 0.000", "-0.000", True),
            ("1.5", "-1.5", False),
            ("1e-9", "2e-9", False),
            ("sm_10000", "sm_10001", False),
            ("0x10000", "0x10001", False),
            ("nan", "1.0", False),
            ("inf", "1e30", False),
            ("1.0", "1.0 1.0", False),
            ("1.0\n", "\n1.0", False),
        ]:
            with self.subTest(gpu=gpu, ours=ours):
                self.assertEqual(
                    self.differences(gpu, ours, "--tolerance=1e-3")[-1].startswith("same"), agrees
                )
        self.assertEqual(len(self.differences("error 0\n", "error 1e-7\n", "--absolute=1e-6")), 1)
        self.assertEqual(len(self.differences("1.0\n", "1.00\n")), 4)

    def test_extra_lines_do_not_shift_the_rest(self):
        self.assertEqual(
            self.differences("a\nb\nc\nd\ne\n", "a\nd\nE\n"),
            [
                *("stdout, line 2, only on the GPU", "  GPU:     b"),
                *("stdout, line 3, only on the GPU", "  GPU:     c"),
                *("stdout, line 5 (3 on drywarp)", "  GPU:     e", "  drywarp: E"),
                "different: 3 of 5 lines; exit status 0 on both",
            ],
        )

    def test_ignored_lines(self):
        texts = "took 1 ms\nsum 5\n9 GB/s\n", "took 70 ms\nsum 5\n"
        lines = self.differences(*texts, "--ignore", " ms$", "--ignore", "GB/s")
        self.assertEqual(lines, ["same: 1 line, 3 ignored in the two runs; exit status 0 on both"])
        self.assertIn("--ignore matched no line", self.differences(*texts, "--ignore", "seconds")[-2])

    def test_order(self):
        self.assertIn("--any-order allows", self.differences("a\nb\n", "b\na\n")[-2])
        self.assertEqual(len(self.differences("a\nb\n", "b\na\n", "--any-order")), 1)
        self.assertIn("different", self.differences("a\na\nb\n", "b\na\nb\n", "--any-order")[-1])

    def test_what_is_shown_is_short_and_plain(self):
        lines = self.differences("é" * 500 + "A" + "é" * 500 + "\n", "é" * 500 + "\0\033[2J")
        self.assertEqual(lines[1], "  GPU:     ..." + "é" * 30 + "A" + "é" * 49 + "...")
        self.assertEqual(lines[2], "  drywarp: ..." + "é" * 30 + r"\x00\x1b[2J (no newline)")
        lines = self.differences("a\n" * 100, "b\n" * 100)
        self.assertEqual(lines[60:], ["and 80 more", "different: 100 of 100 lines; exit status 0 on both"])


class WithADriver(CompareTest):
    def setUp(self):
        super().setUp()
        (self.folder / "driver").mkdir()
        self.output_of("gcc", "-shared", "-fPIC", PROGRAMS / "driver_mock.c", "-o", "driver/libcuda.so.1")
        self.environment |= {"LD_LIBRARY_PATH": self.folder / "driver", "DRYWARP_NVCC": "none"}
        self.environment["MOCK_NAME"] = "NVIDIA GeForce RTX 4090"

    def card_program(self):
        libraries = BUILD / "lib/drywarp"
        flags = [f"-L{libraries}", "-lcuda", f"-Wl,-rpath,{libraries}", "-o", "card"]
        self.output_of("gcc", self.write("card.c", PRINT_CARD), *flags)
        return "./card"

    def test_without_a_gpu_it_fails(self):
        del self.environment["MOCK_NAME"]
        self.assert_refused(
            ["compare", "--record", "new.json", HELLO], "no GPU", "cuInit gave 100", "--against"
        )
        self.assertFalse((self.folder / "new.json").exists())

    def test_it_models_the_card_that_is_there(self):
        program = self.card_program()
        self.assertEqual(self.compare(program, MOCK_PAIR="1"), ["same: 1 line; exit status 0 on both"])
        lines = self.compare(program, MOCK_NAME="NVIDIA L4")
        self.assertEqual(lines[1:3], ["  GPU:     1 of NVIDIA L4", "  drywarp: 1 of NVIDIA GeForce RTX 4090"])
        self.assertEqual(self.compare("--device", "T4", program)[2], "  drywarp: 1 of Tesla T4")

    def test_drywarp_is_never_compared_with_itself(self):
        program = self.card_program()
        inside = self.execute(DRYWARP, "build", DRYWARP, "compare", program, MOCK_NAME="Other")
        self.assertIn("GPU:     1 of Other", inside.stdout)
        self.assert_refused(["compare", DRYWARP, "run", program], "loaded drywarp's libraries")
        self.drywarp("cc", HELLO, "-o", "hello")
        self.assert_refused(["compare", "./hello"], "built by drywarp cc")
        (self.folder / "driver/libcuda.so.1").unlink()
        (self.folder / "driver/libcuda.so.1").symlink_to(BUILD / "lib/drywarp/libcuda.so.1")
        self.assert_refused(["compare", program], "no GPU")

    def test_a_source_needs_nvcc(self):
        self.assert_refused(["compare", HELLO], "needs NVIDIA's nvcc")

    def test_a_recording_keeps_every_byte(self):
        command = ["sh", "-c", r"printf 'a\0b\r\n\377\nend'; echo warning >&2; ulimit -c 0; kill -ABRT $$"]
        verdict = [
            "note: both runs failed, and end their stderr with: warning",
            "same: 4 lines; signal 6 (Aborted) on both",
        ]
        for _ in range(2):
            self.assertEqual(self.compare("--record", "new.json", *command), verdict)
        document = json.loads((self.folder / "new.json").read_text("utf-8"))
        self.assertEqual(document["stdout"], ["a\0b\r\n", [255, 10], "end"])
        del self.environment["MOCK_NAME"]
        self.assertEqual(self.compare("--against", "new.json", *command), verdict)

    def test_only_a_recording_is_replaced(self):
        path = self.write("kernel.cu", "int main() {}")
        self.assert_refused(["compare", "--record", path, "true"], "would overwrite")
        self.assertEqual(path.read_text("utf-8"), "int main() {}")
        self.assert_refused(["compare", "--record", "absent/new.json", "true"], "cannot write")

    def test_the_exit_status_counts(self):
        self.assertEqual(
            self.compare("sh", "-c", f"echo a; {ON_DRYWARP} && echo 'drywarp: a cause' >&2"),
            [
                "note: drywarp: a cause",
                "different: 1 line alike; exit status 1 on the GPU, but exit status 0 on drywarp",
            ],
        )

    def test_both_read_the_same_input(self):
        result = self.execute(DRYWARP, "compare", "cat", stdin="line\n" * 50000)
        self.assertIn("same: 50000 lines", result.stdout)
        with self.start(DRYWARP, "compare", "true") as process:
            self.assertEqual(process.wait(timeout=60), 0)

    def test_endless_and_interrupted_runs_compare_nothing(self):
        self.assert_refused(["compare", "yes"], "more than 64 MB")
        self.assert_refused(
            ["compare", "--record", "new.json", "sh", "-c", "kill $$"], "stopped from outside"
        )
        self.assertFalse((self.folder / "new.json").exists())
        self.assertEqual(list(self.temporary.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
