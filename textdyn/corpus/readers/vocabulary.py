"""The vocabulary files of UCI, Matrix Market and LDA-C counts, and BigARTM's modalities."""

import re
from collections.abc import Sequence

import pandas as pd
from scipy import sparse

from textdyn.base.checks import check_counts
from textdyn.corpus.counts import Corpus
from textdyn.corpus.readers.coordinate import check_declared_size
from textdyn.errors import InputError, make_name_error

DEFAULT_MODALITY = "@default_class"  # BigARTM's name

type Terms = Sequence[tuple[str, str]]  # Each column's word and modality

_NUMBERED_LINES = r"(?P<id>\d{1,9})[\t ,](?P<word>.+)", r"(?P<word>.+)[\t ,](?P<id>\d{1,9})"


def parse_vocabulary(text: str) -> Terms:
    """Parse a word on each line, perhaps with its id or modality, or gensim's text dictionary."""
    lines = [line.strip() for line in text.rstrip().split("\n")]
    # gensim writes the number of documents, and then "id word frequency".
    entries = re.findall(r"(?m)^(\d+)\t(.*)\t\d+\r?$", text)
    if len(entries) >= max(1, len(lines) - 1):
        words = {int(number): word for number, word in entries}
        check_declared_size(max(words), len(words))
        return [(words.get(number, ""), DEFAULT_MODALITY) for number in range(max(words) + 1)]
    for pattern in _NUMBERED_LINES:
        words = {int(m["id"]): m["word"] for line in lines if (m := re.fullmatch(pattern, line))}
        if len(words) == len(lines) >= max(words):
            lines = [words[number] for number in sorted(words)]
    lines = [re.sub('^"(.+)"$', r"\1", line) for line in lines]  # R quotes its words.
    # "new york" is one word. Modalities are few, and are not words themselves.
    labels = re.findall(r"(?m)^\S+[ \t]+(.+)", "\n".join(lines))
    are_few = 2 * len(set(labels)) <= len(labels) and set(labels).isdisjoint(lines)
    if labels and (are_few or min(labels)[0] == "@"):
        return [(line.split()[0], [*line.split(), DEFAULT_MODALITY][1]) for line in lines if line]
    return [(line, DEFAULT_MODALITY) for line in lines]


def select_modality(
    counts: sparse.csr_array, terms: Terms, names: list[str], modality: str | None
) -> tuple[Corpus, list[str]]:
    """Return the corpus of `modality`, or else of the largest one, and the skipped modalities."""
    counts.sum_duplicates()
    counts.eliminate_zeros()
    if not counts.nnz:
        raise InputError("it holds no counts")
    table = pd.DataFrame(terms, columns=["word", "modality"]).assign(total=counts.sum(axis=0))
    totals = table.groupby("modality").total.sum()
    if (modality := modality or str(totals.idxmax())) not in totals:
        raise make_name_error("modality", modality, totals.index)
    if skipped := [f"modality {name!r}" for name in totals.index if name != modality]:
        table = table[table.modality == modality]
        counts = counts[:, table.index.to_numpy()]
    counts.data = check_counts(counts.data, "the counts", maximum=2**31 - 1)
    return Corpus(counts, table.word.tolist(), names), skipped
