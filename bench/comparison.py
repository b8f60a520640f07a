"""The table of kernels: drywarp against the peers, the C loops and the machine's limit."""

import statistics

import tuning
from backends import LIMIT, NAMES, PEERS, TUNED, Backend, Worker, time_kernel
from tables import print_cells

RATIOS = {"vs peer": ".2f", "vs tuned": ".2f", "vs C": ".2f", "of limit": ".0%"}
# Heading and format. Times are in milliseconds, and a ratio above 1 means that drywarp is faster.
COLUMNS = {**dict.fromkeys(NAMES, ".3f"), **RATIOS, **dict.fromkeys(("compile", "peak MB", "data MB"), ".0f")}
REMARKS = ("limit by", "setting")
CELL_WIDTH, STREAMING_WIDTH = 9, 13
# The large kernels that touch each element once, in order, and compute little.
STREAMING = (
    "saxpy",
    "saxpy_grid_stride",
    "saxpy_float4",
    "grayscale",
    "triad_f64",
    "particles",
    "residual_half2",
)
Row = dict[str, float]


def make_row(workers: dict[str, Worker]) -> Row:
    row = {name: worker.figures["best_ms"] for name, worker in workers.items() if not worker.error}
    if "drywarp" not in row:
        return row
    own, figures = row["drywarp"], workers["drywarp"].figures
    peers = [name for name in PEERS if name in workers]
    rivals = {
        "vs peer": peers,
        "vs tuned": [TUNED, *peers],
        "vs C": ["c"],
        "of limit": [LIMIT],
    }
    for column, names in rivals.items():
        # One that failed might have been the fastest.
        if names and all(name in row for name in names):
            row[column] = min(row[name] for name in names) / own
    row["compile"] = max(figures["first_ms"] - own, 0)
    return row | {"peak MB": figures["peak_mb"], "data MB": figures["data_mb"]}


def make_remarks(backends: list[Backend], limit: dict[str, float]) -> list[str]:
    bound = "-" if not limit else "copy" if limit["best_ms"] > limit["fma_ms"] else "FMA"
    return [bound, next((tuning.describe(each) for each in backends if each.name == TUNED), "-")]


def format_row(row: Row, absent: str = "") -> list[str]:
    return [format(row[name], form) if name in row else absent for name, form in COLUMNS.items()]


def print_summary(rows: list[Row]) -> None:
    """A column with a gap gets no summary: a mean over the kernels that worked would flatter."""
    full = {name: [row[name] for row in rows] for name in COLUMNS if all(name in row for row in rows)}
    means = {name: statistics.geometric_mean(values) for name, values in full.items() if min(values) > 0}
    means = {name: mean for name, mean in means.items() if "MB" not in name}
    print_cells("geometric mean", format_row(means), CELL_WIDTH)
    if minima := {name: min(full[name]) for name in RATIOS if name in full}:
        print_cells("minimum", format_row(minima), CELL_WIDTH)
    print()


def print_limits(rows: dict[str, Row], limits: dict[str, dict[str, float]]) -> None:
    if rates := [each["operations"] / each["fma_ms"] / 1e6 for each in limits.values() if each.get("fma_ms")]:
        print(f"Multiply-adds alone reach {max(rates):.0f} GFLOP/s in single precision.\n")
    if kernels := [kernel for kernel in STREAMING if "of limit" in rows.get(kernel, {})]:
        print_cells("streaming", ["GB/s", "loop GB/s", "share", "memcpy GB/s", "share"], STREAMING_WIDTH)
        for kernel in kernels:
            own, megabytes = rows[kernel]["drywarp"], limits[kernel]["bytes"] / 1e6
            cells = [f"{megabytes / own:.1f}"]
            for copy in (limits[kernel]["loop_ms"], limits[kernel]["memcpy_ms"]):
                cells += [f"{megabytes / copy:.1f}", f"{copy / own:.0%}"]
            print_cells(kernel, cells, STREAMING_WIDTH)
        print()


def report(kernels: list[str], backends: list[Backend], rounds: int, seconds: float) -> bool:
    """Returns whether all went well. A peer's failure is shown, but is not ours."""
    print("Times are in ms. A ratio above 1 means that drywarp is faster.\n")
    print_cells("kernel", [*COLUMNS, *REMARKS], CELL_WIDTH)
    rows, limits, failures = {}, {}, []
    for kernel in kernels:
        chosen = [tuning.tune(kernel, each) if each.name == TUNED else each for each in backends]
        workers = time_kernel(kernel, chosen, rounds, seconds)
        failures += [(kernel, name, worker.error) for name, worker in workers.items() if worker.error]
        rows[kernel] = make_row(workers)
        limits[kernel] = workers[LIMIT].figures if LIMIT in workers else {}
        print_cells(kernel, format_row(rows[kernel], "-") + make_remarks(chosen, limits[kernel]), CELL_WIDTH)
    print_summary(list(rows.values()))
    print_limits(rows, limits)
    for kernel, name, error in failures:
        print(f"{kernel} FAILED on {name}: {error}")
    return all(name in (*PEERS, TUNED) for _, name, _ in failures)
