"""The supported range of the number of topics, on labelled subsets and on shuffled tokens.

Targets: the range holds the number of categories in 80% of subsets, with ends within a factor of
4; shuffled corpora get one topic in 95% of trials. The rule was set on other subsets of the banking
queries, on newsgroups A, m10 and the news. Newsgroups B and dblp were held out.
"""

import numpy as np
import pandas as pd

from benchmarks.topic_corpora import load
from textdyn.topics import choose_topics
from textdyn.topics.matrix import check_count_matrix, count_pairs, expand_tokens

# The corpus, the number of its categories, and the number of subsets.
DESIGNS = [("banking", size, 8) for size in (3, 10, 25, 60)]
DESIGNS += [("newsgroups B", 3, 5), ("newsgroups B", 10, 2), ("dblp", 3, 4), ("dblp", 4, 2)]


def draw_subset(name, n_categories, max_documents, rng):
    """Up to `max_documents` from each of `n_categories`, without the words of one document."""
    counts, labels = load(name, 2)
    labels = np.asarray(labels)
    categories = rng.choice(np.unique(labels), n_categories, replace=False)
    rows = [rng.permutation(np.flatnonzero(labels == one))[:max_documents] for one in categories]
    counts = counts[np.concatenate(rows)]
    return check_count_matrix(counts[:, (counts > 0).sum(axis=0) >= 2]).counts


def measure_range(name, n_categories, seed):
    counts = draw_subset(name, n_categories, 250, np.random.default_rng([77, n_categories, seed]))
    choice = choose_topics(counts, rng=seed)
    lower, upper = choice.recommended_range
    print(
        name, n_categories, choice.recommended, choice.recommended_range, choice.chosen, flush=True
    )
    return {
        "corpus": name,
        "categories": n_categories,
        "recommended": choice.recommended,
        "holds": lower <= n_categories <= upper,
        "ratio": upper / lower,
    }


def has_one_topic(name, seed):
    """Whether the search gives one topic once the tokens are permuted among the documents."""
    rng = np.random.default_rng([78, seed])
    counts = draw_subset(name, 3, 100, rng)
    documents, words = expand_tokens(counts)
    shuffled = count_pairs(documents, rng.permutation(words), counts.shape)
    return choose_topics(shuffled, rng=seed).recommended == 1


if __name__ == "__main__":
    table = pd.DataFrame(
        measure_range(name, size, seed) for name, size, n in DESIGNS for seed in range(n)
    )
    summary = {"holds": ["sum", "size"], "recommended": ["min", "max"], "ratio": "max"}
    print(table.groupby(["corpus", "categories"]).agg(summary).to_string())
    for name in ("banking", "dblp", "newsgroups B"):
        print(
            f"{name}, shuffled: one topic in "
            f"{sum(has_one_topic(name, seed) for seed in range(20))} of 20"
        )
