"""Fisher's exact test for whole arrays of 2×2 tables (Paper A §8, Algorithm 9.1).

A table is [[a, b], [c, d]]. With its margins fixed, the corner `a` decides the other cells.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from textdyn.base.checks import Array, align_arguments, check_choice, check_counts
from textdyn.base.kernels import kernel
from textdyn.base.results import Result
from textdyn.base.streams import Seed, make_generator
from textdyn.base.threads import map_parallel, split_range
from textdyn.errors import InputError
from textdyn.goodness.poisson import compute_log_poisson, compute_stirling_remainder

# A tail takes about √n terms, and rounding grows alike: both are still small here.
MAX_CELL = 10**12
ALTERNATIVES = ("two-sided", "greater", "less")

_TABLES_PER_TASK = 1 << 15


@dataclass(frozen=True, eq=False, repr=False)
class FisherResult(Result):
    """The result of `fisher_exact`: an array over the tables, or floats for a single table.

    Attributes
    ----------
    statistic
        The odds ratio ad/bc.
    pvalue
        The p-value, which underflows to 0 below 10⁻³⁰⁸ or so.
    log_pvalue
        Its natural logarithm, which stays finite.
    """

    statistic: Any
    pvalue: Any
    log_pvalue: Any


def fisher_exact(
    tables: ArrayLike, *, alternative: str = "two-sided", randomized: bool = False, rng: Seed = None
) -> FisherResult:
    """Test 2×2 tables for independence of their rows and columns.

    With the margins fixed, the corner `a` has the hypergeometric distribution (10).

    Parameters
    ----------
    tables : array_like, shape (…, 2, 2)
        One table [[a, b], [c, d]] of counts, or an array of them. Two rows that are pandas
        Series are matched by label.
    alternative : {"two-sided", "greater", "less"}
        "greater" sums the probabilities of the tables whose corner is at least the observed one
        (11), "less" of those where it is at most that, and "two-sided" of those that are no more
        likely than the observed table.
    randomized : bool
        Count the tables exactly as extreme as the observed one with a uniform random weight (13).
        The p-value is then exactly uniform under the null hypothesis (Algorithm 9.1).
    rng : int or numpy.random.Generator, optional
        The source of those weights.

    Returns
    -------
    FisherResult

    Examples
    --------
    >>> round(fisher_exact([[3, 1], [1, 3]], alternative="greater").pvalue, 4)
    0.2429
    >>> fisher_exact([[[3, 1], [1, 3]], [[4, 0], [0, 4]]]).pvalue.round(4)
    array([0.4857, 0.0286])
    """
    two_sided = check_choice(alternative, "alternative", ALTERNATIVES) == "two-sided"
    if isinstance(tables, list | tuple) and len(tables) == 2:
        rows = align_arguments(first=tables[0], tables=tables[1])
        tables = [check_counts(row, "tables") for row in rows]
    counts = check_counts(tables, "tables", maximum=MAX_CELL)
    if counts.shape[-2:] != (2, 2):
        raise InputError(f"tables must have the shape (…, 2, 2), not {counts.shape}")
    cells = counts.reshape(-1, 4)
    less = alternative == "less"
    results = np.empty((3, len(cells)))
    tie_weights = 1 - make_generator(rng).random(len(cells)) if randomized else np.empty(0)
    tasks = split_range(len(cells), _TABLES_PER_TASK)
    map_parallel(
        lambda span: _test_tables(cells, two_sided, less, tie_weights, span, results), tasks
    )
    shaped = results.reshape(3, *counts.shape[:-2])
    return FisherResult(*(shaped.tolist() if counts.ndim == 2 else shaped))


@kernel
def _compute_log_probability(a: float, b: float, c: float, d: float) -> float:
    """The logarithm of (10), as the probability of four Poisson counts given their margins."""
    top = a + b
    bottom = c + d
    left = a + c
    right = b + d
    n = a + b + c + d
    if min(top, bottom, left, right) == 0:
        return 0.0
    # Every cell is off its expected count by the same amount, two up and two down.
    excess = (a * d - b * c) / n
    upper = compute_log_poisson(a, top * left / n, excess) + compute_log_poisson(
        b, top * right / n, -excess
    )
    lower = compute_log_poisson(c, bottom * left / n, -excess) + compute_log_poisson(
        d, bottom * right / n, excess
    )
    rows = compute_stirling_remainder(top) + compute_stirling_remainder(bottom)
    columns = compute_stirling_remainder(left) + compute_stirling_remainder(right)
    return rows + columns - compute_stirling_remainder(n) + upper + lower


@kernel
def _sum_tail_ratios(a: float, b: float, c: float, d: float) -> float:
    """P(corner > a) / P(corner = a), from the mode upwards, where the terms only fall."""
    term = 1.0
    total = 0.0
    while term > 1e-17 * total:
        a = a + 1
        d = d + 1
        term *= b * c / (a * d)
        b = b - 1
        c = c - 1
        total += term
    return total


@kernel
def _compute_log_greater(a: float, b: float, c: float, d: float, tie_weight: float) -> float:
    """The log of the one-sided p-value (11), the observed table counting `tie_weight` times."""
    if tie_weight == 1 and min(a, d) == 0:
        return 0.0
    log_observed = _compute_log_probability(a, b, c, d)
    if b * c < (a + 1) * (d + 1) and min(a, d) > 0:
        return log_observed + math.log(tie_weight + _sum_tail_ratios(a, b, c, d))
    # The lower tail is the short one. Swapping the columns turns it into an upper tail.
    return math.log1p(-math.exp(log_observed) * (1 - tie_weight + _sum_tail_ratios(b, a, d, c)))


@kernel
def _compute_log_two_sided(a: float, b: float, c: float, d: float, tie_weight: float) -> float:
    """The log of the two-sided p-value: the sum over all tables no more likely than this one."""
    # Swap the columns if need be, so that the corner lies at or above its mode.
    if b * c >= (a + 1) * (d + 1):
        a, b, c, d = b, a, d, c
    if tie_weight == 1 and a * d <= (b + 1) * (c + 1):
        return 0.0  # No table is more likely than this one.
    log_observed = _compute_log_probability(a, b, c, d)
    total = tie_weight + _sum_tail_ratios(a, b, c, d)
    # Two log-probabilities this close are a tie.
    tie_tolerance = 1e-14 * (100 - log_observed + abs(a * d - b * c) / (a + b + c + d + 1))

    # Bisect for the least decrement of the corner that gives a table no more likely than the
    # observed.
    low = 0.0
    high = min(a, d)
    gap = (
        _compute_log_probability(a - high, b + high, c + high, d - high) - log_observed
        if high
        else math.inf
    )
    if gap <= tie_tolerance:
        while high - low > 1:
            decrement = (low + high) // 2
            trial = (
                _compute_log_probability(a - decrement, b + decrement, c + decrement, d - decrement)
                - log_observed
            )
            if trial <= tie_tolerance:
                high = decrement
                gap = trial
            else:
                low = decrement
        weight = tie_weight if gap >= -tie_tolerance else 1.0
        total += math.exp(gap) * (weight + _sum_tail_ratios(b + high, a - high, d - high, c + high))
    return log_observed + math.log(total)


@kernel
def _test_tables(
    cells: Array, two_sided: bool, less: bool, ties: Array, span: tuple[int, int], results: Array
) -> None:
    """Fill the columns `span` of `results`. `ties` holds the tie weights, or is empty for 1."""
    for i in range(*span):
        a = float(cells[i, 0])
        b = float(cells[i, 1])
        c = float(cells[i, 2])
        d = float(cells[i, 3])
        results[0, i] = a * d / (b * c)
        tie_weight = ties[i] if len(ties) else 1.0
        if less:
            a, b, c, d = b, a, d, c
        if two_sided:
            log_pvalue = _compute_log_two_sided(a, b, c, d, tie_weight)
        else:
            log_pvalue = _compute_log_greater(a, b, c, d, tie_weight)
        results[1, i] = math.exp(log_pvalue) if log_pvalue < 0 else 1.0
        results[2, i] = min(log_pvalue, 0.0)
