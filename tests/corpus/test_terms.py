"""Which terms are counted, by every route from text to counts."""

import pandas as pd
import pytest

from textdyn.corpus import count_new_texts, count_words, read_corpus
from textdyn.corpus.documents import read_stop_words
from textdyn.corpus.labels import normalise_label

CASES = {
    "broken words": (
        "The parlia-\nment saw the infra-\r\nstructure of a phospho-\nrylase, "
        "and the envi\xad\nronment",
        "parliament see infrastructure phosphorylase environment",
    ),
    "broken compounds": (
        "A well-\nknown, green-\neyed Anglo-\nSaxon; a sea-side inn by the sea-\nside",
        "well know green eye anglo saxon sea side inn sea side",
    ),
    "links": (
        "Rain https://a.example/x_y--z?q=1 www.example.org/today pic.twitter.com/Ab0 example.com "
        "bit.ly/3xQ ann@example.de wind",
        "rain wind",
    ),
    "markup": (
        "<style>p{color:red}</style><td nowrap>ra<b>in</b></td><!-- note --><script>var x</script>"
        '&lt;br /&gt;wind &amp;amp; <p style="display:none">secret</p>',
        "rain wind",
    ),
    "underscores": ("health_care and _new_york_ are _un_real", "health_care new_york unreal"),
    "digits": ("CO2, CO₂ and CO; H1N1 on 5G in 2020, the 4th of the 1990s", "co2 co2 co h1n1 5g"),
    "lemmas": ("growing, fixed, thinking, gone, wives, singing", "grow fix think go wife sing"),
    "acronyms": (
        "@united and the US told the WHO about AIDS, which aids us in the U.S. in no way",
        "united us tell who aids aid us way",
    ),
    "capitals": ("WHO IS WITH US in the rain, and it is NOT wind", "rain wind"),
    "escapes": (r"b'Rain didn\xe2\x80\x99t stop\nWind\u2026\nhail'", "rain stop wind hail"),
}


def get_terms(corpus):
    row = corpus.counts[[0]]
    return [corpus.vocabulary[word] for word in sorted(row.indices.repeat(row.data))]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("route", ["list", "csv", "json", "dataframe", "directory", "new texts"])
def test_routes_give_expected_terms(tmp_path, route, case):
    text, expected = CASES[case]
    table = pd.DataFrame({"text": [text, "some other words here to fill a second small row"]})
    corpus = count_words(table.text.tolist(), language="en")
    if route == "new texts":
        corpus = count_new_texts([text], corpus.vocabulary, corpus.preparation)
    elif route != "list":
        table.to_csv(tmp_path / "a.csv")
        table.to_json(tmp_path / "a.json")
        for row, value in table.text.items():
            (tmp_path / f"{row}.txt").write_bytes(value.encode())
        source = {"dataframe": table, "directory": tmp_path}.get(route, tmp_path / f"a.{route}")
        corpus = read_corpus(source, language="en")
    assert get_terms(corpus) == sorted(expected.split())


def test_phrase_as_stop_word():
    corpus = count_words(
        ["health_care and health, care"], language="en", stop_words=["health_care"]
    )
    assert corpus.vocabulary == ["care", "health"]


def test_stop_word_file_ignores_comments_and_covers_inflections(tmp_path):
    (path := tmp_path / "stop.txt").write_text(" | oats\nsold  | the miller\nrye # and spelt\n")
    texts = ["The miller sells oats and rye, and he sold the spelt"]
    removed = {*count_words(texts).vocabulary}
    removed -= {*count_words(texts, stop_words=read_stop_words(path)).vocabulary}
    assert removed == {"sell", "rye"}


def test_segmented_chinese_keeps_words():
    texts = ["我们 在 港口 等 渡船", "港口 的 渡船 已经 离开"]
    corpus = count_words(texts, language="zh")
    assert set(corpus.vocabulary) == {"港口", "渡船", "离开", "等"}
    assert get_terms(count_new_texts(["港口"], corpus.vocabulary, corpus.preparation)) == ["港口"]
    assert "港" in count_words(texts, language="zh", segmented=False).vocabulary
    assert "港" in count_words(["我们在港口等渡船 港口的渡船已经离开了"], language="zh").vocabulary


@pytest.mark.parametrize("missing", [None, float("nan"), pd.NA])
def test_missing_value_is_empty_document(missing):
    texts = pd.Series(["rye", missing, "oat"], [7, 2, 4], object)
    corpus = count_words(texts)
    assert corpus.counts.sum(axis=1).tolist() == [1, 0, 1]
    assert corpus.index.equals(texts.index)


def test_preparation_of_0_3_0_keeps_its_lemmas():
    preparation = {"languages": ["english"], "form": "lemma", "stop_words": [], "capitalised": {}}
    corpus = count_new_texts(["growing AIDS"], ["aid", "grow", "growe"], preparation)
    assert get_terms(corpus) == ["aid", "growe"]


def test_label_key_ignores_case_spacing_and_unicode_form():
    assert len({*map(normalise_label, ["São Paulo", " SA\u0303O\xa0 paulo"])}) == 1
    assert normalise_label("Sao Paulo") != normalise_label("São Paulo")
