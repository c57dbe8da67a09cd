"""Using a model: saving and loading it, new documents' shares, and the command with `--model`.

Each job runs on an input and on one ten times as large, which should cost at most about twelve
times as much. One model serves for the new documents of both.
"""

from dataclasses import replace

from benchmarks.harness import Benchmark, run_command
from benchmarks.speed_inputs import WORDS, drawn, write

SIZES = {"300,000 tokens": 2000, "3M tokens": 20_000}


def save_and_load(data):
    from textdyn import load_model

    model, path = data
    model.save(path)
    return load_model(path)


def build_model_and_counts(size):
    def prepare(seed, directory):
        from textdyn import fit_lda

        counts = drawn(size, seed).counts
        return fit_lda(counts[:1000], 10, n_iter=50, rng=seed), counts

    return prepare


def run_peer_transform(data):
    import numpy as np
    from scipy.special import digamma
    from sklearn.decomposition import LatentDirichletAllocation

    model, counts = data
    peer = LatentDirichletAllocation(model.n_topics)
    peer.components_ = model.topic_words + model.beta
    peer.doc_topic_prior_ = model.alpha.mean()
    totals = peer.components_.sum(axis=1, keepdims=True)
    peer.exp_dirichlet_component_ = np.exp(digamma(peer.components_) - digamma(totals))
    return peer.transform(counts)


def build_model_and_table(size):
    def prepare(seed, directory):
        from textdyn.corpus import count_words

        model, counts = build_model_and_counts(size)(seed, directory)
        preparation = count_words(WORDS[:2], language="none").preparation
        replace(model, vocabulary=WORDS[: model.n_words], preparation=preparation).save(
            directory / "m"
        )
        return write(counts, directory / "a.csv"), directory

    return prepare


def run_textdyn_command(data):
    table, directory = data
    run_command("topics", table, "--model", directory / "m", "--out", directory / "out")


def build_benchmarks(name, size):
    return [
        Benchmark(
            "save, load_model",
            name,
            lambda seed, directory: (drawn(size, seed), directory / "m"),
            save_and_load,
        ),
        Benchmark(
            "transform",
            name,
            build_model_and_counts(size),
            lambda data: data[0].transform(data[1]),
            run_peer_transform,
            "scikit-learn's transform",
        ),
        Benchmark(
            "textdyn topics --model",
            name,
            build_model_and_table(size),
            run_textdyn_command,
            repeat=False,
        ),
    ]


BENCHMARKS = [
    benchmark for name, size in SIZES.items() for benchmark in build_benchmarks(name, size)
]
