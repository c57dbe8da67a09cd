"""Automatic repair: splitting merged topics and merging duplicates, by their status."""

from typing import Any

import pandas as pd

from textdyn.base.streams import Seed, make_generator
from textdyn.topics.checking import TopicCheck, check_topics
from textdyn.topics.diagnostics.regrouping import split_and_merge

# Real topics are nested, so there is nearly always one more to split.
_MAX_ROUNDS = 3


def repair_topics(check: TopicCheck, *, rng: Seed = None) -> tuple[TopicCheck, list[str]]:
    """Split each topic whose status is "two topics", merge the duplicates, and check again.

    This is repeated while there is something to repair, three times at most.

    Parameters
    ----------
    check : TopicCheck
        From `check_topics`. It is not modified.
    rng : int or Generator, optional

    Returns
    -------
    check : TopicCheck
        That of the repaired model, which is its `.model`.
    repairs : list of str
        A sentence on each split and merge. Merging renumbers topics, so they are named by top
        words.

    Examples
    --------
    >>> from textdyn.topics import draw_corpus, fit_lda
    >>> model = fit_lda(draw_corpus(100, 60, 50, 2, rng=0).counts, 1, rng=0)
    >>> check, repairs = repair_topics(check_topics(model, rng=0), rng=0)
    >>> check.model.n_topics, len(repairs)
    (2, 1)
    """
    random = make_generator(rng)
    repairs = []
    for _ in range(_MAX_ROUNDS):
        topics = check.topics
        splits = topics.index[topics.status == "two topics"].tolist()
        # A duplicate may itself be two topics, and is then split first.
        duplicates: Any = topics.duplicate_of.dropna().map(pd.Series(topics.index, topics.topic))
        merges = sorted(
            {(min(pair), max(pair)) for pair in duplicates[~duplicates.isin(splits)].items()}
        )
        if not splits and not merges:
            break
        model = split_and_merge(check.model, splits, merges, random)
        names = [f"({', '.join(words)})" for words in check.model.top_words(4)]
        # The smaller halves are the last topics.
        for topic, words in zip(splits[::-1], model.top_words(4)[::-1], strict=False):
            repairs.append(f"Split ({', '.join(words)}) off {names[topic]}.")
        repairs += [f"Merged {names[a]} with {names[b]}." for a, b in merges]
        # With a seed, these are the statuses that the model will have when it is loaded again.
        check = check_topics(model, level=check.level, rng=rng)
    return check, repairs
