"""Matching a user's documents to the words of another tool's model."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from textdyn.corpus.counts import Corpus
from textdyn.errors import InputError
from textdyn.topics.matrix import CountMatrix, Documents, check_count_matrix


def should_match_by_label(first: Iterable[Any], second: Iterable[Any]) -> bool:
    """Whether two axes are matched by label: true unless one holds only integers."""
    sides = set(map(str, first)), set(map(str, second))
    return sides[0] == sides[1] or not any(all(map(str.isdigit, side)) for side in sides)


def is_document_list(corpus: object) -> bool:
    """Whether the documents come one by one, as in a list, a stream or a Series: not a matrix."""
    is_flat = getattr(corpus, "ndim", 1) == 1 and not isinstance(corpus, CountMatrix)
    return is_flat and isinstance(corpus, Iterable)


def align_counts(
    corpus: Documents, vocabulary: Sequence[Any], allow_empty: bool = False
) -> CountMatrix:
    """The documents' counts with a column for each word of the model, in the model's order."""
    ids = {str(word): number for number, word in enumerate(vocabulary)}
    if is_document_list(corpus):
        return _count_bags(corpus, ids, vocabulary, allow_empty)
    counts, words, names = check_count_matrix(corpus, allow_empty)
    # A file without a vocabulary has numbers for words, and a filter leaves gaps among them. They
    # are matched as words, unless the model counts from 0 and the file from 1.
    numbered = isinstance(corpus, Corpus) and all(map(str.isdecimal, [*words, *ids]))
    if not (
        should_match_by_label(words, vocabulary) or (numbered and "0" not in ids.keys() - words)
    ):
        if len(words) != len(vocabulary):
            raise InputError(
                f"the model has {len(vocabulary):,} words but the corpus {len(words):,}; pass the "
                "documents × words counts that it was fitted to"
            )
        return CountMatrix(counts, words if all(map(str.isdigit, ids)) else vocabulary, names)
    indices = np.array([ids.get(str(word), -1) for word in words])
    matched = np.flatnonzero(indices >= 0)
    if not len(matched) and not allow_empty:
        raise InputError(
            f"the model has none of the corpus's {len(words):,} words; pass the one it was "
            "fitted to"
        )
    if len(matched) < len(words):
        message = "Skipped %d of the corpus's %d words, which the model lacks."
        logging.getLogger(__name__).warning(message, len(words) - len(matched), len(words))
    reordered = (
        counts[:, matched] @ sparse.eye_array(len(vocabulary), format="csr")[indices[matched]]
    )
    return CountMatrix(check_count_matrix(reordered, allow_empty).counts, vocabulary, names)


def _count_bags(
    corpus: Any, ids: dict[str, int], vocabulary: Sequence[Any], allow_empty: bool
) -> CountMatrix:
    """Count documents that are lists of words, of (id, count) pairs, or of a count a word."""
    cells: list[Any] = []
    starts = [0]
    try:
        for document in corpus:
            if isinstance(document, str):
                raise TypeError(document)
            bag = list(document)
            if bag and isinstance(bag[0], str):
                bag = [(ids[word], 1) for word in bag if word in ids]
            elif len(bag) == len(vocabulary) and np.isscalar(bag[0]):
                bag = list(enumerate(bag))
            cells += bag
            starts.append(len(cells))
        pairs = np.fromiter(map(tuple, cells), [("word", "i8"), ("count", "f8")], len(cells))
    except TypeError, ValueError:
        raise InputError(
            "corpus must hold lists of (id, count) pairs or of words; see document "
            f"{len(starts) - 1}"
        ) from None
    if ((pairs["word"] < 0) | (pairs["word"] >= len(vocabulary))).any():
        raise InputError(
            f"corpus has word ids that the model lacks, outside 0 to {len(vocabulary) - 1}; use "
            "the model's dictionary"
        )
    shape = len(starts) - 1, len(vocabulary)
    bags = sparse.csr_array((pairs["count"], pairs["word"], starts), shape)
    counts = check_count_matrix(bags, allow_empty).counts
    return CountMatrix(counts, vocabulary, getattr(corpus, "axes", [range(shape[0])])[0])
