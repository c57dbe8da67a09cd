"""Does `split` recover two topics that were merged on purpose?

    python -m benchmarks.study_repair

Two random topics of a fitted model are merged by `merge`, and the union is split.
A topic is recovered if the cosine of its word distribution with the original's is above 0.9.
"""

import numpy as np
import pandas as pd

from benchmarks.study_bad_topics import load_held_out_corpora, load_tuning_corpora
from textdyn import fit_lda

N_TOPICS = 15
N_MERGES = 10
RECOVERED = 0.9


def compute_cosines(one, other):
    rows = [model.phi / np.linalg.norm(model.phi, axis=1, keepdims=True) for model in (one, other)]
    return rows[0] @ rows[1].T


def run_trial(model, rng):
    a, b = sorted(rng.choice(model.n_topics, 2, replace=False))
    merged = model.merge(a, b, rng=rng)
    similarity = compute_cosines(model, merged.split(a, rng=rng))
    halves = max(min(similarity[a, a], similarity[b, -1]), min(similarity[b, a], similarity[a, -1]))
    return {
        "both recovered": halves > RECOVERED,
        "cosine of the worse": halves,
    }


if __name__ == "__main__":
    rng = np.random.default_rng(2013)
    for name, counts, _ in (*load_tuning_corpora(), *load_held_out_corpora()):
        model = fit_lda(counts, N_TOPICS, n_chains=4, rng=rng)
        trials = pd.DataFrame([run_trial(model, rng) for _ in range(N_MERGES)])
        print(name, trials.mean().round(2).to_dict(), flush=True)
