import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from textdyn import InputError, check_topics, fit_lda
from textdyn.report import render_json
from textdyn.topics.generator import draw_corpus
from textdyn.topics.model import TopicModel
from textdyn.topics.plsa import fit_plsa


def merge_first_two(truth):
    return replace(truth, topics=np.maximum(truth.topics, 1) - 1, n_topics=truth.n_topics - 1)


def test_one_merged_topic_among_hundred_is_flagged_and_split():
    truth = draw_corpus(1000, 2000, 100, 101, alpha=0.02, beta=0.01, rng=0)
    check = check_topics(merge_first_two(truth), rng=0)
    worst = check.topics.iloc[0]
    assert check.topics["rejected"].tolist() == [True] + [False] * 99
    assert check.topics["status"].tolist() == ["two topics"] + ["sound"] * 99
    assert worst["topic"] == 0
    assert worst["effect"] > 2 * check.topics["effect"].iloc[1]
    halves = {frozenset(worst[half][:3]) for half in ("half_a", "half_b")}
    for words in truth.top_words()[:2]:
        assert sum(half <= set(words) for half in halves) == 1
    assert check.topics["half_a"].iloc[1] == []


def test_worst_document_and_word_come_first():
    truth = draw_corpus(200, 100, 60, 1, beta=1, rng=0)
    words = truth.words.copy()
    words[np.flatnonzero(truth.documents == 17)[:40]] = 5
    check = check_topics(replace(truth, words=words), rng=0)
    assert (check.documents["document"][0], check.words["word"][0]) == ("d17", "w5")
    assert check.topics["worst_documents"][0][0] == "d17"
    assert check.topics["rejected_share"][0] == (check.documents["pvalue"] <= 0.05).mean()
    assert not check.passed


def test_adequate_fit_passes_on_any_thread_count(on_each_thread_count):
    model = fit_lda(draw_corpus(300, 200, 80, 6, rng=0).counts, 6, rng=0)
    alone, shared = on_each_thread_count(lambda: check_topics(model, rng=0))
    assert shared.passed
    assert shared.topics["effect"].max() < 0.05
    for name in ("topics", "documents", "words"):
        pd.testing.assert_frame_equal(getattr(alone, name), getattr(shared, name))


@pytest.mark.parametrize(
    "counts", [[[1]], [[5, 5]], [[3], [4]], np.eye(50), np.ones((40, 40)), [[0, 0], [2, 1]]]
)
@pytest.mark.parametrize("n_topics", [1, 7])
def test_degenerate_corpora_give_finite_tables(counts, n_topics):
    check = check_topics(fit_lda(counts, n_topics, n_iter=50, rng=0), rng=0)
    assert len(check.topics) == n_topics
    for table in (check.topics, check.documents, check.words):
        assert np.isfinite(table.select_dtypes("number", exclude="Int64")).all(axis=None)


def test_plsa_uses_sampled_assignments():
    fit = fit_plsa(draw_corpus(50, 30, 40, 3, rng=0).counts, 3, rng=0)
    assert check_topics(fit, rng=0).model is fit.model


def test_mismatched_corpus_raises():
    model = draw_corpus(10, 10, 10, 2, rng=0)
    assert len(check_topics(model, model.counts, rng=0).topics) == 2
    with pytest.raises(InputError, match="another corpus"):
        check_topics(model, model.counts * 2)


@pytest.mark.parametrize("options", [{"level": 5}, {"n_resamples": 0}, {"n_resamples": 10**9}])
def test_invalid_option_error_names_parameter(options):
    with pytest.raises(InputError, match=next(iter(options))):
        check_topics(draw_corpus(10, 10, 10, 2, rng=0), **options)


def test_few_shuffles_do_not_hide_invalid_topic():
    model = merge_first_two(draw_corpus(200, 100, 60, 12, rng=0))
    assert check_topics(model, n_resamples=19, rng=0).topics["rejected"][0]


def test_outputs_escape_words(tmp_path):
    labels = {"vocabulary": ["=1+1", "<b>x</b>"], "names": ["@дом", "$5 and $6"]}
    check = check_topics(TopicModel([0, 0, 1], [0, 0, 1], [0, 0, 0], n_topics=1, **labels), rng=0)
    check.save(tmp_path / "new")
    assert pd.read_csv(tmp_path / "new/topics.csv")["words"][0] == "'=1+1, <b>x</b>"
    assert set(pd.read_csv(tmp_path / "new/documents.csv")["document"]) == {"'@дом", "$5 and $6"}
    saved = json.loads((tmp_path / "new/topics.json").read_text("utf-8"))
    assert saved == json.loads(render_json(check.to_report().data))
    assert saved["topics"][0]["words"] == labels["vocabulary"]
    assert "<b>x" not in check._repr_html_()


def test_save_keeps_user_file(tmp_path):
    (tmp_path / "documents.csv").write_text("my own")
    with pytest.raises(InputError, match="not textdyn's"):
        check_topics(draw_corpus(10, 10, 10, 2, rng=0), rng=0).save(tmp_path)
    assert [file.read_text() for file in tmp_path.glob("[!.]*")] == ["my own"]
