"""Finding passages that come twice, in one text or in two.

A repeated chapter makes a text look steadier than it is, and a shared preface makes two texts look
alike. Neither is style.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from textdyn.base.checks import Array
from textdyn.base.threads import map_parallel
from textdyn.corpus.numbering import MULTIPLIER

REPEAT_LENGTH = 12  # Words: a stock phrase is shorter.


def hash_ngrams(text: Array, length: int) -> Array:
    """A 64-bit hash of each run of `length` symbols, in order."""
    hashes = np.zeros(max(len(text) - length + 1, 0), np.uint64)
    codes = text.astype(np.uint64)
    for start in range(length):
        hashes += codes[start : start + len(hashes)]
        hashes *= MULTIPLIER
        hashes ^= hashes >> 32
    return hashes.view(np.int64)


def _select_fingerprints(text: Array) -> tuple[Array, Array]:
    """The starts and hashes of a quarter of the windows, chosen by hash so that copies agree."""
    hashes = hash_ngrams(text, REPEAT_LENGTH)
    starts = np.flatnonzero(hashes & 3 == 0)
    return starts, hashes[starts]


def find_first_sources(texts: Sequence[Array]) -> list[Array]:
    """For each word of a repeated passage, the text that had the passage first; −1 for the rest.

    Shorter texts count as earlier, so a story stays whole beside the volume that holds it. This
    is fingerprinting by overlapping windows of words (Broder 1997).
    """
    prints = map_parallel(_select_fingerprints, texts)
    order = np.argsort([len(text) for text in texts], kind="stable")
    owners = np.repeat(order, [len(prints[text][0]) for text in order])
    starts, hashes = map(np.concatenate, zip(*(prints[text] for text in order), strict=True))
    numbers, _ = pd.factorize(hashes)
    # Numbers are given in order of first use, so a first use raises their running maximum.
    is_first = np.diff(np.maximum.accumulate(numbers), prepend=-1) > 0
    again = np.flatnonzero(~is_first)
    offsets = np.cumsum([0, *map(len, texts)])
    sources = np.full(offsets[-1], -1, np.int16)
    first, last = offsets[owners[again]] + starts[again], offsets[owners[again] + 1] - 1
    earlier = owners[is_first][numbers[again]]
    for step in range(2 * REPEAT_LENGTH):  # A window more bridges those that were not chosen.
        sources[np.minimum(first + step, last)] = earlier
    return np.split(sources, offsets[1:-1])


def measure_repeats(sources: Sequence[Array]) -> tuple[Array, Array]:
    """The proportion of each text that each text had first, and the original of each text.

    A text is a copy, such as a second edition, if most of its words come from one other text. Any
    other text is its own original.
    """
    count = len(sources)
    proportions = np.array(
        [np.bincount(each[each >= 0], minlength=count) / len(each) for each in sources]
    )
    borrowed = proportions * (1 - np.eye(count))
    originals = np.where(borrowed.max(axis=1) > 0.5, borrowed.argmax(axis=1), np.arange(count))
    return proportions, originals[originals]
