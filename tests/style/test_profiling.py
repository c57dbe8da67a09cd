"""`profile`, from Python and as a command."""

import json
import re
import textwrap

import numpy as np
import pytest

import textdyn
from tests.made_up_books import save_epub, write
from textdyn.cli import main
from textdyn.corpus.function_words import FUNCTION_WORDS
from textdyn.style import Settings, profiling

RUSSIAN = sorted(FUNCTION_WORDS["russian"])[::7]
TEXTS = {"a": write(0, 0), "b": write(0, 1), "c": write(1, 0, 24_000)}


def save(directory, texts):
    for name, text in texts.items():
        (directory / f"{name}.txt").write_bytes(text.encode())
    return directory


def test_command_matches_python_for_each_format(tmp_path, capsys):
    (tmp_path / "a.TXT").write_bytes(
        textwrap.fill(TEXTS["a"]).replace("\n", "\r\n").encode("utf-16")
    )
    save_epub(tmp_path / "b.epub", [f"<p>{TEXTS['b']}</p>"])
    (tmp_path / "c.xml").write_text(f"<TEI><text><body><p>{TEXTS['c']}</p></body></text></TEI>")
    (tmp_path / "README.md").write_text("My books")
    assert main(["profile", str(tmp_path), "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    result = textdyn.profile(TEXTS)
    assert shown["texts"] == [str(tmp_path / name) for name in ("a.TXT", "b.epub", "c.xml")]
    assert shown["different"] == result.different.to_numpy().tolist()
    assert shown["different"][2] == [1, 1, 0]
    assert shown["spectral_groups"] == result.spectral_groups == [0, 0, 1]
    assert np.array_equal(textdyn.profile(tmp_path).spectra.series, result.spectra.series)


def test_report_is_offline_and_escapes_titles(tmp_path, capsys):
    titles = ["a&b <i>x", r"$5 and $6^", "=1+1"]
    books = save(tmp_path, dict(zip(titles, TEXTS.values(), strict=True)))
    assert main(["profile", str(books), "--report", str(tmp_path / "report.html")]) == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    printed = capsys.readouterr().out
    assert all(title in printed for title in titles)
    assert "a&amp;b &lt;i&gt;x" in page
    assert "<i>" not in page
    assert page.count("<img") == page.count('src="data:image/png') == 4
    assert "does not mean by different authors" in page


@pytest.mark.parametrize(
    ("words", "described"), [(RUSSIAN, "Russian"), (["q" + word for word in RUSSIAN], "commonest")]
)
def test_other_languages_use_frequent_words(words, described):
    result = textdyn.profile({style: write(style, 0, words=words) for style in (0, 1)})
    assert described in result.settings["words"]
    assert result.different.iloc[0, 1] == 1


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [
        ({}, {}, "no books in"),
        ({"a": TEXTS["a"]}, {}, "at least 2 texts"),
        (TEXTS | {"d": "x" * 900}, {}, "900 characters.*42,000.*length"),
        (TEXTS | {"d": ""}, {}, "0 characters"),
        (TEXTS | {"d": "%PDF-1.7"}, {}, "a PDF"),
        (TEXTS | {"d": write(0, 0, words=RUSSIAN)}, {}, "one language"),
        (TEXTS, {"words": RUSSIAN}, "function words of their language"),
        (TEXTS | {"d": TEXTS["a"][:3000]}, {"length": 500, "delay": 2}, "256 fragments need 2,560"),
        (TEXTS, {"measure": "spearmann"}, "did you mean 'spearman'"),
        (TEXTS, {"delay": 0}, "delay must be at least 1"),
        (TEXTS, {"length": 2}, "raise .*length"),
        (TEXTS, {"threshold": float("nan")}, "threshold"),
    ],
)
def test_input_error_prints_one_line(tmp_path, capsys, texts, options, cause):
    with pytest.raises(textdyn.InputError, match=cause) as raised:
        textdyn.profile(save(tmp_path, texts), **options)
    if "words" in options:
        (tmp_path / ".list").write_bytes("\n".join(options["words"]).encode())
        options = {"words": tmp_path / ".list"}
    assert main(["profile", str(tmp_path), *(f"--{k}={v}" for k, v in options.items())]) == 1
    message = capsys.readouterr().err.splitlines()[-1]
    assert re.search(cause, message)
    # Python names a parameter, and the command line its flag.
    assert "--" not in str(raised.value)
    assert "`" not in message


def convert_to_old_spelling(text):
    """Russian with the marks of the spelling before 1918: final ъ, і before a vowel, some ѣ."""
    text = re.sub(r"(?<=[бвгджзклмнпрстфхцчшщ])\b", "ъ", text)
    return re.sub("и(?=[аеиоуыэюяй])", "і", text).replace("ее", "ѣе").replace("де", "дѣ")


def test_old_spelling_in_half_of_book_has_no_effect():
    texts = {name: write(0, name, words=RUSSIAN) for name in range(3)}
    half = texts[0].index(" ", len(texts[0]) // 2)
    mixed = convert_to_old_spelling(texts[0][:half]) + texts[0][half:]
    assert len(mixed) > len(texts[0]) + 500
    modern = textdyn.profile(texts)
    result = textdyn.profile(texts | {0: mixed})
    assert result.books.equals(modern.books)
    assert result.different.equals(modern.different)


def test_command_passes_each_option(tmp_path, capsys, monkeypatch):
    seen = {}

    def record_call(name):
        function = getattr(profiling, name)

        def call(*arguments, **options):
            seen[name] = arguments[1:], options
            return function(*arguments, **options)

        monkeypatch.setattr(profiling, name, call)

    for name in ("fit_model", "spectral_series", "separation"):
        record_call(name)
    (tmp_path / "books").mkdir()
    listed = " ".join(sorted(FUNCTION_WORDS["english"]))
    (tmp_path / "words").write_text(listed)
    options = "--delay 3 --length 900 --threshold 0.25 --measure cosine --fragments 40 --seed 7"
    options += " --signed"
    books = str(save(tmp_path / "books", TEXTS))
    words = str(tmp_path / "words")
    assert main(["profile", books, "--words", words, *options.split()]) == 0
    settings = Settings(
        delay=3, length=900, threshold=0.25, measure="cosine", signed=True, words=[listed]
    )
    assert seen == {
        "fit_model": ((settings,), {}),
        "spectral_series": ((), {"n_fragments": 40, "words": [listed]}),
        "separation": ((), {"rng": 7}),
    }
    assert "Words counted: your own list" in capsys.readouterr().out


def test_words_from_iterator_serve_both_algorithms():
    words = sorted(FUNCTION_WORDS["english"])
    assert textdyn.profile(TEXTS, words=iter(words)).books.equals(textdyn.profile(TEXTS).books)


@pytest.mark.parametrize("arguments", [["--mirror", "http://localhost"], ["oz", "--mirror", ""]])
def test_fetch_rejects_unused_mirror(capsys, monkeypatch, arguments):
    monkeypatch.setattr("textdyn.corpus.fetching.fetch", lambda *_, **__: pytest.fail("fetched"))
    assert main(["fetch", *arguments]) == 1
    assert "--mirror needs" in capsys.readouterr().err
