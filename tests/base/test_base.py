import multiprocessing
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from textdyn import InputError, null_distribution
from textdyn.base.checks import align_labels, check_counts, check_non_negative
from textdyn.base.kernels import kernel
from textdyn.base.streams import draw_stream_key, draw_uniform, open_stream
from textdyn.base.threads import map_parallel


@kernel
def draw_first_values(key, out):
    for index in range(len(out)):
        state, out[index, 0] = draw_uniform(open_stream(key, index))
        state, out[index, 1] = draw_uniform(state)


def test_adjacent_streams_are_uniform_and_independent():
    draws = np.empty((50_000, 2))
    draw_first_values(draw_stream_key(0), draws)
    cells = np.histogramdd(np.hstack([draws[::2], draws[1::2]]), 4, [(0, 1)] * 4)[0]
    assert stats.chisquare(cells.ravel()).pvalue > 1e-3


def test_map_parallel_preserves_order_when_nested():
    assert map_parallel(lambda i: map_parallel(lambda j: i + j, [0, 1]), [0, 2]) == [[0, 1], [2, 3]]


def simulate():
    return null_distribution([0.001] * 1000, 100, rng=0).sum()


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_map_parallel_works_after_fork():
    before = simulate()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(simulate).get(60) == before


def test_map_parallel_raises_first_error():
    def raise_error(task):
        time.sleep(0.05 * (task == 1))
        return 1 / 0 if task == 1 else [][task] if task else 0

    with pytest.raises(ZeroDivisionError):
        map_parallel(raise_error, range(6))


def test_keyboard_interrupt_stops_all_tasks():
    done = []

    def run_task(task):
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt
        time.sleep(0.01)
        done.append(task)

    with pytest.raises(KeyboardInterrupt):
        map_parallel(run_task, range(1000))
    finished = len(done)
    time.sleep(0.05)
    assert len(done) == finished < 500


@pytest.mark.parametrize("check", [check_non_negative, check_counts])
def test_masked_entry_raises(check):
    with pytest.raises(InputError, match="masked"):
        check(np.ma.array([1, 2], mask=[False, True]), "counts")
    assert check(np.ma.array([1, 2]), "counts").tolist() == [1, 2]


def test_align_labels_reorders_or_raises():
    assert align_labels(pd.Series({"b": 2, "a": 1}), ["a", "b"], "p").tolist() == [1, 2]
    for labels in (["a", "c"], ["a", "a"], ["a"], ["a", "b", "c"]):
        with pytest.raises(InputError, match="labels of p"):
            align_labels(pd.Series({"b": 2, "a": 1}), labels, "p")
