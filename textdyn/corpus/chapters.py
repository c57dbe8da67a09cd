"""Finding a book's chapter headings, so that a position in it can be given as a chapter."""

import re
from itertools import pairwise

from textdyn.corpus.hyphenation import join_broken_words
from textdyn.corpus.typography import HEADING_MARK, normalise

_CHAPTER = "chapter|chapitre|kapitel|cap[ií]tulo|capitolo|hoofdstuk|rozdział|глава|letter|stave"
# How a heading's line starts, the most reliable kind first. Russian has Cyrillic numerals.
_KINDS = (
    f"(?<={HEADING_MARK}).",
    rf"(?![a-zа-я])(?i:(?:{_CHAPTER}) +(?:\d|[ivxlcх]+\b|[\w -]{{3,24}}\.?\s*$)"
    r"|\S+ kapitel|第\w{1,7}[回章])",
    r"(?:[IVXLCХІ]{1,8}|\d{1,3})\.?\s*$|[IVXLC]{1,8}\.[ -]+[A-ZА-Я]",
    r"(?![IVXLC]+\b)(?=.*\w{3})[A-ZÀ-ÞА-Я][^a-zß-ÿа-я\n]{3,70}(?<![,!?\"”\r])\r?$",
)
_LINE_START = rf"(?m)^[ \t\u3000#\ufeff{HEADING_MARK}]*+(?=.{{1,150}}$)"
_MIN_CHAPTER_LENGTH = 500  # Characters; the entries of a table of contents are closer than this.


def find_chapters(paragraphs: str) -> list[tuple[int, str]]:
    """Find a book's chapter headings, and where each is in its normalised text.

    The headings are those that EPUB, HTML or TEI declare; else lines such as "CHAPTER XII.",
    "Глава 3" or "第五回"; else bare numerals; else titles in capitals. The first kind that leaves
    no more than a third of the book in one piece is taken, or the one that comes nearest to that.
    A table of contents is skipped.

    Parameters
    ----------
    paragraphs : str
        The book with its line breaks: `books.read_paragraphs(path)`, or `gutenberg.unwrap(text)`.

    Returns
    -------
    list of (int, str)
        Each heading's position in `normalise(paragraphs)`, which is what `read_text` returns, and
        its words. Empty if the book has no headings.

    Examples
    --------
    >>> find_chapters("".join(f"Chapter {n}\\n\\n{'It rained. ' * 50}\\n\\n" for n in (1, 2)))
    [(0, 'Chapter 1'), (560, 'Chapter 2')]
    """
    # Joined first, since a slice could be joined differently from the full text.
    paragraphs = join_broken_words(paragraphs)
    candidates = [_find_headings(paragraphs, kind) for kind in _KINDS]
    headings = min(candidates, key=lambda matches: max(_measure_gap(paragraphs, matches), 1 / 3))
    text = normalise(paragraphs)
    chapters = []
    start = position = 0
    for heading in headings:
        # Normalising a slice drops its outer spaces, so the title's exact position is looked up.
        title = normalise(heading[0]).lstrip("# ")
        position += len(normalise(paragraphs[start : heading.start()]))
        start = heading.start()
        if (index := text.find(title, position, position + len(title) + 9)) >= 0:
            chapters.append((position := index, title))
    return chapters


def _measure_gap(text: str, headings: list[re.Match[str]]) -> float:
    """Return the largest proportion of `text` that has no heading in it."""
    edges = [0, *map(re.Match.start, headings), len(text)]
    return max(stop - start for start, stop in pairwise(edges)) / max(1, len(text))


def _find_headings(text: str, kind: str) -> list[re.Match[str]]:
    """Return the lines of one `kind` that are followed by a chapter, not by more such lines."""
    lines = list(re.finditer(f"{_LINE_START}(?={kind}).*", text))
    labels = [re.findall(r"\w+", line[0].lower())[:2] for line in lines]
    starts = [*map(re.Match.start, lines), len(text)]
    headings = []
    first = 0
    for i, line in enumerate(lines):
        if starts[i + 1] - line.end() < _MIN_CHAPTER_LENGTH:
            continue
        # A run of lines is a table of contents. Its last line is the first chapter's heading if it
        # repeats an early entry, and the last entry, with a preface after it, if it recurs later.
        is_entry = (
            i - first > 1 and labels[i] in labels[i + 1 :] and labels[i] not in labels[first:i][:3]
        )
        is_subtitle = i - first == 1 and text[lines[first].end() : line.start()].isspace()
        if not is_entry:
            headings.append(lines[first] if is_subtitle else line)
        first = i + 1
    return headings
