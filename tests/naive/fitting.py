"""LDA's posterior and PLSA's EM step, written the plain and slow way."""

from itertools import product

import numpy as np
from scipy.special import gammaln, logsumexp, softmax

from tests.naive.topics import build_table


def log_joint(documents, words, topics, shape, alpha, beta):
    """log p(words, topics | α, β) of LDA."""

    def compute_log_polya(table, prior):
        cells = (gammaln(table + prior) - gammaln(prior)).sum()
        return cells - (gammaln(table.sum(axis=1) + prior.sum()) - gammaln(prior.sum())).sum()

    in_documents = build_table(documents, topics, (shape[0], len(alpha)))
    in_topics = build_table(topics, words, (len(alpha), shape[1]))
    return compute_log_polya(in_documents, alpha) + compute_log_polya(
        in_topics, np.full(shape[1], beta)
    )


def compute_posterior(documents, words, shape, alpha, beta):
    """The probability of every assignment, in the order of `itertools.product`."""
    states = product(range(len(alpha)), repeat=len(words))
    return softmax([log_joint(documents, words, state, shape, alpha, beta) for state in states])


def compute_replicated_posterior(documents, words, n_copies, alpha, beta):
    """With two topics, the exact posterior of one of many copies of a small corpus.

    The copies share no document and no word, so they are tied only by the topics' sizes. The
    others' weight for each size is a power of one copy's polynomial.
    """
    shape = max(documents) + 1, max(words) + 1
    states = np.array(list(product(range(2), repeat=len(words))))
    weights = softmax(
        [
            gammaln(build_table(documents, state, (shape[0], 2)) + alpha).sum()
            + gammaln(build_table(words, state, (shape[1], 2)) + beta).sum()
            for state in states
        ]
    )
    in_second = states.sum(axis=1)
    others = np.zeros(1)
    for _ in range(n_copies - 1):
        grown = np.full(len(others) + len(words), -np.inf)
        for size, weight in enumerate(np.bincount(in_second, weights)):
            span = slice(size, size + len(others))
            grown[span] = np.logaddexp(grown[span], others + np.log(weight))
        others = grown
    sizes = in_second[:, np.newaxis] + np.arange(len(others))
    beta_sum = n_copies * shape[1] * beta
    ties = gammaln(sizes + beta_sum) + gammaln(n_copies * len(words) - sizes + beta_sum)
    return softmax(np.log(weights) + logsumexp(others - ties, axis=1))


def run_em_sweep(counts, phi, theta):
    shares = theta[:, np.newaxis, :] * phi.T
    n_dwt = counts[..., np.newaxis] * shares / shares.sum(axis=2, keepdims=True)
    n_wt = n_dwt.sum(axis=0).T
    n_dt = n_dwt.sum(axis=1)
    return n_wt / n_wt.sum(axis=1, keepdims=True), n_dt / n_dt.sum(axis=1, keepdims=True)
