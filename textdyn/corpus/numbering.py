"""Counting words or N-grams that are given as integer ids."""

import numpy as np
from scipy import sparse

from textdyn.base.checks import Array
from textdyn.base.kernels import kernel

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio: it scatters hashes evenly.


@kernel
def _count_rows(ids: Array, edges: Array, columns: Array, width: int) -> tuple[Array, Array, Array]:
    """Return the three arrays of a CSR table, with each row's columns in order of first use."""
    counts, terms = np.empty((2, len(ids) + 1), np.int32)
    starts = np.zeros(len(edges), np.int32)
    seen = np.zeros(width + 1, np.int32)  # Column −1 is the extra last entry.
    for row in range(len(edges) - 1):
        size = starts[row]
        for i in range(edges[row], edges[row + 1]):
            # Without a branch: the slot is overwritten unless the term is new to the row.
            terms[size] = term = columns[ids[i]]
            size += (seen[term] == 0) & (term >= 0)
            seen[term] += 1
        for entry in range(starts[row], size):
            counts[entry] = seen[terms[entry]]
            seen[terms[entry]] = 0
        starts[row + 1] = size
    return counts[: starts[-1]].copy(), terms[: starts[-1]].copy(), starts


def count_ids(ids: Array, edges: Array, columns: Array) -> sparse.csr_array:
    """Return a row of counts for each run of `ids` between two `edges`.

    Id i is counted in the column `columns[i]`, or nowhere if that is −1.
    """
    width = int(columns.max(initial=-1)) + 1
    rows = _count_rows(ids, edges.clip(0, len(ids)), columns, width)
    return sparse.csr_array(rows, (len(edges) - 1, width))
