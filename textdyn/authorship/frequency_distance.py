"""The distance between two texts' frequencies.

It is made of ratios of frequencies, so it needs no third text and no constant of the language.
"""

import numpy as np

from textdyn.authorship.features import COMMON_WORD_COUNT, FeatureCounts
from textdyn.base.checks import Array
from textdyn.base.kernels import simd_kernel
from textdyn.base.threads import map_parallel


@simd_kernel
def _fill_row(i: int, rates: Array, excess: Array, inverse_sizes: Array, out: Array) -> None:
    half = np.float32(0.5)  # With every operand in float32, twice as many features fit in a vector.
    for j in range(i + 1):
        inverse_size = inverse_sizes[i] + inverse_sizes[j]
        # One pseudo-feature of middling distance serves a pair in which no feature has weight.
        total = np.float32(1)
        distance = half
        for k in range(rates.shape[1]):
            mean = half * max(rates[i, k] + rates[j, k], inverse_size)
            poisson = mean * inverse_size
            error = poisson + half * max(excess[i, k] + excess[j, k], -poisson)
            weight = (
                (mean - half * inverse_size) * inverse_size / (max(error, poisson) * np.sqrt(mean))
            )
            square = (rates[i, k] - rates[j, k]) ** 2
            distance += weight * square / (mean * mean + error + square)
            total += weight
        out[i, j] = out[j, i] = distance / total


def compute_frequency_distances(features: FeatureCounts, sizes: Array) -> Array:
    """Texts × texts: the distances, from 0 to 1, on the most widespread features.

    With m a feature's mean frequency in the pair, d the difference and e its squared error, the
    distance is the weighted mean of d²/(m² + e + d²). A feature weighs 1/√m, less if it is
    overdispersed, and 0 if a text expects one use or fewer.
    """
    inverse_sizes = 1 / sizes.astype("f")
    rates = features.totals[:, :COMMON_WORD_COUNT] * inverse_sizes[:, None]
    excess = features.excess_variances[:, :COMMON_WORD_COUNT] * inverse_sizes[:, None] ** 2
    out = np.empty((len(sizes), len(sizes)), "f")
    map_parallel(lambda row: _fill_row(row, rates, excess, inverse_sizes, out), range(len(sizes)))
    return out
