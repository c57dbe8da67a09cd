"""Vowpal Wabbit's format, as BigARTM reads it."""

import re
from collections import defaultdict
from itertools import count

import numpy as np
from scipy import sparse

from textdyn.corpus.readers.vocabulary import DEFAULT_MODALITY, Terms

_WEIGHTED = re.compile(r"(.*):([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)")


def _split_weight(item: bytes) -> tuple[str, float]:
    match = _WEIGHTED.fullmatch(item.decode())
    return (match[1], float(match[2])) if match else (item.decode(), 1.0)


def parse_vowpal_wabbit(text: str) -> tuple[sparse.csr_array, Terms, list[str]]:
    """Parse lines of "title word word:2 |modality word…" into counts, terms and titles.

    "||" and "||name" delimit transactions, and return to the default modality.
    """
    next_id = count().__next__
    item_ids: dict[str, dict[bytes, int]] = defaultdict(lambda: defaultdict(next_id))
    names = []
    ids: list[int] = []
    sections = []
    # Bytes are split at ASCII white space only, so a word may hold a no-break space.
    for row, line in enumerate(filter(bytes.strip, text.encode().splitlines())):
        _, title, rest = re.split(rb"\s*([^\s|]*)", line.replace(b"\t", b" "), maxsplit=1)
        names.append(title.decode() or str(row + 1))
        for section in (b" " + rest).split(b" |"):
            label, _, words = section.partition(b" ")
            modality, scale = _split_weight(b"" if label.startswith(b"|") else label)
            ids += map(item_ids[modality or DEFAULT_MODALITY].__getitem__, items := words.split())
            sections.append((row, len(items), scale))

    # Each distinct item, such as "tax:2", is parsed once.
    weights = np.empty(next_id())
    ids_by_term = defaultdict(list)
    for modality, ids_by_item in item_ids.items():
        for item, item_id in ids_by_item.items():
            word, weights[item_id] = _split_weight(item)
            ids_by_term[word, modality].append(item_id)
    terms = sorted(ids_by_term)
    columns = np.empty(len(weights), int)
    for column, term in enumerate(terms):
        columns[ids_by_term[term]] = column
    rows, lengths, scales = zip(*sections, strict=True)
    used = np.array(ids, int)
    entries = weights[used] * np.repeat(scales, lengths), (np.repeat(rows, lengths), columns[used])
    return sparse.csr_array(entries, (len(names), len(terms))), terms, names
