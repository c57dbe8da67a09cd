"""Cross-validation of `attribute` on a user's own known texts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from textdyn.authorship.attribution import score_authors
from textdyn.authorship.calibration import compute_cllr, compute_reliability
from textdyn.authorship.collection import MeasuredTexts
from textdyn.authorship.delta import VOCABULARY_SIZES, compute_cosine_delta, compute_word_scores
from textdyn.authorship.sources import Known, Reader
from textdyn.authorship.verdicts import THRESHOLDS, judge_candidates
from textdyn.base.checks import Array
from textdyn.base.progress import show_progress
from textdyn.base.results import Result
from textdyn.errors import InputError

_MAX_FOLDS = 75


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Result):
    """What `attribute` says of each known work when it is left out.

    Attributes
    ----------
    texts : list of str
        The works' paths or names, without duplicates. The samples of a work are joined.
    cllr : float
        The log likelihood ratio cost of `scores`: 0 is perfect, and 1 is no information.
    reliability : DataFrame
        The `compute_reliability` of `scores`.
    rates : DataFrame
        How many works were named rightly, left undecided, or judged wrongly (`none` included);
        how many had the right nearest author, by us and by Cosine Delta; and how many were given
        to someone when their author was removed. An author's only work counts only in the last.
    confusion : DataFrame
        True authors × verdicts: the author named, `(undecided)` or `(none)`.
    summary : DataFrame
        For each work: `truth`, the columns of `Attribution.summary`, the author of its nearest
        work by Cosine Delta (`delta`), and who is named when its author is `absent`.
    scores, thresholds, trust, frequencies
        As in `Attribution`.
    """

    texts: list[str]
    cllr: float
    thresholds: dict[str, float]
    trust: str
    rates: pd.DataFrame
    confusion: pd.DataFrame
    reliability: pd.DataFrame
    summary: pd.DataFrame
    scores: pd.DataFrame
    frequencies: pd.DataFrame


def _find_nearest_by_delta(texts: list[str], authors: Array) -> tuple[int, Array]:
    """Cosine Delta's best number of words, in hindsight, and each text's nearest author there."""
    scores = compute_word_scores(texts)
    nearest = {
        size: authors[(compute_cosine_delta(scores[:, :size]) - 3 * np.eye(len(texts))).argmax(1)]
        for size in VOCABULARY_SIZES
    }
    return max(nearest.items(), key=lambda item: np.sum(item[1] == authors))


def validate(known: Known) -> Validation:
    """Leave out each known work in turn, then its author too, and attribute it.

    The samples of one work are left out together. As for any disputed text, a work's words help
    to choose and scale the features, which use no labels. Beyond 75 works or authors, they are
    left out in 75 folds.

    Parameters
    ----------
    known : path, iterable of paths, mapping or Series
        As in `attribute`: two authors or more, and two works by one of them at least.

    Returns
    -------
    Validation

    Examples
    --------
    >>> from textdyn.corpus import load_series
    >>> known = load_series("presidents").groupby("author").text.agg(list).to_dict()
    >>> validate(known).cllr < 0.5
    True
    """
    reader = Reader()
    works = reader.read_works(known)
    measured = MeasuredTexts(works)
    truth = measured.get_authors(0, len(works))
    if not 1 < truth.nunique() < len(truth):
        raise InputError(
            f"known needs at least 2 authors, and 2 distinct works by one of them; got "
            f"{len(truth)} works by {truth.nunique()} (Author_Title_1 and Author_Title_2 are "
            "samples of one work)"
        )
    reader.log()

    def score_folds(ranks: pd.Series[float]) -> pd.DataFrame:
        folds = show_progress(
            list(truth.groupby(ranks % _MAX_FOLDS).indices.values()), "Validating"
        )
        parts = [
            score_authors(measured.similarities, np.array(rows), truth.drop(rows)) for rows in folds
        ]
        return pd.concat(parts).sort_index().sort_index(axis=1)

    scores = score_folds(truth.rank(method="first"))
    firsts = np.unique(measured.rows, return_index=True)[1]
    size, delta = _find_nearest_by_delta([works[text].text for text in firsts], truth.to_numpy())
    summary = pd.DataFrame({"text": np.take(measured.names, firsts), "truth": truth})
    summary = summary.join(judge_candidates(scores))
    summary["absent"] = judge_candidates(score_folds(truth.rank(method="dense"))).author
    summary["delta"] = delta

    tried = summary[truth.duplicated(keep=False)]
    is_right = tried.author == tried.truth
    is_undecided = tried.verdict == "undecided"
    outcomes = {
        "right": is_right,
        "undecided": is_undecided,
        "wrong": ~is_right & ~is_undecided,
        "nearest is right": tried.nearest == tried.truth,
        f"nearest is right, by Cosine Delta on {size} words": tried.delta == tried.truth,
        "named with the author removed": summary.absent.notna(),
    }
    rates = [(each.sum(), len(each), each.mean()) for each in outcomes.values()]
    answers = summary.author.where(summary.author.notna(), "(" + summary.verdict + ")")
    is_same = np.equal.outer(truth.to_numpy(), scores.columns.to_numpy())
    classes = [scores.to_numpy()[mask & scores.notna().to_numpy()] for mask in (is_same, ~is_same)]
    return Validation(
        texts=[works[text].name for text in firsts],
        cllr=compute_cllr(*classes),
        thresholds=dict(THRESHOLDS),
        trust=f"The rates hold for texts like these. {measured.describe_limits()}",
        rates=pd.DataFrame(rates, list(outcomes), ["works", "of", "share"]),
        confusion=pd.crosstab(summary.truth, answers.rename("verdict")),
        reliability=compute_reliability(*classes),
        summary=summary,
        scores=scores.set_axis(summary.text.tolist()),
        frequencies=measured.frequencies.iloc[firsts],
    )
