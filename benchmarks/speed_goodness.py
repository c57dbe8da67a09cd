"""Sparse goodness of fit against numpy and scipy."""

from functools import partial

import numpy as np

import textdyn
from benchmarks.harness import Benchmark


def build_zipf_case(v, n, n_resamples, seed, directory, *, s=1.0):
    random = np.random.default_rng(seed)
    weights = random.permutation(np.arange(1.0, v + 1) ** -s)
    p = weights / weights.sum()
    return p, n, n_resamples, random.multinomial(n, p), seed


def run_null(case):
    p, n, n_resamples, _, seed = case
    return textdyn.null_distribution(p, n, n_resamples=n_resamples, rng=seed)


def run_numpy_null(case):
    p, n, n_resamples, _, seed = case
    counts = np.random.default_rng(seed).multinomial(n, p, size=n_resamples)
    return np.square(counts - n * p) @ (1 / (n * p))


def run_quantiles(case):
    p, n, n_resamples, _, seed = case
    return textdyn.null_quantiles(p, n, n_resamples=n_resamples, rng=seed)


def run_numpy_recurrence(case):
    """Algorithm 3.1 with all the samples growing side by side."""
    p, n, n_resamples, _, seed = case
    words = np.random.default_rng(seed).choice(len(p), (n, n_resamples), p=p)
    histograms = np.zeros((n_resamples, len(p)), np.int32)
    samples = np.arange(n_resamples)
    gains = np.empty(words.shape)
    for length, drawn in enumerate(words):
        histograms[samples, drawn] += 1
        gains[length] = (2 * histograms[samples, drawn] - 1) / p[drawn]
    lengths = np.arange(1, n + 1)
    return np.quantile(gains.cumsum(axis=0), 0.95, axis=1) / lengths - lengths


def run_test(case):
    p, _, n_resamples, counts, seed = case
    return textdyn.goodness_of_fit(counts, p, n_resamples=n_resamples, rng=seed).pvalue


def run_numpy_test(case):
    p, n, _, counts, _ = case
    return np.mean(run_numpy_null(case) >= ((counts - n * p) ** 2 / (n * p)).sum())


def benchmark(feature, sides, v, n, n_resamples, *, s=1.0, **options):
    size = f"v={v:,}, n={n:,}, N={n_resamples:,}" + ("" if s else ", uniform")
    return Benchmark(
        feature, size, partial(build_zipf_case, v, n, n_resamples, s=s), *sides, **options
    )


null = partial(benchmark, "`null_distribution`", (run_null, run_numpy_null, "numpy multinomial"))
recurrence = partial(benchmark, "`null_quantiles`", (run_quantiles, run_numpy_recurrence, "numpy"))
test = partial(benchmark, "`goodness_of_fit`", (run_test, run_numpy_test, "numpy multinomial"))

BENCHMARKS = [
    null(1000, 100, 9999, target=100, cold=True),
    null(1000, 10**6, 9999),
    null(10**5, 10**4, 999),
    null(10**5, 10**6, 199),
    recurrence(1000, 1500, 9999, cold=True),
    recurrence(1000, 15_000, 1000),
    test(10_000, 1000, 9999),
]
