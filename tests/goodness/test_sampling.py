import tracemalloc

import numba
import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats

from tests.naive import goodness as naive
from textdyn import InputError, null_distribution, null_quantiles
from textdyn.base.streams import draw_stream_key, open_stream
from textdyn.goodness import recurrence
from textdyn.goodness.closed_form import closed_form
from textdyn.goodness.draws import build_alias_table, draw_binomial, draw_categories
from textdyn.goodness.recurrence import null_pvalues
from textdyn.goodness.sampling import alternative_distribution
from textdyn.goodness.statistic import check_probabilities
from textdyn.goodness.zipf import zipf_law

weights = st.lists(
    st.sampled_from([0, 1e-9, 0.3, 1]) | st.floats(0.01, 50), min_size=1, max_size=40
)
distributions = weights.filter(any).map(lambda w: np.array(w) / sum(w))


def make_stream(key, index):
    return np.uint64(open_stream(key, index))


@numba.njit
def draw_binomials(state, n, p, size):
    draws = np.empty(size, np.int64)
    for i in range(size):
        state, draws[i] = draw_binomial(state, n, p)
    return draws


def assert_follows(simulated, values, chances):
    for value in np.unique(values)[:: max(1, len(values) // 60)]:
        exact = min(chances[values >= value - 1e-7].sum(), 1)
        error = np.sqrt((exact * (1 - exact) + 2 / len(simulated)) / len(simulated))
        assert abs(np.mean(simulated >= value - 1e-7) - exact) < 4.5 * error


@given(distributions)
def test_alias_table_preserves_probabilities(p):
    table, width = build_alias_table(p)
    stays = (table >> np.uint64(width)) / 2.0 ** (64 - width)
    aliases = (table & np.uint64(2**width - 1)).astype(int)
    held = (stays + np.bincount(aliases, 1 - stays, len(table))) / len(table)
    np.testing.assert_allclose(held[: len(p)], p, rtol=1e-6, atol=1e-14)
    assert not held[len(p) :].any()


@pytest.mark.parametrize(
    ("n", "p"), [(5, 0.3), (400, 0.01), (21, 0.5), (100, 0.12), (300, 0.93), (10**11, 0.2)]
)
def test_binomial_draws_follow_binomial_distribution(n, p):
    draws = draw_binomials(draw_stream_key(0), n, p, 4_000_000)
    edges = np.unique(stats.binom.ppf([1e-4, 1e-3, *np.linspace(0.01, 0.99, 40), 0.999], n, p))
    expected = np.diff(stats.binom.cdf(edges, n, p), prepend=0, append=1) * len(draws)
    observed = np.bincount(np.searchsorted(edges, draws), minlength=len(expected))
    assert stats.chisquare(observed[expected > 0], expected[expected > 0]).pvalue > 1e-4


@pytest.mark.parametrize(
    ("p", "n"),
    [([0.5, 0.3, 0.2], 6), ([0.25] * 4, 4), ([0.6, 0.3, 0.1], 50), ([0.4, 0.35, 0.25], 90)],
    ids=["single draws", "ties", "both", "binomials"],
)
def test_null_matches_exact_enumeration(p, n):
    assert_follows(
        null_distribution(p, n, n_resamples=100_000, rng=0), *naive.compute_exact_distribution(p, n)
    )


@pytest.mark.parametrize("source", [[0.1, 0.2, 0.7], [0.5, 0.5, 0.0]])
def test_alternative_matches_exact_enumeration(source):
    p = [0.6, 0.3, 0.1]
    simulated = alternative_distribution(p, 45, drawn_from=source, n_resamples=50_000, rng=0)
    assert_follows(simulated, *naive.compute_exact_distribution(p, 45, source))


@pytest.mark.parametrize(("v", "n"), [(1000, 100), (300, 5000), (20, 10**12)])
def test_null_has_exact_moments(v, n):
    null = null_distribution(zipf_law(v), n, n_resamples=20_000, rng=0)
    exact = closed_form(zipf_law(v), n)
    assert abs(null.mean() - exact.mean) < 4 * np.sqrt(exact.variance / len(null))
    assert null.var() == pytest.approx(exact.variance, rel=0.05)


@given(distributions, st.integers(1, 60), st.integers(19, 50), st.sampled_from([0.05, 0.1, 0.5]))
def test_quantiles_match_algorithm_3_1(p, n_max, n_resamples, alpha):
    possible = check_probabilities(p)[p > 0]  # The last bit of a sum can change the alias table.
    key = draw_stream_key(7)
    paths = []
    table, width = build_alias_table(possible)
    for replicate in range(n_resamples):
        words = np.empty(n_max, np.uint64)
        draw_categories(make_stream(key, replicate), table, width, words)
        paths.append(naive.run_recurrence(words.astype(int), possible))
    expected = np.quantile(paths, 1 - alpha - 1e-12, axis=0, method="inverted_cdf")
    found = null_quantiles(p, n_max, alpha=alpha, n_resamples=n_resamples, rng=7)
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9)


def test_quantiles_do_not_depend_on_batches(monkeypatch):
    unbatched = null_quantiles(zipf_law(50), 30, n_resamples=1001, rng=1)
    monkeypatch.setattr(recurrence, "_BATCH_VALUES", 100)
    assert np.array_equal(null_quantiles(zipf_law(50), 30, n_resamples=1001, rng=1), unbatched)


def test_pvalues_of_many_samples_match_exact_ones():
    p = [0.25] * 4
    sizes = [4, 7, 4]
    observed = [6.0, 5.0, 12.0]
    distributions = [naive.compute_exact_distribution(p, n) for n in sizes]
    exact = [c[v >= x - 1e-9].sum() for (v, c), x in zip(distributions, observed, strict=True)]
    found = null_pvalues(p, sizes, observed, n_resamples=100_000, rng=0)
    np.testing.assert_allclose(found, exact, atol=0.006)


@pytest.mark.parametrize("function", [null_distribution, null_quantiles])
def test_threads_do_not_change_result(function, on_each_thread_count):
    assert np.array_equal(*on_each_thread_count(lambda: function(zipf_law(500), 400, rng=3)))


@pytest.mark.parametrize("function", [null_distribution, null_quantiles])
def test_memory_does_not_grow_as_resamples_times_vocabulary(function):
    p = zipf_law(50_000)
    function(p, 2, n_resamples=19)
    tracemalloc.start()
    function(p, 20, n_resamples=50_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


@pytest.mark.parametrize("function", [null_distribution, null_quantiles])
@pytest.mark.parametrize(
    ("p", "n", "options", "cause"),
    [
        ([0.5, 0.5], 0, {}, "at least 1"),
        ([0.5, 0.5], 2.5, {}, "integer"),
        ([0.5, 0.5], 10**30, {}, "at most"),
        ([[0.5, 0.5]], 5, {}, "p must be a flat"),
        ([0.5, 0.5], 5, {"n_resamples": 10**12}, "n_resamples"),
        ([0.5, 0.5], 5, {"rng": "seed"}, "rng"),
    ],
)
def test_invalid_argument_error_names_parameter(function, p, n, options, cause):
    with pytest.raises(InputError, match=cause):
        function(p, n, **options)


def test_quantiles_raise_above_memory_limit():
    with pytest.raises(InputError, match="4 GB"):
        null_quantiles([0.5, 0.5], 10**7, n_resamples=10**6)
