"""Probabilistic latent semantic analysis, fitted by the EM algorithm (Paper A §1).

The counts n_dwt of the E step are never stored. With the ratios r_dw = n_dw / p(w | d), their
sums are n_dt = θ_dt Σ_w r_dw φ_tw and n_wt = φ_tw Σ_d r_dw θ_dt: one pass over the corpus for the
ratios, and one for each sum.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from textdyn.base.checks import Array, check_integer
from textdyn.base.kernels import simd_kernel
from textdyn.base.progress import show_progress
from textdyn.base.results import Result
from textdyn.base.streams import Seed, make_generator
from textdyn.base.threads import map_parallel
from textdyn.topics.assignments import draw_assignments
from textdyn.topics.gibbs.conditional import allocate_padded
from textdyn.topics.matrix import CountMatrix, Counts, check_count_matrix
from textdyn.topics.model import TopicModel
from textdyn.topics.state import check_topic_count, normalize_rows

_TASK_CELLS = 50_000
_FOLD_IN_STEPS = 20
# EM drives most counts toward zero, and subnormal floats are a hundred times slower.
_FLOOR = np.float32(1e-12)


@dataclass(frozen=True, eq=False, repr=False)
class Plsa(Result):
    """A model fitted by `fit_plsa`.

    Attributes
    ----------
    phi : ndarray, topics × words
        p(w | t).
    theta : ndarray, documents × topics
        p(t | d).
    log_likelihoods : ndarray
        The mean of ln p(w | d) over the tokens, before each sweep.
    model : TopicModel
        A topic for each token, drawn from p(t | d, w), since the adequacy tests need integer
        counts.
    """

    phi: Array
    theta: Array
    log_likelihoods: Array
    model: TopicModel


def fit_plsa(counts: Counts, n_topics: int, *, n_iter: int = 100, rng: Seed = None) -> Plsa:
    """Fit p(w | d) = Σ_t φ_tw θ_dt by maximum likelihood (Paper A, equations 3 and 4).

    Parameters
    ----------
    counts : sparse or dense matrix, DataFrame or Corpus
        Whole counts, documents × words.
    n_topics : int
        The number of topics.
    n_iter : int
        Sweeps, each an E step and an M step.
    rng : int or Generator, optional
        Seeds the random start.

    Returns
    -------
    Plsa

    Examples
    --------
    >>> fit = fit_plsa([[3, 1, 0, 0], [0, 0, 2, 2]], 2, rng=0)
    >>> (fit.theta @ fit.phi).round(2).tolist()
    [[0.75, 0.25, 0.0, 0.0], [0.0, 0.0, 0.5, 0.5]]
    """
    corpus = check_count_matrix(counts)
    random = make_generator(rng)
    matrix = corpus.counts
    n_iter = check_integer(n_iter, "n_iter")
    n_topics = check_topic_count(n_topics, matrix.shape)
    lengths = matrix.sum(axis=1).clip(min=1)
    n_dt, n_wt, weights = (
        allocate_padded(matrix.shape[i], n_topics, np.float32) for i in (0, 1, 0)
    )
    for table in (n_dt, n_wt):
        table[:, :n_topics] = 0.5 + random.random((len(table), n_topics), np.float32)
    by_word = matrix.T.tocsr()
    word_order = np.argsort(matrix.indices, stable=True)
    n_dt *= (lengths / n_dt.sum(axis=1))[:, np.newaxis]
    log_likelihoods = np.empty(n_iter)
    totals = n_wt.sum(axis=0)
    for sweep in show_progress(range(n_iter), f"PLSA, {n_topics} topics"):
        # Σ_t (n_dt / n_t) n_wt is n_d p(w | d), and the factor n_d cancels in the new counts.
        np.divide(n_dt, totals + _FLOOR, out=weights)
        predicted = _predict_cells(matrix, weights, n_wt)
        log_likelihoods[sweep] = np.sum(matrix.data * np.log(predicted)) - lengths @ np.log(lengths)
        ratios = np.divide(matrix.data, predicted, dtype=np.float32)
        _map_rows(_compute_expected_counts, matrix, ratios, weights, n_wt, n_topics, n_dt)
        _map_rows(
            _compute_expected_counts, by_word, ratios[word_order], n_wt, weights, n_topics, n_wt
        )
        totals = n_dt.sum(axis=0)
    phi = normalize_rows(n_wt[:, :n_topics].T, "phi")
    theta = normalize_rows(n_dt[:, :n_topics], "theta")
    model = draw_assignments(corpus, phi, theta, rng=random)
    return Plsa(phi, theta, log_likelihoods / model.n_tokens, model)


def fold_in(corpus: CountMatrix, phi: Array) -> Array:
    """Each document's expected counts n_dt under fixed topics, by EM steps for θ alone."""
    counts = corpus.counts
    phi = normalize_rows(phi, "the model's topics")
    n_topics = check_topic_count(len(phi), counts.shape)
    n_dt, by_word = (allocate_padded(size, n_topics, np.float32) for size in counts.shape)
    n_dt[:, :n_topics] = 1
    by_word[:, :n_topics] = phi.T + _FLOOR
    for _ in range(_FOLD_IN_STEPS):
        ratios = np.divide(counts.data, _predict_cells(counts, n_dt, by_word), dtype=np.float32)
        _map_rows(_compute_expected_counts, counts, ratios, n_dt, by_word, n_topics, n_dt)
    return n_dt[:, :n_topics]


def _map_rows(function: Callable[..., None], matrix: sparse.csr_array, *arguments: Any) -> None:
    """Share the rows of a CSR matrix among threads, so that no two write to one row."""
    cuts = np.searchsorted(matrix.indptr, np.arange(_TASK_CELLS, matrix.nnz, _TASK_CELLS))
    tasks = pairwise([0, *cuts, matrix.shape[0]])
    map_parallel(lambda rows: function(matrix.indptr, matrix.indices, *rows, *arguments), tasks)


def _predict_cells(matrix: sparse.csr_array, by_document: Array, by_word: Array) -> Array:
    """`by_document @ by_word.T`, at the cells of `matrix` only."""
    products = np.empty(matrix.nnz, np.float32)
    _map_rows(_compute_dot_products, matrix, by_document, by_word, products)
    return products


@simd_kernel
def _compute_dot_products(
    starts: Array,
    columns: Array,
    first: int,
    last: int,
    row_factors: Array,
    column_factors: Array,
    out: Array,
) -> None:
    for row in range(first, last):
        # Unsigned indices avoid numba's check for negative ones.
        for cell in range(np.uint32(starts[row]), np.uint32(starts[row + 1])):
            column = np.uint32(columns[cell])
            product = np.float32(0)
            for topic in range(row_factors.shape[1]):
                product += row_factors[row, topic] * column_factors[column, topic]
            out[cell] = product


@simd_kernel
def _compute_expected_counts(
    starts: Array, columns: Array, first: int, last: int,
    ratios: Array, row_factors: Array, column_factors: Array, n_topics: int, out: Array,
) -> None:  # fmt: skip
    """`row_factors * (ratios @ column_factors)`: n_dt for the corpus, n_wt for its transpose."""
    sums = np.empty(row_factors.shape[1], np.float32)
    for row in range(first, last):
        sums[:] = 0
        for cell in range(np.uint32(starts[row]), np.uint32(starts[row + 1])):
            column = np.uint32(columns[cell])
            ratio = ratios[cell]
            for topic in range(len(sums)):
                sums[topic] += ratio * column_factors[column, topic]
        for topic in range(n_topics):
            out[row, topic] = max(row_factors[row, topic] * sums[topic], _FLOOR)
