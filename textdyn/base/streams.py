"""Random streams for kernels (SplitMix64).

Each replicate opens its own stream from a key and its index, so a result does not depend on
which thread computed it. A stream's state is a uint64 that each draw takes and returns.
"""

from typing import Any

import numpy as np

from textdyn.base.kernels import inline_kernel
from textdyn.errors import InputError

Seed = int | np.random.Generator | None
State = Any

_INCREMENT = np.uint64(0x9E3779B97F4A7C15)


def make_generator(rng: Seed) -> np.random.Generator:
    """A numpy Generator from a seed, a Generator or None."""
    try:
        return np.random.default_rng(rng)
    except TypeError, ValueError:
        raise InputError(
            f"rng must be a non-negative integer or a Generator, not {rng!r}"
        ) from None


def draw_stream_key(rng: Seed) -> np.uint64:
    """A key from which kernels open their streams."""
    return np.uint64(make_generator(rng).integers(2**64, dtype=np.uint64))


@inline_kernel
def _hash_bits(bits: State) -> State:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline_kernel
def open_stream(key: State, index: int) -> State:
    """The first state of stream number `index`."""
    return _hash_bits(np.uint64(key) + _hash_bits(np.uint64(index) + _INCREMENT))


@inline_kernel
def draw_bits(state: State) -> tuple[State, State]:
    """The next state, and 64 random bits."""
    state = state + _INCREMENT
    return state, _hash_bits(state)


@inline_kernel
def draw_uniform(state: State) -> tuple[State, float]:
    """The next state, and a float in [0, 1)."""
    state, bits = draw_bits(state)
    return state, float(np.int64(bits >> np.uint64(11)) * 2.0**-53)


@inline_kernel
def draw_index(state: State, bound: int) -> tuple[State, int]:
    """The next state, and an integer in [0, bound)."""
    state, uniform = draw_uniform(state)
    return state, int(uniform * bound)
