import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from tests.naive.topics import build_table
from textdyn.topics import draw_corpus, fit_lda
from textdyn.topics.gibbs.consensus import pool_chains


def test_pooling_is_invariant_to_topic_order():
    truth = draw_corpus(60, 80, 50, 4, alpha=[0.4, 0.05, 1, 0.15], rng=0)
    orders = [np.random.default_rng(seed).permutation(4) for seed in range(5)]
    tables = truth.document_topics, truth.topic_words.T
    chains = [[sparse.csr_array(table[:, order]) for table in tables] for order in orders]
    n_dt, n_wt, stability = pool_chains(chains, np.arange(4))
    assert n_dt == pytest.approx(truth.document_topics[:, [2, 0, 3, 1]])
    assert n_wt == pytest.approx(truth.topic_words[[2, 0, 3, 1]])
    assert stability.tolist() == [1] * 4


def test_stability_is_proportion_of_chains():
    # Every chain has the large topic. The fourth has its second topic mostly on other words.
    usual = [[9, 0], [9, 0], [0, 5], [0, 0]]
    odd = [[9, 0], [9, 0], [0, 1], [0, 4]]
    chains = [(sparse.csr_array([[18, 5]]), sparse.csr_array(t)) for t in [usual] * 3 + [odd]]
    assert pool_chains(chains, np.arange(2))[2].tolist() == [1, 0.75]


def test_true_topics_are_stable_and_extra_topics_are_not():
    truth = draw_corpus(300, 400, 60, 5, beta=0.05, rng=0)
    model = fit_lda(truth.counts, 8, rng=0)
    distances = np.abs(truth.phi[:, np.newaxis] - model.phi[:5]).sum(axis=2) / 2
    assert distances.min(axis=1).max() < 0.1
    assert model.stability[:5].min() > 0.9
    assert model.stability[5:].mean() < 0.5
    assert model.expected_document_topics.sum(axis=1) == pytest.approx(np.full(300, 60))
    assert model.expected_topic_words.sum(axis=0) == pytest.approx(truth.counts.sum(axis=0))


def test_consensus_varies_less_between_seeds_than_chain():
    counts = draw_corpus(1500, 500, 8, 12, rng=0).counts

    def measure_disagreement(**options):
        main = [fit_lda(counts, 12, rng=seed, **options).theta.argmax(axis=1) for seed in (0, 1)]
        table = build_table(*main, (12, 12))
        return 1 - table[linear_sum_assignment(-table)].sum() / 1500

    assert measure_disagreement() < measure_disagreement(n_iter=1000) / 2


def test_estimated_alpha_follows_sizes_and_fixed_alpha_is_kept():
    counts = draw_corpus(300, 200, 10, 4, rng=0).counts
    model = fit_lda(counts, 6, n_chains=4, rng=0)
    assert model.alpha / model.alpha.sum() == pytest.approx(
        model.expected_topic_words.sum(1) / 3000
    )
    assert fit_lda(counts, 6, alpha=0.2, n_chains=4, rng=0).alpha.tolist() == [0.2] * 6


def test_one_chain_has_no_stability():
    assert fit_lda([[1, 2], [3, 4]], 2, n_iter=5, rng=0).stability is None
