"""The whole compendium, as `make reproduce` runs it on a machine without the books."""

import os
from functools import partial

from benchmarks.harness import Benchmark, run_command


def run_without_books(seed, directory):
    os.environ["TEXTDYN_DATA"] = str(directory / "no books")
    return directory


everything = partial(run_command, "reproduce", "--out")
BENCHMARKS = [
    Benchmark("`textdyn reproduce`", "all, no books", run_without_books, everything, repeat=False)
]
