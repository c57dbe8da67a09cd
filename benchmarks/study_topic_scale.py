"""LDA and its check as the corpus grows tenfold, and the likelihood reached beside the peers'.

Targets: ten times the tokens cost at most twelve times the time and memory; no more memory than
tomotopy; and no longer than tomotopy to reach its likelihood.
"""

import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from benchmarks import speed_models
from benchmarks.harness import Unavailable, get_peak_megabytes
from benchmarks.topic_corpora import load


def time_call(function, *arguments):
    started = time.perf_counter()
    return function(*arguments), time.perf_counter() - started


def measure_cost(side, n_tokens):
    def prepare(size):
        if side == "check_topics":
            return speed_models.draw_model(size, 200, 0, None)
        return speed_models.draw_counts(size, 0, None)

    def run(data):
        if side == "check_topics":
            return speed_models.run_check(data)
        return (speed_models.run_lda if side == "fit_lda" else speed_models.run_tomotopy_lda)(
            200, 3, data
        )

    run(prepare(3000))
    seconds = time_call(run, prepare(n_tokens))[1]
    return {"side": side, "tokens": n_tokens, "seconds": seconds, "peak MB": get_peak_megabytes()}


def compare_likelihoods():
    counts = load("addresses")[0]
    speed_models.run_lda(5, 40, counts[:10])
    theirs, seconds = time_call(speed_models.run_tomotopy_lda, 100, 200, counts)
    yield {"side": "tomotopy", "sweeps": 200, "seconds": seconds, "nats": theirs.ll_per_word}
    for n_iter in (100, 200):
        model, seconds = time_call(speed_models.run_lda, 100, n_iter, counts)
        yield {
            "side": "fit_lda",
            "sweeps": n_iter,
            "seconds": seconds,
            "nats": model.log_likelihood,
        }


def compare_likelihoods_at_many_topics(directory):
    case = speed_models.prepare_mallet_corpus(0, directory)
    for n_topics in (1000, 2000):
        nats, seconds = time_call(speed_models.run_mallet_many_topics, n_topics, case)
        yield {"side": "MALLET", "topics": n_topics, "seconds": seconds, "nats": nats}
        model, seconds = time_call(speed_models.run_many_topics, n_topics, case)
        nats = model.log_likelihood
        yield {"side": "fit_lda", "topics": n_topics, "seconds": seconds, "nats": nats}


if __name__ == "__main__":
    # A fresh process for each, since a peak of memory never falls.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        sides = ("fit_lda", "tomotopy", "check_topics")
        costs = [
            pool.submit(measure_cost, side, size)
            for side in sides
            for size in (3 * 10**6, 3 * 10**7)
        ]
    print("200 topics; the fits make 3 sweeps")
    print(pd.DataFrame(job.result() for job in costs).round(1))
    print("log p(words, topics) a token on the State of the Union, 100 topics")
    print(pd.DataFrame(compare_likelihoods()).round(3))
    print("The same on the newsgroups, after 300 sweeps with Σα = 5")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            print(pd.DataFrame(compare_likelihoods_at_many_topics(Path(scratch))).round(3))
        except Unavailable as reason:
            print(f"Not run: it {reason}")
