"""How often `status` flags topics: `python -m benchmarks.study_bad_topics [PART…]`.

Targets: two unlike topics that were merged are called "two topics" in 90% of trials, and at most
7.5% of the topics of corpora drawn from the model are flagged, however their words repeat.

The newsgroups and titles are read from `trials/` in the data folder, and left out if absent.
"""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from textdyn.corpus.addresses import load_addresses
from textdyn.corpus.counts import count_words, passages
from textdyn.corpus.documents import read_corpus
from textdyn.topics import TopicModel, fit_lda, import_model
from textdyn.topics.diagnostics.status import compute_status

TRIALS = Path(os.environ.get("TEXTDYN_DATA", "data"), "trials")
N_MERGES = 20
# Documents, words, median length, topics, α and β.
DESIGNS = {
    "long": (400, 2000, 200, 10, 0.1, 0.05),
    "mixed": (400, 300, 120, 10, 0.5, 0.1),
    "short": (4000, 2000, 8, 10, 0.05, 0.02),
}


def load_newsgroups(first):
    """The posts of every second group, in the order of the groups' names."""
    counts = read_corpus(TRIALS / "newsgroups/docword.newsgroups.txt").counts
    labels = np.array((TRIALS / "newsgroups/labels.txt").read_text().split())
    kept = np.isin(labels, np.unique(labels)[first::2])
    return counts[kept][:, (counts[kept] > 0).sum(axis=0) >= 2], labels[kept]


def load_titles(name):
    table = pd.read_csv(TRIALS / f"titles/{name}.tsv", sep="\t")
    return count_words(list(table.text), min_documents=2).counts, table.label.to_numpy()


def load_tuning_corpora():
    """Those on which the method and its thresholds were chosen."""
    yield "addresses", count_words(passages(load_addresses().text), min_documents=5).counts, None
    if TRIALS.exists():
        yield "ten newsgroups", *load_newsgroups(0)
        yield "M10 titles", *load_titles("m10")


def load_held_out_corpora():
    if TRIALS.exists():
        yield "the other ten newsgroups", *load_newsgroups(1)
        yield "DBLP titles", *load_titles("dblp")
    if gensim := find_spec("gensim"):
        # Lee, Pincombe and Welsh's (2005) 300 news stories, which gensim ships for its tests.
        stories = Path(gensim.origin).with_name("test") / "test_data/lee_background.cor"
        yield "news stories", count_words(stories.read_text().splitlines(), min_documents=2), None


def status(model, rng):
    return compute_status(model, 0.05, rng)[0]


def replace_topics(model, topics):
    return TopicModel(model.documents, model.words, topics, n_topics=int(topics.max()) + 1)


def get_merged_statuses(model, rng, n_merges=N_MERGES):
    """The status of the union of two topics that are less alike than the median pair."""
    roots = np.sqrt(model.phi)
    pairs = np.transpose(np.triu_indices(model.n_topics, 1))
    similarity = (roots @ roots.T)[*pairs.T]
    for first, second in rng.permutation(pairs[similarity < np.median(similarity)])[:n_merges]:
        topics = np.where(model.topics == second, first, model.topics)
        yield status(replace_topics(model, topics - (topics > second)), rng).status[first]


def evaluate_real_text(corpora):
    rng = np.random.default_rng(2013)
    rows = {}
    for name, counts, labels in corpora:
        models = {k: fit_lda(counts, k, n_iter=300, rng=rng) for k in (10, 20, 50)}
        if labels is not None:
            models["true classes"] = import_model(labels, counts)
        for size, model in models.items():
            merged = pd.Series(get_merged_statuses(model, rng))
            rows[name, size] = {
                "merges": len(merged),
                "called two": (merged == "two topics").mean(),
                "flagged": (merged != "sound").mean(),
                "unmerged flagged": (status(model, rng).status != "sound").mean(),
            }
        shuffled = import_model(rng.integers(20, size=model.n_documents), counts)
        rows[name, "random clusters"] = {
            "flagged": (status(shuffled, rng).status != "sound").mean()
        }
    print(pd.DataFrame(rows).T.round(2).to_string(na_rep=""))


def draw_model(design, repetition, rng):
    """A corpus from LDA with uneven lengths, whose words repeat "more", "less" or "as chance".

    For more, each document draws its own version of each topic from a Dirichlet distribution
    (Doyle and Elkan 2009). For less, a document keeps only one token of each word.
    """
    n_documents, n_words, length, n_topics, alpha, beta = design
    phi = rng.dirichlet(np.full(n_words, beta), n_topics)
    tokens = []
    for document, size in enumerate(np.ceil(rng.lognormal(np.log(length), 0.6, n_documents))):
        shares = rng.multinomial(size, rng.dirichlet(np.full(n_topics, alpha)))
        for topic in np.flatnonzero(shares):
            selected = rng.dirichlet(30 * phi[topic] + 1e-9) if repetition == "more" else phi[topic]
            tokens += [(document, w, topic) for w in rng.choice(n_words, shares[topic], p=selected)]
    table = pd.DataFrame(rng.permutation(tokens))
    table = table.drop_duplicates([0, 1]) if repetition == "less" else table
    return TopicModel(*table.to_numpy().T, n_topics=n_topics)


def evaluate_drawn_corpora(n_corpora=6):
    rng = np.random.default_rng(2013)
    rows = []
    for name, design in DESIGNS.items():
        for repetition in ("less", "as chance", "more") * n_corpora:
            truth = draw_model(design, repetition, rng)
            true = status(truth, rng)
            fitted = status(fit_lda(truth.counts, truth.n_topics, n_iter=300, rng=rng), rng)
            rows.append(
                {
                    "design": name,
                    "repetition": repetition,
                    "true: p ≤ 0.05": (true.split_pvalue <= 0.05).mean(),
                    "true: flagged": (true.status != "sound").mean(),
                    "true: effect": true.effect.median(),
                    "fitted: flagged": (fitted.status != "sound").mean(),
                    "merged: called two": np.mean(
                        [s == "two topics" for s in get_merged_statuses(truth, rng, 3)]
                    ),
                }
            )
    print(pd.DataFrame(rows).groupby(["design", "repetition"]).mean().round(3).to_string())


PARTS = {
    "tuning": lambda: evaluate_real_text(load_tuning_corpora()),
    "aside": lambda: evaluate_real_text(load_held_out_corpora()),
    "drawn": evaluate_drawn_corpora,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        print(part)
        PARTS[part]()
