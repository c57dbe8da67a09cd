import csv
import io
import json
import logging

import pandas as pd
import pytest
from hypothesis import given, strategies as st

from tests.corpus.table_layouts import (
    AMBIGUOUS,
    CLEAN,
    DELIMITED,
    JSON,
    PLAIN,
    SENTENCES,
    format_csv,
    format_json_lines,
    format_numbered,
)
from textdyn import InputError
from textdyn.corpus import count_new_texts, read_corpus, read_documents
from textdyn.corpus.layout import build_table
from textdyn.corpus.readers.delimited import parse_delimited
from textdyn.corpus.readers.records import parse_json
from textdyn.corpus.typography import normalise


@pytest.fixture
def save(tmp_path):
    def write(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("name", DELIMITED)
def test_delimited_layouts(save, name, line_end):
    text, texts = DELIMITED[name]
    result = read_documents(save(name, text.replace("\n", line_end)))
    assert list(result.content.values()) == list(map(normalise, texts))
    assert len(result.metadata) == len(texts)


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_ambiguous_header_raises_until_header_is_false(save, name):
    text, texts = AMBIGUOUS[name]
    with pytest.raises(InputError, match=r"line 1 may be a header.*`text_column`.*`header`"):
        read_documents(save(name, text))
    assert list(read_documents(save(name, text), header=False).content.values()) == texts


@pytest.mark.parametrize("name", JSON)
def test_json_layouts(save, name):
    assert list(read_documents(save(name, JSON[name])).content.values()) == SENTENCES


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "id,text\na,fig, pear\nb,plum\n", "line 2 has 3 cells"),
        ("a.csv", "id,text\na,fig, pear\nb,plum, fig\n", "line 2 has 3 cells"),
        ("a.csv", "id,text\na,fig,pear\nb,plum\n", "line 2 has 3 cells"),
        ("a.csv", "id,text\na,fig\npear\nb,plum\n", "line 3 has 1 cells"),
        ("a.csv", "id,text\na,fig\nb,ripe plum\nand pear\n", "line 4 has 1 cells"),
        ("a.csv", 'id,text\na,"fig\nb,plum\n', "quote opened on line 2"),
        ("a.csv", "id,en,de\n1,red fig,rote Feige\n", "both 'en' and 'de'"),
        ("a.csv", "x,y\n1,2\n3,4\n", "no column holds text"),
        ("a.csv", "id,text\n", "no rows"),
        ("a.csv", "text" + ",a" * 9999 + "\nfig,x" * 9999, "far shorter"),
        ("a.jsonl", '{"text": "fig"}\n{"text": \n', "line 2 is not JSON"),
        (
            "a.jsonl",
            format_json_lines([{"text": "a fig"}, {"error": "not found"}]),
            "both 'text' and 'error'",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_malformed_table_raises_with_cause(save, name, text, message):
    with pytest.raises(InputError, match=message):
        read_documents(save(name, text))


@pytest.mark.parametrize(
    ("first", "rest"),
    [("Who is it?", PLAIN), ("Great", PLAIN), ("Great phone", [*PLAIN, "Too slow"])],
)
def test_text_column_resolves_ambiguous_header(save, first, rest):
    path = save("a.csv", "\n".join([first, *rest]))
    with pytest.raises(InputError, match="line 1 may be a header or a document"):
        read_documents(path)
    assert list(read_documents(path, text_column=first).content.values()) == rest
    assert list(read_documents(path, text_column="column 1").content.values()) == [first, *rest]


def test_metadata_keeps_cell_text(save):
    table = "id,text,price,price\n007,ripe fig,1.50,\nNA,ripe plum,1e3,null\n"
    corpus = read_corpus(save("a.csv", table))
    assert corpus.names == ["007", "NA"]
    assert corpus.metadata.to_numpy().tolist() == [["007", "1.50", ""], ["NA", "1e3", "null"]]
    records = '{"id": 12345678901234567890, "text": "fig", "p": 1.50}\n{"id": "NA", "text": "fig"}'
    assert read_corpus(save("a.jsonl", records)).metadata.to_dict("list") == {
        "id": ["12345678901234567890", "NA"],
        "p": ["1.50", ""],
    }


def test_r_row_names_keep_alignment(save):
    result = read_documents(save("a.tsv", '"by"\t"text"\n"r1"\t"Ann"\t"ripe fig"\n'))
    assert result.content == {"r1": "ripe fig"}
    assert result.metadata["by"].tolist() == ["Ann"]


def test_passages_repeat_metadata(save):
    table = "id,year,text\na #1,2001,fig pear plum fig\na,2002,pear plum\n"
    corpus = read_corpus(save("a.csv", table), passage_words=2)
    assert corpus.names == ["a #1 #1", "a #1 #2", "a #1"]
    assert corpus.metadata["year"].to_dict() == {0: "2001", 1: "2001", 2: "2002"}


def test_empty_text_keeps_row(save):
    table = "by,text\nAnn Lee,\nBo,ripe fig\nCy,ripe plum\nDi Ray,\n"
    assert list(read_documents(save("a.csv", table)).content.values()) == [
        "",
        "ripe fig",
        "ripe plum",
        "",
    ]


def test_tags_are_dropped_and_inequalities_kept(save):
    formula = "for n<k the method converges whenever p>q"
    table = format_numbered(["id", "text"], [formula, '<a href="x">fig</a><br/>pear &amp; plum'])
    assert list(read_documents(save("a.csv", table)).content.values()) == [
        formula,
        "fig pear & plum",
    ]


def test_unpaired_surrogate_is_replaced(save):
    result = read_documents(save("a.jsonl", '{"title": "fig \\ud83d", "text": "ripe fig"}'))
    assert list(result.content) == ["fig ?"]


def test_text_column_selects_column(save):
    table = save("two.csv", "id,en,de\nx,red fig,rote Feige\nx,red plum,rote Pflaume\n")
    texts = read_documents(table, text_column="DE").content
    assert texts == {"x (row 1)": "rote Feige", "x (row 2)": "rote Pflaume"}
    with pytest.raises(InputError, match="unknown `text_column` 'fr'"):
        read_documents(table, text_column="fr")


def test_reading_summary_is_logged(save, caplog):
    caplog.set_level(logging.INFO, "textdyn")
    clean = read_corpus(path := save("a.csv", CLEAN), language="en")
    assert clean.reading == f"Read 6 documents from column 'body' of {path}; language: English"
    titled = read_corpus(save("a.csv", f"Notes\n{CLEAN}\nSource: the office\n"), language="en")
    assert titled.reading == f"{clean.reading}; skipped line 1, line 10"
    logged = [(record.levelname, record.message) for record in caplog.records]
    assert logged == [("INFO", clean.reading), ("WARNING", titled.reading)]


TERMS = pd.DataFrame(
    [[2, 0, 1], [0, 0, 0], [1, 3, 0]], ["Moby Dick", "007", "Emma"], ["name", "text", "whale"]
)


@pytest.mark.parametrize(
    "text",
    [
        TERMS.to_csv(),
        TERMS.astype(float).to_csv(sep=";", index_label="title"),
        TERMS.to_csv(sep="\t", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
        TERMS.where(TERMS > 0).to_csv(),
        TERMS.assign(Genre="sea").to_csv(),
        TERMS.assign(year=1851).to_csv(),
        TERMS.T.to_csv(index_label="term"),
    ],
)
def test_document_term_table_layouts(save, text):
    corpus = read_corpus(save("a.csv", text))
    assert (corpus.names, corpus.vocabulary) == (list(TERMS.index), list(TERMS.columns))
    assert corpus.counts.toarray().tolist() == TERMS.to_numpy().tolist()


@pytest.mark.parametrize("index", [{"index": False}, {}, {"index_label": "doc_id"}])
def test_row_numbers_are_not_counts(save, index):
    corpus = read_corpus(save("a.csv", TERMS.reset_index(drop=True).to_csv(**index)))
    assert corpus.counts.toarray().tolist() == TERMS.to_numpy().tolist()


def test_headerless_and_transposed_counts(save):
    counts = TERMS.to_numpy().tolist()
    assert read_corpus(save("a.csv", format_csv(counts))).counts.toarray().tolist() == counts
    by_word = TERMS.set_axis(["a.txt", "b.txt", "c.txt"]).T.to_csv()
    corpus = read_corpus(save("a.csv", by_word))
    assert (corpus.vocabulary, corpus.counts.toarray().tolist()) == (list(TERMS), counts)


def test_text_column_implies_csv(save):
    result = read_documents(save("a.txt", CLEAN), text_column="body")
    assert list(result.content.values()) == SENTENCES


def test_rated_texts_are_not_counts_and_weights_raise(save):
    rated = format_numbered(["id", "Antwort", "stars", "likes", "replies"], PLAIN, 5, 0, 1)
    assert list(read_documents(save("a.csv", rated)).content.values()) == PLAIN
    with pytest.raises(InputError, match="integers"):
        read_corpus(save("a.csv", (TERMS / 4).to_csv()))
    with pytest.raises(InputError, match="document-term table"):
        read_corpus(save("a.csv", TERMS.to_csv().replace(",3,", ",#REF!,")))
    assert read_corpus(save("a.csv", "fig,pear\n1,2\n3,4\n"), format="dtm").counts.sum() == 10


@given(
    st.lists(st.text('ab ,;|\t"\n\r', max_size=12), min_size=1, max_size=5), st.sampled_from(",;\t")
)
def test_csv_round_trip(texts, delimiter):
    file = io.StringIO()
    rows = [(number, text, "x") for number, text in enumerate(texts)]
    csv.writer(file, delimiter=delimiter).writerows([("id", "text", "tag"), *rows])
    table, skipped = build_table(parse_delimited(file.getvalue()), None, None)
    assert [text.strip() for text in table["text"]] == [text.strip() for text in texts]
    assert not skipped


@given(st.lists(st.text(max_size=12), min_size=1, max_size=5))
def test_json_lines_round_trip(texts):
    records = "\n".join(json.dumps({"text": text}, ensure_ascii=False) for text in texts)
    assert parse_json(records).to_dict("list") == {"text": texts}


def test_sentences_with_label_columns_are_texts(tmp_path):
    labels = range(30)
    rows = [[text, *(int(label == row) for label in labels)] for row, text in enumerate(SENTENCES)]
    (tmp_path / "a.csv").write_text(format_csv([["sentence", *(f"l{n}" for n in labels)], *rows]))
    assert list(read_documents(tmp_path / "a.csv").content.values()) == SENTENCES


def test_json_lists_of_texts_raise(save):
    by_label = json.dumps({"sea": SENTENCES[:2], "land": SENTENCES[2:]})
    with pytest.raises(InputError, match="an object for each text"):
        read_documents(save("labels.json", by_label))


def test_new_texts_are_cleaned_like_table(save):
    posts = ["A <b>bold</b> ferry_boat at https://example.org/river", "The river &amp; its ferry"]
    corpus = read_corpus(save("posts.csv", pd.DataFrame({"text": posts}).to_csv()))
    again = count_new_texts(posts, corpus.vocabulary, corpus.preparation)
    assert again.counts.toarray().tolist() == corpus.counts.toarray().tolist()
