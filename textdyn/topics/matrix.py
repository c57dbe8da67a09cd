"""The documents × words matrix of integer counts that every model starts from."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from textdyn.base.checks import Array, check_counts
from textdyn.corpus.counts import Corpus
from textdyn.errors import InputError

# The kernels index tokens, documents and words with 32-bit integers.
MAX_TOKENS = 2_000_000_000
MAX_SIDE = 100_000_000


class CountMatrix(NamedTuple):
    """An int32 CSR array with sorted cells, and its labels: a `range` where it came with none."""

    counts: sparse.csr_array
    vocabulary: Sequence[Any]
    names: Sequence[Any]


# Documents × words, and that or any sequence of texts, token lists or (word index, count) lists.
type Counts = ArrayLike | sparse.sparray | sparse.spmatrix | pd.DataFrame | Corpus | CountMatrix
type Documents = Counts | str | Iterable[str | Iterable[str | tuple[int, float]]]


def check_count_matrix(source: Documents, allow_empty: bool = False) -> CountMatrix:
    """Check a sparse or dense matrix, a DataFrame or a `Corpus`. The original is not modified."""
    if isinstance(source, CountMatrix):
        return source
    if isinstance(source, pd.DataFrame):
        return CountMatrix(
            _convert_to_csr(source, allow_empty), list(source.columns), list(source.index)
        )
    counts = _convert_to_csr(getattr(source, "counts", source), allow_empty)
    names = getattr(source, "names", range(counts.shape[0]))
    vocabulary = getattr(source, "vocabulary", range(counts.shape[1]))
    if counts.shape != (len(names), len(vocabulary)):
        raise InputError(
            f"counts has shape {counts.shape}, but the corpus has {len(names):,} names and "
            f"{len(vocabulary):,} words; it needs a name for each row and a word for each column"
        )
    return CountMatrix(counts, vocabulary, names)


def _convert_to_csr(source: Any, allow_empty: bool) -> sparse.csr_array:
    """A copy in int32, with its cells in order and none zero or repeated."""
    first_row = source.head(1).to_numpy().ravel().tolist() if hasattr(source, "iloc") else source
    if isinstance(first_row, list | tuple) and any(isinstance(cell, str) for cell in first_row):
        raise InputError("counts must be numbers: count a column of texts with count_words")
    if not sparse.issparse(source):
        source = check_counts(source, "counts")
    if source.ndim != 2 or max(source.shape) > MAX_SIDE:
        raise InputError(
            f"counts must be a documents × words matrix with at most {MAX_SIDE:,} of each, not of "
            f"shape {source.shape}"
        )
    try:
        cells = sparse.coo_array(source)  # This checks the indices, which the kernels trust.
    except ValueError as error:
        raise InputError(f"counts is a damaged sparse matrix ({error}): build it again") from None
    values = check_counts(cells.data, "counts")
    total = values.sum(dtype=np.float64)
    if total == 0 and not allow_empty:
        raise InputError("counts holds no tokens: filter fewer words out, or add documents")
    if total > MAX_TOKENS:
        raise InputError(f"counts holds {total:,.0f} tokens: take a sample of {MAX_TOKENS:,}")
    coordinates: Any = tuple(indices.astype(np.int32, copy=False) for indices in cells.coords)
    counts = sparse.csr_array((values.astype(np.int32), coordinates), cells.shape)
    counts.eliminate_zeros()
    return counts


def expand_tokens(counts: sparse.csr_array) -> tuple[Array, Array]:
    """Each token's document and word, sorted by document, from a checked matrix."""
    words = np.repeat(counts.indices, counts.data).astype(np.int32, copy=False)
    return np.repeat(np.arange(counts.shape[0], dtype=np.int32), counts.sum(axis=1)), words


def count_pairs(rows: Array, columns: Array, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each (row, column) pair occurs, as a CSR array."""
    return sparse.csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape)
