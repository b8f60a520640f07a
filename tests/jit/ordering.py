"""Checks that ordered accesses keep the fences that PTX's memory model asks for.

No run can show a missing one on x86-64, or under an emulator there, so this reads the generated code.
"""

import re
import sys
import tempfile
from pathlib import Path

from tests.runner import HEADER, Launch, Runner, common_options

KERNEL = """.visible .entry test(.param .u64 output, .param .u64 input) {
    .reg .b64 address;
    .reg .b32 word;
    ld.param.u64 address, [output];
    %s;
}
"""
# The fences around each access, in order. A block stays on one CPU thread, so its own scope needs none.
CASES = {
    "ld.acquire.gpu.global.u32 word, [address]": "access acquire",
    "ld.acquire.sys.u32 word, [address]": "access acquire",
    "ld.acquire.cta.global.u32 word, [address]": "access",
    "st.release.gpu.global.u32 [address], 1": "release access",
    "st.relaxed.sys.global.u32 [address], 1": "access",
    "atom.acq_rel.gpu.global.exch.b32 word, [address], 1": "release access acquire",
    "atom.acquire.gpu.global.cas.b32 word, [address], 0, 1": "access acquire",
    "red.release.sys.global.add.u32 [address], 1": "release access",
    "fence.acq_rel.gpu": "acq_rel",
    "fence.sc.sys": "seq_cst",
    "membar.gl": "seq_cst",
}
ARM_BARRIERS = {"acquire": "ishld", "release": "ish", "acq_rel": "ish", "seq_cst": "ish"}


def events(llvm: str) -> list[str]:
    found = re.findall(r"^ +fence (\w+)$|(?:load|store) volatile|call .*service\.access", llvm, re.MULTILINE)
    # Every kernel starts with a volatile store, which aligns its stack.
    return [fence or "access" for fence in found[1:]]


def main() -> int:
    options = common_options(__doc__).parse_args()
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(options.build, DRYWARP_DUMP=folder)
        for instruction, expected in CASES.items():
            runner.run(Launch(HEADER + KERNEL % instruction, (1, 1, 1), (32, 1, 1), b"", 4))
            llvm, assembly = (Path(folder, f"test.32x1x1.{kind}").read_text() for kind in ("ll", "s"))
            seen, wanted = events(llvm), expected.split()
            if 'triple = "aarch64' in llvm:
                seen += re.findall(r"\bdmb\s+(\w+)", assembly)
                wanted += [ARM_BARRIERS[event] for event in expected.split() if event != "access"]
            if seen != wanted:
                print(f"FAILED {instruction}: {seen}, not {wanted}")
                failures += 1
    print(f"{len(CASES) - failures} of {len(CASES)} ordered accesses have their fences")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
