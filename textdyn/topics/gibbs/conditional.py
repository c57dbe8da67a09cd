"""Draws from the Gibbs conditional, with the processor's vector instructions.

A draw from weights p_1 … p_K takes their running sum and finds where a uniform point falls in it.
Each running sum waits for the one before, so a compiler cannot vectorise it. But the topics may
stand in any order. Write the weights into rows of eight (a row is a *vector*, a column a
*lane*), and read them column after column. With 4 lanes and 8 topics:

    weights       running sums down each lane     order of the draw
    p0 p1 p2 p3   p0     p1     p2     p3         0 4 1 5 2 6 3 7
    p4 p5 p6 p7   p0+p4  p1+p5  p2+p6  p3+p7

Now one vector addition advances every lane's sum. The index of the draw in that order is the
number of running sums below the uniform point, which needs no branch and no search. In numpy:

    running = weights.reshape(-1, 8).cumsum(axis=0)
    lane_ends = running[-1].cumsum()
    index = (running < uniform * lane_ends[-1] - (lane_ends - running[-1])).sum()

numba has no vector type, so `_emit_draws` writes those three lines in LLVM's portable vector
operations, through numba's `intrinsic`. The functions that take a `builder` run when the kernel
is compiled: each call appends an instruction. A sweep is 2 to 3 times as fast as with plain loops.
"""

from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from textdyn.base.checks import Array
from textdyn.base.kernels import inline_kernel

# Eight single-precision numbers fill an AVX2 register. The order of a draw depends on this number,
# so it is the same on every processor, and a seed gives one model everywhere.
LANES = 8
# Draws are interleaved, so that the processor overlaps their dependency chains.
BATCH = 8
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


def allocate_padded(n_rows: int, n_topics: int, dtype: type) -> Array:
    """A table of 4-byte zeros whose rows are whole vectors, none across two cache lines."""
    width = -(-n_topics // LANES) * LANES
    memory: Array = np.zeros(n_rows * width + LANES, dtype)
    skip = -memory.ctypes.data % (4 * LANES) // 4
    return memory[skip : skip + n_rows * width].reshape(n_rows, width)


@cache
def get_draw_order(n_topics: int) -> Array:
    """The topic at each index that `sample_topic_indices` can give.

    Only rounding lands on the padding or past the end, and those indices get the last topic.
    """
    slots = np.arange(n_topics + -n_topics % LANES).reshape(-1, LANES).T
    return np.append(slots, n_topics).clip(max=n_topics - 1).astype(np.int16)


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    """The given lanes of `vector`; lane number LANES is zero."""
    return builder.shuffle_vector(vector, vector.type(None), _INTEGERS(lanes))


def _fill_lanes(builder: Any, scalar: Any) -> Any:
    """A vector with `scalar` in every lane."""
    first = builder.insert_element(_FLOATS(None), scalar, ir.IntType(32)(0))
    return _shuffle(builder, first, [0] * LANES)


def _shift_lanes(builder: Any, vector: Any, distance: int) -> Any:
    """The lanes moved up by `distance`, with zeros coming in."""
    return _shuffle(builder, vector, [LANES] * distance + list(range(LANES - distance)))


def _emit_multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return builder.fadd(builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])


def _compute_lane_targets(builder: Any, sums: Any, uniform: Any) -> Any:
    """A uniform point on the whole line, measured from the start of each lane."""
    # Three doubling steps make the running sum across the lanes (Hillis and Steele's scan).
    for distance in (1, 2, 4):
        sums = builder.fadd(sums, _shift_lanes(builder, sums, distance))
    target = builder.fmul(
        _shuffle(builder, sums, [LANES - 1] * LANES), _fill_lanes(builder, uniform)
    )
    return builder.fsub(target, _shift_lanes(builder, sums, 1))


def _emit_draws(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    """Emit `sample_topic_indices`. Python's loops are unrolled; `for_range` loops at run time."""
    in_documents, in_words, totals, priors, running, rows, uniforms, indices = (
        context.make_array(value_type)(
            context, builder, builder.extract_value(arguments[0], offset)
        )
        for offset, value_type in enumerate(signature.args[0])
    )
    index = totals.nitems.type
    n_vectors = builder.udiv(totals.nitems, index(LANES))

    def get_item_pointer(array: Any, offset: int) -> Any:
        return builder.gep(array.data, [index(offset)])

    def get_vector_pointer(array: Any, row: Any, column: Any, value_type: Any = _FLOATS) -> Any:
        offset = builder.add(builder.mul(row, n_vectors), column)
        return builder.gep(builder.bitcast(array.data, value_type.as_pointer()), [offset])

    def load_floats(array: Any, row: Any, column: Any) -> Any:
        return builder.load(get_vector_pointer(array, row, column), align=4)

    def load_counts(table: Any, row: Any, column: Any) -> Any:
        return builder.sitofp(
            builder.load(get_vector_pointer(table, row, column, _INTEGERS), align=4), _FLOATS
        )

    # First pass: each draw's weights, summed down each lane.
    row_numbers = [builder.load(get_item_pointer(rows, offset)) for offset in range(2 * BATCH)]
    sums = [cgutils.alloca_once_value(builder, _FLOATS(None)) for _ in range(BATCH)]
    with cgutils.for_range(builder, n_vectors) as loop:
        alpha, beta, beta_sum = (load_floats(priors, index(row), loop.index) for row in range(3))
        size = builder.fadd(load_counts(totals, index(0), loop.index), beta_sum)
        inverse = builder.fdiv(_FLOATS([1.0] * LANES), size)
        scaled_alpha = builder.fmul(alpha, inverse)
        for draw, total in enumerate(sums):
            in_document = load_counts(in_documents, row_numbers[draw], loop.index)
            of_topic = _emit_multiply_add(builder, in_document, inverse, scaled_alpha)
            of_word = builder.fadd(
                load_counts(in_words, row_numbers[BATCH + draw], loop.index), beta
            )
            partial_sum = _emit_multiply_add(builder, of_topic, of_word, builder.load(total))
            builder.store(partial_sum, total)
            builder.store(
                partial_sum, get_vector_pointer(running, index(draw), loop.index), align=4
            )

    # Second pass: a draw's index is the number of running sums below its target.
    targets = [
        _compute_lane_targets(
            builder, builder.load(total), builder.load(get_item_pointer(uniforms, draw))
        )
        for draw, total in enumerate(sums)
    ]
    below = [cgutils.alloca_once_value(builder, _INTEGERS(None)) for _ in range(BATCH)]
    with cgutils.for_range(builder, n_vectors) as loop:
        for draw, (count, target) in enumerate(zip(below, targets, strict=True)):
            is_below = builder.fcmp_ordered(
                "<", load_floats(running, index(draw), loop.index), target
            )
            increment = builder.zext(is_below, _INTEGERS)
            builder.store(builder.add(builder.load(count), increment), count)
    add_lanes = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(ir.IntType(32), [_INTEGERS]), "llvm.vector.reduce.add.v8i32"
    )
    for draw, count in enumerate(below):
        builder.store(
            builder.call(add_lanes, [builder.load(count)]), get_item_pointer(indices, draw)
        )


@intrinsic  # type: ignore[untyped-decorator]
def _call_draws(_: Any, arrays: Any) -> Any:
    return types.void(arrays), _emit_draws


@inline_kernel
def sample_topic_indices(arrays: tuple[Array, ...]) -> None:
    """Make BATCH draws, each ∝ (n_dt + α_t)(n_wt + β) / (n_t + Wβ).

    The arrays are, in order, with every table as wide as `allocate_padded` makes it:

    - n_dt, n_wt and n_t (int32);
    - three float32 rows: α (0 on the padding), β and Wβ;
    - BATCH float32 rows of scratch space;
    - the draws' documents, then their words (int64);
    - a uniform number for each draw (float32);
    - the result: each draw's index in `get_draw_order` (uint32).
    """
    _call_draws(arrays)
