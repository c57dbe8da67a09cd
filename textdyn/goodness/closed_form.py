"""A test with nothing simulated or fitted: a shifted gamma distribution on X²'s exact moments."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from textdyn.base.checks import check_integer, check_interval
from textdyn.base.results import Result
from textdyn.goodness.statistic import check_probabilities

# Where the approximation holds. Notebook 02 maps its type I error on both sides of these bounds.
MAX_EXTRA_SKEWNESS = 0.4
MAX_STEP = 0.12


@dataclass(frozen=True, eq=False, repr=False)
class ClosedForm(Result):
    """A shifted gamma distribution (Pearson's type III) that approximates that of X².

    Attributes
    ----------
    mean, variance, skewness : float
        The exact moments of X², which the approximation shares.
    extra_skewness : float
        The skewness less that of χ². It is large when a few rare words dominate the tail.
    step : float
        Half a typical jump of X², in standard deviations. It is large when X² takes few values.
    holds : bool
        Whether both of those are small enough for a test to rely on the approximation.
    """

    mean: float
    variance: float
    skewness: float
    extra_skewness: float
    step: float
    holds: bool

    @property
    def _parameters(self) -> tuple[float, float, float]:
        # Without a positive skewness, the nearest gamma distribution is the normal one.
        return max(1e-4, self.skewness), self.mean, np.sqrt(self.variance)

    def quantile(self, alpha: float = 0.05) -> float:
        """The value that X² exceeds with probability `alpha`."""
        skewness, mean, deviation = self._parameters
        return float(
            mean + deviation * scipy.stats.pearson3.isf(check_interval(alpha, "alpha"), skewness)
        )

    def pvalue(self, statistic: float) -> float:
        """The probability that X² exceeds `statistic`."""
        if self.variance <= 0:
            return float(statistic <= self.mean)
        return float(scipy.stats.pearson3.sf(statistic, *self._parameters))


def closed_form(p: ArrayLike, n: int) -> ClosedForm:
    """Approximate the null distribution of X² from its first three moments.

    For k categories the moments depend on `p` only through R₁ = Σ 1/p and R₂ = Σ 1/p². Notebook 02
    gives the formulas.

    Parameters
    ----------
    p : array_like
        The probability of each category.
    n : int
        The size of a sample.

    Returns
    -------
    ClosedForm
        Check its `holds` before you use its `quantile` or `pvalue`.

    Examples
    --------
    On a long sample it agrees with χ², here of 9 degrees of freedom.

    >>> approximation = closed_form([0.1] * 10, 10_000)
    >>> approximation.holds, round(approximation.quantile(0.05), 1)
    (True, 16.9)
    """
    p = check_probabilities(p)
    k = float(np.count_nonzero(p))
    size = float(check_integer(n, "n"))
    with np.errstate(all="ignore"):
        # R₁ − k² and R₂ − 2k·R₁ + k³ as sums of deviations, which do not cancel.
        first_sum = (1 / p[p > 0] - k).sum()
        second_sum = ((1 / p[p > 0] - k) ** 2).sum()
        variance = 2 * (k - 1) * (1 - 1 / size) + first_sum / size
        third_moment = (
            8 * (k - 1)
            + 2 * (11 * first_sum + 2 * k**2 - 18 * k + 16) / size
            + (second_sum - (k + 22) * first_sum - 4 * k**2 + 28 * k - 24) / size**2
        )
        skewness = third_moment / variance**1.5
        extra_skewness = skewness - np.sqrt(np.divide(8, k - 1))
        step = k / size / np.sqrt(variance)
    holds = bool(skewness > 0 and extra_skewness <= MAX_EXTRA_SKEWNESS and step <= MAX_STEP)
    return ClosedForm(k - 1, variance, skewness, extra_skewness, step, holds)
