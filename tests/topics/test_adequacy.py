import numpy as np
import pytest
from hypothesis import given, strategies as st

from tests.naive import topics as naive
from textdyn.goodness.zipf import zipf_law
from textdyn.topics.generator import draw_corpus, draw_documents
from textdyn.topics.model import TopicModel
from textdyn.topics.pearson import document_tests, word_tests
from textdyn.topics.permutation import kl_tests
from textdyn.topics.two_stage import two_stage_tests, zipf_test

TOKENS = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6), st.integers(0, 1)), min_size=1)
DOCUMENTS = [0, 0, 0, 1, 1, 2, 2]
WORDS = [0, 0, 1, 1, 1, 2, 3]


def sort_rows(tests, kind):
    return tests.astype({kind: int}).sort_values(["topic", kind])


@given(TOKENS)
def test_statistics_equal_formulas(tokens):
    documents, words, topics = np.transpose(tokens)
    model = TopicModel(documents, words, topics, n_topics=2)
    used = np.unique(topics)
    tables = [naive.build_table(documents[topics == t], words[topics == t], (7, 7)) for t in used]
    kl = kl_tests(model, n_resamples=5, rng=0)["kl"][used]
    assert np.allclose(kl, [naive.compute_kl(table) for table in tables])
    for test, kind, axes in ((document_tests, "document", (0, 1)), (word_tests, "word", (1, 0))):
        expected = np.concatenate(
            [naive.compute_x_squared(table.transpose(axes)) for table in tables]
        )
        assert np.allclose(sort_rows(test(model, n_resamples=5), kind)["statistic"], expected)


def test_pvalues_match_enumeration_with_ties():
    model = TopicModel(DOCUMENTS, WORDS, [0] * 7, n_topics=1)
    options = {"n_resamples": 40_000}
    exact = naive.compute_permutation_pvalue(naive.compute_kl, DOCUMENTS, WORDS)
    assert kl_tests(model, rng=0, **options)["pvalue"][0] == pytest.approx(exact, abs=0.01)
    exact = naive.compute_permutation_pvalue(naive.compute_x_squared, DOCUMENTS, WORDS)
    found = sort_rows(document_tests(model, rng=0, **options), "document")["pvalue"]
    assert found.to_numpy() == pytest.approx(exact, abs=0.01)


def test_row_excess_sums_to_topic_excess():
    truth = draw_corpus(60, 40, 30, 2, rng=0)
    model = TopicModel(truth.documents, truth.words, 0 * truth.topics, n_topics=1)
    expected = model.n_tokens * kl_tests(model, rng=0)["excess_kl"][0]
    for test in (document_tests, word_tests):
        assert test(model, rng=0)["excess"].sum() == pytest.approx(expected, rel=0.02)


def test_single_document_matches_its_topic():
    model = TopicModel([0] * 7, WORDS, [0] * 7, n_topics=1)
    assert document_tests(model, rng=0).loc[0, ["pvalue", "z"]].tolist() == [1, 0]
    assert kl_tests(model, rng=0).loc[0, ["pvalue", "z"]].tolist() == [1, 0]


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("test", [document_tests, word_tests])
def test_x_squared_holds_level(test, replace):
    tests = test(draw_corpus(1000, 400, 100, 10, rng=0), replace=replace, rng=0)
    assert 0.035 < (tests["pvalue"] <= 0.05).mean() < 0.062


def test_permutation_test_holds_level_with_early_stopping():
    tests = kl_tests(draw_corpus(600, 60, 100, 600, alpha=0.005, rng=0), rng=0)
    assert 0.02 < (tests["pvalue"] <= 0.05).mean() < 0.08


@pytest.mark.parametrize("size", [1500, 20_000])
def test_zipf_test_allows_for_ranking_and_fitting(size):
    rng = np.random.default_rng(0)
    samples = rng.multinomial(size, zipf_law(500), size=40)
    pvalues = np.array([zipf_test(sample, n_resamples=39, rng=rng).pvalue for sample in samples])
    assert (pvalues <= 0.05).sum() <= 6
    assert 0.3 < pvalues.mean() < 0.7


def test_shifted_distribution_fails_zipf_and_passes_mandelbrot():
    sample = np.random.default_rng(0).multinomial(20_000, zipf_law(300, 1.5, 10))
    assert zipf_test(sample, rng=0).pvalue == 0.01
    assert zipf_test(sample, mandelbrot=True, rng=0).pvalue > 0.01


def test_regression_applies_only_to_zipfian_topics_in_range():
    model = draw_documents([zipf_law(1000), zipf_law(1000, 1.3, 8)], [200] * 400, alpha=0.5, rng=0)
    tests = two_stage_tests(model, rng=0)
    quick = tests["method"] == "regression"
    assert quick.equals((tests["topic"] == 0) & tests["tokens"].between(50, 150))
    assert tests["rejected"][~quick].equals(tests["pvalue"][~quick] <= 0.05)
    assert (tests["rejected"] == (tests["pvalue"] <= 0.05))[quick].mean() > 0.93
