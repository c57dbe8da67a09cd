"""Level and power of the topic test on other tools' models: `python -m benchmarks.study_imported`.

Each tool fits corpora drawn from the model, with the true number of topics and with two fewer. A
fitted topic is sound if it is one true topic, and merged if a second one makes up a quarter of it.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from textdyn import check_topics
from textdyn.corpus.documents import read_corpus
from textdyn.topics.generator import draw_corpus
from textdyn.topics.interop.imported import import_model
from textdyn.topics.plsa import fit_plsa

# Documents, words, length, topics, α and β.
DESIGNS = [(300, 200, 120, 10, 0.1, 0.1), (300, 1000, 150, 8, 0.3, 0.05)]
MALLET = os.environ.get("MALLET") or shutil.which("mallet")


def build_word_lists(counts):
    return [[f"w{w}" for w in np.repeat(row.indices, row.data)] for row in counts]


def build_bags(counts):
    return [list(zip(row.indices.tolist(), row.data.tolist(), strict=True)) for row in counts]


def scikit_learn(counts, n_topics, seed):
    from sklearn.decomposition import LatentDirichletAllocation

    return LatentDirichletAllocation(n_topics, max_iter=30, random_state=seed).fit(counts), counts


def gensim(counts, n_topics, seed, passes=20):
    from gensim.models import LdaModel

    bags = build_bags(counts)
    words = {w: f"w{w}" for w in range(counts.shape[1])}
    return LdaModel(bags, n_topics, words, passes=passes, random_state=seed), bags


def tomotopy(counts, n_topics, seed, sweeps=500, alpha=None):
    from tomotopy import LDAModel

    model = LDAModel(k=n_topics, alpha=alpha or 0.1, seed=seed)
    if alpha:
        model.optim_interval = 0
    for words in build_word_lists(counts):
        model.add_doc(words)
    model.train(sweeps, workers=1)
    return model, None


def mallet(counts, n_topics, seed, sweeps=500):
    with tempfile.TemporaryDirectory() as directory:
        lines = (f"d{d} x {' '.join(words)}\n" for d, words in enumerate(build_word_lists(counts)))
        Path(directory, "texts").write_text("".join(lines))
        for arguments in (
            r"import-file --input texts --output corpus --keep-sequence --token-regex \S+",
            f"train-topics --input corpus --output-state state.gz --num-topics {n_topics} "
            f"--num-iterations {sweeps} --random-seed {seed + 1}",
        ):
            subprocess.run(
                [MALLET, *arguments.split()], cwd=directory, check=True, capture_output=True
            )
        return read_corpus(Path(directory, "state.gz")), None


def plsa(counts, n_topics, seed):
    fit = fit_plsa(counts, n_topics, n_iter=200, rng=seed)
    return (fit.phi, fit.theta), counts


TOOLS = {
    "scikit-learn": scikit_learn,
    "gensim": gensim,
    "tomotopy": tomotopy,
    "tomotopy, α fixed at 50/K": lambda counts, k, seed: tomotopy(counts, k, seed, alpha=50 / k),
    "(Φ, Θ) of PLSA": plsa,
    **({"MALLET": mallet} if MALLET else {}),
}


def classify_topics(model, truth):
    """Each topic as "sound", "merged" or "unclear", from its mixture of the true topics."""
    true_phi = truth.phi[:, [int(word.removeprefix("w")) for word in model.vocabulary]]
    mixtures = np.sort([nnls(true_phi.T, topic)[0] for topic in model.phi])
    first, second = (mixtures / mixtures.sum(axis=1, keepdims=True)).T[[-1, -2]]
    return np.select([first > 0.9, second > 0.25], ["sound", "merged"], "unclear")


def run_trials(seeds):
    for seed in seeds:
        *sizes, alpha, beta = DESIGNS[seed % len(DESIGNS)]
        truth = draw_corpus(*sizes, alpha=alpha, beta=beta, rng=seed)
        for tool, fit in TOOLS.items():
            for n_topics in (truth.n_topics, truth.n_topics - 2):
                fitted = fit(truth.counts, n_topics, seed)
                kind = classify_topics(import_model(*fitted, n_iter=0, rng=seed), truth)
                for n_iter in (0, None):
                    model = import_model(*fitted, n_iter=n_iter, rng=seed)
                    topics = check_topics(model, n_resamples=199, rng=seed).topics.sort_index()
                    found = {"rejected": topics.pvalue <= 0.05, "flagged": topics.status != "sound"}
                    is_intact = n_topics == truth.n_topics and "merged" not in kind
                    sweeps = "default" if n_iter is None else "untouched"
                    yield pd.DataFrame(found).assign(
                        tool=tool, sweeps=sweeps, kind=kind, is_intact=is_intact
                    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=8)
    topics = pd.concat(run_trials(range(100, 100 + parser.parse_args().corpora)))
    topics.loc[topics.is_intact, "kind"] = "in a fit that found every topic"
    shares = topics.groupby(["kind", "tool", "sweeps"]).agg(
        rejected=("rejected", "mean"), flagged=("flagged", "mean"), topics=("kind", "size")
    )
    print(shares.unstack().round(3).to_string())


if __name__ == "__main__":
    main()
