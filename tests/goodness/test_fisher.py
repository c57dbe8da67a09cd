import math

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import stats

from tests.naive.fisher import compute_fisher_terms
from textdyn import InputError, fisher_exact
from textdyn.goodness.fisher import ALTERNATIVES, MAX_CELL


def compute_exact(table, alternative):
    return float(sum(compute_fisher_terms(table, alternative)))


@pytest.mark.parametrize(
    ("table", "alternative", "pvalue"),
    [
        ([[345, 455], [260, 345]], "two-sided", 0.9566778639926),
        ([[22, 0], [0, 102]], "two-sided", 7.1750667862e-25),
        ([[2, 0], [0, 2]], "two-sided", 1 / 3),
        ([[333, 381], [801722, 7664285]], "greater", 2.802043469e-145),
        ([[0, 0], [3, 4]], "two-sided", 1),
        ([[0, 0], [0, 0]], "less", 1),
    ],
)
def test_reference_tables(table, alternative, pvalue):
    result = fisher_exact(table, alternative=alternative)
    assert result.pvalue == pytest.approx(pvalue, rel=1e-9, abs=0)


def test_log_pvalue_is_finite_on_underflow():
    result = fisher_exact([[4155, 4903], [805463, 8507517]], alternative="greater")
    assert result.pvalue == 0
    assert result.log_pvalue == pytest.approx(-4363.2522, abs=1e-4)


@pytest.mark.parametrize("alternative", ALTERNATIVES)
def test_every_small_table_is_exact_with_and_without_randomising(alternative):
    tables = np.indices((8,) * 4).reshape(4, -1).T.reshape(-1, 2, 2)
    beyond, tied = np.array(
        [compute_fisher_terms(t, alternative) for t in tables.tolist()], float
    ).T
    plain = fisher_exact(tables, alternative=alternative)
    np.testing.assert_allclose(plain.pvalue, beyond + tied, rtol=1e-11)
    weights = 1 - np.random.default_rng(0).random(len(tables))
    randomised = fisher_exact(tables, alternative=alternative, randomized=True, rng=0)
    np.testing.assert_allclose(randomised.pvalue, beyond + weights * tied, rtol=1e-10)


@settings(max_examples=150)
@given(
    st.tuples(st.integers(0, 60), st.integers(0, MAX_CELL) | st.integers(0, 3000)),
    st.tuples(st.integers(0, 60), st.integers(0, MAX_CELL) | st.integers(0, 3000)),
    st.sampled_from(ALTERNATIVES),
)
def test_unbalanced_tables_are_exact_in_tails(top, bottom, alternative):
    pvalue = sum(compute_fisher_terms([top, bottom], alternative))
    logarithm = math.log(pvalue.numerator) - math.log(pvalue.denominator)
    result = fisher_exact([top, bottom], alternative=alternative)
    assert result.log_pvalue == pytest.approx(logarithm, abs=1e-9)


@given(st.integers(0, 400), st.integers(0, 400))
def test_symmetric_tables_count_as_ties(a, b):
    table = [[a, b], [b, a]]
    assert fisher_exact(table).pvalue == pytest.approx(
        compute_exact(table, "two-sided"), rel=1e-10, abs=0
    )


def test_largest_tables_agree_with_normal_limit():
    half = MAX_CELL // 2
    excess = 10**6
    table = [[half + excess, half - excess], [half - excess, half + excess]]
    limit = 2 * stats.norm.sf((excess - 0.5) / math.sqrt(half / 4))
    assert fisher_exact(table).pvalue == pytest.approx(limit, rel=1e-8)


@pytest.mark.parametrize("alternative", ALTERNATIVES)
def test_randomised_pvalues_are_uniform_under_null(alternative):
    tables = stats.random_table([5, 5], [4, 6]).rvs(20_000, random_state=0)
    pvalues = fisher_exact(tables, alternative=alternative, randomized=True, rng=1).pvalue
    assert stats.kstest(pvalues, "uniform").pvalue > 1e-3


def test_any_layout_and_thread_count_gives_one_result(on_each_thread_count):
    tables = np.random.default_rng(0).integers(0, 100, (300, 250, 2, 2))
    alone, together = on_each_thread_count(lambda: fisher_exact(tables, randomized=True, rng=1))
    assert alone.pvalue.shape == (300, 250)
    np.testing.assert_array_equal(alone.pvalue, together.pvalue)
    some = tables[:9, ::50]
    for other in (np.asfortranarray(some), some.astype(np.uint8), some.astype("f4"), some.tolist()):
        np.testing.assert_array_equal(fisher_exact(other).pvalue, fisher_exact(some).pvalue)
    assert fisher_exact(np.empty((0, 2, 2))).pvalue.shape == (0,)


def test_statistic_is_odds_ratio():
    assert fisher_exact([[6, 2], [1, 4]], alternative="less").statistic == 12


@pytest.mark.parametrize(
    "tables",
    [
        [1, 2, 3, 4],
        [[1, 2, 3], [4, 5, 6]],
        [[1, 2], [3]],
        [[1, -2], [3, 4]],
        [[1.5, 2], [3, 4]],
        [[np.nan, 2], [3, 4]],
        [[MAX_CELL + 1, 2], [3, 4]],
        "table",
    ],
)
def test_invalid_tables_raise(tables):
    with pytest.raises(InputError, match="tables"):
        fisher_exact(tables)


def test_misspelt_alternative_suggests_closest():
    with pytest.raises(InputError, match="two-sided"):
        fisher_exact([[1, 2], [3, 4]], alternative="two_sided")
