import json
import re
import unicodedata
from collections import Counter

import pytest
from hypothesis import given, strategies as st
from scipy import sparse

from textdyn import InputError
from textdyn.corpus.counts import Corpus, count_new_texts, count_words, filter_words, passages

ENGLISH = [
    "The states were raising taxes, and it is a tax on all of us.",
    "The children saw the 4th state.",
]
RUSSIAN = ["Люди шли по улицам, и он не знал, что с ними.", "На улице идёт человек; ещё ёлки."]
GERMAN = ["Die Kinder sind in den Häusern, und er ist nicht da.", "Das Kind hat ein Haus."]


def get_bags(corpus):
    return [
        {corpus.vocabulary[w]: n for w, n in enumerate(row) if n} for row in corpus.counts.toarray()
    ]


def test_english_stop_words_and_lemmas():
    corpus = count_words(ENGLISH)
    assert corpus.languages == ("english",)
    assert get_bags(corpus) == [
        {"state": 1, "raise": 1, "tax": 2},
        {"child": 1, "see": 1, "state": 1},
    ]


def test_names_are_not_lemmatised_outside_headlines():
    assert "united" in count_words([*ENGLISH, "the United Nations"]).vocabulary
    assert get_bags(count_words([text.upper() for text in ENGLISH])) == get_bags(
        count_words(ENGLISH)
    )


def test_russian_spellings_share_lemmas():
    common = {"человек": 1, "идти": 1, "улица": 1}
    old = [
        "Люди шли по улицамъ, и онъ не зналъ, что съ ними.",
        "На улицѣ идетъ человѣкъ; еще елки.",
    ]
    for texts in (RUSSIAN, old, [unicodedata.normalize("NFD", text) for text in RUSSIAN]):
        assert get_bags(count_words(texts)) == [common | {"знать": 1}, common | {"елка": 1}]


def test_german_is_detected():
    corpus = count_words(GERMAN)
    assert corpus.languages == ("german",)
    assert corpus.vocabulary == ["haus", "kind"]


def test_bilingual_corpus_uses_both_stop_lists():
    both = count_words(ENGLISH + RUSSIAN).vocabulary
    assert both == count_words(ENGLISH).vocabulary + count_words(RUSSIAN).vocabulary


def test_stemming():
    assert count_words(["running runs runner"], language="en", form="stem").vocabulary == [
        "run",
        "runner",
    ]
    assert count_words(["улицы улицами"], language="russian", form="stem").vocabulary == ["улиц"]


def test_filtered_document_keeps_row():
    texts = {"a": "fig pear plum", "b": "plum kiwi", "c": "pear fig fig plum", "d": "Plum lime"}
    corpus = count_words(texts, min_documents=2, max_share=0.75)
    assert corpus.names == ["a", "b", "c", "d"]
    assert get_bags(corpus) == [{"fig": 1, "pear": 1}, {}, {"fig": 2, "pear": 1}, {}]
    assert count_words(texts, stop_words=["PLUM", "fig"]).vocabulary == ["kiwi", "lime", "pear"]


def test_counts_do_not_depend_on_batch_size(monkeypatch):
    texts = [*ENGLISH, "", "the United Nations", *RUSSIAN]
    at_once = count_words(texts)
    monkeypatch.setattr("textdyn.corpus.counts._BATCH_CHARACTERS", 1)
    assert get_bags(count_words(texts)) == get_bags(at_once)


@pytest.mark.parametrize(
    "options", [{}, {"form": "stem"}, {"form": "written"}, {"stop_words": ["tax", "Haus"]}]
)
def test_new_text_row_matches_corpus_row(options):
    texts = [*ENGLISH, "The United Nations raise a hat", "UNITED NATIONS", "", *GERMAN, *RUSSIAN]
    corpus = count_words(texts, **options)
    assert set(corpus.languages) == {"english", "german", "russian"}
    stored = json.loads(json.dumps(corpus.preparation))
    alone = [get_bags(count_new_texts([text], corpus.vocabulary, stored))[0] for text in texts]
    assert alone == get_bags(corpus)
    assert stored == corpus.preparation


def test_new_texts_use_stored_names_and_vocabulary():
    preparation = count_words([*ENGLISH, "the United Nations"]).preparation
    new = count_new_texts({"a": "united taxes, zebras"}, ["unite", "united", "tax"], preparation)
    assert (new.names, new.counts.toarray().tolist()) == (["a"], [[0, 1, 1]])
    assert count_new_texts(["", "12"], ["tax"], preparation).counts.toarray().tolist() == [[0], [0]]
    with pytest.raises(InputError, match="came as counts"):
        count_new_texts(["tax"], ["tax"], None)


def test_count_words_accepts_iterator():
    corpus = count_words(iter(ENGLISH))
    assert (corpus.texts, get_bags(corpus)) == (ENGLISH, get_bags(count_words(ENGLISH)))


def test_filter_words_on_counts():
    counts = sparse.csr_array([[1, 2, 1, 1], [0, 1, 1, 3], [0, 1, 0, 0]])
    corpus = Corpus(counts, ["rare", "common", "New_York", "new"], ["a", "b", "c"], reading="read")
    kept = filter_words(corpus, min_documents=2, max_share=0.9, stop_words=["new_york"])
    assert (get_bags(kept), kept.reading) == ([{"new": 1}, {"new": 3}, {}], "read")


@given(st.lists(st.text("abЯя -", max_size=30), max_size=6))
def test_counts_match_counter(texts):
    texts = [*texts, "word"]
    expected = [Counter(re.findall("[a-zя]{2,}", text.lower())) for text in texts]
    assert get_bags(count_words(texts, language="none")) == expected


@given(st.text("ab .", max_size=200), st.integers(1, 9))
def test_passages_partition_text_evenly(text, words):
    pieces = list(passages([text], words=words).values())
    sizes = [len(re.findall("[ab]+", piece)) for piece in pieces]
    assert "".join(pieces) == text
    assert max(sizes) - min(sizes) <= 1
    assert len(pieces) == max(1, round(sum(sizes) / words))


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("one text", {}, "must be a list"),
        ([], {}, "no word is left"),
        (["12 34", ""], {}, "no word is left"),
        (["fig", 7], {}, "must be a str"),
        (["fig"], {"language": "rusian"}, "russian"),
        (["fig"], {"form": "stem"}, "for stemming"),
        (["fig"], {"max_share": 50}, "max_share"),
    ],
)
def test_invalid_arguments_raise(texts, options, message):
    with pytest.raises(InputError, match=message):
        count_words(texts, **options)
