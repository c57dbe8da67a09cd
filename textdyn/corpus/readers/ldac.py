"""Blei's LDA-C format."""

import re

import numpy as np
from scipy import sparse

from textdyn.corpus.readers.coordinate import check_declared_size
from textdyn.errors import InputError


def parse_ldac(text: str) -> sparse.csr_array:
    """Parse a line "number-of-pairs word:count…" for each document, with word ids from 0."""
    lengths = []
    for number, line in enumerate(text.split("\n"), 1):
        if not re.fullmatch(rf"\s*(?:{line.count(':')}(?:\s+\d+:\d+(?:\.\d+)?)*+\s*)?", line):
            raise InputError(f"line {number} is not LDA-C's 'N word:count…', with N pairs")
        if line.strip():
            lengths.append(line.count(":"))
    pairs = re.sub(r"\n\s*\d+", " ", "\n" + text).replace(":", " ").strip()
    words, values = np.fromstring(pairs, sep=" ").reshape(-1, 2).T
    check_declared_size(width := int(words.max(initial=0)) + 1, len(words))
    entries = values, words.astype(int), np.cumsum([0, *lengths])
    return sparse.csr_array(entries, (len(lengths), width))
