import json

import numpy as np
import pandas as pd
import pytest

from tests.synthetic_authors import make_book, make_books, save_texts
from textdyn.cli import main


@pytest.fixture
def run(capsys):
    def call(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return call


def test_compare_skips_what_is_no_book_and_keeps_namesakes_apart(tmp_path, run):
    save_texts(tmp_path, {"x/book": make_book(0, 0), "y/book": make_book(0, 1)})
    (tmp_path / "z.TXT").write_text(make_book(1, 0))
    for stray in (".DS_Store", "README.md", "manifest.csv"):
        (tmp_path / stray).write_text("no book")
    result = run("compare", tmp_path)
    assert result["texts"] == [
        str(tmp_path / name) for name in ("x/book.txt", "y/book.txt", "z.TXT")
    ]
    assert result["verdicts"][0] == ["same", "same", "different"]
    assert result["groups"] == [1, 1, 2]
    assert np.shape(result["scores"]) == (3, 3)


def test_attribute_and_seams_give_their_records(tmp_path, run):
    known = save_texts(tmp_path / "known", make_books(3, 2))
    save_texts(
        tmp_path,
        {"x": make_book(1, 7), "y": make_book(7, 0), "z": make_book(0, 7) + make_book(2, 7)},
    )
    first, second = run(
        "attribute", tmp_path / "x.txt", tmp_path / "y.txt", "--known", known, "--along"
    )
    assert (first["text"], first["author"], second["author"]) == (
        str(tmp_path / "x.txt"),
        "author1",
        None,
    )
    assert list(first["scores"]) == ["author0", "author1", "author2"]
    assert first["along"] == [{"start": 0, "end": 1, "nearest": "author1"}]
    (seam,) = run("seams", tmp_path / "z.txt")["seams"]
    assert seam["position"] == pytest.approx(0.5, abs=0.01)
    assert seam["pvalue"] < 0.01
    assert seam["excerpt"]


@pytest.mark.parametrize("command", ["compare", "attribute", "validate", "seams"])
def test_titles_stay_text_in_a_report(tmp_path, capsys, command):
    known = save_texts(
        tmp_path / "known", {"$5 and $6_a": make_book(0, 0, 4000), "=1+1_a": make_book(1, 0, 4000)}
    )
    disputed = (
        save_texts(tmp_path, {"&lt;b&gt;x": make_book(0, 1, 5000) + make_book(1, 1, 5000)})
        / "&lt;b&gt;x.txt"
    )
    more = {
        "compare": [known],
        "attribute": ["--known", known],
    }.get(command, [])
    if command == "validate":
        disputed = save_texts(known, {"=1+1_&lt;b&gt;x": make_book(1, 1, 4000)})
    report = tmp_path / "report.html"
    assert main(list(map(str, [command, disputed, *more, "--report", report]))) == 0
    page = report.read_text(encoding="utf-8")
    assert "&amp;lt;b&amp;gt;x" in page
    assert "&lt;b&gt;x" not in page
    assert "data:image/png" in page
    assert "word" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("compare a.txt", "at least 2 texts"),
        ("compare empty", "no books"),
        ("seams a.txt", "at least 4,000"),
        ("attribute a.txt --known empty", "no books"),
        ("attribute a.txt --known nameless", "cannot tell who wrote"),
        ("attribute a.txt --known missing", "cannot read"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(
        save_texts(tmp_path, {"a": make_book(0, 0, 300), "nameless/b": make_book(0, 1, 300)})
    )
    (tmp_path / "empty").mkdir()
    assert main(arguments.split()) == 1
    (line,) = (
        line for line in capsys.readouterr().err.splitlines() if not line.startswith("Read ")
    )
    assert message in line


def test_validate_and_closed_give_their_records(tmp_path, run):
    known = save_texts(tmp_path / "known", make_books(2, 3, 3000))
    records = run("validate", known)
    assert records[0]["text"] == str(known / "author0_0.txt")
    assert all(each["truth"] == each["nearest"] == each["author"] for each in records)
    assert 0 < records[0]["cllr"] < 1
    outside = save_texts(tmp_path, {"x": make_book(7, 0, 3000)}) / "x.txt"
    (record,) = run("attribute", outside, "--known", known, "--closed")
    assert record["verdict"] == "attributed"
    assert record["probability"] >= 0.5


def test_out_holds_the_tables_and_figures_of_the_last_command(tmp_path, run):
    known = save_texts(tmp_path / "known", make_books(2, 2, 3000))
    out = tmp_path / "out"
    result = run("compare", known, "--out", out)
    assert np.allclose(pd.read_csv(out / "scores.csv", index_col=0), result["scores"])
    assert len(pd.read_csv(out / "verdicts.csv")) == 6
    assert "<svg" in (out / "groups.svg").read_text("utf-8")
    run("validate", known, "--out", out)
    assert pd.read_csv(out / "frequencies.csv")[","].between(400, 900).all()
    names = {"scores.csv", "scores.svg", "verdicts.csv", "confusion.csv", "frequencies.csv"}
    names.add("reliability.svg")
    assert {path.name for path in out.glob("[a-z]*")} == names
