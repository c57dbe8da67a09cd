"""Level and power of the adequacy tests, with true and with fitted assignments.

Targets: 5% with the true assignments, at most 7.5% after `fit_lda`; and the threaded schedule
changes neither the likelihood nor the level.
"""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd

from textdyn import fit_lda
from textdyn.goodness.zipf import zipf_law
from textdyn.topics import gibbs
from textdyn.topics.generator import draw_corpus, draw_documents
from textdyn.topics.pearson import document_tests, word_tests
from textdyn.topics.permutation import kl_tests
from textdyn.topics.plsa import fit_plsa
from textdyn.topics.two_stage import two_stage_tests

# Documents, words, length, topics, α and β. Each is large enough to be swept in tiles.
DESIGNS = [
    (1000, 200, 130, 10, 0.1, 0.1),
    (2500, 2000, 50, 20, 0.05, 0.02),
    (400, 1000, 320, 15, 0.5, 0.05),
]
N_CORPORA = 12


def compute_rejected_shares(model, rng):
    options = {"n_resamples": 199, "rng": rng}
    tests = {
        "KL": kl_tests(model, **options),
        "documents": document_tests(model, **options),
        "documents, replaced": document_tests(model, replace=True, **options),
        "words": word_tests(model, **options),
        "words, replaced": word_tests(model, replace=True, **options),
    }
    return {name: (table["pvalue"] <= 0.05).mean() for name, table in tests.items()}


def fit_sequentially(counts, n_topics, rng):
    with patch.multiple(gibbs, EXACT_BELOW_TOKENS=np.inf, _TILE_TOKENS=1e12):
        return fit_lda(counts, n_topics, rng=rng)


def run_trial(seed):
    rng = np.random.default_rng([2013, seed])
    *sizes, n_topics, alpha, beta = DESIGNS[seed % len(DESIGNS)]
    truth = draw_corpus(*sizes, n_topics, alpha=alpha, beta=beta, rng=rng)
    # With one topic too few, some topic must hold two.
    merged = replace(truth, topics=np.maximum(truth.topics, 1) - 1, n_topics=n_topics - 1)
    fits = {
        "true": lambda k: truth if k == n_topics else merged,
        "fit_lda": lambda k: fit_lda(truth.counts, k, rng=rng),
        "PLSA": lambda k: fit_plsa(truth.counts, k, rng=rng).model,
    }
    rows = []
    for name, fit in fits.items():
        model = fit(n_topics)
        found = kl_tests(fit(n_topics - 1), rng=rng)["rejected"].any()
        rows.append({"fit": name, **compute_rejected_shares(model, rng), "power": found})
        if name == "fit_lda":
            plain = fit_sequentially(truth.counts, n_topics, rng)
            gap = plain.log_likelihood - model.log_likelihood
            rows.append(
                {"fit": "one token at a time", **compute_rejected_shares(plain, rng), "gain": gap}
            )
    return rows


def measure_two_stage_level(seed):
    rng = np.random.default_rng([2013, seed])
    phi = [rng.permutation(zipf_law(1000)) for _ in range(5)]
    tests = two_stage_tests(draw_documents(phi, [200] * 600, rng=rng), rng=rng)
    return tests.groupby("method")["rejected"].mean()


if __name__ == "__main__":
    trials = pd.DataFrame([row for seed in range(N_CORPORA) for row in run_trial(seed)])
    groups = trials.groupby("fit", sort=False)
    print("Share rejected at 5%; power with one topic too few; gain in log-likelihood a token")
    print(groups.mean().round(4).to_string())
    print("Standard errors", groups.sem().round(4).to_string(), sep="\n")
    stages = pd.DataFrame(map(measure_two_stage_level, range(100, 116)))
    print("Two-stage test on Zipfian topics", stages.agg(["mean", "sem"]).round(4), sep="\n")
