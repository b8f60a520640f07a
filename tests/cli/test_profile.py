"""drywarp profile and drywarp occupancy. tests/profile compares their counts with an H100's."""

import itertools
import signal
import unittest

from profiling import LINES, PROFILED, ProfileTest
from support import DRYWARP, GREETING, HELLO, ROOT


def line_at(kernel, mark):
    return next(line for line in kernel["lines"] if line["line"] == LINES[mark])


class Counts(ProfileTest):
    def test_totals_over_launches(self):
        result = self.profile("2 strided 3 transpose")
        self.assertEqual(result.document["version"], 1)
        copy, transpose = result.kernels["copy"], result.kernels["space::transpose<float>"]
        self.assertEqual((copy["launches"], copy["signature"]), (2, "copy(float const*, float*, int)"))
        self.assertEqual(
            copy["global_load"], {"requests": 4096, "sectors": 4096 * 20, "ideal_sectors": 4096 * 4}
        )
        self.assertEqual(line_at(copy, "copy")["global_load"]["pattern"], "stride of 20 bytes between lanes")
        self.assertEqual(
            transpose["shared_load"], {"requests": 96, "bank_conflicts": 96 * 31, "wavefronts": 96 * 32}
        )
        self.assertEqual((transpose["shared_store"]["bank_conflicts"], transpose["barriers"]), (0, 96))
        occupancy = [transpose["occupancy"][key] for key in ("threads", "shared_bytes", "blocks", "percent")]
        self.assertEqual(occupancy, [1024, 4096, 2, 100])

    def test_other_traffic_divergence_and_operations(self):
        kernel = self.profile("mixture").kernels["mixture"]
        self.assertEqual(kernel["constant_load"], {"requests": 1, "replays": 3})
        self.assertEqual(line_at(kernel, "atomic")["global_atomic"]["contended_lanes"], 15)
        self.assertEqual(line_at(kernel, "atomic")["active_lanes"], 16)
        self.assertEqual(
            (line_at(kernel, "branch")["divergent_branches"], kernel["divergent_branches"]), (1, 1)
        )
        self.assertEqual([kernel["operations"][type] for type in ("f32", "f64")], [32 * 2001, 32 * 2000])
        patterns = [
            line_at(kernel, mark)["global_load"]["pattern"] for mark in ("shifted", "rows", "scattered")
        ]
        self.assertEqual(
            patterns,
            [
                "contiguous, starting 4 bytes into a sector",
                "contiguous, in rows of 8 lanes that lie 400 bytes apart",
                "scattered over 31 sectors",
            ],
        )

    def test_tensor_cores_and_tensor_copies(self):
        """The figures are Nsight Compute's, on an H100."""
        self.execute(
            DRYWARP, "cc", "-arch=sm_90a", ROOT / "tests/cli/programs/tiles.cu", "-o", "tiles", "-lcuda"
        )
        result = self.profile("", program=("./tiles",))
        for units, conflicts in {1: 28, 2: 12, 4: 4, 8: 0}.items():
            kernel = result.kernels[f"load_swizzled<{units}>"]
            self.assertEqual(
                kernel["shared_load"],
                {"requests": 1, "bank_conflicts": conflicts, "wavefronts": conflicts + 4},
            )
            self.assertEqual(kernel["operations"]["matrix"], 2048)
        box = result.kernels["multiply_box"]
        self.assertEqual((box["operations"]["matrix"], box["bulk_bytes"]), (16384, 2048))
        self.assertIn("by 16 bytes, or swizzle", result.stderr)
        # These follow from the source: one tile for two blocks, and stores of half a sector.
        shared = result.kernels["share_box"]
        self.assertEqual(shared["bulk_bytes"], 2 * 2048)
        self.assertEqual(shared["estimates"]["l2_bytes"], 2048 + 2 * 64 * 256 * 4)
        self.assertIn("cure: let a warp cover one long row", result.stderr)

    def test_the_card_decides_the_roofline(self):
        results = [self.profile("mixture good", "--device", card) for card in ("H100", "T4")]
        self.assertEqual([result.kernels["copy"]["estimates"]["bound"] for result in results], ["memory"] * 2)
        self.assertEqual(results[1].kernels["mixture"]["estimates"]["roof"], "f64")
        kinds = [{advice["kind"] for advice in result.document["advice"]} for result in results]
        self.assertEqual(["double-precision" in found for found in kinds], [False, True])
        self.assertEqual([result.kernels["copy"]["occupancy"]["max_warps"] for result in results], [64, 32])

    def test_the_same_answer_every_time(self):
        ways = [("--threads", "1"), ("--threads", "5"), ("--optimize", "0")]
        first, *others = (
            self.profile("windows strided transpose", "--device", "T4", *way).document for way in ways
        )
        self.assertGreater(first["kernels"][0]["estimates"]["dram_written_bytes"], 0)
        for other in others:
            self.assertEqual(other, first)

    def test_graphs_and_kernels_that_wait(self):
        kernels = self.profile("graph polling").kernels
        self.assertEqual((kernels["copy"]["launches"], kernels["copy"]["global_load"]["sectors"]), (3, 12))
        self.assertGreaterEqual(kernels["count_up"]["global_atomic"]["requests"], 9)

    def test_choosing_kernels(self):
        self.assertEqual(
            list(self.profile("good transpose", "--kernel", "trans*").kernels), ["space::transpose<float>"]
        )
        self.assertIn("no kernel that ran matches 'none'", self.profile("good", "--kernel", "none").stderr)

    def test_a_script_with_several_processes_and_no_lines(self):
        self.drywarp("cc", PROFILED, "-o", "program")
        result = self.profile("", program=("sh", "-c", "./program strided && cd tmp && ../program strided"))
        self.assertEqual(
            (result.kernels["copy"]["launches"], result.kernels["copy"]["global_load"]["requests"]), (2, 4096)
        )
        self.assertRegex(result.stderr, r"at line \d+ of its PTX\n +\d+ \| ld\.global")
        self.assertIn("compile with -lineinfo", result.stderr)

    def test_memory_does_not_grow_with_launches(self):
        result = self.profile(
            "500 tiny " * 50 + "memory " + "500 tiny " * 100 + "memory", "--trace", "trace.json"
        )
        before, after = map(int, result.stdout.split())
        self.assertLess(after - before, 1000)
        self.assertEqual(result.kernels["copy"]["launches"], 75000)
        trace = self.read_json("trace.json")
        spans = sum(event["ph"] == "X" for event in trace["traceEvents"])
        self.assertTrue(19000 < spans <= 20000)
        self.assertEqual(spans + trace["otherData"]["omitted_events"], 75000)


class Estimates(ProfileTest):
    def test_waits_uneven_blocks_and_second_readings(self):
        result = self.profile("", "--device", "T4", program=[ROOT / "tests/cli/programs/estimated.cu"])
        estimates = {name: kernel["estimates"] for name, kernel in result.kernels.items()}
        plain, guarded, chained = (estimates[f"gather<(Manner){n}>"]["busy_nanoseconds"] for n in range(3))
        self.assertLess(guarded["latency"], 1.5 * plain["latency"])
        self.assertGreater(chained["latency"], 4 * plain["latency"])
        # Each of the 40 multiprocessors gets 20 blocks' work, and then one of them the heavy block.
        first, last = (estimates[f"uneven<{block}>"]["busy_nanoseconds"] for block in (0, 799))
        self.assertAlmostEqual(last["issue"] / first["issue"], 39 / 21, delta=0.2)
        # The rows of four resident blocks take 256 KB or 32 KB, and L1 has 96.
        for columns, readings in ((16384, 2), (2048, 1)):
            traffic = estimates[f"read_twice<{columns}>"]["l2_bytes"]
            self.assertAlmostEqual(traffic / (160 * columns * 4), readings, delta=0.1)


class Registers(ProfileTest):
    def test_an_estimate_says_so(self):
        result = self.profile("good", PATH=f"{self.write('bin/ptxas', 'exit 1', 0o755).parent}:/usr/bin:/bin")
        self.assertEqual(result.kernels["copy"]["occupancy"]["register_source"], "estimate")
        self.assertRegex(result.stderr, r"occupancy +~100%.* registers \(an estimate\)")


class Reports(ProfileTest):
    def test_advice_comes_first(self):
        lines = self.profile("transpose 20 strided").stderr.splitlines()
        self.assertEqual(
            lines[0], "drywarp: advice 1: uncoalesced global loads: stride of 20 bytes between lanes"
        )
        self.assertEqual(lines[1:3], ["  in kernel copy", f"    at {PROFILED}:{LINES['copy']}"])
        self.assertIn("to[index] = from[index * stride];", lines[3])
        self.assertIn("819,200 sectors where 163,840 would do", lines[4])
        self.assertIn("cure: keep each field in an array of its own", lines[5])
        self.assertIn("advice 2: bank conflicts in shared loads: stride of 128 bytes", lines[7])
        self.assertIn("~ marks an estimate for the H100", lines[-1])

    def test_a_good_kernel_gets_no_advice(self):
        result = self.profile("good tiny")
        self.assertEqual(result.document["advice"], [])
        self.assertNotRegex(result.stderr, "advice|cure")

    def test_transfers_and_their_timeline(self):
        result = self.profile("streams", "--trace", "trace.json")
        transfers = [(each["kind"], each["pageable"], each["bytes"]) for each in result.document["transfers"]]
        self.assertEqual(transfers, [("host_to_device", False, 1 << 18), ("device_to_host", True, 400)])
        self.assertRegex(result.stderr, "device to host .*pageable")
        upload, *others = spans = [
            each for each in self.read_json("trace.json")["traceEvents"] if each["ph"] == "X"
        ]
        self.assertEqual(
            [span["name"] for span in others], ["mixture", "copy", "device to host, 400 B, pageable"]
        )
        self.assertEqual((len({span["tid"] for span in spans}), upload["ts"], others[0]["ts"]), (3, 0, 0))
        for earlier, later in itertools.pairwise([upload, *others[1:]]):
            self.assertAlmostEqual(earlier["ts"] + earlier["dur"], later["ts"])

    def test_the_program_keeps_its_output_and_status(self):
        self.assertEqual(self.profile("", program=(HELLO,)).stdout, GREETING)
        self.assertIn("launched no kernel", self.profile("", program=("true",)).stderr)
        self.assertIn("the program failed", self.profile("wild", status=3).stderr)
        self.assertEqual(self.profile("good crash", status=-signal.SIGABRT).kernels["copy"]["launches"], 1)

    def test_refusals_come_before_the_run(self):
        source = self.write("hello.cu", HELLO.read_text())
        self.assert_refused(["profile"], "name a program")
        self.assert_refused(["profile", "--html", "missing/page.html", source], "cannot write", "page.html")
        self.assert_refused(["profile", "--json", "hello.cu", "hello.cu"], "would overwrite 'hello.cu'")
        self.assert_refused(
            ["profile", "--json", "both", "--trace", "both", source], "would overwrite 'both'"
        )
        self.assert_refused(["profile", "--tolerance", "5", source], "needs --baseline")
        for tolerance in ("-1", "0,5", "nan", "five"):
            self.assert_refused(["profile", "--tolerance", tolerance, source], "takes a percentage")
        self.assertEqual(source.read_text(), HELLO.read_text())


class Baselines(ProfileTest):
    def test_growth_past_the_tolerance_fails(self):
        self.profile("20 good")
        saved = (self.folder / "out.json").rename(self.folder / "saved.json")
        self.assertIn("0 grew", self.profile("20 good", "--baseline", saved).stderr)
        self.profile("19 good", "--baseline", saved)
        self.profile("21 good", "--baseline", saved, "--tolerance", "5%")
        self.profile("21 good", "--baseline", saved, "--tolerance", "4.9", status=1)
        errors = self.profile("19 good strided transpose", "--baseline", saved, status=1).stderr
        self.assertIn(
            "regression: kernel copy: global_load.sectors grew from 163,840 to 196,608 (+20.0%)", errors
        )
        self.assertIn("kernel space::transpose<float> is not in the baseline", errors)
        self.assertIn("no kernel in common", self.profile("transpose", "--baseline", saved, status=1).stderr)

    def test_only_a_run_that_passes_replaces_its_baseline(self):
        first = self.profile("2 good").document
        self.assertEqual(self.profile("3 good", "--baseline", "out.json", status=1).document, first)
        self.assertEqual(self.profile("good", "--baseline", "out.json").kernels["copy"]["launches"], 1)

    def test_version_1_stays_readable(self):
        """The file is never written again. It holds two launches of `good`, and one of `transpose`."""
        saved = PROFILED.with_name("profile-version-1.json")
        self.profile("good", "--baseline", saved)
        errors = self.profile("strided 2 transpose streams", "--baseline", saved, status=1).stderr
        self.assertIn("copy: global_load.sectors grew from 16,384 to 49,152", errors)
        self.assertIn("shared_load.bank_conflicts grew from 992 to 1,984", errors)
        self.assertIn("transfers: host_to_device.bytes grew from 0 to 262,144", errors)

    def test_a_few_counts_by_hand(self):
        text = '\ufeff{"version": 1,\r\n "kernels": [{"name": "copy", "global_load": {"sectors": 8192}}]}\r\n'
        saved = self.write("saved.json", text)
        self.assertIn("of 1 count in", self.profile("good", "--baseline", saved).stderr)
        self.profile("strided", "--baseline", saved, status=1)

    def test_bad_files(self):
        files = {
            b"": "line 1",
            b'{"version": 1,\n"kernels": [}': "line 2",
            b'{"kernels": []}': 'no "version"',
            b'{"version": 2, "kernels": []}': "needs a newer drywarp",
            b'{"version": 1, "findings": []}': 'no list of "kernels"',
            b'{"version": 1, "kernels": [{}]}': 'kernel 1 has no "name"',
            b'{"version": 1, "kernels": [{"name": "a", "local_load": {"sectors": "7"}}]}': "load.sectors",
            '{"version": 1}'.encode("utf-16"): "UTF-16",
        }
        for content, phrase in files.items():
            (self.folder / "saved.json").write_bytes(content)
            self.assert_refused(["profile", "--baseline", "saved.json", HELLO], "'saved.json'", phrase)
        self.assert_refused(["profile", "--baseline", "missing.json", HELLO], "cannot read 'missing.json'")


class Calculator(ProfileTest):
    def test_the_limit_and_the_next_step(self):
        output = self.drywarp("occupancy", "--threads", "256", "--registers", "41", "--shared", "1024")
        self.assertIn(
            "H100: 62.5%, 40 of 64 warps\nBlocks per multiprocessor: 5, limited by registers\n", output
        )
        self.assertIn("More blocks fit with at most 40 registers.", output)
        output = self.drywarp(
            "occupancy", "--device", "t4", "--threads=128", "--registers=32", "--shared=40000"
        )
        self.assertIn(
            "T4: 12.5%, 4 of 32 warps\nBlocks per multiprocessor: 1, limited by shared memory\n", output
        )
        self.assertIn(
            "cannot be launched", self.drywarp("occupancy", "--threads", "1024", "--registers", "65")
        )

    def test_refusals(self):
        block = ["occupancy", "--threads", "32", "--registers", "32"]
        self.assert_refused(block[:3], "--registers is missing")
        self.assert_refused([*block, "--threads", "1025"], "from 1 to 1024")
        self.assert_refused([*block, "--registers", "0"], "from 1 to 255")
        self.assert_refused([*block, "--shared", "48K"], "from 0 to 232448", "'48K'")
        self.assert_refused([*block, "--device", "none"], "no device 'none'")
        self.assert_refused([*block, "--seed", "1"], "unknown option")
        self.assert_refused([*block, "program"], "unexpected argument")


if __name__ == "__main__":
    unittest.main()
