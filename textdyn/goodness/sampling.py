"""The distribution of X² by simulation (§3).

A replicate costs the lesser of the sample's size and the vocabulary's: each common category gets
one binomial count, and the rare ones share single draws.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from textdyn.base.checks import Array, align_arguments, check_integer
from textdyn.base.kernels import kernel
from textdyn.base.streams import Seed, State, draw_stream_key, open_stream
from textdyn.base.threads import get_thread_count, map_parallel, split_range
from textdyn.errors import InputError
from textdyn.goodness.draws import build_alias_table, draw_binomial, draw_categories
from textdyn.goodness.statistic import check_probabilities

N_RESAMPLES = 9999
MAX_RESAMPLES = 100_000_000

# One binomial costs about as much as this many single draws.
_BINOMIAL_COST = 20


def split_replicates(n_resamples: int, draws_each: float) -> list[tuple[int, int]]:
    """The replicates in equal ranges for the threads, each short enough to be interruptible."""
    n_tasks = max(1, min(get_thread_count(), n_resamples * draws_each // 100_000))
    return split_range(n_resamples, math.ceil(min(n_resamples / n_tasks, 50_000_000 / draws_each)))


def require_enough_resamples(n_resamples: int, alpha: float) -> None:
    """Raise for an `alpha` below 1/(N + 1), the least p-value of N simulated samples."""
    if 1 / (n_resamples + 1) > alpha:
        needed = math.ceil(1 / alpha) - 1
        raise InputError(f"alpha={alpha:g} needs n_resamples of at least {needed:,}; raise it")


@kernel
def accumulate_squares(words: Array, weights: Array, histogram: Array, sums: Array) -> None:
    """For each n ≥ 1, set `sums[n]` to Σ weight × H², with H the counts of the first n `words`.

    A word that raises its count to H adds H² − (H − 1)² = 2H − 1: step 9 of Algorithm 3.1.
    `histogram` is scratch space, all zero before and after. Only the cells that were touched are
    emptied, so the cost does not depend on the vocabulary.
    """
    total = 0.0
    for i, word in enumerate(words):
        histogram[word] += 1
        total += (2 * histogram[word] - 1) * weights[word]
        sums[i + 1] = total
    for word in words:
        histogram[word] = 0


@kernel
def _simulate(
    n: int, common: Array | None, table: Array, width: int, rare_weights: Array,
    rare_expected: float, key: State, start: int, stop: int, out: Array,
) -> None:  # fmt: skip
    """Fill `out[start:stop]` with the X² of as many samples of size `n`."""
    histogram = np.zeros(len(table), np.int32)
    words = np.empty(0, np.uint64)
    sums = np.zeros(1)
    for replicate in range(start, stop):
        state = open_stream(key, replicate)
        remaining = n
        statistic = 0.0
        if common is not None:  # With None, numba does not compile the binomial sampler.
            for category in range(common.shape[1]):
                probability = common[0, category]
                expected = common[1, category]
                state, count = draw_binomial(state, remaining, probability)
                remaining -= count
                statistic += (count - expected) ** 2 / expected
        if remaining > len(words):
            words = np.empty(2 * remaining, np.uint64)
            sums = np.zeros(2 * remaining + 1)
        draw_categories(state, table, width, words[:remaining])
        accumulate_squares(words[:remaining], rare_weights, histogram, sums)
        # Over the rare categories, Σ (H − e)²/e = Σ H²/e − 2 Σ H + Σ e.
        out[replicate] = max(statistic + sums[remaining] - 2 * remaining + rare_expected, 0.0)


def null_distribution(
    p: ArrayLike, n: int, *, n_resamples: int = N_RESAMPLES, rng: Seed = None
) -> Array:
    """Simulate X² for samples that do come from `p`: the sampling test's null distribution (§3).

    Parameters
    ----------
    p : array_like
        The probability of each category.
    n : int
        The size of a sample.
    n_resamples : int
        How many independent samples to draw.
    rng : int or numpy.random.Generator, optional
        A seed gives the same result on any number of threads.

    Returns
    -------
    ndarray
        X² of each sample.

    Examples
    --------
    The mean of X² is the number of categories less one.

    >>> round(null_distribution([0.5, 0.3, 0.2], 10, rng=0).mean())
    2
    """
    return alternative_distribution(p, n, drawn_from=p, n_resamples=n_resamples, rng=rng)


def alternative_distribution(
    p: ArrayLike, n: int, *, drawn_from: ArrayLike, n_resamples: int = N_RESAMPLES, rng: Seed = None
) -> Array:
    """Simulate X² against `p` for samples from another distribution, as in Figs 6 and 7.

    The proportion of these values above the null distribution's quantile is the power of the test.

    Parameters
    ----------
    p, n, n_resamples, rng
        As in `null_distribution`.
    drawn_from : array_like
        The probabilities from which the samples really come, 0 wherever `p` is 0. Two pandas
        Series are matched by label.

    Returns
    -------
    ndarray
        X² of each sample.

    Examples
    --------
    >>> statistics = alternative_distribution([0.5, 0.5], 100, drawn_from=[0.7, 0.3], rng=0)
    >>> print(f"power {(statistics > 3.84).mean():.1f}")
    power 1.0
    """
    p, source = align_arguments(p=p, drawn_from=drawn_from)
    p = check_probabilities(p)
    source = check_probabilities(source, "drawn_from")
    if source.shape != p.shape or source[p == 0].any():
        raise InputError(
            f"drawn_from must have p's length, {len(p)}, and be 0 wherever p is; got {source}"
        )
    n = check_integer(n, "n")
    out = np.empty(check_integer(n_resamples, "n_resamples", maximum=MAX_RESAMPLES))

    is_common = source * n >= _BINOMIAL_COST
    is_rare = ~is_common & (source > 0)
    masses = source[is_common]
    rare_mass = source[is_rare].sum()
    # A common category's probability is conditional on the earlier categories not being drawn.
    probabilities = masses / (masses[::-1].cumsum()[::-1] + rare_mass)
    common = np.array([probabilities, n * p[is_common]]) if len(masses) else None
    rare = (
        *build_alias_table(source[is_rare] / rare_mass),
        1 / (n * p[is_rare]),
        n * p[~is_common].sum(),
    )

    key = draw_stream_key(rng)
    tasks = split_replicates(len(out), 1 + n * rare_mass + _BINOMIAL_COST * len(masses))
    map_parallel(lambda span: _simulate(n, common, *rare, key, *span, out), tasks)
    return out
