"""Searches for the settings with which Intel's runtime is fastest on one kernel."""

from dataclasses import replace

from backends import Backend, time_kernel

WIDTH, RELAXED = "CL_CONFIG_CPU_VECTORIZER_MODE", "BENCH_RELAXED"
WIDTHS = ("1", "8", "16", "32", "64")
ROUNDS, SECONDS = 2, 0.015


def describe(backend: Backend) -> str:
    return backend.environment.get(WIDTH, "auto") + (" fast" if RELAXED in backend.environment else "")


def tune(kernel: str, peer: Backend) -> Backend:
    """Takes relaxed arithmetic unless it spoils the result."""
    for arithmetic in ({RELAXED: "1"}, {}):
        candidates = {
            width: replace(peer, name=width, environment=peer.environment | arithmetic | {WIDTH: width})
            for width in WIDTHS
        }
        workers = time_kernel(kernel, list(candidates.values()), ROUNDS, SECONDS)
        if times := [(each.figures["best_ms"], width) for width, each in workers.items() if not each.error]:
            return replace(candidates[min(times)[1]], name=peer.name)
    return peer
