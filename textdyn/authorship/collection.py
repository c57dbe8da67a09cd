"""The texts of one call, measured once."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from textdyn.authorship.evidence import WordRates
from textdyn.authorship.features import count_features
from textdyn.authorship.similarities import measure_similarities
from textdyn.authorship.sources import Work
from textdyn.authorship.symbols import encode_texts
from textdyn.corpus.books import get_short_names
from textdyn.errors import InputError

_MAX_REPEATS_LISTED = 10
_MIN_REPEAT_LISTED = 0.05


class MeasuredTexts:
    """Texts with their symbols, word frequencies and similarities.

    A second edition would count as further evidence, so copies share one row of every table.

    Parameters
    ----------
    *arguments : sequence of Work
        The texts of each argument of the call.
    fold_count : int, optional
        As in `Similarities`.

    Attributes
    ----------
    works, names, rows
        Each text, its short name and its row.
    symbols : list of ndarray
        Each row's symbols.
    summary, frequencies : DataFrame
        Each text's name and length; its uses of the most frequent words and marks, per 10,000.
    """

    def __init__(self, *arguments: Sequence[Work], fold_count: int = 1) -> None:
        self.works = [work for works in arguments for work in works]
        self.names = [
            name for works in arguments for name in get_short_names(w.name for w in works)
        ]
        self.encoded = encode_texts([(work.name, work.text) for work in self.works])
        self.rows, originals = pd.factorize(self.encoded.originals)
        self.symbols = [self.encoded.symbols[text] for text in originals]
        features = count_features(self.symbols, self.encoded.labels)
        self.similarities = measure_similarities(self.symbols, features, fold_count)
        self.word_rates = WordRates(features["words"], self.encoded.labels, self.similarities.sizes)
        self.summary = pd.DataFrame({"text": self.names, "words": self.encoded.word_counts})
        rates = 1e4 * self.word_rates.rates[self.rows]
        self.frequencies = pd.DataFrame(rates, self.names, self.word_rates.words)

    def get_authors(self, start: int, stop: int) -> pd.Series[str]:
        """By row, the authors of these texts, without the copies of earlier texts."""
        texts = pd.DataFrame(self.works, self.rows)[start:stop]
        for _, copies in texts[texts.index.duplicated(keep=False)].groupby(level=0):
            if copies.author.nunique() > 1:
                raise InputError(
                    f"one text is filed under {' and '.join(copies.author.unique())}: "
                    f"{', '.join(copies.name)}; keep it under one author"
                )
        return texts.author[~pd.Index(self.rows).duplicated()[start:stop]]

    def describe_limits(self) -> str:
        """What in this material limits the verdicts."""
        sentences = ["A change of genre or of decades can make one author look like two."]
        if not self.encoded.is_punctuated:
            sentences.append("Some texts have no punctuation, so it counts in none.")
        if not self.encoded.is_cased:
            sentences.append("Some texts have no capitals, so names and subjects count as style.")
        repeats = self.encoded.repeats
        for text in np.argsort(-repeats.max(axis=1), kind="stable")[:_MAX_REPEATS_LISTED]:
            source = repeats[text].argmax()
            if repeats[text, source] >= _MIN_REPEAT_LISTED:
                verb = "repeats" if self.encoded.originals[text] == text else "is a duplicate of"
                other = "itself" if source == text else self.names[source]
                sentences.append(
                    f"{self.names[text]} {verb} {other} ({repeats[text, source]:.0%}), which "
                    "counts once."
                )
        return " ".join(sentences)
