"""The words that illustrate a verdict."""

import numpy as np
import pandas as pd

from textdyn.authorship.features import FeatureCounts
from textdyn.base.checks import Array
from textdyn.errors import make_name_error

WORDS_LISTED = 10
_WORDS_TABULATED = 1500


class WordRates:
    """The frequency of each common word in each text, and its squared standard error."""

    def __init__(self, counts: FeatureCounts, labels: list[str], sizes: Array) -> None:
        self.words = [labels[code] for code in counts.codes[:_WORDS_TABULATED]]
        totals = counts.totals
        variances = 1 + totals + counts.excess_variances.clip(0)
        self.rates = totals[:, :_WORDS_TABULATED] / sizes[:, None]
        self._errors = variances[:, :_WORDS_TABULATED] / sizes[:, None] ** 2

    def _compute_contrast(self, first: Array, second: Array) -> Array:
        """A t statistic for each word, between two sets of texts."""
        error = sum(self._errors[rows].mean(axis=0) / len(rows) for rows in (first, second))
        return np.asarray((self.rates[first].mean(0) - self.rates[second].mean(0)) / np.sqrt(error))

    def find_evidence(self, first: Array, second: Array, verdict: object) -> pd.DataFrame:
        """The words that separate two sets of texts, and those that set both apart from the rest.

        Frequencies are per 10,000 words and marks. The words that point to `verdict` come first.
        """
        sides = {"first": first, "second": second}
        weights = {"different": np.abs(self._compute_contrast(first, second))}
        if len(rest := np.delete(np.arange(len(self.rates)), [*first, *second])):
            one, other = (self._compute_contrast(rows, rest) for rows in (first, second))
            weights["same"] = np.minimum(abs(one), abs(other)) * (one * other > 0)
            weights["same"] -= weights["different"]
            sides["others"] = rest
        means = {side: 1e4 * self.rates[rows].mean(axis=0) for side, rows in sides.items()}
        table = pd.DataFrame({"word": self.words, **means})
        # The ends of contractions and ordinals, as in "it's" and "4th", are no words to a reader.
        table = table[~table.word.str.fullmatch("[b-z]|ll|re|ve|th|st|nd|rd")]
        parts = [
            table.loc[
                pd.Series(weight)[table.index].nlargest(WORDS_LISTED).loc[lambda w: w > 0].index
            ].assign(points_to=kind)
            for kind, weight in sorted(weights.items(), key=lambda item: item[0] != verdict)
        ]
        return pd.concat(parts, ignore_index=True)


def find_text(text: str | int, names: list[str], labels: pd.Index[str]) -> int:
    """The index of a text that is given by its name, its short label or that index."""
    key = text if isinstance(text, int | np.integer) else str(text)
    for keys in (names, labels, range(len(names))):
        if key in keys:
            return list(keys).index(key)
    raise make_name_error("text", text, labels)
