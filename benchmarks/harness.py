"""Benchmarks: a feature beside its fastest peer, each side timed in a process of its own."""

import importlib
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
_WARM_SECONDS = 0.5
_MOST_REPEATS = 7


class Unavailable(Exception):
    """Raised by `prepare` when a benchmark's books or tools are missing."""


@dataclass(frozen=True)
class Benchmark:
    """`ours(data)` against `peer(data)`, where `data = prepare(seed, folder)` is not timed.

    Each call gets data from a new seed, and an empty scratch folder. Import libraries inside the
    functions, so that a side's memory is its own. `target` is the least speed-up that counts as
    met. With `cold`, our first call is also timed from an empty compilation cache. With
    `repeat=False`, a slow benchmark is timed on its first call alone. `threads` limits both sides.
    """

    feature: str
    input: str
    prepare: Callable[[int, Path], Any]
    ours: Callable[[Any], object]
    peer: Callable[[Any], object] | None = None
    peer_name: str = ""
    target: float = 1.0
    threads: int | None = None
    cold: bool = False
    repeat: bool = True


def run_command(*arguments: object) -> None:
    """Run `textdyn` as a whole process, for benchmarks between commands."""
    command = [sys.executable, "-m", "textdyn", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)


def load_benchmarks(area: str) -> list[Benchmark]:
    return importlib.import_module(f"benchmarks.speed_{area}").BENCHMARKS


def get_peak_megabytes() -> float:
    targets = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    own_peak, children = (resource.getrusage(who).ru_maxrss for who in targets)
    if sys.platform == "linux":
        # There, getrusage starts a process at its parent's peak.
        own_peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    return max(own_peak, children) / (2**20 if sys.platform == "darwin" else 2**10)


def _time_in_process(benchmark: Benchmark, side: str) -> dict[str, float]:
    def time_call(seed: int) -> float:
        with tempfile.TemporaryDirectory() as directory:
            data = benchmark.prepare(seed, Path(directory))
            started = time.perf_counter()
            (benchmark.peer if side == "peer" else benchmark.ours)(data)
            return time.perf_counter() - started

    first = time_call(0)
    warm: list[float] = []
    while (
        benchmark.repeat
        and side != "cold"
        and sum(warm) < _WARM_SECONDS
        and len(warm) < _MOST_REPEATS
    ):
        warm.append(time_call(len(warm) + 1))
    return {"first": first, "warm": min(warm, default=first), "megabytes": get_peak_megabytes()}


def measure(area: str, index: int, side: str) -> dict[str, Any]:
    """The first call's time, the best later one and the peak memory: "ours", "cold" or "peer"."""
    benchmark = load_benchmarks(area)[index]
    environment = dict(os.environ, TEXTDYN_PROGRESS="0")
    if benchmark.threads:
        limits = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
        environment |= dict.fromkeys(limits, str(benchmark.threads))
    with tempfile.TemporaryDirectory() as empty_cache:
        if side == "cold":
            environment["NUMBA_CACHE_DIR"] = empty_cache
        command = [sys.executable, "-m", "benchmarks.harness", area, str(index), side]
        output = subprocess.check_output(command, env=environment, cwd=ROOT, text=True)
    return json.loads(output.splitlines()[-1])


if __name__ == "__main__":
    # The benchmarks raise the class of the imported module, not that of `__main__`.
    from benchmarks import harness

    try:
        print(
            json.dumps(
                _time_in_process(load_benchmarks(sys.argv[1])[int(sys.argv[2])], sys.argv[3])
            )
        )
    except harness.Unavailable as reason:
        print(json.dumps({"unavailable": str(reason)}))
