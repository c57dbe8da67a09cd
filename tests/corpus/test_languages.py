import tomllib
import unicodedata
from pathlib import Path

import pytest

from textdyn.corpus.counts import count_words
from textdyn.corpus.function_words import LANGUAGE_DATA
from textdyn.corpus.languages import CODES, get_word_list, identify_languages
from textdyn.corpus.tokens import tokenize

PROSE = tomllib.loads(Path(__file__).with_name("prose.toml").read_text("utf-8"))


def get_row_words(corpus, row):
    return {corpus.vocabulary[word] for word in corpus.counts[[row]].indices}


@pytest.mark.parametrize("language", CODES)
def test_language_detection_and_stop_words(language):
    sample = PROSE[language]
    for text in {sample["text"], sample.get("variant", sample["text"])}:
        corpus = count_words([text])
        assert corpus.languages == (language,)
        assert set(corpus.vocabulary) == set(sample["words"].split())


@pytest.mark.parametrize("language", CODES)
def test_language_accepts_name_or_code(language):
    text = PROSE[language]["text"]
    by_name = count_words([text], language=language, form="written")
    decomposed = unicodedata.normalize("NFD", text)
    by_code = count_words([decomposed], language=CODES[language], form="written")
    assert by_name.vocabulary == by_code.vocabulary


@pytest.mark.parametrize("language", LANGUAGE_DATA)
def test_word_lists_match_token_spelling(language):
    words = get_word_list(language) | get_word_list(language, "not_lemmatised")
    assert set(tokenize(words).vocabulary) == words
    assert not get_word_list(language) & get_word_list(language, "not_lemmatised")


@pytest.mark.parametrize(
    "text",
    [
        "Vlada je rekla da se mostovi neće graditi, jer za to još nema novca, ali će ih biti.",
        "Die regering het gesê dat hulle nie vir ons 'n brug sal bou nie, want dit is baie duur.",
        "Valitsus ei ole veel silda ehitanud, sest see on kallis ja nad ei tea, kas seda on vaja.",
        "Урад сказаў, што ён не будзе будаваць мост, але гэта яшчэ не ўсё, і мы ўжо былі там.",
    ],
    ids=["croatian", "afrikaans", "estonian", "belarusian"],
)
def test_unsupported_language_is_not_detected(text):
    assert identify_languages([text]) == []


def test_language_of_short_texts():
    assert "the" not in count_words(["The cat sat on the mat.", "The dog barked."]).vocabulary
    titles = ["Deep learning for protein folding", "A survey of graph kernels", "Sparse coding"]
    titles += ["Bayesian inference in hidden Markov models", "Topic models and the web"]
    assert identify_languages(titles) == ["english"]
    assert identify_languages(["Οικονομική κρίση", "Εκλογές"]) == ["greek"]


@pytest.mark.parametrize("text", ["protein folding kernels", "la casa de papel", "α β γ δ ε ζ"])
def test_undetected_language_is_reported(text):
    corpus = count_words([f"{text} netflix"])
    assert corpus.languages == ()
    assert "no language" in repr(corpus)


def test_stop_lists_apply_per_document():
    english = "The man in the hat will die in the war, and his son is in the car with them."
    texts = [english, PROSE["german"]["text"], PROSE["french"]["text"]]
    corpus = count_words(texts)
    assert set(corpus.languages) == {"english", "german", "french"}
    assert get_row_words(corpus, 0) == {"man", "hat", "die", "war", "son", "car"}
    assert get_row_words(corpus, 1) == set(PROSE["german"]["words"].split())
    assert get_row_words(corpus, 2) == set(PROSE["french"]["words"].split())


def test_bilingual_text_uses_both_stop_lists():
    both = [PROSE[name] for name in ("english", "french")]
    corpus = count_words([" ".join(sample["text"] for sample in both)], form="written")
    assert not set(corpus.vocabulary) & {"the", "their", "dans", "les"}
    assert {"world", "argent"} < set(corpus.vocabulary)


def test_rare_language_can_be_specified():
    texts = [PROSE["german"]["text"], *[PROSE["english"]["text"]] * 50]
    corpus = count_words(texts, language="english, de")
    assert get_row_words(corpus, 0) == set(PROSE["german"]["words"].split())


def test_spelling_rules_apply_per_document():
    english = "It is in India that we have all of the rivers."
    corpus = count_words([PROSE["turkish"]["text"], english, PROSE["latin"]["text"]])
    assert get_row_words(corpus, 0) == set(PROSE["turkish"]["words"].split())
    assert get_row_words(corpus, 1) == {"india", "river"}


def test_other_script_uses_its_stop_list():
    texts = [PROSE["english"]["text"], PROSE["russian"]["text"] + " The war."]
    assert get_row_words(count_words(texts), 1) == {*PROSE["russian"]["words"].split(), "war"}


def test_language_sample_covers_alternating_texts():
    texts = [PROSE["english"]["text"], PROSE["german"]["text"]] * 2000
    assert set(identify_languages(texts)) == {"english", "german"}


@pytest.mark.parametrize(
    ("language", "texts", "word", "count"),
    [
        ("el", ["Ο δρόμος, οι δρόμοι", "τους δρόμους, ΔΡΟΜΟΣ"], "δρόμος", 4),
        ("tr", ["Işık ve ışık", "IŞIK, ışıklar"], "ışık", 4),
        ("uk", ["м'яч м’яч", "мʼяч М'ЯЧ"], "м'яч", 4),
        ("ru", ["кни\u0301га", "книга"], "книга", 2),
        ("en", ["ﬁsh", "fish"], "fish", 2),
    ],
)
def test_spelling_variants_share_term(language, texts, word, count):
    corpus = count_words(texts, language=language)
    assert (corpus.vocabulary, corpus.counts.sum()) == ([word], count)
