"""The choice of a reader, and the readers of workbooks, Word files and DataFrames."""

import csv
import json
import zipfile

import pandas as pd
import pytest

from tests.corpus.table_layouts import CLEAN, SENTENCES, format_csv
from textdyn import InputError, read_text
from textdyn.corpus import read_corpus, read_documents

WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


@pytest.fixture
def save(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def read_values(source, **options):
    return list(read_documents(source, **options).content.values())


def save_docx(path, body):
    with zipfile.ZipFile(path, "w") as archive:
        document = f'<w:document xmlns:w="{WORD_NAMESPACE}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", document)
    return path


@pytest.mark.parametrize("heading", ["Comments", "Q16", "Anything else?"])
@pytest.mark.parametrize("answer_interval", [1, 150])
def test_survey_with_ratings_gives_texts(save, heading, answer_interval):
    texts = ["" if row % answer_interval else SENTENCES[row % 6] for row in range(1, 601)]
    rows = [[row, *[row % 5 or ""] * 15, text] for row, text in enumerate(texts)]
    header = ["id", *(f"Q{number}" for number in range(1, 16)), heading]
    assert read_values(save("a.csv", format_csv([header, *rows]))) == texts


def test_headlines_with_label_columns_give_texts(save):
    texts = ["Mill shuts", "Storm hits port", "Rye sells well"]
    rows = [["headline", *"abcdefgh"], *([text, 1, *[0] * 7] for text in texts)]
    assert read_values(save("a.csv", format_csv(rows))) == texts


def test_titles_with_counts_raise_until_resolved(save):
    rows = [["title", "sea", "rye", "oat"], *([text, 1, 0, 2] for text in SENTENCES)]
    path = save("a.csv", format_csv(rows))
    with pytest.raises(InputError, match=r"`text_column`.*`format`"):
        read_documents(path)
    assert read_values(path, text_column="title") == SENTENCES
    assert read_corpus(path, format="dtm").vocabulary == ["sea", "rye", "oat"]


@pytest.mark.parametrize("row", [0, 1, 4])
@pytest.mark.parametrize("answer", ["Content", "text", "Good review"])
def test_answer_that_resembles_heading_is_document(save, row, answer):
    texts = [*SENTENCES[:row], answer, *SENTENCES[row:]]
    table = format_csv([["respondent", "answer"], *enumerate(texts, 1)])
    assert read_values(save("a.csv", table)) == texts


@pytest.mark.parametrize("names", [[], ["Ann"]], ids=["one column", "two columns"])
@pytest.mark.parametrize("text", ["Superb", "No comment"])
def test_short_first_document_raises_with_first_row(save, names, text):
    rows = [[*names, text], *([*(n * i for n in names), t] for i, t in enumerate(SENTENCES, 2))]
    path = save("a.csv", format_csv(rows))
    with pytest.raises(InputError, match=f"'{text}'.*`text_column`.*`header`"):
        read_documents(path)
    assert read_values(path, header=False) == [text, *SENTENCES]
    assert read_values(path, header=True) == SENTENCES


@pytest.mark.parametrize("prefix", ["2024-03-01T08:1{}", "Ex3:{}", "{} |note", "{}"])
def test_plain_text_is_never_counts(save, prefix):
    lines = [f"{prefix.format(number)} {text}" for number, text in enumerate(SENTENCES)]
    assert read_values(save("a.txt", "\n".join(lines))) == [" ".join(lines)]


def test_format_overrides_suffix(save):
    assert read_corpus(save("a.txt", "d1 fig:2\nd2 rye"), format="vw").counts.sum() == 3
    assert read_values(save("b.txt", CLEAN), format="csv") == SENTENCES


def test_json_record_without_text_key_is_skipped(save):
    records = [{"text": text} for text in SENTENCES]
    arrays = {"old": [{"id": 0}, *records[:3]], "new": [*records[3:], {"text": None}]}
    documents = read_documents(save("a.json", json.dumps(arrays)))
    assert [*documents.content.values()] == [*SENTENCES, ""]
    assert documents.skipped == ["record 1"]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "<title>Notes\nRain all day.", "<title>Notes Rain all day."),
        ("a.txt", "<p>Rain all day.", "<p>Rain all day."),
        ("a.txt", "<!DOCTYPE html><p>Rain</p>", "Rain"),
        ("a.md", "Type <textarea> here.\n\nRain.", "Type <textarea> here. Rain."),
        ("a.md", "Rain.\n\n<script>var x</script>\n\nWind.", "Rain. Wind."),
        ("a.md", "---\nlast edited: 2024\ntags: x\n---\nRain.", "Rain."),
        ("a.md", "+++\ntitle = 'x'\n+++\nRain.[^1]\n\n[^1]: A note.", "Rain."),
        ("a.md", "---\n\nRain.\n\n---\n\nWind.", "Rain. Wind."),
        (
            "a.html",
            '<p hidden>a</p><p style="color: red; display: none">b</p><i aria-hidden="true">c</i>'
            "<noscript>d</noscript><button>e</button><select><option>f</select><p>Rain</p>",
            "Rain",
        ),
        ("a.html", '<p class="footnote">Rain</p><p class="toc">Wind</p>', "Rain Wind"),
        ("a.xml", '<TEI><body><p xml:id="a">Rain</p><p xml:id="a">on</p></body></TEI>', "Rain on"),
        (
            "a.xml",
            '<!DOCTYPE TEI.2 PUBLIC "-//TEI P4//DTD Main Document Type//EN" "tei2.dtd" [\n'
            '<!ENTITY % TEI.XML "INCLUDE"><!ENTITY % latin SYSTEM "latin.ent"> %latin;]>'
            "<TEI.2><text><body><p>Caf&eacute;</p></body></text></TEI.2>",
            "Café",
        ),
    ],
)
def test_read_text_keeps_only_visible_prose(save, name, content, expected):
    assert read_text(save(name, content)) == expected


def test_tei_group_with_xinclude_raises(save):
    include = '<include xmlns="http://www.w3.org/2001/XInclude" href="two.xml"/>'
    document = f"<TEI><text><group><text><body>One</body></text>{include}</group></text></TEI>"
    with pytest.raises(InputError, match="other files"):
        read_text(save("a.xml", document))


@pytest.mark.parametrize(
    "export",
    [
        "\n   1 of 2 DOCUMENTS\n\nRain.\n\n   2 of 2 DOCUMENTS\n\nWind.",
        "Rain.\nLoad-Date: May 1, 2024\n\nEnd of Document\n\nWind.",
    ],
)
def test_nexis_export_raises(save, export):
    with pytest.raises(InputError, match="split it into its articles"):
        read_corpus(save("a.TXT", export), passage_words=1)


@pytest.mark.parametrize("offset", [0, 2])
def test_xlsx_equals_csv(tmp_path, offset):
    table = pd.DataFrame({"id": range(7, 13), "day": pd.Timestamp("2024-05-01"), "Q1": SENTENCES})
    table.to_csv(tmp_path / "a.csv", index=False)
    with pd.ExcelWriter(tmp_path / "a.xlsx") as workbook:
        pd.DataFrame([["Read me"]]).to_excel(workbook, sheet_name="About")
        table.to_excel(workbook, sheet_name="Data", index=False, startrow=offset)
        if offset:
            workbook.sheets["Data"]["A1"] = "Harbour survey"
    expected = read_documents(tmp_path / "a.csv")
    result = read_documents(tmp_path / "a.xlsx")
    assert result.content == expected.content
    assert result.metadata.equals(expected.metadata)
    assert result.skipped == ["sheet 'About'", *["line 1"] * bool(offset)]


def test_corrupt_xlsx_raises(save):
    with pytest.raises(InputError, match="workbook"):
        read_documents(save("a.xlsx", CLEAN))


def test_docx_directory_equals_txt(tmp_path):
    for number, text in enumerate(SENTENCES):
        runs = "".join(f"<w:r><w:t>{part}</w:t></w:r>" for part in (text[:6], text[6:]))
        save_docx(tmp_path / f"{number}.docx", f"<w:p>{runs}</w:p>")
    assert read_values(tmp_path) == SENTENCES


def test_docx_accepts_tracked_changes_and_reads_tables(tmp_path):
    body = """<w:p><w:r><w:t>Rain</w:t><w:tab/></w:r><w:del><w:r><w:delText>never</w:delText></w:r>\
</w:del><w:ins><w:r><w:t>fell</w:t></w:r></w:ins><w:r><w:instrText>PAGE</w:instrText></w:r></w:p>\
<w:tbl><w:tr><w:tc><w:p><w:r><w:t>today</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"""
    assert read_text(save_docx(tmp_path / "a.docx", body)) == "Rain fell today"


def test_dataframe_keeps_index_and_columns():
    texts = [*SENTENCES[:3], None]
    table = pd.DataFrame({"stars": [1, 2, 3, 4], "tags": [[]] * 4, 0: texts}, index=[9, 3, 3, 5])
    corpus = read_corpus(table)
    assert corpus.texts == [*SENTENCES[:3], ""]
    assert corpus.index.equals(table.index)
    assert corpus.metadata.equals(table[["stars", "tags"]])


def test_reading_restores_csv_field_size_limit(save):
    limit = csv.field_size_limit()
    text = "rye " * limit
    assert read_values(save("a.csv", f"id,text\n1,{text}\n")) == [text.strip()]
    assert csv.field_size_limit() == limit
