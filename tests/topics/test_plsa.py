import numpy as np
import pytest
from hypothesis import given, strategies as st

from tests.naive import fitting as naive
from textdyn.topics.generator import draw_corpus
from textdyn.topics.plsa import fit_plsa


@given(st.integers(1, 8), st.integers(1, 40), st.integers(1, 20))
def test_sweep_matches_naive_em(n_documents, n_words, n_topics):
    counts = np.random.default_rng(n_words).poisson(1, (n_documents, n_words))
    counts[:, 0] += 1
    before, after = (fit_plsa(counts, n_topics, n_iter=sweeps, rng=0) for sweeps in (2, 3))
    phi, theta = naive.run_em_sweep(counts, before.phi, before.theta)
    assert np.allclose(after.phi, phi, atol=1e-5)
    assert np.allclose(after.theta, theta, atol=1e-5)
    expected = np.average(np.log(before.theta @ before.phi), weights=counts)
    assert after.log_likelihoods[-1] == pytest.approx(expected, abs=1e-4)


def test_likelihood_increases_on_any_thread_count(on_each_thread_count):
    counts = draw_corpus(2000, 2000, 100, 5, rng=0).counts
    alone, shared = on_each_thread_count(lambda: fit_plsa(counts, 5, n_iter=20, rng=0))
    assert np.diff(shared.log_likelihoods).min() > -1e-6
    assert np.array_equal(alone.phi, shared.phi)
    assert (shared.model.counts != counts).nnz == 0


def test_empty_document_keeps_row():
    fit = fit_plsa([[1, 2, 0], [0, 0, 0], [4, 0, 0]], 2, rng=0)
    assert np.allclose(fit.theta[1], 0.5)
    assert np.isfinite(fit.log_likelihoods).all()
