"""Where the style changes inside one text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from textdyn.authorship.evidence import WORDS_LISTED
from textdyn.authorship.segment_distance import WINDOW, Cells
from textdyn.authorship.segmentation import judge_cuts
from textdyn.authorship.symbols import NAME, encode_texts
from textdyn.base.checks import check_integer, check_interval
from textdyn.base.results import Result
from textdyn.corpus.books import Sources, get_short_names, load_texts, read_paragraphs
from textdyn.corpus.chapters import find_chapters
from textdyn.corpus.gutenberg import unwrap

_SENTENCE_END = re.compile(r"[.!?]\W* |[。！？]")


@dataclass(frozen=True, eq=False, repr=False)
class Seams(Result):
    """Where the style of a text changes.

    Attributes
    ----------
    text : str
        The text's name.
    pvalue : float
        For one author throughout: the proportion of single-author texts of this length whose best
        cuts, taken together, are as strong.
    trust : str
        The threshold, and how far to trust the result on this text.
    seams : pandas.DataFrame
        The candidates whose `pvalue` is below `level`, in the order of the text.
    candidates : pandas.DataFrame
        The best set of cuts and up to ten more, the strongest first. `position` runs from 0 to 1,
        in characters. `chapter` is the heading above the cut, if any, and `at_heading` says whether
        the cut is at that heading. `strength` is the log odds for a single change there. `pvalue`
        tests the span between the cut's neighbours, and is never below the text's. `excerpt` is
        what follows.
    curve : pandas.DataFrame
        The `contrast` at each `position`: the distance between the tenths of the text that meet
        there.
    word_rates : pandas.DataFrame
        Each common `word`, the `weight` of its squared difference in the distance, and its uses per
        10,000 words and marks in `stretch_0`, `stretch_1` and so on, between the seams.
    level : float
        The significance level.
    """

    text: str
    pvalue: float
    trust: str
    seams: pd.DataFrame
    candidates: pd.DataFrame
    curve: pd.DataFrame
    word_rates: pd.DataFrame
    level: float

    def evidence(self, seam: int) -> pd.DataFrame:
        """The words that weigh most at seam number `seam`, from 0, with their rates each side."""
        seam = check_integer(seam, "seam", minimum=0, maximum=len(self.seams) - 1)
        sides = {f"stretch_{seam}": "before", f"stretch_{seam + 1}": "after"}
        rates = self.word_rates.rename(columns=sides)
        strongest = (rates.weight * (rates.before - rates.after) ** 2).nlargest(WORDS_LISTED).index
        return rates.loc[strongest, ["word", "before", "after"]].reset_index(drop=True)


def _get_excerpt(text: str, start: int, *, at_heading: bool) -> str:
    """A few lines from a heading, or else from the first sentence that starts near `start`."""
    if not at_heading and (end := _SENTENCE_END.search(text, start, start + 300)):
        start = end.end()
    # A script without spaces has no cut word to drop.
    return re.sub(r" \S{0,30}$", "", text[start : start + 160]) + " …"


def _read_chapters(source: Sources, name: str) -> pd.Series[str]:
    """The text's headings by their character, after a None for what comes before the first."""
    if isinstance(source, Mapping):
        paragraphs = unwrap(*source.values())
    else:  # A pipe cannot be read a second time.
        paragraphs = read_paragraphs(name) if Path(name).is_file() else ""
    return pd.Series(dict([(0, None), *find_chapters(paragraphs)]), dtype=object)


def seams(source: Sources, *, level: float = 0.03) -> Seams:
    """Find where the style of one text changes by more than one author's does.

    The text is tested on its best set of cuts, so that many slight changes count as well as one
    large change. Each seam must then pass a test of its own. docs/seams.md gives the method and
    its accuracy.

    Parameters
    ----------
    source : path or mapping
        A book of at least 4,000 words: its file, or a mapping of one name to its text.
    level : float, optional
        The significance level. About this proportion of single-author texts get a seam.

    Returns
    -------
    Seams

    Examples
    --------
    >>> from textdyn.corpus import load_series
    >>> addresses = load_series("presidents").text
    >>> joined = addresses["1885_cleveland"] + " " + addresses["1905_roosevelt"]
    >>> result = seams({"joined": joined})
    >>> print(f"{len(addresses['1885_cleveland']) / len(joined):.0%}")
    43%
    >>> print(f"{result.seams.position[0]:.0%}")
    43%
    """
    level = check_interval(level, "level")
    ((name, text),) = load_texts(source, at_most=1).items()
    encoded = encode_texts([(name, text)], min_words=4 * WINDOW)
    (symbols,) = encoded.symbols
    # A passage that lost its punctuation would look like another author's, so then no mark counts.
    gaps = np.diff(np.flatnonzero(symbols < NAME), prepend=0, append=len(symbols))
    is_punctuated = gaps.max() < WINDOW / 2
    is_kept = is_punctuated | (symbols >= NAME)
    characters = encoded.positions[0][is_kept]
    cells = Cells(symbols[is_kept])
    chapters = _read_chapters(source, name)
    headings = np.rint(np.searchsorted(characters, chapters.index) / cells.size).astype(int)
    starts = np.append(characters[(np.arange(cells.count) * cells.size).astype(int)], len(text))
    starts[headings] = chapters.index

    # Headings play no part in the test, but a cut that is very near one is moved to it.
    pvalue, cuts = judge_cuts(cells, encoded.labels)
    nearest = headings[np.abs(np.subtract.outer(cuts.cell.to_numpy(), headings)).argmin(axis=1)]
    is_near = (cuts.cell - nearest).abs() <= min(cells.count / 100, cells.min_segment / 2)
    cuts["cell"] = cuts.cell.mask(is_near, nearest)
    cuts = cuts.drop_duplicates("cell", ignore_index=True)
    offsets = starts[cuts.cell]
    columns = {
        "position": offsets / len(text),
        "chapter": chapters.reindex(offsets, method="ffill").reset_index(drop=True),
        "at_heading": np.isin(cuts.cell, headings),
        "strength": cuts.strength,
        "pvalue": cuts.pvalue,
        "excerpt": [_get_excerpt(text, at, at_heading=at in chapters.index) for at in offsets],
    }
    candidates = pd.DataFrame(columns)

    along = np.arange(cells.min_segment, cells.count - cells.min_segment + 1)
    reach = max(cells.count // 10, cells.min_segment)
    contrast = cells.compute_distance(
        (along - reach).clip(0), along, (along + reach).clip(0, cells.count)
    )
    word_rates = {
        "word": pd.Series(encoded.labels).reindex(cells.codes).array,
        "weight": cells.weights,
    }
    segments = np.split(cells.counts, sorted(cuts.cell[cuts.pvalue < level]))
    word_rates |= {
        f"stretch_{n}": 1e4 / cells.size * each.mean(0, float) for n, each in enumerate(segments)
    }
    repeated = encoded.repeats[0, 0]
    sentences = {
        f"A seam needs p < {level:g}; about that proportion of one-author books get one.": True,
        "Verse, dialect, a new narrator or a new genre can make one.": True,
        "In a text this short, many changes of author are missed.": len(symbols) < 30 * WINDOW,
        "Punctuation is missing from a passage, so only words count.": not is_punctuated,
        f"Repeated passages, {repeated:.0%} of the text, count once.": repeated >= 0.01,
    }
    return Seams(
        text=get_short_names([name])[0],
        pvalue=pvalue,
        trust=" ".join(filter(sentences.get, sentences)),
        seams=candidates[cuts.pvalue < level].sort_values("position", ignore_index=True),
        candidates=candidates,
        curve=pd.DataFrame({"position": starts[along] / len(text), "contrast": contrast}),
        word_rates=pd.DataFrame(word_rates).dropna(ignore_index=True),  # Bigrams have no label.
        level=level,
    )
