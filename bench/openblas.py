"""Times OpenBLAS's SGEMM. It chooses its kernels when it loads, so each choice gets a process."""

import ctypes
import ctypes.util
import os
import subprocess
import sys
import time
from pathlib import Path

MISSING = "OpenBLAS is missing: install libopenblas0-pthread."
ROW_MAJOR, PLAIN = 101, 111
# OpenBLAS takes its oldest kernels for a CPU that it does not know, so these are tried too.
CORES = {"": "", "Haswell": "avx2", "SkylakeX": "avx512vl"}


def time_sgemm(library: str, size: int, seconds: float) -> float:
    numbers, one, zero = ctypes.c_float * (size * size), ctypes.c_float(1), ctypes.c_float(0)
    a, b, c = (numbers.from_buffer_copy(bytes(one) * size * size) for _ in range(3))
    sgemm, times = ctypes.CDLL(library).cblas_sgemm, [0.0]
    while sum(times) < seconds:
        start = time.perf_counter()
        sgemm(ROW_MAJOR, PLAIN, PLAIN, size, size, size, one, a, size, b, size, zero, c, size)
        times.append(time.perf_counter() - start)
    return min(times[1:])


def time_best_kernels(size: int, seconds: float, avx2: bool) -> float:
    """The best time of one product, or 0 if the library is missing."""
    library = ctypes.util.find_library("openblas")
    if not library:
        return 0
    flags = ["avx2"] if avx2 else ["", *Path("/proc/cpuinfo").read_text("utf-8").split()]
    settings = [{"OPENBLAS_CORETYPE": core} if core else {} for core, flag in CORES.items() if flag in flags]
    command = [sys.executable, "-B", __file__, library, str(size), str(seconds)]
    return min(float(subprocess.check_output(command, env=os.environ | each)) for each in settings)


if __name__ == "__main__":
    print(time_sgemm(sys.argv[1], int(sys.argv[2]), float(sys.argv[3])))
