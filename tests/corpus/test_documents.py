import bz2
import gzip
import io
import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.io import mmwrite

from tests.corpus.table_layouts import DELIMITED, JSON
from textdyn import InputError
from textdyn.corpus.documents import read_corpus
from textdyn.corpus.readers.coordinate import parse_matrix_market
from textdyn.corpus.readers.mallet import parse_mallet_state
from textdyn.corpus.readers.vocabulary import select_modality
from textdyn.corpus.readers.vowpal_wabbit import parse_vowpal_wabbit

WORDS = ["fig", "pear", "plum"]
COUNTS = [[2, 1, 0], [0, 0, 0], [0, 3, 1], [1, 0, 1]]
ENTRIES = "1 1 2\n1 2 1\n3 2 3\n3 3 1\n4 1 1\n4 3 1\n"
BANNER = "%%MatrixMarket matrix coordinate integer general\n"
TABLE = 'id,text\na,"fig, fig pear"\nb,\nc,pear pear pear plum\nd,plum fig\n'
TEXTS = {"a": "fig, fig pear", "b": "", "c": "pear pear pear plum", "d": "plum fig"}
RECORDS = [{"id": name, "text": text} for name, text in TEXTS.items()]
STATE_HEADER = "#doc source pos typeindex type topic\n#alpha : 0.5 0.5 \n#beta : 0.01\n"
STATE = STATE_HEADER + "".join(
    f"{d} NA {position} {w} {WORDS[w]} {w % 2}\n"
    for d, row in enumerate(COUNTS)
    for position, w in enumerate(np.repeat(range(3), row))
)
FILES = {
    "plain.csv": TABLE,
    "title.csv": "Fruit, by basket\n\n" + TABLE + "\nSource: the orchard\n",
    "padded.csv": "Fruit,\n,\n" + TABLE + ",\n",
    "excel.csv": "sep=;\nID;Text\na;fig, fig pear\nb;\nc;pear pear pear plum\nd;plum fig\n",
    "breaks.csv": TABLE.replace("fig, fig", 'fig\n\n""fig""'),
    "body.csv": "Figs;;\nn;body;by\n1;fig, fig pear;x\n2;;x\n3;pear pear pear plum;y\n4;plum fig;z",
    "bare.csv": "1,fig fig pear\n2,\n3,pear pear pear plum\n4,plum fig\n",
    "kinds.csv": "by,kind,body\n" + "".join(f'x,text,"{text}"\n' for text in TEXTS.values()),
    "one_column.csv": "text\nfig, fig pear\n-\npear pear pear plum\nplum fig\n",
    "series.csv": ",0\n0,fig fig pear\n1,\n2,pear pear pear plum\n3,plum fig\n",
    "web.csv": TABLE.replace("plum fig", "<p>plum<br />&nbsp;fig https://t.example/ab</p>"),
    "colours.csv": TABLE.replace("plum fig", "\x1b[1;31mplum\x1b[0m fig" + " " * 200),
    "quotes.tsv": 'id\ttext\na\t"fig" fig pear\nb\t\nc\t"pear pear pear plum\nd\tplum fig\n',
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "tokens.jsonl": "\n".join(json.dumps({"words": text.split()}) for text in TEXTS.values()),
    "many_fields.jsonl": "\n".join(
        json.dumps(dict.fromkeys(range(99), "a b") | r) for r in RECORDS
    ),
    "array.json": json.dumps(RECORDS, indent=1),
    "docword.fruit.txt": "4\n3\n6\n" + ENTRIES,
    "counts.uci": "4  \n3  \n6  \n" + ENTRIES.replace(" ", "\t").rstrip(),
    "counts.mtx": BANNER + "% a note\n4 3 6\n" + ENTRIES + "\n\n",
    "words_first.mtx": BANNER + "3 4 6\n1 1 2\n2 1 1\n2 3 3\n3 3 1\n1 4 1\n3 4 1\n",
    "fruit.vw": "a fig fig pear\nb\nc pear pear:2 plum\nd plum fig\n",
    "vw.fruit.txt": (
        "a |text fig:2 pear |by x\nb |by x\nc|text pear:3.0 |text plum\nd |text plum fig"
    ),
    "state": STATE,
    "fruit.lda-c": "2 0:2 1:1\n0\n2 2:1 1:3\n2 0:1 2:1\n",
    "fruit.dat": "2 0:2.0 1:1 \n0 \n2 1:3 2:1\n2 0:1 2:1",
    "terms.csv": "id,fig,pear,plum\na,2,1,0\nb,0,0,0\nc,0,3,1\nd,1,0,1\n",
    "transactions.vw": "a fig pear || fig ||\nb\nc ||buy pear:3 |by x || plum ||\nd plum fig\n",
}


@pytest.fixture
def save(tmp_path):
    (tmp_path / "vocab.txt").write_text("fig\npear\nplum\n")

    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", FILES)
def test_formats_give_equal_counts(save, name):
    text = FILES[name]
    for suffix, content in [
        ("", text),
        ("", text.replace("\n", "\r\n").encode("utf-8-sig")),
        ("", text.replace("\n", "\r").encode("utf-16")),
        (".gz", gzip.compress(text.encode())),
        (".bz2", bz2.compress(text.encode())),
    ]:
        corpus = read_corpus(save(name + suffix, content))
        assert corpus.vocabulary == WORDS
        assert corpus.counts.toarray().tolist() == COUNTS
        assert len(corpus.names) == 4


@pytest.mark.parametrize("suffix", [".TXT", ".md", ""])
def test_read_directory_of_texts(tmp_path, suffix):
    for name, text in {**TEXTS, "README": "about these files"}.items():
        (tmp_path / f"{name}{suffix}").write_text(text)
    (tmp_path / ".DS_Store").write_bytes(b"\0\1")
    corpus = read_corpus(tmp_path)
    assert corpus.counts.toarray().tolist() == COUNTS
    assert [Path(name).stem for name in corpus.names] == list(TEXTS)


def test_read_directory_of_uci_files(save):
    directory = save("docword.fruit.txt", FILES["docword.fruit.txt"]).parent
    save("vocab.fruit.txt", "инжир\nгруша\nслива\n")
    assert read_corpus(directory).vocabulary == ["инжир", "груша", "слива"]


def test_single_text_splits_into_passages_or_lines(save):
    path = save("book.txt", "fig pear plum\nfig pear plum\n")
    assert read_corpus(path, passage_words=2).names == ["book #1", "book #2", "book #3"]
    assert read_corpus(path, format="lines").counts.toarray().tolist() == [[1, 1, 1]] * 2


def test_single_html_file_drops_tags(save):
    path = save("a.html", "<html><body><div>fig pear</div><div>plum fig</div></body></html>")
    assert read_corpus(path, passage_words=2).vocabulary == WORDS


def test_modality_selection_logs_skipped(save):
    assert read_corpus(save("a.vw", FILES["vw.fruit.txt"]), text_column="by").vocabulary == ["x"]
    save("a.vocab", "Ivanov author\npear @default_class\nplum\n")
    corpus = read_corpus(path := save("a.uci", "4\n3\n6\n" + ENTRIES))
    assert corpus.vocabulary == ["pear", "plum"]
    assert corpus.counts.toarray().tolist() == [row[1:] for row in COUNTS]
    assert corpus.reading.endswith("skipped modality 'author'")
    assert read_corpus(path, text_column="author").vocabulary == ["Ivanov"]


def test_vocabulary_allows_phrases(save):
    words = ["new york", "opera house", "tax"]
    file = save("phrases.txt", "\n".join(words))
    assert read_corpus(save("a.mtx", FILES["counts.mtx"]), vocabulary=file).vocabulary == words


@pytest.mark.parametrize("kind", ["MmCorpus", "BleiCorpus", "UciCorpus"])
@pytest.mark.parametrize("sort_by_word", [True, False])
def test_read_gensim_formats(tmp_path, kind, sort_by_word):
    corpora = pytest.importorskip("gensim.corpora")
    texts = [["plum", "pear", "plum"], [], ["fig", "plum"], ["7"]]
    dictionary = corpora.Dictionary(texts)
    dictionary.save_as_text(words := str(tmp_path / "words.txt"), sort_by_word)
    path = str(tmp_path / "corpus")
    getattr(corpora, kind).serialize(path, list(map(dictionary.doc2bow, texts)), dictionary)
    format = {"BleiCorpus": "ldac", "UciCorpus": "uci"}.get(kind)  # Only one has a banner.
    corpus = read_corpus(path, vocabulary=words, format=format)
    expected = [[text.count(word) for word in corpus.vocabulary] for text in texts]
    assert sorted(corpus.vocabulary) == ["7", "fig", "pear", "plum"]
    assert corpus.counts.toarray().tolist() == expected


def test_gensim_dictionary_uses_ids(save):
    save("dictionary.txt", "4\n2\tfig\t2\n0\tpear\t2\n1\tplum\t2\n").with_name("vocab.txt").unlink()
    assert read_corpus(save("a.mm", FILES["counts.mtx"])).vocabulary == ["pear", "plum", "fig"]


@pytest.mark.parametrize("name", ["docword.fruit.txt", "counts.mtx", "fruit.lda-c", "terms.csv"])
def test_text_defaults_do_not_filter_counts(save, name):
    path = save(name, FILES[name])
    assert read_corpus(path, stop_words=["pear"]).vocabulary == ["fig", "plum"]
    assert read_corpus(path, text_defaults={"min_documents": 3}, form=None).vocabulary == WORDS
    for option in ({"min_documents": 3}, {"max_share": 0.4}):
        with pytest.raises(InputError, match="no word is left"):
            read_corpus(path, **option)


def test_option_overrides_text_defaults(save):
    path = save("a.csv", TABLE + "e,quince\n")
    defaults = {"min_documents": 2}
    assert read_corpus(path, text_defaults=defaults).vocabulary == WORDS
    assert "quince" in read_corpus(path, text_defaults=defaults, min_documents=1).vocabulary


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("state", {"min_documents": 2}),
        ("state", {"text_column": "text"}),
        ("counts.mtx", {"passage_words": 100}),
        ("counts.mtx", {"language": "en"}),
        ("terms.csv", {"form": "stem"}),
        ("plain.csv", {"vocabulary": "vocab.txt"}),
        ("fruit.vw", {"vocabulary": "vocab.txt"}),
        (None, {"text_column": "text"}),
    ],
)
def test_inapplicable_option_raises(save, tmp_path, name, option):
    with pytest.raises(InputError, match=f"`{next(iter(option))}` does not apply"):
        read_corpus(save(name, FILES[name]) if name else tmp_path, **option)


def test_stop_words_require_vocabulary(tmp_path):
    (path := tmp_path / "a.mtx").write_text(FILES["counts.mtx"])
    assert read_corpus(path).vocabulary == ["1", "2", "3"]
    with pytest.raises(InputError, match="`stop_words` does not apply"):
        read_corpus(path, stop_words=["fig"])


def test_vowpal_wabbit_sums_repeated_word(save):
    assert read_corpus(save("a.vw", "d1 a a:2")).counts.toarray().tolist() == [[3]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("docword.txt", ENTRIES, "three size lines"),
        ("docword.txt", "4\n3\n" + ENTRIES, "three size lines"),
        ("docword.txt", "4\n3\n7\n" + ENTRIES, "do not fit its size lines"),
        ("docword.txt", "4\n3\n5\n" + ENTRIES, "do not fit its size lines"),
        ("docword.txt", "4\n3\n1\n0 0 1\n", "ids start from 1"),
        ("docword.txt", "4\n3\n1\n1 1 2,5\n", "only numbers"),
        ("docword.txt", "999999999999\n3\n6\n" + ENTRIES, "declares 999,999,999,999"),
        ("docword.txt", "4\n3\n999999999999\n" + ENTRIES, "declares 999,999,999,999"),
        ("a.mtx", BANNER + ENTRIES, "size lines"),
        ("a.mtx", "4 3 6\n" + ENTRIES, "banner"),
        ("a.mtx", BANNER + "4 3 1\n1 1 2.5\n", "integers"),
        ("a.mtx", BANNER + "4 3 1\n1 1 -2\n", "negative"),
        ("a.mtx", BANNER + "4 3 1\n1 1 5000000000\n", "above 2,147,483,647"),
        ("a.mtx", BANNER + "5 6 1\n1 1 1\n", "txt has 3"),
        ("a.mtx", BANNER + "4 3 2\n1 1 2 5\n2 2\n", "size lines"),
        ("a.mtx", BANNER + "4 3 1\n1 1 2e-1\n", "integers"),
        ("a.mtx", BANNER + "4 3 1\n1 1\n", "size lines"),
        ("a.ldac", "2 0:1 1:1\n2 0:1\n", "line 2 is not LDA-C"),
        ("a.ldac", "1 0:1\n1 3:1\n", "txt has 3"),
        ("a.ldac", "1 99999999999:1\n", "declares"),
        ("a.vw", "a fig:0.5\n", "integers"),
        ("state", STATE + "3 NA 2 0 fig 2\n", "line 13"),
        ("state", STATE + "3 NA 2 0", "line 13"),
        ("state", STATE + "99999999 NA 0 0 fig 1\n", "declares"),
        ("state.gz", gzip.compress(STATE.encode())[:-20], "truncated"),
        ("a.csv", "", "empty"),
        ("a.txt", "One book, and no more.", "one text"),
        ("a.txt", b"%PDF-1.4\n\xe2\xe3\xcf\xd3\0", "(?i)pdf"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_malformed_file_raises_with_cause(save, name, content, message):
    with pytest.raises(InputError, match=message) as raised:
        read_corpus(save(name, content))
    assert name in str(raised.value)
    assert "\n" not in str(raised.value)


def test_compression_ratio_limit_raises(save):
    with pytest.raises(InputError, match="larger than"):
        read_corpus(save("a.csv.gz", gzip.compress(b"a" * 10**6) * 30))


def test_missing_file_and_empty_directory_raise(tmp_path):
    with pytest.raises(InputError, match="absent"):
        read_corpus(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="no books"):
        read_corpus(tmp_path)


@given(
    arrays(int, (3, 4), elements=st.integers(0, 20) | st.integers(0, 10**7)).filter(np.any),
    st.sampled_from([np.array, sparse.coo_array]),
    st.sampled_from([(int, None), (float, None), (float, 17)]),
)
def test_matrix_market_round_trip(counts, layout, style):
    file = io.BytesIO()
    mmwrite(file, layout(counts.astype(style[0])), precision=style[1])
    assert (parse_matrix_market(file.getvalue().decode()).toarray() == counts).all()


items = st.tuples(st.sampled_from(["a", "я\xa0я", "b:c"]), st.integers(1, 3))


@given(st.lists(st.lists(items, max_size=5), min_size=1, max_size=4).filter(any))
def test_vowpal_wabbit_round_trip(documents):
    lines = ["d " + " ".join(w if n == 1 else f"{w}:{n}" for w, n in line) for line in documents]
    corpus, _ = select_modality(*parse_vowpal_wabbit("\n".join(lines)), None)
    expected = [
        [sum(n for w, n in line if w == v) for v in corpus.vocabulary] for line in documents
    ]
    assert corpus.counts.toarray().tolist() == expected
    assert corpus.counts.sum() == sum(n for line in documents for _, n in line)


spaced = st.text("a1 \xa0я", max_size=6).map(lambda text: f"x{text}y")


@given(st.lists(spaced, min_size=3, max_size=3), st.lists(spaced, min_size=2, max_size=2))
def test_mallet_allows_spaces(vocabulary, names):
    tokens = [(0, 0, 2, 1), (0, 1, 0, 0), (1, 0, 1, 1), (1, 1, 2, 0)]
    lines = [f"{d} {names[d]} {at} {w} {vocabulary[w]} {t}\n" for d, at, w, t in tokens]
    state = parse_mallet_state(STATE_HEADER + "".join(lines))
    assert (state.names, state.vocabulary) == (names, vocabulary)
    assert (state.words.tolist(), state.topics.tolist()) == ([2, 0, 1, 2], [1, 0, 1, 0])


TABLES = {name: text for name, (text, _) in DELIMITED.items() if len(text) < 1000} | JSON


@pytest.mark.parametrize("files", [FILES, TABLES], ids=["formats", "tables"])
@settings(max_examples=350)
@given(st.data())
def test_corrupt_file_raises_only_input_error(tmp_path_factory, files, data):
    text = files[name := data.draw(st.sampled_from(sorted(files)))]
    at = data.draw(st.integers(0, len(text)))
    cut = data.draw(st.sampled_from([0, 1, 3, 9, 999]))
    noise = data.draw(st.text('019 \n\r\t"|:,;-.e\\{[]}я', max_size=4))
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes((text[:at] + noise + text[at + cut :]).encode())
    with suppress(InputError):
        corpus = read_corpus(path, language="none")
        assert corpus.counts.shape == (len(corpus.names), len(corpus.vocabulary))
        assert corpus.counts.data.min() > 0
        assert corpus.metadata is None or len(corpus.metadata) == len(corpus.names)


@pytest.mark.parametrize("line", ["{word}\t{id}", "{id},{word}", "{id} {word}"])
@pytest.mark.parametrize("first", [0, 1])
def test_numbered_vocabulary_sorts_by_id(tmp_path, line, first):
    (tmp_path / "a.uci").write_text("2\n3\n2\n1 1 5\n2 3 7\n")
    ids = {"plum": 2, "fig": 0, "pear": 1}
    lines = [line.format(word=f'"{word}"', id=first + ids[word]) for word in ids]
    (tmp_path / "a.vocab").write_text("\n".join(lines))
    assert read_corpus(tmp_path / "a.uci").vocabulary == ["fig", "pear", "plum"]


def test_mallet_multi_digit_ids():
    lines = [f"190 NA {word} {word} w{word} 1\n" for word in range(120)]
    state = parse_mallet_state(STATE_HEADER + "".join(lines))
    assert state.words.tolist() == list(range(120))
    assert state.counts.sum(axis=1).tolist() == [0] * 190 + [120]
