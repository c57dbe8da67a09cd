"""Start-up, notebooks and sweeps, as whole processes, against plain papermill."""

import subprocess
import sys
from functools import partial

from benchmarks.harness import Benchmark, run_command
from textdyn.base.locations import get_resource_path

NOTEBOOK = "03_error_rates"


def build_seeds(count, seed, directory):
    return [seed * count + index for index in range(count)], directory


def run_sweep(case):
    values, directory = case
    grid = "seed=" + ",".join(map(str, values))
    run_command("sweep", NOTEBOOK, "-g", grid, "--quick", "--jobs", 2, "--out", directory)
    rows = (directory / "results.csv").read_text("utf-8").splitlines()[1:]
    assert sum(",ok," in row for row in rows) == len(values)


def run_papermill_loop(case):
    values, directory = case
    command = [sys.executable, "-m", "papermill", get_resource_path(f"notebooks/{NOTEBOOK}.ipynb")]
    for seed in values:
        options = [directory / f"{seed}.ipynb", "-p", "seed", str(seed), "-p", "quick", "True"]
        subprocess.run(command + options, check=True, capture_output=True)


def run_reproduce(case):
    run_command("reproduce", NOTEBOOK, "--quick", "-p", "seed", case[0][0], "--out", case[1])


def run_papermill_help(_):
    subprocess.run([sys.executable, "-m", "papermill", "--help"], check=True, capture_output=True)


one = partial(build_seeds, 1)
LOOP = (run_sweep, run_papermill_loop, "papermill loop")
BENCHMARKS = [
    Benchmark(
        "`textdyn --help`",
        "",
        one,
        lambda _: run_command("--help"),
        run_papermill_help,
        "papermill",
    ),
    Benchmark(
        "`textdyn reproduce`",
        "03, quick",
        one,
        run_reproduce,
        run_papermill_loop,
        "papermill",
        cold=True,
    ),
    Benchmark(
        "`textdyn sweep`", "03, quick, 6 points", partial(build_seeds, 6), *LOOP, 2, repeat=False
    ),
    Benchmark(
        "`textdyn sweep`", "03, quick, 60 points", partial(build_seeds, 60), run_sweep, repeat=False
    ),
]
