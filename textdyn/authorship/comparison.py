"""Which texts share an author."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster
from scipy.special import logit

from textdyn.authorship.bootstrap import FOLD_COUNT, compute_support, link_texts
from textdyn.authorship.calibration import score_trials
from textdyn.authorship.collection import MeasuredTexts
from textdyn.authorship.evidence import find_text
from textdyn.authorship.normalisation import Trials
from textdyn.authorship.sources import Known, Reader, Texts, merge_labels, parse_author
from textdyn.authorship.verdicts import POSTERIOR_THRESHOLD, compute_pair_thresholds, judge_pairs
from textdyn.base.checks import Array
from textdyn.base.results import Result
from textdyn.base.streams import Seed, make_generator
from textdyn.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """Scores and verdicts for every pair of texts, and the groups that they suggest.

    Attributes
    ----------
    texts : list of str
        The texts' paths or names.
    scores, verdicts : DataFrame
        Texts × texts. A score is the natural log likelihood ratio of one author to two. A text
        and itself, or its duplicate, get 1 more than any pair.
    groups : list of int
        Each text's group, from 1: a best guess, also where verdicts are `undecided`.
    labels : list of str
        Each text's author by its name, `Author_Title`; empty if the names have no such form.
    thresholds : dict
        The scores that `same` and `different` need.
    group_threshold : float
        The mean score above which two branches of the tree form one group.
    trust : str
        What in this material limits the verdicts.
    summary : DataFrame
        Each text's group, the group's bootstrap `support`, and the nearest other text.
    linkage : ndarray
        scipy's linkage matrix behind the groups. Its distances count down from the highest score.
    frequencies : DataFrame
        Texts × the most frequent words and marks, in uses per 10,000.
    """

    texts: list[str]
    scores: pd.DataFrame
    verdicts: pd.DataFrame
    groups: list[int]
    labels: list[str]
    thresholds: dict[str, float]
    group_threshold: float
    trust: str
    summary: pd.DataFrame
    linkage: Array
    frequencies: pd.DataFrame
    measured: MeasuredTexts

    @property
    def pairs(self) -> pd.DataFrame:
        """One row a pair, the most alike first."""
        rows, columns = np.triu_indices(len(self.texts), 1)
        table = {
            "first": self.scores.index[rows],
            "second": self.scores.index[columns],
            "score": self.scores.to_numpy()[rows, columns],
            "verdict": self.verdicts.to_numpy()[rows, columns],
        }
        return pd.DataFrame(table).sort_values("score", ascending=False, ignore_index=True)

    @property
    def agreement(self) -> pd.DataFrame:
        """How many pairs got each verdict, by whether their `labels` name one author or two."""
        label_of = pd.Series(self.labels or "", self.scores.index).replace("", None)
        first, second = (self.pairs[side].map(label_of) for side in ("first", "second"))
        kinds = (first == second).map({True: "one author", False: "two authors"}).rename("labels")
        table = pd.crosstab(kinds[first.notna() & second.notna()], self.pairs.verdict)
        return table.reindex(columns=["same", "undecided", "different"], fill_value=0)

    def evidence(self, first: str | int, second: str | int) -> pd.DataFrame:
        """The words behind one pair's verdict. Name each text, or give its index."""
        i, j = (find_text(text, self.texts, self.scores.index) for text in (first, second))
        rows = self.measured.rows
        return self.measured.word_rates.find_evidence(
            rows[[i]], rows[[j]], self.verdicts.iloc[i, j]
        )


def _parse_labels(names: list[str]) -> list[str]:
    """The authors in names of the form `Author_Title`, if some repeat and some differ."""
    labels = merge_labels(parse_author(Path(name).stem) for name in names)
    labels = ["" if label.isdigit() else label for label in labels]  # Years, or serial numbers
    authors = [label for label in labels if label]
    return labels if 1 < len(set(authors)) < len(authors) else []


def measure_comparison(
    sources: Texts, reference: Known | None
) -> tuple[MeasuredTexts, int, Trials]:
    """The texts of a call, the number of them in `sources`, and the trials of their rows."""
    reader = Reader()
    if (count := len(texts := reader.read_unlabelled(sources))) < 2:
        raise InputError(f"sources needs at least 2 texts; got {count}")
    measured = MeasuredTexts(texts, reader.read_references(reference, texts), fold_count=FOLD_COUNT)
    reader.log()
    rows = np.unique(measured.rows)
    return measured, count, Trials(np.unique(measured.rows[:count]), rows, rows)


def compare(sources: Texts, *, reference: Known | None = None, rng: Seed = 0) -> Comparison:
    """Judge, for every pair of texts, whether one author wrote both.

    Names of the form `Author_Title` serve only to colour and score the result, never to reach it.

    Parameters
    ----------
    sources : path, iterable of paths, mapping or Series
        Files, directories, or texts by name: two texts or more, in any one language.
    reference : the same, optional
        Texts by other authors, of the same kind and period. They sharpen the verdicts, and get
        none themselves.
    rng : int or Generator, optional
        Seeds the groups' bootstrap support. Nothing else is random.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from textdyn.corpus import load_series
    >>> texts = load_series("presidents").text
    >>> compare(texts[["1885_cleveland", "1887_cleveland", "1905_roosevelt"]]).groups
    [1, 1, 2]
    """
    rng = make_generator(rng)
    measured, count, trials = measure_comparison(sources, reference)
    distinct = len(trials.disputed)
    scores = (
        score_trials(measured.similarities, trials)[:, :distinct] if distinct > 1 else np.eye(1)
    )
    scores = (scores + scores.T) / 2
    thresholds = compute_pair_thresholds(scores)
    np.fill_diagonal(scores, thresholds["same"])
    np.fill_diagonal(scores, scores.max() + 1)
    rows = measured.rows[:count]
    scores = scores[np.ix_(rows, rows)]
    verdicts = judge_pairs(scores, thresholds)
    nearest = np.where(np.eye(count), -np.inf, scores).argmax(axis=1)
    linkage = link_texts(scores)
    # Branches join while one author is more probable than two, at the prior that `same` needs.
    group_threshold = thresholds["same"] - float(logit(POSTERIOR_THRESHOLD))
    groups = pd.factorize(fcluster(linkage, scores.max() - group_threshold, "distance"))[0] + 1
    firsts = np.unique(rows, return_index=True)[1]
    names = measured.names[:count]
    summary = measured.summary[:count].assign(
        group=groups,
        support=compute_support(
            measured.similarities.folds[:, :distinct, :distinct], groups[firsts], rng
        )[rows],
        nearest=np.take(names, nearest),
        score=scores[range(count), nearest],
        verdict=verdicts[range(count), nearest],
    )
    texts = [work.name for work in measured.works[:count]]
    return Comparison(
        texts=texts,
        scores=pd.DataFrame(scores, names, names),
        verdicts=pd.DataFrame(verdicts, names, names, dtype=object),
        groups=groups.tolist(),
        labels=_parse_labels(texts),
        thresholds=thresholds,
        group_threshold=group_threshold,
        trust=measured.describe_limits(),
        summary=summary.sort_values("group", kind="stable", ignore_index=True),
        linkage=linkage,
        frequencies=measured.frequencies[:count],
        measured=measured,
    )
