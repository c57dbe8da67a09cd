"""How often `decode` reads, rejects or garbles excerpts of books in legacy encodings.

Usage: python -m benchmarks.study_encodings DIRECTORY=ENCODING[,ENCODING...] ...
"""

import sys
from collections import Counter

import numpy as np

from textdyn import InputError
from textdyn.corpus.books import find_books, read_paragraphs
from textdyn.corpus.decoding import decode

EXCERPT_LENGTHS = (300, 3000, 60_000)


def classify_result(data, expected):
    try:
        return "correct" if decode(data) == expected else "garbled"
    except InputError:
        return "rejected"


def iter_files(text, encodings):
    """Yield the kind, the bytes and the expected text of each file that is made from `text`."""
    head = text[: len(text) // 2]
    tail = text[len(head) :]
    yield "UTF-8 with a stray byte", head.encode() + b"\x92" + tail.encode(), None
    for encoding in encodings:
        data = text.encode(encoding, "ignore")
        if not data.isascii():
            yield encoding, data, data.decode(encoding)
        legacy = tail.encode(encoding, "ignore")
        if not (head.isascii() or legacy.isascii()):
            yield "UTF-8 joined to a legacy encoding", head.encode() + legacy, None


def main():
    rng = np.random.default_rng(0)
    results = {}
    for argument in sys.argv[1:]:
        directory, encodings = argument.split("=")
        for book in map(read_paragraphs, find_books(directory)):
            for length in EXCERPT_LENGTHS:
                text = book[rng.integers(max(1, len(book) - length)) :][:length]
                if text.isascii():
                    continue
                for kind, data, expected in iter_files(text, encodings.split(",")):
                    results.setdefault(kind, Counter())[classify_result(data, expected)] += 1
    print("| Files | Correct | Rejected | Garbled |\n|---|---|---|---|")
    for kind, counts in sorted(results.items()):
        print(f"| {kind} | {counts['correct']} | {counts['rejected']} | {counts['garbled']} |")


if __name__ == "__main__":
    main()
