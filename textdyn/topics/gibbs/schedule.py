"""The schedule of a chain: its initialisation, warm-up and re-estimation of the priors."""

from typing import Any

import numpy as np
from scipy import sparse

from textdyn.base.checks import Array
from textdyn.base.progress import show_progress
from textdyn.topics.gibbs.chain import Chain, should_use_sparse
from textdyn.topics.gibbs.merging import merge_topics, rename_topics
from textdyn.topics.gibbs.priors import compute_log_likelihood, estimate_alpha, estimate_beta
from textdyn.topics.matrix import expand_tokens
from textdyn.topics.state import TopicState

_ESTIMATE_INTERVAL = 10
# A shorter run gains nothing from extra topics.
_MIN_WARM_UP_SWEEPS = 40
# Percentages of the sweeps at which a warm-up starts to estimate the priors, and to merge topics.
_ESTIMATE_START_PERCENT = 12
_MERGE_START_PERCENT = 30


def fit_chain(
    counts: sparse.csr_array, n_topics: int, alpha: Array | None, beta: float | None, n_iter: int,
    random: np.random.Generator,
) -> Chain:  # fmt: skip
    """Run one chain from a random start. A prior that is None is estimated.

    A warm-up starts with extra topics; see `merging`. The sparse sampler runs without one.
    """
    documents, words = expand_tokens(counts)
    n_initial_topics = n_topics + min(28, max(5, n_topics // 3))
    warm_up = (
        n_iter >= _MIN_WARM_UP_SWEEPS
        and n_topics > 1
        and not should_use_sparse(documents, n_initial_topics)
    )
    n_initial_topics = n_initial_topics if warm_up else n_topics
    topics = random.integers(n_initial_topics, size=len(words), dtype=np.int16)
    chain = Chain(documents, words, topics, counts.shape, n_initial_topics, random)
    _run_sweeps(chain, n_topics, alpha, beta, n_iter, warm_up)
    return chain


def resume_chain(
    state: TopicState, alpha: Array | None, beta: float | None, n_iter: int,
    random: np.random.Generator,
) -> Chain:  # fmt: skip
    """Run one chain from the assignments of `state`."""
    order = np.argsort(state.documents, stable=True)
    tokens = state.documents[order], state.words[order], state.topics[order]
    chain = Chain(*tokens, (state.n_documents, state.n_words), state.n_topics, random)
    for _ in range(3):  # The initial priors are far off, and each call makes only ten iterations.
        _set_priors(chain, alpha, beta)
    _run_sweeps(chain, state.n_topics, alpha, beta, n_iter, warm_up=False)
    return chain


def get_chain_fields(chain: Chain) -> dict[str, Any]:
    """The `TopicState` fields of a finished chain."""
    tokens = {"documents": chain.documents, "words": chain.words, "topics": chain.topics}
    for array in tokens.values():
        array.flags.writeable = False  # The state then shares the array instead of copying it.
    return tokens | {
        "n_topics": len(chain.alpha),
        "alpha": chain.alpha,
        "beta": chain.beta,
        "log_likelihood": compute_log_likelihood(chain),
    }


def _set_priors(
    chain: Chain, alpha: Array | None, beta: float | None, estimate: bool = True
) -> None:
    """Set the priors that are not None, and if `estimate`, re-estimate the others."""
    if alpha is not None:
        n_topics = len(chain.alpha)
        chain.alpha = alpha if len(alpha) == n_topics else np.full(n_topics, alpha.mean())
    elif estimate:
        chain.alpha = estimate_alpha(chain)
    chain.beta = beta or (estimate_beta(chain) if estimate else chain.beta)


def _run_sweeps(
    chain: Chain, n_topics: int, alpha: Array | None, beta: float | None, n_iter: int, warm_up: bool
) -> None:
    for sweep in show_progress(range(n_iter), f"LDA, {n_topics} topics"):
        n_extra_topics = len(chain.alpha) - n_topics
        percent = 100 * sweep / n_iter
        # Merge half of the extra topics at a time, so that the chain mixes in between.
        if n_extra_topics and percent >= _MERGE_START_PERCENT and sweep % max(1, n_iter // 60) == 0:
            merge_topics(chain, -(-n_extra_topics // 2))
            if len(chain.alpha) == n_topics and alpha is not None and np.ptp(alpha):
                # The largest topic takes the largest entry of `alpha`.
                rename_topics(chain, np.argsort(alpha)[chain.totals[:n_topics].argsort().argsort()])
        if percent >= _ESTIMATE_START_PERCENT or not warm_up:
            _set_priors(chain, alpha, beta, estimate=(sweep + 1) % _ESTIMATE_INTERVAL == 0)
        chain.sweep()
    _set_priors(chain, alpha, beta, estimate=False)
