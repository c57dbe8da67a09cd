"""The simulated calls as a table of trials: a row for each disputed text and candidate."""

from contextlib import suppress

import numpy as np
import pandas as pd

from benchmarks.authorship.calls import simulate_call
from textdyn.authorship.attribution import make_trials, measure_attribution
from textdyn.authorship.comparison import measure_comparison
from textdyn.authorship.normalisation import iter_predictors
from textdyn.base.progress import show_progress
from textdyn.errors import InputError

UNRELATED_WEIGHT = 0.05  # At full weight these easy trials would hide the hard ones.


def label_trials(call, columns):
    """A row for each text of `call.sources` and each of `columns`, in that order."""
    texts, candidates = (
        np.array([name.split("_")[0] for name in names]) for names in (call.sources, columns)
    )
    text, column = np.indices((len(texts), len(candidates))).reshape(2, -1)
    is_unrelated = np.strings.startswith([texts[text], candidates[column]], "x").any(axis=0)
    table = {"corpus": call.corpus, "kind": call.kind, "text": text, "column": column}
    return pd.DataFrame(table).assign(
        is_pair=not call.known,
        is_same=texts[text] == candidates[column],
        is_outside=~np.isin(texts[text], candidates),
        is_unrelated=is_unrelated,
    )


def measure_call(call):
    """A call's trials with their predictors, by the code that `attribute` and `compare` run."""
    if call.known:
        measured, count, candidates, cohort = measure_attribution(
            call.sources, call.known, call.reference or None
        )
        trials, authors = make_trials(measured.rows[:count], pd.concat([candidates, cohort]))
        names = sorted(set(candidates))
        selection = np.ix_(range(count), authors.get_indexer(names))
    else:
        measured, count, trials = measure_comparison(call.sources, call.reference or None)
        names = list(call.sources)
        selection = np.ix_(measured.rows[:count], measured.rows[:count])
    (predictors,) = iter_predictors(measured.similarities, trials)
    columns = zip(predictors, np.broadcast_arrays(*predictors.values()), strict=True)
    table = pd.DataFrame({name: values[selection].ravel() for name, values in columns}, dtype="f")
    return label_trials(call, names), table


def measure_calls(calls):
    """The trials and the predictors of calls, which are given by their number."""
    measured = {}
    for number, call in calls:
        with suppress(InputError):  # A few news articles are duplicates, or tables of figures.
            measured[number] = measure_call(call)
    trials = pd.concat([each.assign(call=number) for number, (each, _) in measured.items()])
    predictors = pd.concat([each for _, each in measured.values()], ignore_index=True)
    return trials.reset_index(drop=True), predictors


def measure_corpus(corpus, numbers):
    numbers = show_progress(numbers, corpus)
    return measure_calls((number, simulate_call(corpus, number)) for number in numbers)


def compute_weights(trials):
    """Each call's trials by one author weigh 1 in all, and so do its trials by two."""
    weights = pd.Series(np.where(trials.is_unrelated, UNRELATED_WEIGHT, 1), trials.index)
    weights *= ~(trials.is_pair & (trials.text == trials.column))
    return weights / weights.groupby([trials.corpus, trials.call, trials.is_same]).transform("sum")
