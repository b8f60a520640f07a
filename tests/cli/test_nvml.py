"""NVML on other cards, and on several. tests/programs/nvml compares it with an H100."""

import unittest

from support import BUILD, DRYWARP, ROOT, CommandTest

# The cores of NVIDIA's data sheets, NVML's number for the architecture, and whether it is a slice.
CARDS = {
    "V100": (5120, 5, 0),
    "T4": (2560, 6, 0),
    "A100": (6912, 7, 0),
    "RTX3060": (3584, 7, 0),
    "RTX4090": (16384, 8, 0),
    "H100": (16896, 9, 0),
    "RTX5090": (21760, 10, 0),
    "A100-1g.5gb": (14 * 64, 7, 1),
    "H100-3g.40gb": (60 * 128, 9, 1),
}


class Cards(CommandTest):
    def test_every_model_agrees_with_the_runtime(self):
        stubs = BUILD / "lib/drywarp/stubs"
        self.drywarp("cc", ROOT / "tests/cli/programs/cards.c", f"-L{stubs}", "-lnvidia-ml", "-o", "cards")
        self.assertTrue((stubs / "libnvidia-ml.so").exists())
        for card, (cores, architecture, is_slice) in CARDS.items():
            result = self.execute(
                DRYWARP, "run", "--device", card, "--gpus", "3", "./cards", CUDA_VISIBLE_DEVICES="0"
            )
            self.assertEqual(result.stdout, f"3 {cores} {architecture} {is_slice} {1 - is_slice}\n", card)
            self.assertEqual(result.stderr, "drywarp: nvmlDeviceSetComputeMode is not supported\n")


if __name__ == "__main__":
    unittest.main()
