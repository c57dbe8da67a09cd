"""No function reads through a mask, or pairs two labelled Series by position."""

import numpy as np
import pandas as pd
import pytest

from textdyn import InputError, goodness
from textdyn.goodness.closed_form import closed_form

P = [0.6, 0.3, 0.1]
COUNTS = [1, 2, 7]
POINTS = [[0.9, 1.0, 1.1], [500, 900, 1400], [60, 90, 140]]

# Each call, reduced to numbers, with its array arguments
CALLS = {
    "chi_square": (goodness.chi_square, [COUNTS, P]),
    "goodness_of_fit": (lambda *a: goodness.goodness_of_fit(*a, rng=0).statistic, [COUNTS, P]),
    "null_distribution": (lambda p: goodness.null_distribution(p, 9, rng=0), [P]),
    "null_quantiles": (lambda p: goodness.null_quantiles(p, 9, rng=0), [P]),
    "null_pvalues": (lambda *a: goodness.null_pvalues(P, *a, rng=0), [[3, 9, 20], [1.0, 4.0, 8.0]]),
    "alternative_distribution": (
        lambda p, other: goodness.alternative_distribution(p, 9, drawn_from=other, rng=0),
        [P, [0.2, 0.3, 0.5]],
    ),
    "closed_form": (lambda p: closed_form(p, 9).variance, [P]),
    "fit_zipf": (lambda counts: goodness.fit_zipf(counts).s, [COUNTS]),
    "regression_quantile": (goodness.regression_quantile, POINTS),
    "predict": (goodness.PUBLISHED.predict, POINTS),
    "fit_quantile_model": (
        lambda *a: goodness.fit_quantile_model(5, *a).predict(1, 1000, 100),
        [*POINTS, [600, 1200, 1900]],
    ),
    "fisher_exact": (lambda *rows: goodness.fisher_exact(rows).pvalue, [[8, 1], [2, 9]]),
}
PAIRED = [name for name, (_, arguments) in CALLS.items() if len(arguments) > 1]


def make_series(values):
    return pd.Series(values, list("abc")[: len(values)])


@pytest.mark.parametrize("name", CALLS)
def test_masked_entry_in_any_argument_raises(name):
    call, arguments = CALLS[name]
    for i, values in enumerate(arguments):
        masked = np.ma.masked_array(values, np.arange(len(values)) == 0)
        with pytest.raises(InputError, match="masked"):
            call(*arguments[:i], masked, *arguments[i + 1 :])


def test_masked_table_raises():
    with pytest.raises(InputError, match="masked"):
        goodness.fisher_exact(np.ma.masked_equal([[8, 1], [2, 9]], 9))


@pytest.mark.parametrize("name", PAIRED)
def test_series_align_by_label_or_raise(name):
    call, arguments = CALLS[name]
    *others, last = map(make_series, arguments)
    np.testing.assert_allclose(call(*others, last[::-1]), call(*arguments))
    with pytest.raises(InputError, match="label"):
        call(*others, last.rename({"a": "z"}))
