import json
import pickle
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

from textdyn import InputError, fit_lda, load_model
from textdyn.corpus import count_words
from textdyn.topics import TopicModel, draw_corpus

TEXTS = {f"=né\n{n}": text for n, text in enumerate(["The figs and plums", "An oak, an elm"] * 5)}
# Written once, by `fit_lda(count_words(TEXTS), 2, rng=0).save`. Never write it again.
VERSION_1 = Path(__file__).with_name("model_version_1.npz")


def assert_same(one, other):
    for field in fields(TopicModel):
        np.testing.assert_equal(getattr(one, field.name), getattr(other, field.name), field.name)


def write_modified(tmp_path, header=(), **arrays):
    members = dict(np.load(VERSION_1))
    values = json.loads(members["textdyn_topic_model"].tobytes()) | dict(header)
    members["textdyn_topic_model"] = np.frombuffer(json.dumps(values).encode(), np.uint8)
    np.savez(tmp_path / "changed.npz", **members | arrays)
    return tmp_path / "changed.npz"


@pytest.mark.parametrize("kind", ["fitted", "drawn", "merged"])
def test_save_and_load_round_trip(kind, tmp_path):
    model = (
        draw_corpus(9, 20, 8, 2, rng=0)
        if kind == "drawn"
        else fit_lda(count_words(TEXTS), 3, rng=0)
    )
    model = model.merge(0, 1, rng=0) if kind == "merged" else model
    model.save(tmp_path / "model")
    assert_same(load_model(tmp_path / "model"), model)


def test_file_of_version_1_still_opens(tmp_path):
    model = load_model(VERSION_1)
    assert model.names == tuple(TEXTS)
    assert sorted(map(sorted, model.top_words(2))) == [["elm", "oak"], ["fig", "plum"]]
    shares = model.transform("Oaks!").iloc[0]
    assert "oak" in model.top_words(2)[shares.argmax()]
    assert_same(load_model(write_modified(tmp_path)), model)


def test_save_replaces_only_model_file(tmp_path):
    draw_corpus(9, 20, 8, 3, rng=0).save(tmp_path / "a.npz")
    load_model(VERSION_1).save(tmp_path / "a.npz")
    assert load_model(tmp_path / "a.npz").n_topics == 2
    np.savez(tmp_path / "mine.npz", version=1)
    with pytest.raises(InputError, match="not textdyn's"):
        load_model(VERSION_1).save(tmp_path / "mine.npz")


def test_newer_version_raises(tmp_path):
    with pytest.raises(InputError, match=r"version 2.*upgrade"):
        load_model(write_modified(tmp_path, version=2))


def test_corrupt_byte_raises_or_is_harmless(tmp_path):
    content = VERSION_1.read_bytes()
    model = load_model(VERSION_1)
    rejected = 0
    for at in range(0, len(content), 5):
        (tmp_path / "a.npz").write_bytes(
            content[:at] + bytes([content[at] ^ 17]) + content[at + 1 :]
        )
        try:
            assert_same(load_model(tmp_path / "a.npz"), model)
        except InputError:
            rejected += 1
    assert rejected > len(content) / 10


@pytest.mark.parametrize(
    "content", [b"", b"text", pickle.dumps([1]), VERSION_1.read_bytes()[:-30]], ids=len
)
def test_other_files_raise(content, tmp_path):
    (tmp_path / "a.npz").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.npz: it is damaged or not a saved model"):
        load_model(tmp_path / "a.npz")


@pytest.mark.parametrize(
    "change",
    [
        {"topics": np.full(20, 2, np.int16)},
        {"words": np.full(20, -1, np.int32)},
        {"documents": np.zeros(19, np.int32)},
        {"alpha": np.ones(1)},
        {"alpha": np.array([1, None])},
        {"stability": np.ones(3)},
        {"expected_topic_words": np.ones((2, 3))},
        {"expected_document_topics": np.full((10, 2), np.nan)},
        {"header": {"vocabulary": ["fig"]}},
        {"header": {"beta": -1}},
        {"header": {"preparation": {"form": "lemma"}}},
    ],
)
def test_inconsistent_members_raise(change, tmp_path):
    with pytest.raises(InputError, match="damaged"):
        load_model(write_modified(tmp_path, **change))
