from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from benchmarks.study_bad_topics import draw_model, get_merged_statuses, replace_topics, status
from tests.naive import topics as naive
from textdyn import InputError, check_topics
from textdyn.topics import TopicModel, draw_corpus, draw_documents, find_halves
from textdyn.topics.diagnostics.status import compute_pair_lift
from textdyn.topics.splitting import bisect

DESIGNS = {"essays": (150, 600, 100, 8, 0.1, 0.05), "titles": (1500, 600, 7, 8, 0.05, 0.05)}


@pytest.fixture(scope="module")
def truth():
    return draw_corpus(300, 400, 60, 6, beta=0.05, rng=0)


def get_topic_table(*model):
    return check_topics(*model, n_resamples=19, rng=0).topics


@given(arrays(bool, (6, 5)), arrays(float, 5, elements=st.sampled_from([-1, -0.3, 0, 0.3, 1])))
def test_pair_lift_matches_naive(uses, signed):
    weights = np.column_stack([signed, -signed]).clip(min=0)
    lift = compute_pair_lift(uses @ weights, uses @ weights**2, uses.sum(axis=1))
    assert np.allclose(lift, naive.compute_pair_lift(uses, weights))


def test_bisection_is_leading_eigenvector():
    counts = draw_corpus(80, 60, 20, 2, beta=0.5, rng=0).counts.toarray()
    uses = np.sign(counts[:, counts.any(axis=0)]).astype(float)
    scores = bisect(sparse.csr_array(uses), np.random.default_rng(0), n_candidates=1)
    assert abs(np.corrcoef(scores, naive.compute_bisection(uses))[0, 1]) > 0.9999


@pytest.mark.parametrize("repetition", ["less", "as chance", "more"])
@pytest.mark.parametrize("design", DESIGNS)
def test_repetition_does_not_decide_status(design, repetition):
    rng = np.random.default_rng(0)
    model = draw_model(DESIGNS[design], repetition, rng)
    findings = status(model, rng)
    assert set(findings.status) == {"sound"}
    assert (findings.split_pvalue <= 0.05).sum() <= 1
    assert set(get_merged_statuses(model, rng, n_merges=3)) == {"two topics"}


@pytest.mark.parametrize(("repetition", "has_power"), [("less", False), ("as chance", True)])
def test_permutation_test_has_no_power_where_words_do_not_repeat(repetition, has_power):
    model = draw_model(DESIGNS["titles"], repetition, np.random.default_rng(0))
    assert check_topics(model, n_resamples=99, rng=0).has_power == has_power


def test_halves_are_merged_topics(truth):
    signs = np.sign(find_halves(replace_topics(truth, np.maximum(truth.topics, 1) - 1), 0, rng=0))
    first, second = truth.phi[:2] @ signs
    assert first * second < -0.7


@pytest.mark.parametrize("shared_by", ["documents", "tokens"])
def test_randomly_split_topic_is_duplicate(truth, shared_by):
    units = truth.documents if shared_by == "documents" else np.arange(truth.n_tokens)
    topics = get_topic_table(
        replace_topics(truth, np.where((truth.topics == 2) & (units % 2), 6, truth.topics))
    )
    assert topics.duplicate_of.dropna().to_dict() == {2: 6, 6: 2}
    assert topics.status.tolist() == ["duplicate"] * 2 + ["sound"] * 5


def test_ubiquitous_topic_is_background():
    phi = np.random.default_rng(0).dirichlet(np.full(400, 0.05), 6)
    topics = get_topic_table(draw_documents(phi, [80] * 300, alpha=[3] + [0.3] * 5, rng=0))
    assert topics.status.tolist() == ["background"] + ["sound"] * 5
    assert topics.topic.iloc[0] == 0


def test_topic_that_few_chains_found_is_unstable(truth):
    topics = get_topic_table(replace(truth, stability=np.array([1, 1, 0.25, 1, 0.5, 1])))
    assert topics.status[topics.status != "sound"].to_dict() == {2: "unstable"}


def test_unused_topic_is_background(truth):
    topics = get_topic_table(TopicModel(truth.documents, truth.words, truth.topics, n_topics=7))
    assert topics.status[topics.status != "sound"].to_dict() == {6: "background"}


def test_few_stray_tokens_make_no_duplicates(truth):
    stray = np.arange(truth.n_tokens) % 2500 == 0
    topics = get_topic_table(replace_topics(truth, np.where(stray, 6, truth.topics))).sort_index()
    assert topics.status[:6].tolist() == ["sound"] * 6


def test_single_adequate_topic_has_zero_effect():
    topics = get_topic_table(draw_corpus(200, 100, 30, 1, rng=0))
    assert (topics.status[0], topics.effect[0]) == ("background", 0)


def test_random_clusters_are_background(truth):
    labels = np.random.default_rng(0).integers(5, size=truth.n_documents)
    assert set(get_topic_table(labels, truth.counts).status) == {"background"}


def test_clusters_keep_labels_and_exclude_outliers(truth):
    labels = np.array([10, 10, 20, 30, 40, -1])[truth.theta.argmax(axis=1)]
    check = check_topics(labels.tolist(), truth.counts, n_resamples=19, rng=0)
    assert check.topics.topic.iloc[0] == 10
    assert check.topics.status.tolist() == ["two topics"] + ["sound"] * 3
    assert (check.documents.topic == labels[check.documents.document.astype(int)]).all()
    assert check.model.counts.sum(axis=1).tolist() == (60 * (labels >= 0)).tolist()


def test_series_of_labels_is_matched_by_document(truth):
    table = pd.DataFrame(truth.counts.toarray(), truth.names, truth.vocabulary)
    labels = pd.Series(np.array(list("abcdef"))[truth.theta.argmax(axis=1)], truth.names)
    pd.testing.assert_frame_equal(
        get_topic_table(labels[::-1], table), get_topic_table(list(labels), table)
    )


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ([0, 1], "each of the 3"),
        ([-1, -1, -1], "not all -1"),
        ([0, np.nan, 1], "each of the 3"),
        (np.ma.masked_equal([0, 1, 2], 2), "masked"),
    ],
)
def test_invalid_labels_raise(labels, cause):
    with pytest.raises(InputError, match=cause):
        check_topics(labels, np.eye(3))
