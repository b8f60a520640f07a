"""Measures the fastest products of matrices against OpenBLAS's SGEMM, and what --exact costs."""

import tempfile
from dataclasses import replace

import openblas
from backends import Backend, Build, Failure, time_kernel
from startup_costs import run_process

SIZE, EXACT_SIZE, SECONDS = 1024, 256, 0.5
SGEMMS, SGEMM_SIZE, SGEMM_SECONDS = ("sgemm_registers", "sgemm_8x8"), 512, 0.15  # as in kernels/matrix.c
CUBLAS_SIZE, CUBLAS_SECONDS = 2048, 0.4


def describe_rate(name: str, size: int, seconds: float) -> str:
    return f"    {name:16}{2 * size**3 / 1e9 / seconds:6.1f} GFLOP/s"


def print_rates(size: int, times: dict[str, float], reference: float, remarks: dict[str, str]) -> None:
    for name, best in times.items():
        share = f", {reference / best:.0%} of OpenBLAS's SGEMM" if reference else ""
        print(describe_rate(name, size, best) + share + remarks.get(name, ""))
    print(describe_rate("OpenBLAS", size, reference) if reference else f"    {openblas.MISSING}", flush=True)


def time_sgemm(build: Build, kernel: str) -> float:
    [worker] = time_kernel(kernel, [Backend("drywarp", build.on_drywarp("cuda"))], 1, SGEMM_SECONDS).values()
    if worker.error:
        raise Failure(worker.error)
    return worker.figures["best_ms"] / 1e3


def report_sgemm(build: Build, rounds: int) -> None:
    runs = [
        (
            {kernel: time_sgemm(build, kernel) for kernel in SGEMMS},
            openblas.time_best_kernels(SGEMM_SIZE, SGEMM_SECONDS, build.avx2),
        )
        for _ in range(rounds)
    ]
    print(f"\nRegister-tiled products of size {SGEMM_SIZE}:")
    times = {kernel: min(each[0][kernel] for each in runs) for kernel in SGEMMS}
    print_rates(SGEMM_SIZE, times, min(each[1] for each in runs), {})


def time_cublas(build: Build) -> float:
    """The program has no kernel, and nvcc may lack cuBLAS's header, so only `drywarp cc` builds it."""
    command = [*replace(build, compiler="clang").on_drywarp("cublas"), str(CUBLAS_SIZE), str(CUBLAS_SECONDS)]
    with tempfile.TemporaryDirectory() as cache:
        return float(run_process(command, cache).output)


def report_cublas(build: Build, rounds: int) -> None:
    runs = [
        (time_cublas(build), openblas.time_best_kernels(CUBLAS_SIZE, CUBLAS_SECONDS, build.avx2))
        for _ in range(rounds)
    ]
    ours, reference = (min(times) for times in zip(*runs, strict=True))
    print(f"\ncuBLAS at size {CUBLAS_SIZE}:")
    print_rates(CUBLAS_SIZE, {"cublasSgemm": ours}, reference, {})


def time_tensor_cores(build: Build, size: int, seconds: float, *options: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as cache:
        command = [*build.on_drywarp("tensor_cores", "run", *options), str(size), str(seconds)]
        lines = run_process(command, cache).output.splitlines()
    return {name: float(best) for name, best in map(str.split, lines)}


def report_tensor_cores(build: Build, rounds: int) -> None:
    runs = [
        (time_tensor_cores(build, SIZE, SECONDS), openblas.time_best_kernels(SIZE, SECONDS / 2, build.avx2))
        for _ in range(rounds)
    ]
    plain, exact = (time_tensor_cores(build, EXACT_SIZE, 0, *options) for options in ([], ["--exact"]))
    print(f"\nProducts of size {SIZE} in bf16:")
    times = {name: min(each[0][name] for each in runs) for name in plain}
    remarks = {name: f"; --exact takes {exact[name] / plain[name]:.0f} times as long" for name in plain}
    print_rates(SIZE, times, min(each[1] for each in runs), remarks)
