import lxml.html
import pandas as pd
import pytest

import textdyn
from textdyn.cli import main
from textdyn.corpus import count_words, load_series
from textdyn.topics import analyse_topics


@pytest.fixture(scope="module")
def texts():
    books = load_series("presidents").iloc[[2, 3, 6, 7, 8, 9]]
    return {f"{book.author}_{book.year}": book.text[:45_000] for book in books.itertuples()}


@pytest.fixture(scope="module")
def reports(texts):
    disputed = load_series("presidents").text.iloc[[4, 10]].to_dict()
    corpus = count_words(["fig plum pear " * 5, "oak elm ash " * 5] * 20, language="none")
    analysis = analyse_topics(corpus, [1, 2], rng=0)
    results = {
        "compare": textdyn.compare(texts),
        "validate": textdyn.validate(texts),
        "seams": textdyn.seams({"joined": " ".join(texts.values())}),
        "profile": textdyn.profile(texts),
        "topics": analysis,
        "applied": analyse_topics(corpus, model=analysis.shown.model, rng=0),
    }
    return {name: result.to_report(detailed=True) for name, result in results.items()} | {
        "attribute": textdyn.attribute(disputed, texts).to_report(detailed=True, along=True),
        "choice": analysis.choice.to_report(),
        "check": analysis.shown.to_report(),
    }


def test_every_column_is_described(reports):
    for name, report in reports.items():
        tables = [
            section.table for section in report.sections if isinstance(section.table, pd.DataFrame)
        ]
        assert tables, name
        for table in tables:
            assert list(report.describe_columns(table)) == list(table.columns), name


def test_answer_names_texts(reports, texts):
    assert all(name in reports["compare"].answer[0] for name in texts)
    assert all(row in reports["attribute"].answer[0] for row in reports["attribute"].data.text)


def test_profile_omits_length_caution_at_equal_lengths(reports):
    assert "length" not in " ".join(reports["profile"].answer)


def test_report_shows_command_and_replaces_earlier_report(texts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my book.txt").write_text(next(iter(texts.values())), "utf-8")
    for level in ("0.01", "0.02"):
        assert main(["seams", "my book.txt", "--level", level, "--report", "r.html"]) == 0
    (command,) = lxml.html.parse("r.html").xpath("//pre/text()")
    assert command == "textdyn seams 'my book.txt' --level 0.02 --report r.html"
