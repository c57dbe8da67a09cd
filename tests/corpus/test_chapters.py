import pytest

from tests.made_up_books import save_epub
from textdyn import read_text
from textdyn.corpus.books import read_paragraphs
from textdyn.corpus.chapters import find_chapters

PROSE = "The ferry was _late_—“so late,” she said . . . and we read the\nchapter again.\n" * 12


def check_chapters(path, titles):
    chapters = find_chapters(read_paragraphs(path))
    text = read_text(path)
    assert [title for _, title in chapters] == titles
    for position, title in chapters:
        assert text[position:].startswith(f"{title} The ferry")


@pytest.mark.parametrize("preface", ["", PROSE], ids=["no preface", "preface"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "titles",
    [
        *(
            [form.format(n) for n in range(1, 6)]
            for form in ["Глава {}", "Chapitre {}", "{}. Kapitel"]
        ),
        *(
            [form.format(n) for n in ["I", "II", "III", "IV", "V"]]
            for form in ["CHAPTER {}.", "{}"]
        ),
        [f"第{n}回 渡船" for n in "一二三四五"],
        ["THE MILL", "A STRANGER", "OVER THE RIVER", "WINTER", "HOME AT LAST"],
    ],
    ids=lambda titles: titles[0],
)
def test_find_chapters_skips_table_of_contents(tmp_path, titles, line_end, preface):
    book = "\n".join(titles) + f"\n\n{preface}" + "".join(f"\n{t}\n\n{PROSE}" for t in titles)
    (tmp_path / "a.txt").write_text(book, "utf-8", newline=line_end)
    check_chapters(tmp_path / "a.txt", titles)


def test_find_chapters_uses_markup_headings(tmp_path):
    titles = ["The mill", "a stranger", "Winter"]
    check_chapters(
        save_epub(tmp_path / "a.epub", [f"<h2>{t}</h2><p>{PROSE}</p>" for t in titles]), titles
    )
    body = "".join(f"<div><head>{title}</head><p>{PROSE}</p></div>" for title in titles)
    (tmp_path / "a.xml").write_text(f"<TEI><body>{body}</body></TEI>", "utf-8")
    check_chapters(tmp_path / "a.xml", titles)


@pytest.mark.parametrize("text", ["", PROSE])
def test_find_chapters_without_headings_is_empty(text):
    assert find_chapters(text) == []
