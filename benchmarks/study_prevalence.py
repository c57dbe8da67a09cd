"""`estimate_prevalence` on known differences, on thinned articles, and on a randomised experiment.

Targets: a bias under a tenth of the difference, and intervals that cover it in 90% of corpora; an
interval that holds stm's 0.27 for gadarian. The interval of a difference adds the two groups'
half-widths in quadrature. The method was chosen on other seeds, five topics, and gadarian.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.topic_corpora import load, require_file
from textdyn.base.locations import get_data_directory
from textdyn.corpus import Corpus, read_corpus
from textdyn.topics import analyse_topics, draw_documents

PREVALENCE = np.array([[0.35, 0.15, 0.25, 0.25], [0.15, 0.35, 0.25, 0.25]])
N_CORPORA = 20


def analyse_groups(counts, groups, n_topics, seed):
    names, words = (list(map(str, range(size))) for size in counts.shape)
    corpus = Corpus(counts, words, names, metadata=pd.DataFrame({"group": groups}, names))
    return analyse_topics(corpus, [n_topics], rng=seed)


def estimate_differences(analysis, column="group"):
    """For each topic, the first group's prevalence less the second's, and its half-width."""
    table = analysis.estimate_prevalence(column).pivot(index="topic", columns="group")
    half_widths = (table.upper - table.lower).to_numpy() / 2
    return -np.diff(table.prevalence.to_numpy())[:, 0], np.hypot(*half_widths.T)


def run_trial(n_words, length, seed):
    rng = np.random.default_rng([79, n_words, length, seed])
    phi = rng.dirichlet(np.full(n_words, 0.05), 4)
    blocks = [draw_documents(phi, [length] * 400, alpha=row, rng=rng).counts for row in PREVALENCE]
    analysis = analyse_groups(sparse.vstack(blocks, "csr"), np.repeat([0, 1], 400), 4, seed)
    topic = np.argmax(np.sqrt(analysis.shown.model.phi) @ np.sqrt(phi[0]))
    difference, half_width = (values[topic] for values in estimate_differences(analysis))
    shares = analysis.shares.iloc[:, topic]
    return {
        "difference": difference,
        "covered": abs(difference - 0.2) <= half_width,
        "by mean θ": shares.iloc[:400].mean() - shares.iloc[400:].mean(),
    }


def measure_thinning_gap():
    """The largest false difference between the articles and their copies of 10 tokens."""
    counts = load("news")[0]
    thinned = counts.copy()
    rates = (10 / counts.sum(axis=1)).clip(max=1).repeat(np.diff(counts.indptr))
    thinned.data = np.random.default_rng(0).binomial(counts.data, rates)
    groups = np.repeat([0, 1], counts.shape[0])
    analysis = analyse_groups(sparse.vstack([counts, thinned], "csr"), groups, 10, 0)
    by_theta = analysis.shares.groupby(groups).mean().diff().abs().max(axis=None)
    return abs(estimate_differences(analysis)[0]).max(), by_theta


if __name__ == "__main__":
    for n_words in (500, 3000):
        for length in (6, 20, 100):
            means = pd.DataFrame(
                run_trial(n_words, length, seed) for seed in range(N_CORPORA)
            ).mean()
            print(f"{n_words} words, {length} tokens:", means.round(3).to_dict(), flush=True)
    print("False gap after thinning: {:.3f}; by mean θ {:.3f}".format(*measure_thinning_gap()))
    path = require_file(get_data_directory() / "trials/short_texts/gadarian.csv")
    corpus = read_corpus(path, text_column="open.ended.response", min_documents=2)
    for seed in range(5):
        differences, half_widths = estimate_differences(
            analyse_topics(corpus, [3], rng=seed), "treatment"
        )
        print(
            f"gadarian, seed {seed}: {-differences.min():.2f} ± "
            f"{half_widths[differences.argmin()]:.2f}"
        )
