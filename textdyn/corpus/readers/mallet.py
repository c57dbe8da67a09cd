"""MALLET's state file: a corpus with the topic of every token."""

import re
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from textdyn.base.checks import Array
from textdyn.corpus.counts import Corpus
from textdyn.corpus.readers.coordinate import check_declared_size
from textdyn.errors import InputError

_HEADER = re.compile(r"\s*#doc source.*\n\s*#alpha *:(.*)\n\s*#beta.*\s*")
# Nothing is escaped, so a source or a word may hold spaces. But a document starts at position 0,
# which shows where its source ends, and all of its lines start with the same number and source.
_DOCUMENT = re.compile(
    r"(?a)(?=((\d{1,9}) (.*) )0 \d+ .+ \d)"
    r"(?:\1\d++ \d{1,9}+ .+ \d{1,9}+[ \t]*+(?:\n\s*+|\Z))++"
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MalletState(Corpus):
    """A corpus with MALLET's topic for each token, as `read_corpus` gives it for a state file.

    Attributes
    ----------
    documents, words, topics : ndarray of int
        Token i is the word `vocabulary[words[i]]`, in the document `names[documents[i]]`, and has
        the topic `topics[i]`.
    n_topics : int
        The model's number of topics, including any that no token has.
    """

    documents: Array
    words: Array
    topics: Array
    n_topics: int


def parse_mallet_state(text: str) -> MalletState:
    """Parse three header lines, then "document source position word-number word topic" lines."""
    text = text.replace("\r", "")
    if not (header := _HEADER.match(text)):
        raise InputError("it lacks the three header lines of a MALLET state; use --output-state")
    n_topics = len(header[1].split())
    end = header.end()
    lines: list[str] = []  # The tokens' lines, from the position on
    runs = []
    while document := _DOCUMENT.match(text, end):
        tokens = f"\n{document[0]}".split(f"\n{document[1]}")[1:]
        lines += map(str.rstrip, tokens)
        runs.append((int(document[2]), document[3], len(tokens)))
        end = document.end()
    if end < len(text) or not lines:
        line = text.count("\n", 0, end) + 1
        raise InputError(f"line {line} is not 'doc source pos typeindex type topic'; save it again")
    words, topics = np.loadtxt(lines, np.int32, comments=None, usecols=(1, -1), ndmin=2).T.copy()
    if topics.max() >= n_topics:
        raise InputError(f"line {topics.argmax() + 4} has a topic beyond the header's {n_topics}")

    numbers, _, lengths = zip(*runs, strict=True)
    documents = np.repeat(np.array(numbers, np.int32), lengths)
    shape = max(numbers) + 1, int(words.max()) + 1
    check_declared_size(max(shape), len(words))
    example = np.full(shape[1], -1)
    example[words] = np.arange(len(words))
    vocabulary = [lines[i].split(" ", 2)[2].rpartition(" ")[0] if i >= 0 else "" for i in example]
    sources = {number: source for number, source, _ in runs if source not in ("NA", "null")}
    names = [sources.get(number, str(number)) for number in range(shape[0])]
    counts = sparse.csr_array((np.ones(len(words), np.int32), (documents, words)), shape)
    return MalletState(
        counts,
        vocabulary,
        names,
        n_topics=n_topics,
        documents=documents,
        words=words,
        topics=topics,
    )
