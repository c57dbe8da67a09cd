"""Poisson log-probabilities without cancellation, after Loader's saddle-point form (2000).

Binomial and hypergeometric probabilities are ratios of Poisson ones. Written with plain
log-factorials they lose eight digits at n = 10⁷, since huge terms cancel. Written in a count's
excess over its expected value, those terms cancel algebraically.
"""

import math

import numpy as np

from textdyn.base.kernels import kernel

_REMAINDER_TABLE = np.array(
    [0.0, *(math.lgamma(x + 1) - x * math.log(x) + x for x in range(1, 256))]
)


@kernel
def compute_stirling_remainder(x: float) -> float:
    """log x! − (x log x − x): from a table for small x, and by Stirling's series beyond."""
    if x < len(_REMAINDER_TABLE):
        return float(_REMAINDER_TABLE[int(x)])
    return 0.5 * math.log(2 * math.pi * x) + (1 / 12 - 1 / (360 * x * x)) / x


@kernel
def compute_log_poisson(count: float, expected: float, excess: float) -> float:
    """log P(`count`) under a Poisson distribution of mean `expected`.

    `excess` is `count` − `expected`, which a caller may know more exactly than by subtraction.
    """
    if count == 0:
        return -expected
    return excess - count * math.log1p(excess / expected) - compute_stirling_remainder(count)
