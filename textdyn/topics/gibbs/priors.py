"""The likelihood of LDA's Dirichlet priors, and their estimates by Minka's fixed point.

Given the assignments, a row of counts n_1 … n_k with a Dirichlet prior a_1 … a_k has the
probability Π Γ(a_i + n_i) / Γ(a_i), divided by the same ratio for the sums. Minka (2000,
"Estimating a Dirichlet distribution") maximises it by multiplying each a_i by the derivative of the
numerator's logarithm over that of the denominator's. Both need only how often each count occurs.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma, gammaln

from textdyn.base.checks import Array, check_interval, check_non_negative
from textdyn.errors import InputError
from textdyn.topics.gibbs.chain import Chain

# The sampler multiplies priors in float32, which these bounds keep finite and positive.
MIN_PRIOR = 1e-9
MAX_PRIOR = 1e9
_FIXED_POINT_STEPS = 10
# An estimate tends to zero for an unused topic, and to infinity for identical documents.
_MIN_ESTIMATE = 1e-6
_MAX_ESTIMATE = 1e4


def check_alpha(alpha: ArrayLike, n_topics: int) -> Array:
    """Return α for each topic, from a scalar or from `n_topics` values."""
    prior = check_non_negative(alpha, "alpha")
    if prior.shape not in {(), (n_topics,)}:
        raise InputError(
            f"alpha must be one number, or one for each of the {n_topics} topics; got {prior.size}"
        )
    for extreme in (prior.min(), prior.max()):
        check_interval(float(extreme), "alpha", MIN_PRIOR, MAX_PRIOR)
    return np.full(n_topics, prior)


def scale_alpha_by_size(alpha: Array, topic_words: Array) -> Array:
    """Keep Σα, but divide it by the sizes in `topic_words`, from which a chain's topics drift."""
    sizes = topic_words.sum(axis=1, dtype=float)
    return np.asarray((alpha.sum() * sizes / sizes.sum()).clip(min=_MIN_ESTIMATE))


def _count_document_values(chain: Chain) -> tuple[tuple[Array, Array, Array], tuple[Array, Array]]:
    """The histogram of n_dt as (count, topic, frequency), and that of n_d."""
    table = chain.get_counts(0)
    cells, frequencies = np.unique_counts(
        table.data.astype(np.int64) * len(chain.alpha) + table.indices
    )
    return (*np.divmod(cells, len(chain.alpha)), frequencies), np.unique_counts(table.sum(axis=1))


def _compute_increment(
    function: Callable[..., Array], prior: Array | float, counts: Array
) -> Array:
    return function(prior + counts) - function(prior)


def estimate_alpha(chain: Chain) -> Array:
    """One α for each topic, moved toward the maximum of p(topics | α)."""
    (counts, topics, frequencies), (lengths, documents) = _count_document_values(chain)
    alpha = chain.alpha
    for _ in range(_FIXED_POINT_STEPS):
        numerators = frequencies * _compute_increment(digamma, alpha[topics], counts)
        denominator = documents @ _compute_increment(digamma, alpha.sum(), lengths)
        alpha = (alpha * np.bincount(topics, numerators, len(alpha)) / denominator).clip(
            _MIN_ESTIMATE, _MAX_ESTIMATE
        )
    return alpha


def estimate_beta(chain: Chain) -> float:
    """One β for all words, moved toward the maximum of p(words | topics, β)."""
    counts, frequencies = np.unique_counts(chain.get_counts(1).data)
    beta = chain.beta
    n_words = chain.shape[1]
    for _ in range(_FIXED_POINT_STEPS):
        denominator = n_words * _compute_increment(digamma, n_words * beta, chain.totals).sum()
        beta = float(
            np.clip(
                beta * frequencies @ _compute_increment(digamma, beta, counts) / denominator,
                _MIN_ESTIMATE,
                _MAX_ESTIMATE,
            )
        )
    return beta


def compute_log_likelihood(chain: Chain) -> float:
    """log p(words, topics | α, β), per token."""
    (in_document, topics, frequencies), (lengths, documents) = _count_document_values(chain)
    in_topic, cells = np.unique_counts(chain.get_counts(1).data)
    total = frequencies @ _compute_increment(gammaln, chain.alpha[topics], in_document)
    total -= documents @ _compute_increment(gammaln, chain.alpha.sum(), lengths)
    total += cells @ _compute_increment(gammaln, chain.beta, in_topic)
    total -= _compute_increment(gammaln, chain.beta * chain.shape[1], chain.totals).sum()
    return float(total) / len(chain.topics)
