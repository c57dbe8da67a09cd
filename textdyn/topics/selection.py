"""The number of topics: the least that passes the tests (Paper A §7), or that replicates best."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from textdyn.base.checks import check_interval
from textdyn.base.progress import show_progress
from textdyn.base.results import Result
from textdyn.base.streams import Seed, draw_stream_key
from textdyn.errors import InputError
from textdyn.topics.checking import TopicCheck, check_topics
from textdyn.topics.diagnostics.replication import (
    MAX_RANGE_RATIO,
    TOPIC_COUNT_GRID,
    compute_replication_curve,
    find_supported_range,
)
from textdyn.topics.lda import fit_lda, refine
from textdyn.topics.matrix import Counts, check_count_matrix
from textdyn.topics.model import TopicModel
from textdyn.topics.permutation import MIN_LEVEL, kl_tests
from textdyn.topics.state import check_topic_count

# A pilot chain of this many topics and sweeps shows whether any number can pass.
_PILOT_TOPICS = 40
_PILOT_SWEEPS = 150
# Under the null hypothesis, the largest z-score of a model's topics seldom exceeds this.
_MAX_CHANCE_Z = 5
_MAX_RETESTS = 2


@dataclass(frozen=True, eq=False, repr=False)
class TopicChoice(Result):
    """The result of `choose_topics`.

    Attributes
    ----------
    recommended : int
        The number to use: the least that passes the permutation test, or else the centre of the
        peak of the `score`. It is 1 for a corpus with no structure.
    recommended_range : (int, int)
        The least and the greatest of the numbers examined that the data support.
    chosen : int or None
        A number at which the permutation test rejects no topic, while it rejects one with one
        topic fewer. None if there is no such number, as in most real text, or if the test has no
        power, as in titles.
    chosen_by_paper : int or None
        The least at which the proportion of rejected words is within two standard errors of
        `level`.
    replication : DataFrame
        The curve. For each `n_topics`, halves of the corpus are fitted alone and their topics are
        paired. `replication` is the mean correlation of paired topics over the documents,
        `replicated` counts the pairs above 0.5, and `chance` is the replication of topics of
        unrelated words. `gain` is the held-out log-likelihood over one topic's, in nats a word.
        `score` is `gain` × (`replication` − `chance`) / (1 − `chance`).
    table : DataFrame
        A row for each number fitted to the whole corpus, with its misfit and each rule's verdict.
    checks : dict of int to TopicCheck
        Each such number's check, which holds its `model`.
    """

    recommended: int
    recommended_range: tuple[int, int]
    chosen: int | None
    chosen_by_paper: int | None
    replication: pd.DataFrame
    table: pd.DataFrame
    checks: dict[int, TopicCheck]


def choose_topics(
    counts: Counts,
    candidates: Iterable[int] | None = None,
    *,
    level: float = 0.05,
    n_iter: int | None = None,
    rng: Seed = None,
) -> TopicChoice:
    """Recommend a number of topics, and fit and check LDA with it.

    Where LDA describes the corpus, the answer is the least number that passes the permutation
    test (after Paper A §7). Real text seldom passes. The answer is then cross-validated: the number
    at which fits of random halves of the documents both predict and replicate each other best.

    Parameters
    ----------
    counts : sparse or dense matrix, DataFrame or Corpus
        Whole counts, documents × words.
    candidates : iterable of int, optional
        The numbers to choose among, each of which is fitted and checked. By default, numbers up
        to 100 are searched, and only a few are fitted to the whole corpus.
    level : float
        The significance level of `check_topics`.
    n_iter : int, optional
        Passed to `fit_lda`: each model is then one chain of so many sweeps, not a consensus.
    rng : int or Generator, optional
        With a seed, the models are those that `fit_lda` gives for that seed.

    Returns
    -------
    TopicChoice

    Examples
    --------
    >>> from textdyn.topics.generator import draw_corpus
    >>> choice = choose_topics(draw_corpus(200, 100, 60, 5, rng=0).counts, [4, 5, 6], rng=0)
    >>> choice.recommended, choice.chosen
    (5, 5)
    """
    matrix = check_count_matrix(counts).counts
    level = check_interval(level, "level", MIN_LEVEL)
    key = draw_stream_key(rng)
    seed = int(rng if isinstance(rng, int | np.integer) else key)
    checks: dict[int, TopicCheck] = {}

    def is_adequate(n_topics: int) -> bool:
        if n_topics not in checks:
            model = fit_lda(counts, n_topics, n_iter=n_iter, rng=seed)
            checks[n_topics] = _check_with_retests(model, level, seed)
        return checks[n_topics].passed

    if candidates is None:
        numbers = sorted({min(size, matrix.shape[0]) for size in (1, *TOPIC_COUNT_GRID)})
    else:
        values = candidates if isinstance(candidates, Iterable) else []
        numbers = sorted({check_topic_count(number, matrix.shape) for number in values})
        if not numbers:
            raise InputError(f"candidates must be a list such as [5, 10, 20], not {candidates!r}")
    curve = compute_replication_curve(matrix, numbers, level, seed)
    lower, center, upper = find_supported_range(curve)
    if candidates is None:
        best = round(center)
        is_adequate(best)
        max_topics = min(max(_PILOT_TOPICS, upper), matrix.shape[0])
        # Halves can be too small to show weak topics that the whole corpus does.
        has_structure = best > 1 or checks[1].topics["z"].max() >= _MAX_CHANCE_Z
        if (
            has_structure
            and checks[best].has_power
            and (checks[best].passed or _can_pass(matrix, max_topics, level, seed))
        ):
            _find_boundary(is_adequate, best, max_topics)
    else:
        best = min(numbers, key=lambda number: abs(np.log(number / center)))
        for number in show_progress(numbers, "Numbers of topics"):
            is_adequate(number)
    reported = dict(sorted(checks.items()))
    least = min(filter(is_adequate, reported), default=0)
    # Where words repeat less than chance, as in titles, passing the test says nothing.
    is_decisive = least > 0 and checks[least].has_power and (len(numbers) > 1 or least == 1)
    chosen = least if is_decisive and (least == 1 or not is_adequate(least - 1)) else None
    if is_decisive and (chosen or candidates is not None):
        best = lower = least
        upper = min(max(upper, least), MAX_RANGE_RATIO * least)
    return summarize_checks(reported, curve, best, (lower, upper), chosen)


def summarize_checks(
    checks: dict[int, TopicCheck], curve: pd.DataFrame, recommended: int,
    recommended_range: tuple[int, int], chosen: int | None = None,
) -> TopicChoice:  # fmt: skip
    """Tabulate `checks`, and apply the paper's rule to them."""
    table = pd.DataFrame(map(_summarize_check, checks.values()))
    by_paper = min(table.loc[table["passed_by_paper"], "n_topics"].tolist(), default=None)
    return TopicChoice(recommended, recommended_range, chosen, by_paper, curve, table, checks)


def _can_pass(counts: Counts, n_topics: int, level: float, seed: int) -> bool:
    """Whether one chain with too many topics passes, or nearly. If not, no smaller number will."""
    model = fit_lda(counts, n_topics, n_iter=_PILOT_SWEEPS, rng=seed)
    return bool(kl_tests(model, level=level, n_resamples=49, rng=seed)["z"].max() < _MAX_CHANCE_Z)


def _find_boundary(is_adequate: Callable[[int], bool], guess: int, max_topics: int) -> None:
    """Try numbers up to `max_topics` until one that passes follows one that fails.

    The guess is seldom far off, so the steps from it start at 1 and double, and then bisect.
    """
    failing = 0
    passing = max_topics + 1
    step = 1
    number = min(guess, max_topics)
    while passing - failing > 1:
        if is_adequate(number):
            passing = number
            number = max(number - step, (failing + number) // 2)
        else:
            failing = number
            number = min(number + step, (number + passing) // 2)
        step *= 2


def _check_with_retests(model: TopicModel, level: float, seed: int) -> TopicCheck:
    """A marginal rejection may be a type I error, so the assignments are resampled and retested."""
    random = np.random.default_rng([seed, model.n_topics])
    check = check_topics(model, level=level, rng=seed)
    for _ in range(_MAX_RETESTS):
        if not check.passed and check.topics["z"].max() < _MAX_CHANCE_Z:
            resampled = refine(model, rng=random)
            model = replace(
                model,
                documents=resampled.documents,
                words=resampled.words,
                topics=resampled.topics,
                # Φ and Θ stay those of the fit.
                expected_topic_words=model.word_weights,
                expected_document_topics=model.document_weights,
            )
            check = check_topics(model, level=level, rng=random)
    return check


def _summarize_check(check: TopicCheck) -> dict[str, Any]:
    topics = check.topics[check.topics["tokens"] > 0]
    level = check.level
    word_share = (check.words["pvalue"] <= level).mean()
    word_error = np.sqrt(level * (1 - level) / len(check.words))
    return {
        "n_topics": len(check.topics),
        "rejected_topics": topics["rejected"].sum(),
        "worst_z": topics["z"].max(),
        "excess_kl": np.average(topics["excess_kl"], weights=topics["tokens"]),
        "rejected_share": (check.documents["pvalue"] <= level).mean(),
        "rejected_word_share": word_share,
        "passed": check.passed,
        "passed_by_paper": word_share <= level + 2 * word_error,
    }
