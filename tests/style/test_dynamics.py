from functools import partial

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import signal, sparse
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics import silhouette_score

from tests.made_up_books import write
from tests.naive import style as naive
from textdyn import InputError
from textdyn.style.dynamics import DynamicModel
from textdyn.style.fragments import Collection, Fragments, count_ngrams
from textdyn.style.measures import MEASURES
from textdyn.style.spectra import group_by_distance, periodogram, spectral_series


def draw_tables(seed, sizes):
    rng = np.random.default_rng(seed)
    tables = [rng.poisson(rng.gamma(1, size=12), (size, 12)) for size in sizes]
    for table in tables:
        table[:, :2] = [0, 1]
    return tables


def make_fragments(tables):
    offsets = np.cumsum([0, *map(len, tables)])
    return Fragments(["a", "b"], sparse.csr_array(np.vstack(tables)), offsets, list("abcdefghijkl"))


@pytest.mark.parametrize("measure", MEASURES)
@given(
    seed=st.integers(0, 999), delay=st.integers(1, 6), more=st.integers(1, 70), signed=st.booleans()
)
def test_embedding_matches_naive(measure, seed, delay, more, signed):
    tables = draw_tables(seed, [delay + more, delay + 3])
    model = DynamicModel(make_fragments(tables), delay, measure=measure, signed=signed)
    expected = naive.compute_embedding(tables, delay, measure)
    assert np.allclose(model.embedding([0, 1]), expected if signed else abs(expected), atol=2e-5)


def test_measure_accepts_callable():
    fragments = make_fragments(draw_tables(0, [9, 9]))
    series_values = DynamicModel(fragments, 3, measure=partial(cdist, metric="minkowski", p=1))
    named = DynamicModel(fragments, 3, measure="manhattan")
    assert np.allclose(series_values.distances(0, 1), named.distances(0, 1))
    for wrong in (lambda a, b: np.zeros((1, 1)), lambda a, b: cdist(a, b) * np.nan):
        with pytest.raises(InputError, match="finite number for each pair"):
            DynamicModel(fragments, 3, measure=wrong)


def test_empty_fragment_has_zero_correlation():
    assert not MEASURES["spearman"].prepare(np.zeros((1, 5), int)).any()


@pytest.mark.parametrize("counts", [[[1, -1]], [[0.5, 1]], [1, 2], [[2**40, 1]], np.zeros((2, 0))])
def test_counts_are_checked_before_they_are_ranked(counts):
    with pytest.raises(InputError, match="counts"):
        MEASURES["spearman"].prepare(counts)


def test_mismatched_vector_widths_raise():
    with pytest.raises(InputError, match="same terms"):
        MEASURES["canberra"].between(np.ones((2, 5)), np.ones((2, 3)))


@pytest.mark.parametrize("n", [2, 7, 246])
def test_periodogram_matches_scipy(n):
    series = np.random.default_rng(n).random((3, n))
    assert np.allclose(
        periodogram(series), signal.periodogram(series, detrend=False, scaling="spectrum")[1]
    )


def test_spectral_series_matches_naive():
    collection = Collection({"a": write(0, 0, 2000), "b": write(1, 0, 3000)})
    grams = count_ngrams(collection.without(collection.function_words()[1]), count=40)
    r = naive.compute_similarities(grams.of(1), grams.of(1), "spearman")
    expected = [r[j, j - 10 : j].mean() for j in range(10, 40)]
    assert np.allclose(spectral_series(collection, n_fragments=40)[1], expected, atol=1e-5)


@given(st.integers(0, 999), st.integers(3, 15))
def test_groups_maximise_silhouette(seed, n):
    points = np.random.default_rng(seed).random((n, 2))
    _, groups, silhouettes = group_by_distance(squareform(pdist(points)))
    assert list(silhouettes) == list(range(2, min(n, 11)))
    assert np.isclose(silhouette_score(points, groups), max(silhouettes.values()))


@pytest.mark.parametrize(
    ("points", "groups"), [([0, 1], [0, 1]), ([0, 0, 0], [0, 0, 0]), ([5, 0, 5], [0, 1, 0])]
)
def test_grouping_handles_few_or_identical_texts(points, groups):
    assert group_by_distance(squareform(pdist(np.c_[points])))[1].tolist() == groups
