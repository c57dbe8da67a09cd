import numpy as np
import pytest
from hypothesis import given, strategies as st

from tests.naive import style as naive
from textdyn import InputError
from textdyn.corpus.numbering import count_ids
from textdyn.corpus.spelling import normalise_old_russian
from textdyn.corpus.tokens import tokenize


@given(st.lists(st.text("abABéÉжЖकि𐐀𐐨 .'-\n\0😀", max_size=30), max_size=5))
def test_tokenize_matches_naive(texts):
    tokens = tokenize(texts)
    assert len(tokens.offsets) == len(texts) + 1
    assert len(set(tokens.vocabulary)) == len(tokens.vocabulary)
    for i, text in enumerate(texts):
        part = tokens.get_slice(i)
        spans = naive.words(text)
        assert list(tokens.positions[part]) == [start for start, _ in spans]
        assert [tokens.vocabulary[w] for w in tokens.ids[part]] == [
            text[a:b].lower() for a, b in spans
        ]
        assert list(tokens.capitalised[part]) == [text[a].isupper() for a, _ in spans]


def test_case_and_yo_variants_share_id():
    assert tokenize(["Ёлка елка ΟΔΟΣ οδος"]).ids.tolist() == [0, 0, 1, 1]


def test_final_sigma_is_normalised():
    assert tokenize(["ΣΕΙΣΜΟΣ σεισμοσ"]).vocabulary == ["σεισμος"]


def test_marks_are_composed_or_dropped():
    tokens = tokenize(["café cafe\u0301 кни\u0301га книга كِتَاب كتاب סֵפֶר ספר \u064e"])
    assert tokens.ids.tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4]


def test_old_russian_keeps_positions():
    tokens = tokenize(["Онъ въ Россіи, гдѣ объявленъ миръ", "Він і Росія"])
    assert " ".join(tokens.vocabulary) == "он в россии где объявлен мир він і росія"
    assert tokens.positions[:3].tolist() == [0, 4, 7]


@pytest.mark.parametrize(
    "text",
    [
        "Її сім'я є в Києві, і він написав «миръ».",
        "България е държава, а ъгълът е до пъ\u0300тя.",
        "Объявление о съезде. " * 100 + "Газета «Коммерсантъ», Сім",
    ],
    ids=["ukrainian", "bulgarian", "a quotation"],
)
def test_old_russian_rule_ignores_other_texts(text):
    assert normalise_old_russian(text) == text


def test_unsegmented_chinese_splits_by_character():
    assert tokenize(["你好abc你。"]).vocabulary == ["你", "好", "abc"]


def test_vocabulary_is_independent_of_thread_count(on_each_thread_count):
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("abcdefgh"), (20_000, 7))]
    texts = [" ".join(rng.choice(words, 30_000)) for _ in range(7)]
    for tokens in on_each_thread_count(lambda: tokenize(texts)):
        everything = " ".join(texts).split()
        assert tokens.vocabulary == list(dict.fromkeys(everything))
        assert [tokens.vocabulary[word] for word in tokens.ids] == everything


@given(st.lists(st.lists(st.integers(0, 4), max_size=9), min_size=1, max_size=5))
def test_count_ids_matches_naive(runs):
    columns = np.array([2, -1, 0, 2, 1])
    ids = np.array([i for run in runs for i in run], int)
    edges = np.cumsum([0, *map(len, runs)])
    expected = [[sum(columns[i] == column for i in run) for column in range(3)] for run in runs]
    assert count_ids(ids, edges, columns).toarray().tolist() == expected


@pytest.mark.parametrize("texts", ["one text", [b"bytes"], [7]])
def test_invalid_texts_raise(texts):
    with pytest.raises(InputError, match="text"):
        tokenize(texts)
