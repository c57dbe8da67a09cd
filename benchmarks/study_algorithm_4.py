"""Do the fast paths of Algorithm 4 decide as the plain ones do? Needs `textdyn fetch oz novels`."""

from unittest.mock import patch

import numpy as np
from scipy.spatial.distance import squareform

from tests.naive import style as naive
from textdyn.corpus.catalogue import load_series
from textdyn.style import clustering
from textdyn.style.dynamics import Settings, fit_model
from textdyn.style.fragments import Collection
from textdyn.style.separation import separation


def report(comparison, first, second):
    print(f"| {comparison} | {np.sum(first == second)} of {np.size(first)} |", flush=True)


def main():
    print("| Decisions compared | The same |\n|---|---|")
    oz = load_series("oz").text
    collection = Collection(oz)
    tables = naive.count_function_words(oz, collection.function_words()[1])
    for measure in "spearman", "canberra":
        model = fit_model(collection, Settings(measure=measure))
        actual, *others = (squareform(separation(model, rng=seed).different) for seed in range(6))
        for starts in 10, 50:
            plain = squareform(naive.compute_binary_matrix(tables, measure=measure, n_init=starts))
            report(
                f"Oz, {measure.title()}: with scikit-learn's k-means, {starts} starts",
                actual,
                plain,
            )
        report(f"Oz, {measure.title()}: with five other seeds", np.array(others), actual)

    model = fit_model(Collection(load_series("novels").text))
    pairs = [(i, i + 1) for i in range(len(model.names) - 1)]
    decisions = []
    for limit in np.inf, 0:
        with patch.object(clustering, "MAX_EXACT", limit):
            decisions.append(np.diag(separation(model, pairs=pairs, rng=0).different, 1))
    report("Neighbouring novels: the sketch with the whole embedding", *decisions)


if __name__ == "__main__":
    main()
