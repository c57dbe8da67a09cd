"""Does a sample fit a distribution? The four tests of §2-4 behind one call."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from textdyn.base.checks import Array, check_choice, check_interval
from textdyn.base.results import Result
from textdyn.base.streams import Seed
from textdyn.errors import InputError
from textdyn.goodness.closed_form import closed_form
from textdyn.goodness.regression import LEVEL, regression_quantile
from textdyn.goodness.sampling import N_RESAMPLES, null_distribution, require_enough_resamples
from textdyn.goodness.statistic import check_sample, chi_square, compute_tie_threshold
from textdyn.goodness.zipf import fit_zipf

METHODS = ("sampling", "closed_form", "regression", "asymptotic")


@dataclass(frozen=True, eq=False, repr=False)
class GoodnessOfFit(Result):
    """The result of `goodness_of_fit`.

    Attributes
    ----------
    statistic : float
        Pearson's X².
    pvalue : float
        NaN for the regression test, which knows one quantile only.
    rejected : bool
        The decision at the significance level `alpha`.
    alpha, method
        As given.
    """

    statistic: float
    pvalue: float
    rejected: bool
    alpha: float
    method: str


def _run_regression_test(statistic: float, p: Array, n: int, alpha: float) -> bool:
    """The test of §4, with Zipf's exponent recovered from `p`."""
    if alpha != LEVEL:
        raise InputError(f"the regression test needs alpha={LEVEL}, not {alpha}")
    zipf = fit_zipf(p)
    if not np.allclose(np.sort(p)[::-1], zipf.law, rtol=1e-3, atol=0):
        raise InputError("the regression test needs p to be Zipf's law; use method='sampling'")
    return bool(statistic > regression_quantile(zipf.s, zipf.v, n))


def goodness_of_fit(
    counts: ArrayLike,
    p: ArrayLike,
    *,
    method: str = "sampling",
    alpha: float = 0.05,
    n_resamples: int = N_RESAMPLES,
    rng: Seed = None,
) -> GoodnessOfFit:
    """Test whether `counts` is a random sample from `p`, by Pearson's X² (equation 6).

    Parameters
    ----------
    counts : array_like
        How often each category occurs in the sample.
    p : array_like
        Each category's probability. Two pandas Series are matched by label.
    method : str
        Where the null distribution comes from:

        - "sampling" simulates it (§3), and holds its level for any `p` and any sample size;
        - "closed_form" matches its first three moments, and refuses where that is unreliable;
        - "regression" is the paper's model 4 (§4), for Zipf's law in the fitted range;
        - "asymptotic" is the textbook χ² test (§2), which rejects sparse samples far too often.
    alpha : float
        The significance level.
    n_resamples : int
        The number of simulated samples. The least p-value is 1/(`n_resamples` + 1). If a sample
        reaches it and it is still above `alpha`, an `InputError` asks for more.
    rng : int or numpy.random.Generator, optional
        A seed gives the same result on any number of threads.

    Returns
    -------
    GoodnessOfFit

    Examples
    --------
    >>> result = goodness_of_fit([1, 1, 4], [0.5, 0.3, 0.2], rng=0)
    >>> round(result.statistic, 2), round(result.pvalue, 2), result.rejected
    (8.22, 0.03, True)
    """
    method = check_choice(method, "method", METHODS)
    alpha = check_interval(alpha, "alpha")
    counts, p = check_sample(counts, p)
    statistic = chi_square(counts, p)
    n = int(counts.sum())
    p = p[p > 0]
    if statistic == np.inf:
        pvalue = 0.0
    elif len(p) == 1:
        pvalue = 1.0
    elif method == "sampling":
        null = null_distribution(p, n, n_resamples=n_resamples, rng=rng)
        hits = int(np.count_nonzero(null >= compute_tie_threshold(statistic, len(p))))
        if hits == 0:
            require_enough_resamples(len(null), alpha)
        pvalue = (1 + hits) / (1 + len(null))
    elif method == "closed_form":
        if not (approximation := closed_form(p, n)).holds:
            raise InputError(
                f"the closed form does not hold for a sample of {n} from this p: the sample is too "
                "short or some categories too rare; use method='sampling'"
            )
        pvalue = approximation.pvalue(statistic)
    elif method == "asymptotic":
        pvalue = float(scipy.special.chdtrc(len(p) - 1, statistic))
    else:
        rejected = _run_regression_test(statistic, p, n, alpha)
        return GoodnessOfFit(statistic, np.nan, rejected, alpha, method)
    return GoodnessOfFit(statistic, pvalue, pvalue <= alpha, alpha, method)
