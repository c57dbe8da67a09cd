import signal
import threading

import numpy as np
import pytest
from scipy import stats

from tests.naive import fitting as naive
from textdyn import InputError, fit_lda
from textdyn.topics.generator import draw_corpus
from textdyn.topics.gibbs import chain as gibbs
from textdyn.topics.gibbs.merging import merge_topics
from textdyn.topics.lda import refine
from textdyn.topics.permutation import kl_tests


@pytest.mark.parametrize("options", [{}, {"n_chains": 3}, {"n_topics": 500}])
def test_one_seed_gives_one_fit_on_any_thread_count(on_each_thread_count, options):
    counts = draw_corpus(1300, 300, 100, 5, rng=0).counts
    options = {"n_topics": 5, "n_iter": 40, "rng": 1} | options
    alone, shared = on_each_thread_count(lambda: fit_lda(counts, **options))
    assert np.array_equal(alone.theta, shared.theta)
    assert np.array_equal(alone.topics, shared.topics)
    assert alone.log_likelihood == shared.log_likelihood


def test_threaded_schedule_keeps_likelihood(monkeypatch):
    truth = draw_corpus(300, 200, 100, 8, rng=0)

    def compute_likelihoods():
        return [refine(truth, alpha=0.1, beta=0.1, rng=seed).log_likelihood for seed in range(6)]

    monkeypatch.setattr(gibbs, "_TILE_TOKENS", 1000)
    tiled = compute_likelihoods()
    monkeypatch.setattr(gibbs, "_TILE_TOKENS", 10**9)
    monkeypatch.setattr(gibbs, "EXACT_BELOW_TOKENS", 10**9)
    assert stats.ttest_ind(tiled, compute_likelihoods()).pvalue > 1e-3


def test_log_likelihood_matches_formula():
    model = fit_lda(draw_corpus(30, 40, 50, 3, rng=0).counts, 4, n_iter=45, rng=0)
    tokens = model.documents, model.words, model.topics
    expected = naive.log_joint(*tokens, (30, 40), model.alpha, model.beta)
    assert model.log_likelihood == pytest.approx(expected / 1500)


def test_priors_are_estimated_by_default():
    counts = draw_corpus(800, 500, 80, 6, alpha=0.3, beta=0.05, rng=0).counts
    free = fit_lda(counts, 6, rng=0)
    fixed = fit_lda(counts, 6, alpha=2, n_iter=50, rng=0)
    assert free.alpha == pytest.approx(np.full(6, 0.3), rel=0.25)
    assert free.beta == pytest.approx(0.05, rel=0.25)
    assert fixed.alpha.tolist() == [2] * 6
    assert fit_lda(counts, 6, beta=0.7, n_iter=50, rng=0).beta == 0.7


@pytest.mark.parametrize("n_chains", [1, 4])
def test_asymmetric_alpha_follows_topic_sizes(n_chains):
    alpha = [0.4, 0.05, 1.0, 0.15]
    counts = draw_corpus(400, 200, 60, 4, alpha=alpha, rng=0).counts
    model = fit_lda(counts, 4, alpha=alpha, n_chains=n_chains, rng=0)
    assert model.topic_words.sum(axis=1).argsort().tolist() == [1, 3, 0, 2]


@pytest.mark.parametrize("seed", range(3))
def test_chain_escapes_merged_topics(seed):
    counts = draw_corpus(500, 1000, 100, 20, beta=0.01, rng=seed).counts
    assert kl_tests(fit_lda(counts, 20, rng=seed), n_resamples=50, rng=0)["z"].max() < 6


def test_merge_topics_reverses_split():
    truth = draw_corpus(200, 100, 50, 6, rng=0)
    order = np.argsort(truth.documents, stable=True)
    documents, words, topics = (
        part[order] for part in (truth.documents, truth.words, truth.topics)
    )
    # Topics 3, 4 and 5 are cut into the neighbours 3 and 4, 5 and 6, and 7 and 8.
    cut = np.where(topics >= 3, 2 * topics - 3 + documents % 2, topics).astype(topics.dtype)
    chain = gibbs.Chain(documents, words, cut, (200, 100), 9, np.random.default_rng(0))
    chain.alpha = np.repeat([0.1, 0.05], [3, 6])
    merge_topics(chain, 3)
    assert np.array_equal(chain.topics, topics)
    assert chain.alpha == pytest.approx(np.full(6, 0.1))


@pytest.mark.parametrize("n_iter", [0, 1, 39, 40, 41, 59, 121])
@pytest.mark.parametrize("n_topics", [1, 2, 90])
def test_any_n_iter_ends_with_n_topics(n_iter, n_topics):
    counts = draw_corpus(20, 30, 60, 3, rng=0).counts
    assert fit_lda(counts, n_topics, n_iter=n_iter, rng=0).n_topics == n_topics


def test_empty_rows_and_columns_keep_indices():
    counts = np.array([[0, 0, 0], [3, 0, 0], [0, 0, 0], [1, 2, 0], [0, 0, 0]])
    assert fit_lda(counts, 2, rng=0).counts.toarray().tolist() == counts.tolist()


def test_refine_keeps_topic_numbers_and_input():
    truth = draw_corpus(200, 100, 50, 4, rng=0)
    before = truth.topics.copy()
    assert np.abs(refine(truth, rng=0).phi - truth.phi).sum(axis=1).max() < 0.15
    assert np.array_equal(truth.topics, before)


@pytest.mark.parametrize(
    "options",
    [
        {"n_topics": 0},
        {"n_topics": 2.5},
        {"n_topics": 10**5},
        {"alpha": 0},
        {"alpha": [1, 2, 3]},
        {"alpha": "auto"},
        {"beta": float("nan")},
        {"n_iter": -1},
        {"n_chains": 0},
        {"n_chains": 2001},
        {"rng": "seed"},
    ],
)
def test_invalid_option_error_names_parameter(options):
    with pytest.raises(InputError, match=next(iter(options))):
        fit_lda([[1, 2], [3, 4]], **{"n_topics": 2} | options)


@pytest.mark.parametrize("n_chains", [1, 4])
def test_keyboard_interrupt_stops_fit(n_chains):
    counts = draw_corpus(1000, 100, 130, 3, rng=0).counts
    fit_lda(counts, 3, n_iter=1)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        fit_lda(counts, 3, n_iter=100_000, n_chains=n_chains)
