"""How many documents change their main topic between seeds, beside tomotopy.

Target: at most half of tomotopy's share, with no lower an AMI with the labels, in no more time than
its 500 sweeps. The consensus was tuned on m10 and newsgroups A. Name corpora to run only those.
"""

import sys
import time
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_mutual_info_score, confusion_matrix

from benchmarks.topic_corpora import fit_tomotopy, load
from textdyn import fit_lda

N_SEEDS = 2
TOPICS = {"m10": 10, "newsgroups": 20, "newsgroups B": 10, "dblp": 10, "addresses": 20}


def fit_tomotopy_theta(counts, n_topics, seed):
    return [row.get_topic_dist() for row in fit_tomotopy(counts, n_topics, 500, seed=seed).docs]


SIDES = {
    "tomotopy": fit_tomotopy_theta,
    "one chain": lambda counts, k, seed: fit_lda(counts, k, n_chains=1, rng=seed).theta,
    "consensus": lambda counts, k, seed: fit_lda(counts, k, rng=seed).theta,
}


def measure_disagreement(first, second):
    """The share of documents that differ, with the topics paired so as to make it least."""
    table = confusion_matrix(first, second)
    return 1 - table[linear_sum_assignment(-table)].sum() / len(first)


def measure(name, side):
    counts, labels = load(name)
    used = counts.sum(axis=1) > 0
    started = time.process_time()
    mains = [np.argmax(SIDES[side](counts[used], TOPICS[name], s), axis=1) for s in range(N_SEEDS)]
    row = {"CPU s": (time.process_time() - started) / N_SEEDS}
    row["moved"] = np.mean([measure_disagreement(*pair) for pair in combinations(mains, 2)])
    if labels is not None:
        row["AMI"] = np.mean([adjusted_mutual_info_score(labels[used], main) for main in mains])
    return row


if __name__ == "__main__":
    fit_lda(np.ones((50, 50)), 2)  # Compiles the kernels.
    for name in sys.argv[1:] or TOPICS:
        table = pd.DataFrame({side: measure(name, side) for side in SIDES}).T
        print(f"{name}, {TOPICS[name]} topics\n{table.round(3)}", flush=True)
