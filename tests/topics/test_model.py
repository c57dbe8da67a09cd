import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tests.naive import topics as naive
from textdyn import InputError, check_topics
from textdyn.topics import cell_tables, cell_test, zipf_test
from textdyn.topics.assignments import draw_assignments
from textdyn.topics.cells import cell_tests
from textdyn.topics.criteria import coherence
from textdyn.topics.generator import draw_corpus, draw_documents
from textdyn.topics.lda import refine
from textdyn.topics.matrix import check_count_matrix
from textdyn.topics.model import TopicModel
from textdyn.topics.pearson import document_tests
from textdyn.topics.permutation import kl_tests

COUNTS = np.array([[2, 0, 1], [0, 0, 0], [1, 3, 0]])


def test_tables_count_tokens():
    model = TopicModel([0, 0, 2, 2], [1, 1, 0, 1], [0, 1, 1, 1], n_topics=3, vocabulary="ab")
    assert model.counts.toarray().tolist() == [[0, 2], [0, 0], [1, 1]]
    assert model.topic_words.tolist() == [[0, 1], [1, 2], [0, 0]]
    assert model.document_topics.tolist() == [[1, 1, 0], [0, 0, 0], [0, 2, 0]]
    assert model.top_words() == [["b"], ["b", "a"], []]
    assert np.allclose(model.phi[1], [1 / 3, 2 / 3])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"topics": [0, 2]}, "topics must hold numbers from 0 to 1"),
        ({"topics": [0, 0.5]}, "integers"),
        ({"topics": [0, 65536]}, "topics must hold"),
        ({"topics": np.array([0, -1], np.int16)}, "topics must hold"),
        ({"words": [0, 2**32]}, "words must hold"),
        ({"words": [0]}, "equally long"),
        ({"documents": [[0, 1]]}, "flat"),
        ({"vocabulary": ["only"]}, "words must hold"),
        ({"n_topics": 10**6}, "at most"),
    ],
)
def test_invalid_assignments_raise(change, message):
    fields = {"documents": [0, 1], "words": [0, 1], "topics": [0, 1], "n_topics": 2}
    with pytest.raises(InputError, match=message):
        TopicModel(**fields | change)


def test_validated_arrays_are_immutable():
    topics = np.zeros(2, np.int16)
    model = TopicModel([0, 1], [0, 1], topics, n_topics=1)
    with pytest.raises(ValueError, match="read-only"):
        model.topics[0] = 9
    topics[0] = 9
    assert model.topics.tolist() == [0, 0]


def test_series_of_tokens_are_matched_by_label():
    documents = pd.Series([0, 1, 1], list("abc"))
    words = pd.Series([2, 0, 1], list("abc"))
    model = TopicModel(documents, words[::-1], documents[::-1], n_topics=2)
    assert (model.words.tolist(), model.topics.tolist()) == ([2, 0, 1], [0, 1, 1])
    with pytest.raises(InputError, match="labels"):
        TopicModel(documents, words.set_axis(list("abd")), documents, n_topics=2)


def test_series_of_cells_are_matched_by_label():
    count = pd.Series({"a": 1, "b": 5})
    margin = pd.Series({"b": 9, "a": 2})
    assert cell_tables(count, margin, 10, 50)[:, 0].tolist() == [[1, 1], [5, 4]]


@pytest.mark.parametrize(
    "call",
    [
        check_count_matrix,
        cell_test,
        lambda masked: cell_tables(masked, 5, 5, 20),
        lambda masked: zipf_test(masked[2]),
        lambda masked: TopicModel(masked[2].astype(np.int32), [0] * 3, [0] * 3, n_topics=1),
        lambda masked: check_topics((masked, np.eye(3)), COUNTS),
        lambda masked: check_topics((np.eye(3), np.eye(3)), masked),
    ],
)
def test_masked_entries_raise(call):
    with pytest.raises(InputError, match="masked"):
        call(np.ma.masked_equal(COUNTS, 3))


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        pd.DataFrame,
        sparse.csc_matrix,
        sparse.lil_array,
        lambda counts: sparse.coo_array(counts.astype(np.float32)),
        lambda counts: sparse.csr_matrix(counts.astype(np.uint8)),
        lambda _: sparse.csr_array(([1, 1, 1, 0, 3, 1], [2, 0, 0, 1, 1, 0], [0, 3, 4, 6])),
    ],
)
def test_every_form_of_matrix_is_read_alike(form):
    counts = check_count_matrix(form(COUNTS)).counts
    assert counts.toarray().tolist() == COUNTS.tolist()
    assert counts.indices.tolist() == [0, 2, 0, 1]


def test_input_matrix_is_not_modified():
    source = sparse.csr_array((np.int32([1, 0, 2]), np.int32([2, 1, 0]), np.int32([0, 3])))
    check_count_matrix(source)
    assert (source.indices.tolist(), source.data.tolist()) == ([2, 1, 0], [1, 0, 2])


def test_duplicate_cells_do_not_overflow():
    source = sparse.coo_array((np.uint8([200, 200]), ([0, 0], [0, 0])))
    assert check_count_matrix(source).counts.sum() == 400


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        (sparse.csr_array(COUNTS / 2), "integers"),
        (-COUNTS, "negative"),
        (COUNTS * np.nan, "NaN"),
        (COUNTS * 0, "no tokens"),
        (COUNTS * 2**32, "take a sample"),
        (COUNTS[0], "matrix"),
        (["some text", "more text"], "count_words"),
        (sparse.csr_array(([1], [7], [0, 1]), shape=(1, 2)), "damaged"),
        (sparse.csc_array(([1], [7], [0, 1]), shape=(2, 1)), "damaged"),
        (sparse.coo_array((10**10, 2)), "at most"),
    ],
)
def test_invalid_counts_raise(counts, message):
    with pytest.raises(InputError, match=message):
        check_count_matrix(counts)


def test_drawn_assignments_follow_posterior(on_each_thread_count):
    phi = np.array([[0.9, 0.1], [0.2, 0.8], [0.5, 0.5]])
    theta = np.array([[0.5, 0.3, 0.2]] * 600)
    alone, model = on_each_thread_count(
        lambda: draw_assignments(check_count_matrix(np.full((600, 2), 50)), phi, theta, rng=0)
    )
    expected = theta[0][:, np.newaxis] * phi
    assert np.allclose(model.topic_words / 30_000, expected / expected.sum(axis=0), atol=0.012)
    assert np.array_equal(alone.topics, model.topics)


def test_mismatched_phi_and_theta_raise():
    with pytest.raises(InputError, match="topics × words"):
        draw_assignments(check_count_matrix(COUNTS), np.ones((3, 2)), np.ones((3, 2)))


def test_generator_follows_topics_and_prior():
    phi = np.array([[0.7, 0.3, 0], [0, 0.5, 0.5]])
    model = draw_documents(phi, [0] + [50] * 2000, alpha=[0.2, 0.6], rng=0)
    assert model.counts.sum(axis=1).tolist() == [0] + [50] * 2000
    assert np.allclose(model.phi, phi, atol=0.015)
    shares = naive.build_table(model.documents, model.topics, (2001, 2))[1:, 0] / 50
    assert shares.mean() == pytest.approx(0.25, abs=0.03)
    assert shares.var() == pytest.approx(0.25 * 0.75 * 50.8 / (50 * 1.8), abs=0.015)


def test_generator_rejects_oversized_corpus():
    with pytest.raises(InputError, match="lengths"):
        draw_corpus(1000, 10, 10**9, 2)


@pytest.mark.parametrize("reader", [refine, kl_tests, document_tests, cell_tests, coherence])
def test_non_model_raises(reader):
    with pytest.raises(InputError, match="must be a TopicModel"):
        reader([[1, 2], [3, 4]])
