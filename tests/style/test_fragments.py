from collections import Counter
from functools import partial

import numpy as np
import pytest
from hypothesis import given, strategies as st

from tests.naive import style as naive
from textdyn import InputError
from textdyn.style.fragments import MAX_FRAGMENTS, Collection, count_ngrams

TEXTS = st.lists(st.text("abж😀 ", min_size=9, max_size=50), min_size=1, max_size=3)


def get_rows(fragments):
    table = fragments.counts.toarray()
    return [
        Counter({t: n for t, n in zip(fragments.terms, row, strict=True) if n}) for row in table
    ]


@given(TEXTS, st.integers(1, 9), st.sampled_from([None, ["A", "ab", "unused"]]))
def test_word_counts_in_fragment_where_it_starts(texts, length, listed):
    expected = [
        Counter(
            text[a:b]
            for a, b in naive.words(text)
            if a // length == fragment and (listed is None or text[a:b] in ("a", "ab"))
        )
        for text in texts
        for fragment in range(len(text) // length)
    ]
    assert (
        get_rows(Collection(dict(enumerate(texts))).count_words(listed, length=length)) == expected
    )


@given(TEXTS, st.integers(1, 12), st.integers(1, 5))
def test_ngrams_stay_within_fragment(texts, count, n):
    pieces = [
        t[i * len(t) // count : (i + 1) * len(t) // count] for t in texts for i in range(count)
    ]
    expected = [Counter(piece[i : i + n] for i in range(len(piece) - n + 1)) for piece in pieces]
    assert get_rows(count_ngrams(dict(enumerate(texts)), n, count=count)) == expected


def test_filter_averages_within_texts_first():
    # "a" is in half of the fragments on that average, but in a tenth of them all.
    fragments = Collection({"short": "a ", "long": "b " * 9}).count_words(length=2)
    assert fragments.informative(0.4).terms == ["a", "b"]
    assert fragments.informative(0.5).terms == []
    assert np.array_equal(fragments.informative(0.4).of(0), [[1, 0]])


def test_empty_collection_raises():
    for count in (Collection({}).count_words, partial(count_ngrams, {})):
        with pytest.raises(InputError, match="no texts"):
            count(length=9)


def test_stop_words_are_removed():
    assert Collection({"a": "The cat, and THE hat."}).without(["the", "and"]) == {"a": "cat hat"}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"length": 2, "count": 2},
        {"length": 0},
        {"count": 2.5},
        {"length": 1},
        {"length": 10**6},
    ],
)
def test_invalid_fragment_sizes_raise(options):
    with pytest.raises(InputError, match=r"length|count"):
        Collection({"a": "a " * MAX_FRAGMENTS}).count_words(**options)


@pytest.mark.parametrize(
    ("text", "described"),
    [
        ("She said that it was the last of the apples.", "English"),
        ("Она сказала, что это было её последнее яблоко, и ушла.", "Russian"),
        ("Elle a dit que ce fruit était la dernière des pommes.", "commonest"),
    ],
)
def test_function_words_follow_language(text, described):
    assert described in Collection({"a": text}).function_words()[0]


def test_frequent_words_are_sorted_by_count():
    assert Collection({"a": "x b a", "b": "a c b a"}).get_frequent_words(3) == ["a", "b", "x"]
