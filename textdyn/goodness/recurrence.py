"""Algorithm 3.1: samples grow a word at a time, so that one pass serves every sample size."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from textdyn.base.checks import Array, align_arguments, check_counts, check_integer, check_interval
from textdyn.base.kernels import kernel
from textdyn.base.streams import Seed, State, draw_stream_key, open_stream
from textdyn.base.threads import map_parallel, split_range
from textdyn.errors import InputError
from textdyn.goodness import sampling
from textdyn.goodness.draws import build_alias_table, draw_categories
from textdyn.goodness.sampling import (
    MAX_RESAMPLES,
    N_RESAMPLES,
    accumulate_squares,
    split_replicates,
)
from textdyn.goodness.statistic import check_probabilities, compute_tie_threshold

MAX_SIZE = 100_000_000  # Of a sample, which is held word by word
MAX_STORED_VALUES = 500_000_000  # Values that `null_quantiles` may hold at once: 4 GB
_BATCH_VALUES = 1_000_000


@kernel
def _simulate_prefixes(
    table: Array, width: int, weights: Array, sizes: Array, key: State, first: int, out: Array,
    span: tuple[int, int],
) -> None:  # fmt: skip
    """Fill the rows `span` of `out`, each with one growing sample's X² at the `sizes`."""
    words = np.empty(sizes[-1], np.uint64)
    sums = np.empty(sizes[-1] + 1)
    histogram = np.zeros(len(weights), np.int32)
    for row in range(*span):
        draw_categories(open_stream(key, first + row), table, width, words)
        accumulate_squares(words, weights, histogram, sums)
        # With the weights 1/p, the sum after n words is n(X² + n).
        for column, n in enumerate(sizes):
            out[row, column] = max(sums[n] / n - n, 0.0)


def _simulate_batches(
    p: Array, sizes: Array, n_resamples: int, batch: int, rng: Seed
) -> Iterator[Array]:
    """Simulated X², `batch` rows at a time: a row a sample, a column each of the sorted `sizes`."""
    simulate = partial(
        _simulate_prefixes, *build_alias_table(p[p > 0]), 1 / p[p > 0], sizes, draw_stream_key(rng)
    )
    for start, stop in split_range(n_resamples, batch):
        out = np.empty((stop - start, len(sizes)))
        map_parallel(partial(simulate, start, out), split_replicates(len(out), sizes[-1]))
        yield out


def _update_largest(largest: Array, simulated: Array, span: tuple[int, int]) -> None:
    """Let a batch's values replace smaller ones in `largest`, for the sample sizes in `span`.

    Afterwards, the first value in each row of `largest` is that row's least.
    """
    rows = slice(*span)
    n_kept = largest.shape[1]
    largest[rows] = np.partition(np.hstack([largest[rows], simulated.T[rows]]), -n_kept)[
        :, -n_kept:
    ]


def null_quantiles(
    p: ArrayLike,
    n_max: int,
    *,
    alpha: float = 0.05,
    n_resamples: int = N_RESAMPLES,
    rng: Seed = None,
) -> Array:
    """Algorithm 3.1: the critical value of X² for every sample size from 1 to `n_max`.

    Parameters
    ----------
    p : array_like
        The probability of each category.
    n_max : int
        The largest sample size.
    alpha : float
        The significance level, at least 1/(`n_resamples` + 1).
    n_resamples : int
        N, the number of growing samples. Only the largest values at each size are held, about
        2αN of them.
    rng : int or numpy.random.Generator, optional
        A seed gives the same result on any number of threads.

    Returns
    -------
    ndarray
        At index n − 1, the (1 − α)-quantile for samples of size n: the simulated value of rank
        N(1 − α), rounded up.

    Examples
    --------
    >>> null_quantiles([0.5, 0.5], 4, rng=0)
    array([1., 2., 3., 4.])
    """
    p = check_probabilities(p)
    alpha = check_interval(alpha, "alpha")
    n_max = check_integer(n_max, "n_max", maximum=MAX_SIZE)
    n_resamples = check_integer(n_resamples, "n_resamples", maximum=MAX_RESAMPLES)
    sampling.require_enough_resamples(n_resamples, alpha)
    n_kept = n_resamples + 1 - max(1, math.ceil(round(n_resamples * (1 - alpha), 6)))
    batch = min(n_resamples, max(n_kept, _BATCH_VALUES // n_max))
    if (n_kept + batch) * n_max > MAX_STORED_VALUES:
        raise InputError(
            f"n_max={n_max:,} with n_resamples={n_resamples:,} needs over 4 GB; lower either"
        )
    largest = np.full((n_max, n_kept), -1.0)
    for simulated in _simulate_batches(p, np.arange(1, n_max + 1), n_resamples, batch, rng):
        map_parallel(
            partial(_update_largest, largest, simulated),
            split_range(n_max, 100_000 // (n_kept + batch)),
        )
        del simulated  # Or two batches would be held at once.
    return largest[:, 0].copy()


def null_pvalues(
    p: ArrayLike,
    sizes: ArrayLike,
    statistics: ArrayLike,
    *,
    n_resamples: int = N_RESAMPLES,
    rng: Seed = None,
) -> Array:
    """The sampling test's p-values for many samples of any sizes, in one pass of Algorithm 3.1.

    Parameters
    ----------
    p : array_like
        The probabilities against which every sample is tested.
    sizes, statistics : array_like
        Each sample's size and its X². Two pandas Series are matched by label.
    n_resamples, rng
        As in `null_quantiles`.

    Returns
    -------
    ndarray
        (1 + hits)/(1 + `n_resamples`) for each sample, in the order of `sizes`. A hit is a
        simulated X² at least as large as the sample's.

    Examples
    --------
    >>> null_pvalues([0.25] * 4, sizes=[4, 40], statistics=[6.0, 6.0], rng=0).round(1)
    array([0.2, 0.1])
    """
    sizes, observed = align_arguments(sizes=sizes, statistics=statistics)
    p = check_probabilities(p)
    sizes = check_counts(sizes, "sizes", maximum=MAX_SIZE)
    observed = np.ma.masked_array(observed, dtype=float).filled(np.nan)
    n_resamples = check_integer(n_resamples, "n_resamples", maximum=MAX_RESAMPLES)
    if sizes.shape != (observed.size,) or not sizes.all() or np.isnan(observed).any():
        raise InputError(
            "each positive size in sizes needs a statistic that is not NaN or masked; got "
            f"{np.count_nonzero(sizes):,} sizes and {np.sum(~np.isnan(observed)):,} statistics"
        )
    hits = np.zeros(len(sizes))
    if len(sizes):
        distinct, column = np.unique(sizes, return_inverse=True)
        thresholds = compute_tie_threshold(observed.ravel(), len(p) + distinct[-1])
        for simulated in _simulate_batches(
            p, distinct, n_resamples, _BATCH_VALUES // len(sizes), rng
        ):
            hits += (simulated[:, column] >= thresholds).sum(axis=0)
    return (1 + hits) / (1 + n_resamples)
