from dataclasses import replace

import numpy as np
import pytest

from textdyn import InputError, check_topics, fit_lda
from textdyn.topics import TopicModel, draw_corpus, repair_topics


@pytest.fixture(scope="module")
def truth():
    return draw_corpus(300, 300, 60, 5, alpha=[0.1, 0.06, 0.1, 0.1, 0.15], beta=0.05, rng=0)


def replace_topics(model, topics):
    return TopicModel(model.documents, model.words, topics, n_topics=int(topics.max()) + 1)


def matches(model, truth):
    """The true topic of each of the model's, which must be close."""
    similarity = np.sqrt(model.phi) @ np.sqrt(truth.phi).T
    assert similarity.max(axis=1).min() > 0.9
    return similarity.argmax(axis=1).tolist()


def test_split_recovers_two_topics_and_others_keep_numbers(truth):
    merged = replace_topics(truth, np.where(truth.topics == 4, 1, truth.topics))
    for seed in range(4):
        assert matches(merged.split(1, rng=seed), truth) == [0, 4, 2, 3, 1]  # 1 is the smaller.
    assert np.array_equal(merged.split(1, rng=0).topics, merged.split(1, rng=0).topics)


def test_merge_renumbers_later_topics(truth):
    doubled = np.array([0, 1, 3, 4, 5])[truth.topics]
    doubled[(doubled == 0) & (truth.documents % 2 == 0)] = 2
    model = replace(
        replace_topics(truth, doubled), stability=np.arange(6) / 8, preparation={"a": 1}
    )
    merged = model.merge(2, 0, rng=0)
    assert matches(merged, truth) == [0, 1, 2, 3, 4]
    np.testing.assert_equal(merged.stability * 8, [np.nan, 1, 3, 4, 5])
    assert merged.preparation == model.preparation


def test_repair_splits_merges_and_reports(truth):
    topics = np.where(truth.topics == 4, 1, truth.topics)
    topics[(topics == 0) & (truth.documents % 2 == 0)] = 4
    check, repairs = repair_topics(check_topics(replace_topics(truth, topics), rng=0), rng=0)
    assert sorted(matches(check.model, truth)) == [0, 1, 2, 3, 4]
    assert set(check.topics.status) == {"sound"}
    assert [sentence.split()[0] for sentence in repairs] == ["Split", "Merged"]
    assert ", ".join(check.model.top_words(4)[-1]) in repairs[0]
    assert repair_topics(check, rng=0) == (check, [])


@pytest.mark.parametrize("labels", [["fig", "oak", "plum"], [7, 2, 9]])
def test_duplicate_clusters_are_merged_by_label(labels):
    truth = draw_corpus(300, 100, 40, 2, alpha=0.001, rng=0)
    clusters = np.where(truth.theta[:, 0] > 0.5, 1, np.arange(300) % 2 * 2)
    check = check_topics([labels[cluster] for cluster in clusters], truth.counts, rng=0)
    doubles = check.topics.set_index("topic").duplicate_of.dropna().to_dict()
    assert doubles == {labels[0]: labels[2], labels[2]: labels[0]}
    assert len(check.topics) == 3
    assert sorted(matches(repair_topics(check, rng=0)[0].model, truth)) == [0, 1]


def test_repaired_check_is_reproducible(truth):
    merged = replace_topics(truth, np.where(truth.topics == 4, 1, truth.topics))
    check = repair_topics(check_topics(merged, rng=3), rng=3)[0]
    assert check.topics.equals(check_topics(check.model, rng=3).topics)


def test_impossible_repairs_raise(truth):
    for call in (
        lambda: truth.split(5),
        lambda: truth.merge(-1, 0),
        lambda: truth.merge(0, 5),
        lambda: truth.split("a"),
    ):
        with pytest.raises(InputError, match="topic must be"):
            call()
    with pytest.raises(InputError, match="different"):
        truth.merge(1, 1)
    for topic in (0, 1):
        with pytest.raises(InputError, match="no halves"):
            TopicModel([0, 1], [0, 0], [0, 0], n_topics=2).split(topic)


def test_consensus_keeps_other_topics_exactly(truth):
    model = fit_lda(truth.counts, 5, n_chains=4, rng=0)
    merged = model.merge(1, 3, rng=0)
    again = merged.split(1, rng=0)
    assert np.array_equal(
        again.expected_topic_words[[0, 2, 3]], model.expected_topic_words[[0, 2, 4]]
    )
    assert abs(merged.theta[:, 1] - model.theta[:, [1, 3]].sum(axis=1)).mean() < 0.02
    assert matches(again, model) in ([0, 1, 2, 4, 3], [0, 3, 2, 4, 1])
    assert np.allclose(again.theta, model.theta[:, matches(again, model)], atol=0.2)
    assert np.isnan(again.stability).tolist() == [False, True, False, False, True]
    with pytest.raises(InputError, match=r"alpha must be None or have shape \(4,\)"):
        replace(model, topics=model.topics % 4, n_topics=4)
    assert matches(replace_topics(model, model.topics % 4).split(0, rng=0), model) == [
        0,
        1,
        2,
        3,
        4,
    ]
