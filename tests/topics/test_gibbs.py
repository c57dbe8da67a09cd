"""Each sampler, on one tile and on many, against posteriors that are known exactly."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats

from tests.naive import fitting as naive
from textdyn.topics.gibbs import chain as gibbs

SAMPLERS = pytest.mark.parametrize("sparse", [False, True], ids=["batched", "sparse"])
TILINGS = pytest.mark.parametrize("n_blocks", [1, 4])


def make_chain(documents, words, topics, shape, alpha, beta, *, sparse, n_blocks, seed=0):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gibbs, "should_use_sparse", lambda *_: sparse)
        patch.setattr(gibbs, "count_blocks", lambda _: n_blocks)
        tokens = np.array(documents, np.int32), np.array(words, np.int32), np.int16(topics)
        chain = gibbs.Chain(*tokens, shape, len(alpha), np.random.default_rng(seed))
    chain.alpha = np.array(alpha)
    chain.beta = beta
    return chain


@pytest.mark.parametrize(("n_tokens", "alpha"), [(5, [0.3, 0.9]), (4, [0.4, 1.0, 0.7])])
def test_chain_matches_enumerated_posterior(n_tokens, alpha):
    documents = np.int32([0, 0, 1, 1, 1])[:n_tokens]
    words = np.int32([0, 1, 0, 2, 2])[:n_tokens]
    alpha = np.array(alpha)
    topics = np.zeros(n_tokens, np.int16)
    exact = naive.compute_posterior(documents, words, (2, 3), alpha, 0.4)
    chain = gibbs.Chain(documents, words, topics, (2, 3), len(alpha), np.random.default_rng(0))
    chain.alpha = alpha
    chain.beta = 0.4
    seen = np.zeros(len(exact))
    unshuffle = np.lexsort((chain.words, chain.documents))
    for _ in range(4000):
        for _ in range(5):
            chain.sweep()
        seen[np.ravel_multi_index(chain.topics[unshuffle], [len(alpha)] * n_tokens)] += 1
    assert stats.chisquare(seen, 4000 * exact).pvalue > 1e-3


@SAMPLERS
@TILINGS
def test_replicated_corpus_matches_exact_posterior(sparse, n_blocks):
    documents = [0, 0, 1, 1, 1]
    words = [0, 1, 0, 1, 2]
    n_copies = 600
    alpha = [0.3, 0.9]
    exact = naive.compute_replicated_posterior(documents, words, n_copies, alpha, 0.4)
    copies = np.arange(n_copies)[:, np.newaxis]
    tokens = (2 * copies + documents).ravel(), (3 * copies + words).ravel(), np.zeros(5 * n_copies)
    shape = 2 * n_copies, 3 * n_copies
    chain = make_chain(*tokens, shape, alpha, 0.4, sparse=sparse, n_blocks=n_blocks)
    assert chain.n_blocks == n_blocks
    seen = np.zeros(32)
    unshuffle = np.lexsort((chain.words, chain.documents))
    for _ in range(50):
        for _ in range(20):
            chain.sweep()
        states = chain.topics[unshuffle].reshape(-1, 5) @ 2 ** np.arange(4, -1, -1)
        seen += np.bincount(states, minlength=32)
    assert stats.chisquare(seen, seen.sum() * exact).pvalue > 1e-3


@SAMPLERS
@TILINGS
@pytest.mark.parametrize("n_topics", [11, 70])
def test_sweeps_preserve_stationary_distribution(sparse, n_blocks, n_topics):
    # The topics that generated a corpus are an exact draw from its posterior (Geweke 2004). So are
    # those after any number of right sweeps, and no statistic of them may drift.
    random = np.random.default_rng(n_topics)
    shape = (300, 150)
    drifts = []
    alpha = random.uniform(1, 5, n_topics) / n_topics
    documents = np.repeat(np.arange(300), 20)

    def draw(rows):
        return (rows.cumsum(axis=1)[:, :-1] < random.random((len(rows), 1))).sum(axis=1)

    def compute_statistics(chain):
        joint = naive.log_joint(chain.documents, chain.words, chain.topics, shape, alpha, 0.1)
        return np.array(
            [joint, chain.get_counts(0).nnz, chain.get_counts(1).nnz, chain.topics.mean()]
        )

    for seed in range(30):
        topics = draw(random.dirichlet(alpha, 300)[documents])
        words = draw(random.dirichlet(np.full(150, 0.1), n_topics)[topics])
        options = {"sparse": sparse, "n_blocks": n_blocks, "seed": seed}
        chain = make_chain(documents, words, topics, shape, alpha, 0.1, **options)
        before = compute_statistics(chain)
        for _ in range(15):
            chain.sweep()
        assert not np.array_equal(compute_statistics(chain), before)
        drifts.append(compute_statistics(chain) - before)
    assert stats.ttest_1samp(drifts, 0).pvalue.min() > 1e-3 / 4


@SAMPLERS
@pytest.mark.parametrize("n_topics", [2, 16, 17, 70])
def test_topic_frequencies_match_conditional(sparse, n_topics):
    # With one word and one token a document, each token's conditional is α itself.
    alpha = np.random.default_rng(n_topics).uniform(0.1, 1, n_topics)
    n_tokens = 100_003
    tokens = np.arange(n_tokens), np.zeros(n_tokens), np.zeros(n_tokens)
    chain = make_chain(*tokens, (n_tokens, 1), alpha, 1.0, sparse=sparse, n_blocks=1)
    chain.sweep()
    seen = np.bincount(chain.topics, minlength=n_topics)
    assert stats.chisquare(seen, n_tokens * alpha / alpha.sum()).pvalue > 1e-3


@SAMPLERS
@given(st.integers(1, 9), st.integers(8, 90), st.integers(1, 70), st.sampled_from([1, 2, 4]))
def test_sweeps_keep_every_token_and_count(sparse, n_documents, length, n_topics, n_blocks):
    random = np.random.default_rng(length)
    shape = (n_documents, 12)
    documents = np.repeat(np.arange(n_documents), length)
    words, topics = (random.integers(size, size=len(documents)) for size in (12, n_topics))
    alpha = np.full(n_topics, 0.5)
    chain = make_chain(
        documents, words, topics, shape, alpha, 0.1, sparse=sparse, n_blocks=n_blocks
    )
    for _ in range(3):
        chain.sweep()
    for table, rows, n_rows in zip(
        chain.tables, (chain.documents, chain.words), shape, strict=True
    ):
        if sparse:
            lists = (table[0][start:end] for start, end in table[1])
            table = np.array([np.bincount(row["topic"], row["count"], n_topics) for row in lists])
        expected = naive.build_table(rows, chain.topics, (n_rows, n_topics))
        assert np.array_equal(table[:, :n_topics], expected)
    assert np.array_equal(chain.totals, np.bincount(chain.topics, minlength=len(chain.totals)))
    pairs = naive.build_table(chain.documents, chain.words, shape)
    assert np.array_equal(pairs, naive.build_table(documents, words, shape))
