import re
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln

from textdyn import InputError, fit_lda, load_model
from textdyn.corpus import count_words
from textdyn.topics import draw_corpus, draw_documents
from textdyn.topics.gibbs.inference import infer_theta
from textdyn.topics.state import normalize_rows

TEXTS = ["The figs and the plums are ripe", "An oak and an elm are trees"] * 20


@pytest.fixture(scope="module")
def model():
    return fit_lda(count_words(TEXTS, stop_words=["ripe"]), 2, rng=0)


@pytest.fixture(scope="module")
def drawn():
    return replace(draw_corpus(100, 30, 60, 3, beta=0.5, rng=0), alpha=np.array([0.3, 0.6, 1.2]))


def compute_posterior_mean(phi, alpha, words):
    """E[θ | words], summed over every assignment of topics."""
    weights = []
    means = []
    for topics in product(range(len(alpha)), repeat=len(words)):
        counts = np.bincount(topics, minlength=len(alpha)) + alpha
        weights.append(phi[topics, words].prod() * np.exp(gammaln(counts).sum()))
        means.append(counts / counts.sum())
    return np.average(means, axis=0, weights=weights)


@pytest.mark.parametrize(("length", "tolerance"), [(1, 1e-9), (3, 0.02), (6, 0.02)])
def test_shares_are_near_exact_posterior_mean(drawn, length, tolerance):
    documents = np.random.default_rng(0).choice(drawn.words, (20, length))
    shares = drawn.transform([np.bincount(words, minlength=30) for words in documents])
    exact = [compute_posterior_mean(drawn.phi, drawn.alpha, words) for words in documents]
    assert np.abs(shares.to_numpy() - exact).mean() < tolerance


def test_transform_recovers_true_shares(drawn):
    new = draw_documents(drawn.phi, [2000] * 30, alpha=drawn.alpha, rng=1)
    assert np.abs(drawn.transform(new.counts).to_numpy() - new.theta).max() < 0.05


def test_consensus_theta_equals_transform(tmp_path):
    # Short documents and too many topics, so that the chains disagree.
    counts = draw_corpus(600, 300, 8, 5, rng=0).counts
    fitted = fit_lda(counts, 8, rng=0)
    for model in (fitted, fitted.split(0, rng=0), fitted.merge(1, 2, rng=0)):
        model.save(tmp_path / "model.npz")
        assert np.allclose(load_model(tmp_path / "model.npz").transform(counts), model.theta)


@pytest.mark.parametrize(
    ("length", "beta", "passes"), [(8, 0.1, range(1, 5)), (300, 1, range(6, 201))]
)
def test_consensus_pass_count_reproduces_chains(length, beta, passes):
    counts = draw_corpus(12_000 // length, 100, length, 3, alpha=0.3, beta=beta, rng=0).counts
    model = fit_lda(counts, 3 if length > 8 else 8, rng=0)
    means = normalize_rows(model.expected_document_topics + model.alpha, "means")
    assert model.n_passes in passes
    for other in {1, 200} - {model.n_passes}:
        assert abs(model.theta - means).sum() < abs(infer_theta(model, counts, other) - means).sum()


def test_transform_is_independent_of_batch_and_threads(drawn, on_each_thread_count):
    counts = draw_documents(drawn.phi, [9] * 500, rng=1).counts
    alone, together = on_each_thread_count(lambda: drawn.transform(counts).to_numpy())
    assert np.array_equal(alone, together)
    assert np.array_equal(drawn.transform(counts[[321]]), together[[321]])


def test_every_form_of_document_gives_one_result(model):
    expected = model.transform(["The FIGS, and a ripe fig by an oak"])
    assert list(expected) == ["topic_0", "topic_1"]
    assert "fig" in model.top_words(2)[expected.iloc[0].argmax()]
    forms = [
        "fig fig oak",
        iter(["fig fig oak"]),
        [["fig", "oak", "fig", "zebra"]],
        pd.DataFrame({"zebra": [7], "oak": [1], "fig": [2]}),
        count_words(["zebra oak fig fig"], language="none"),
        np.array([[{"fig": 2, "oak": 1}.get(word, 0) for word in model.vocabulary]]),
    ]
    for form in forms:
        assert np.array_equal(model.transform(form), expected)


def test_rows_keep_labels(model):
    assert list(model.transform({"b": "fig", "a": "oak"}).index) == ["b", "a"]
    assert list(model.transform(pd.Series(["fig", "oak"], [7, 7])).index) == [7, 7]
    assert model.transform([]).shape == (0, 2)


@pytest.mark.parametrize(
    "unknown", ["", ["the ripe zebra"], np.zeros((1, 5)), pd.DataFrame({"zebra": [1]})]
)
def test_document_without_known_words_gets_nan(model, unknown, caplog):
    assert model.transform(unknown).isna().all(axis=None)
    assert "1 of 1 documents have no word" in caplog.text


def test_unobserved_word_is_ignored():
    shares = fit_lda([[9, 0, 0], [0, 0, 5]], 2, rng=0).transform([[0, 3, 0], [1, 3, 0], [1, 0, 0]])
    assert shares.iloc[0].isna().all()
    assert shares.iloc[1].equals(shares.iloc[2])


def test_unmatched_documents_raise(drawn, model):
    with pytest.raises(InputError, match="count"):
        drawn.transform(["a text"])
    with pytest.raises(InputError, match="30 words"):
        drawn.transform(np.ones((2, 29)))
    with pytest.raises(InputError, match="must be a str"):
        model.transform(["fig", 7])


@pytest.mark.extended
def test_pyldavis_example_runs(tmp_path, monkeypatch):
    pytest.importorskip("pyLDAvis")
    page = (Path(__file__).parents[2] / "docs/using-models.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    names = {"model": fit_lda(count_words([*TEXTS, TEXTS[0], "", "Cats and dogs"]), 3, rng=0)}
    exec(re.search(r"```python\n(import pyLDAvis.*?)```", page, re.DOTALL)[1], names)
    for topic, words in enumerate(names["model"].top_words(2)):
        terms = names["view"].topic_info.query(f"Category == 'Topic{topic}'")
        assert set(terms.nlargest(2, "logprob").Term) <= set(names["model"].top_words(3)[topic])
        assert words[0] in (tmp_path / "topics-map.html").read_text("utf-8")


@pytest.mark.parametrize("seed", range(4))
def test_consensus_with_unused_topic_has_shares(seed):
    model = fit_lda(np.array([[1, 1, 0], [1, 1, 1]]), 2, rng=seed)
    assert model.theta.sum(axis=1) == pytest.approx(1)
