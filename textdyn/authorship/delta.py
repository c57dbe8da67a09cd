"""Cosine Delta, the field's standard measure, to set beside ours."""

from collections.abc import Sequence

import numpy as np

from textdyn.base.checks import Array
from textdyn.corpus.tokens import tokenize

VOCABULARY_SIZES = (100, 300, 500, 1000, 2000, 3000, 5000)


def compute_word_scores(texts: Sequence[str]) -> Array:
    """The z-scores of the most frequent words' frequencies, as in Burrows's Delta.

    Parameters
    ----------
    texts : sequence of str

    Returns
    -------
    ndarray
        Texts × at most 5,000 words, the most frequent first.

    Examples
    --------
    >>> compute_word_scores(["a a a b", "a a b b"]).round().tolist()
    [[1.0, -1.0], [-1.0, 1.0]]
    """
    tokens = tokenize(texts)
    size = len(tokens.vocabulary)
    counts = np.array(
        [np.bincount(tokens.ids[tokens.get_slice(i)], minlength=size) for i in range(len(texts))]
    )
    rates = counts / counts.sum(axis=1, keepdims=True)
    rates = rates[:, np.argsort(-rates.sum(axis=0), kind="stable")[: max(VOCABULARY_SIZES)]]
    return np.asarray((rates - rates.mean(axis=0)) / (rates.std(axis=0) + 1e-12))


def compute_cosine_delta(scores: Array) -> Array:
    """The cosines between z-scores (Smith and Aldridge 2011; Evert et al. 2017).

    Parameters
    ----------
    scores : ndarray
        The first columns of `compute_word_scores`.

    Returns
    -------
    ndarray
        Texts × texts. Higher is more alike; the Delta distance is 1 minus this.

    Examples
    --------
    >>> compute_cosine_delta(compute_word_scores(["a a a b", "a a b b"])).round().tolist()
    [[1.0, -1.0], [-1.0, 1.0]]
    """
    unit = scores / np.linalg.norm(scores, axis=1, keepdims=True)
    return np.asarray(unit @ unit.T)
