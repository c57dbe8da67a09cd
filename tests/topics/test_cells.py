import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from tests.naive.fisher import compute_expected_histogram
from textdyn import InputError
from textdyn.topics.cells import cell_test, cell_tests
from textdyn.topics.generator import draw_corpus

small_tables = arrays(int, (5, 7), elements=st.sampled_from([0, 0, 0, 1, 2, 6]), fill=st.nothing())


@settings(max_examples=10)
@given(small_tables.filter(np.any), st.sampled_from([[0, 0.25, 0.5, 0.75, 1], [0, 0.01, 0.3, 1]]))
def test_grouped_histogram_matches_dense(counts, edges):
    rng = np.random.default_rng(0)
    repeats = 150
    histograms = [cell_test(counts, bins=edges, rng=rng).histogram for _ in range(repeats)]
    expected = compute_expected_histogram(counts, np.array(edges))
    assert {histogram.sum() for histogram in histograms} == {round(expected.sum())}
    error = np.sqrt((expected + 0.1) / repeats)
    assert (abs(np.mean(histograms, axis=0) - expected) < 4 * error).all()


def test_cell_tests_hold_level():
    tests = [cell_tests(draw_corpus(200, 200, 120, 20, rng=seed), rng=seed) for seed in range(15)]
    rejected = np.concatenate([test.pvalue for test in tests]) < 0.05
    assert rejected.mean() < 0.05 + 3 * np.sqrt(0.05 * 0.95 / len(rejected))


def test_cell_tests_reject_merged_and_pass_empty_topic():
    model = draw_corpus(300, 200, 200, 4, rng=0)
    tests = cell_tests(replace(model, topics=np.maximum(model.topics, 1)), rng=0)
    assert tests.pvalue[0] == 1
    assert tests.pvalue[1] < 1e-6


def test_ten_billion_cells_take_little_memory():
    counts = sparse.eye_array(100_000, dtype=int, format="csr")
    cell_test(np.eye(2))
    tracemalloc.start()
    result = cell_test(counts, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.cells == 10**10
    assert peak < 50e6


def test_one_seed_gives_one_result_on_any_thread_count(on_each_thread_count):
    model = draw_corpus(50, 50, 40, 4, rng=0)
    alone, together = on_each_thread_count(lambda: cell_tests(model, rng=1))
    assert alone.equals(together)


@pytest.mark.parametrize("bins", [1, 2.5, 10**6, [0, 1], [0, 0.6, 0.5, 1], [0.1, 0.5, 1], "many"])
def test_invalid_bins_raise(bins):
    with pytest.raises(InputError, match="bins"):
        cell_test(np.eye(3), bins=bins)


def test_fractional_counts_raise():
    with pytest.raises(InputError, match="integers"):
        cell_test(np.eye(3) / 2)
