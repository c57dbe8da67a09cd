"""Random draws for the simulation kernels: single words, and binomial counts.

numpy's own samplers take twice as long inside a kernel, and need a Generator object for each
stream. These use a plain integer state, so each replicate has a stream of its own.
"""

import math

import numpy as np

from textdyn.base.checks import Array
from textdyn.base.kernels import kernel
from textdyn.base.streams import State, draw_bits, draw_uniform
from textdyn.goodness.poisson import compute_log_poisson


@kernel
def build_alias_table(p: Array) -> tuple[Array, int]:
    """Walker's alias table for the probabilities `p`, and the bits in a column's number.

    Each column is equally likely, and holds its own category up to a threshold and one other,
    its alias, above that. The columns are a power of two, and each packs its threshold above its
    alias, so that a draw costs one random integer and one load.
    """
    width = math.frexp(max(1, len(p) - 1))[1]
    size = 1 << width
    table = np.empty(size, np.uint64)
    height = np.empty(size)
    stacks = np.empty(size, np.int64)
    # One array holds two stacks: the columns below 1 from the left, and the others from the right.
    n_small = 0
    first_large = size
    for column in range(size):
        table[column] = column
        height[column] = p[column] * size if column < len(p) else 0.0
        if height[column] < 1:
            stacks[n_small] = column
            n_small += 1
        else:
            first_large -= 1
            stacks[first_large] = column
    # Vose's method: fill a small column from a large one, which may then become small itself.
    while n_small > 0 and first_large < size:
        small = stacks[n_small - 1]
        large = stacks[first_large]
        threshold = np.uint64(height[small] * 2.0 ** (64 - width))
        table[small] = threshold << np.uint64(width) | np.uint64(large)
        height[large] = (height[large] + height[small]) - 1
        if height[large] < 1:
            stacks[n_small - 1] = large
            first_large += 1
        else:
            n_small -= 1
    return table, width


@kernel
def draw_categories(state: State, table: Array, width: int, out: Array) -> None:
    """Fill the uint64 array `out` with categories drawn from an alias table."""
    # Kept apart from the look-ups, this loop runs in vector registers.
    for i in range(len(out)):
        state, out[i] = draw_bits(state)
    low_bits = (np.uint64(1) << width) - np.uint64(1)
    for i in range(len(out)):
        column = out[i] >> (np.uint64(64) - width)
        entry = table[column]
        out[i] = column if (out[i] << width | low_bits) < entry else entry & low_bits


@kernel
def _sample_by_inversion(state: State, n: int, p: float) -> tuple[State, int]:
    """Inverse transform sampling by sequential search; for small np."""
    state, remaining = draw_uniform(state)
    count = 0
    mass = math.exp(n * math.log1p(-p))
    while remaining >= mass > 0 and count < n:
        remaining -= mass
        count += 1
        mass *= (n - count + 1) * p / (count * (1 - p))
    return state, count


@kernel
def _compute_log_binomial(k: float, n: int, p: float) -> float:
    """log P(k successes), less a constant that depends on n alone."""
    return compute_log_poisson(k, n * p, k - n * p) + compute_log_poisson(
        n - k, n * (1 - p), n * p - k
    )


@kernel
def _sample_by_rejection(state: State, n: int, p: float) -> tuple[State, int]:
    """Hörmann's transformed rejection (1993), with his constants; for np ≥ 10 and p ≤ ½."""
    variance = n * p * (1 - p)
    b = 1.15 + 2.53 * math.sqrt(variance)
    a = -0.0873 + 0.0248 * b + 0.01 * p
    while True:
        state, u = draw_uniform(state)
        state, v = draw_uniform(state)
        edge = 0.5 - abs(u - 0.5)
        k = np.floor((2 * a / edge + b) * (u - 0.5) + n * p + 0.5)
        if edge >= 0.07 and v * b <= 0.92 * b - 4.2:
            return state, int(k)
        if not 0 <= k <= n:
            continue
        mode = np.floor((n + 1) * p)
        height = math.log(v * (2.83 + 5.1 / b) * math.sqrt(variance) / (a / edge**2 + b))
        # Near the mode the normal curve is within `error_bound` of the truth, which decides most
        # draws.
        distance = abs(k - mode)
        bound = -distance * distance / (2 * variance)
        error_bound = (
            distance / variance * (((distance / 3 + 0.625) * distance + 1 / 6) / variance + 0.5)
        )
        if distance >= variance / 2 - 1 or abs(height - bound) <= error_bound:
            bound = _compute_log_binomial(k, n, p) - _compute_log_binomial(mode, n, p)
        if height <= bound:
            return state, int(k)


@kernel
def draw_binomial(state: State, n: int, p: float) -> tuple[State, int]:
    """The next state, and the successes in `n` trials of probability `p`."""
    smaller_p = min(p, 1 - p)
    if n * smaller_p < 10:
        state, count = _sample_by_inversion(state, n, smaller_p)
    else:
        state, count = _sample_by_rejection(state, n, smaller_p)
    return state, count if p <= 0.5 else n - count
