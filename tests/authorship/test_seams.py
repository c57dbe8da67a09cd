import json
import re

import numpy as np
import pandas as pd
import pytest

from tests.synthetic_authors import WORDS, make_book, make_books, save_texts
from textdyn import InputError, seams
from textdyn.authorship import encode_texts, segment_distance
from textdyn.authorship.segmentation import Cut, _sum_strengths, compute_pvalue
from textdyn.cli import main
from textdyn.corpus.catalogue import load_series


@pytest.mark.parametrize("authors", [(0,), (0, 1), (0, 1, 0, 1, 0, 1), (0, 1, 2, 3)])
def test_seams_lie_where_author_changes(authors):
    text = "".join(make_book(author, index, 12_000) for index, author in enumerate(authors))
    found = seams({"text": text}).seams
    assert list(found.position) == pytest.approx(
        np.arange(1, len(authors)) / len(authors), abs=0.01
    )
    assert all(excerpt.removesuffix(" …") in text for excerpt in found.excerpt)


def join_chapters(texts):
    return "".join(f"CHAPTER {number}\n\n{text}\n\n" for number, text in enumerate(texts, 1))


def test_fourteen_authors_of_chapter_each_are_mostly_found_and_only_at_headings():
    text = join_chapters(make_book(author, 0, 4000) for author in range(14))
    found = seams({"text": text}).seams
    assert found.chapter.nunique() == len(found) >= 10
    assert found.at_heading.all()
    assert all(row.excerpt.startswith(row.chapter) for row in found.itertuples())


def test_change_inside_chapter_is_not_moved_to_heading(tmp_path):
    text = join_chapters(
        [
            make_book(0, 0, 8000),
            make_book(0, 1, 4000) + make_book(1, 0, 4000),
            make_book(1, 1, 8000),
        ]
    )
    (seam,) = seams(save_texts(tmp_path, {"book": text})).seams.itertuples()
    assert (seam.chapter, seam.at_heading) == ("CHAPTER 2", False)
    assert seam.position == pytest.approx(0.5, abs=0.01)


def test_one_author_gets_ranked_candidates_and_no_seam():
    result = seams({"text": make_book(0, 0, 30_000)})
    assert result.seams.empty
    assert len(result.candidates) >= 5
    assert result.candidates.strength[1:].is_monotonic_decreasing
    assert result.candidates.pvalue.min() >= result.pvalue > 0.5
    assert result.candidates.chapter.isna().all()


def test_omnibus_test_combines_weak_cuts():
    cut = Cut(strength=-2, cell=0, span=10, terms={})
    single, several = (compute_pvalue("text", _sum_strengths([cut] * n), 60) for n in (1, 9))
    assert single > 0.03 > several


def test_each_cut_adds_its_strength():
    strong, weak, weaker = (Cut(strength, cell=0, span=10, terms={}) for strength in (5, -1, -4))
    assert _sum_strengths([strong, weak]) - _sum_strengths([strong, weaker]) == pytest.approx(3)


def test_weak_cut_does_not_share_pvalue_of_strong_ones(monkeypatch):
    cuts = [Cut(strength, 20 * n, 10, {}) for n, strength in enumerate([9, 8, -7], 1)]
    monkeypatch.setattr("textdyn.authorship.segmentation.find_elimination_path", lambda *_: [cuts])
    result = seams({"text": make_book(0, 0, 15_000)})
    assert result.pvalue < 0.001
    assert list(result.seams.strength) == [9, 8]
    assert result.candidates.pvalue[2] > 0.5


def test_distance_is_difference_of_mean_products_outside_window(monkeypatch):
    symbols = encode_texts([("text", make_book(0, 0, 3000) + make_book(1, 0, 3000))]).symbols[0]
    vectors = np.random.default_rng(0).normal(size=(segment_distance.Cells(symbols).count, 5))
    monkeypatch.setattr(segment_distance, "_compute_vectors", lambda *_: (vectors, None))
    cells = segment_distance.Cells(symbols)
    window = round(segment_distance.WINDOW / cells.size)

    def average(rows, columns):
        products = [vectors[i] @ vectors[j] for i in rows for j in columns if abs(i - j) >= window]
        return np.mean(products)

    before, after = range(3, 20), range(20, 50)
    expected = average(before, before) + average(after, after) - 2 * average(before, after)
    assert cells.compute_distance(3, np.array([20]), 50) == pytest.approx([expected], rel=0.02)


def test_evidence_gives_rates_of_words_that_change():
    sides = make_book(0, 0, 10_000), make_book(1, 0, 10_000)
    evidence = seams({"text": "".join(sides)}).evidence(0)
    for side, rates in zip(sides, [evidence.before, evidence.after], strict=True):
        proportions = pd.Series(re.findall(r"\w+|\S", side)).value_counts(normalize=True)
        assert list(rates) == pytest.approx(list(1e4 * proportions[evidence.word]), abs=5)
    assert (abs(np.log2(evidence.before / evidence.after)) > 1).all()


def test_segment_without_punctuation_is_no_seam():
    result = seams({"text": make_book(0, 0) + re.sub(r"[,.?]", "", make_book(0, 1))})
    assert result.seams.empty
    assert "Punctuation is missing" in result.trust


def test_repeated_passage_is_no_seam():
    result = seams({"text": make_book(0, 0, 12_000) + make_book(0, 1, 1000) * 8})
    assert result.seams.empty
    assert "Repeated passages, 35%" in result.trust


def test_shortest_text_is_answered():
    assert len(seams({"text": re.sub(r"[,.?]", "", make_book(0, 0, 4000))}).candidates) == 1


def test_out_holds_tables_and_figure(tmp_path, capsys):
    path = save_texts(tmp_path, {"x": make_book(0, 7, 8000) + make_book(2, 7, 8000)}) / "x.txt"
    assert main(["seams", str(path), "--json", "--out", str(tmp_path / "out")]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["pvalue"] <= printed["seams"][0]["pvalue"]
    for name in ("seams", "candidates"):
        saved = pd.read_csv(tmp_path / "out" / f"{name}.csv")
        assert list(saved.position) == pytest.approx([cut["position"] for cut in printed[name]])
    assert "Position in the text" in (tmp_path / "out" / "seams.svg").read_text()


def test_script_without_spaces_gets_its_seam_and_excerpt():
    characters = {word: chr(0x4E00 + index) for index, word in enumerate(WORDS)}
    words = (make_book(0, 0, 12_000) + make_book(1, 0, 12_000)).split()
    text = "".join(characters.get(word, "。 " if "." in word else "、") for word in words)
    (seam,) = seams({"text": text}).seams.itertuples()
    assert seam.position == pytest.approx(0.5, abs=0.01)
    assert len(seam.excerpt) > 100


def test_new_cast_is_no_seam():
    assert seams({"text": make_book(0, 0) + make_book(0, 1, cast=("Xerxes", "Zed"))}).seams.empty


def test_seam_lies_between_two_presidents_and_none_within_either():
    presidents = load_series("presidents")
    first, second = presidents.text["1885_cleveland"], presidents.text["1905_roosevelt"]
    (position,) = seams({"text": f"{first} {second}"}).seams.position
    assert position == pytest.approx(len(first) / len(first + second), abs=0.03)
    assert seams({"text": first}).seams.empty
    assert seams({"text": second}).seams.empty


def test_line_breaks_and_headings_change_no_pvalue():
    text = join_chapters(make_book(author, 0, 3000, distinctness=0.3) for author in range(6))
    with_breaks, one_line = seams({"text": text}), seams({"text": " ".join(text.split())})
    assert with_breaks.seams.at_heading.any()
    assert not one_line.seams.at_heading.any()
    assert with_breaks.pvalue == one_line.pvalue


def test_windows_of_other_author_raise_scatter_and_are_misclassified():
    def measure_scatter(authors):
        text = "".join(make_book(author, index, 3000) for index, author in enumerate(authors))
        cells = segment_distance.Cells(encode_texts([("text", text)]).symbols[0])
        return cells.compute_scatter(0, cells.count // 2, cells.count)

    clean, mixed = (
        measure_scatter([0, 0, 0, 0, 1, 1, 1, 1]),
        measure_scatter([0, 1, 0, 0, 1, 1, 0, 1]),
    )
    assert mixed[0] > 1.4 * clean[0]
    assert (clean[1], mixed[1]) == pytest.approx((0, 0.25), abs=0.04)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: seams({"a": make_book(0, 0, 3000)}), "at least 4,000 words; 'a' has 3,000"),
        (lambda: seams(make_books(1, 2, 300)), "at most 1"),
        (lambda: seams({"a": ""}, level=2), "level"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_command_gives_records_and_report_in_which_titles_stay_text(tmp_path, capsys):
    path = (
        save_texts(tmp_path, {"&lt;b&gt;x": make_book(0, 7) + make_book(2, 7)}) / "&lt;b&gt;x.txt"
    )
    report = tmp_path / "report.html"
    assert main(["seams", str(path), "--json", "--report", str(report)]) == 0
    (seam,) = json.loads(capsys.readouterr().out)["seams"]
    assert seam["position"] == pytest.approx(0.5, abs=0.01)
    assert seam["pvalue"] < 0.01
    assert seam["excerpt"]
    page = report.read_text(encoding="utf-8")
    assert "&amp;lt;b&amp;gt;x" in page
    assert "&lt;b&gt;x" not in page
    assert "data:image/" in page
    assert main(["seams", str(path)]) == 0
    assert seam["excerpt"] in " ".join(capsys.readouterr().out.split())
