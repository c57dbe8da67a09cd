import bz2

import pytest

from textdyn import InputError, read_text
from textdyn.corpus import load_texts, read_documents
from textdyn.corpus.decoding import decode

PROSE = "The orchard was quiet, and the pickers had gone home for the night. " * 12
RUSSIAN = "Сад затих, и сборщики яблок разошлись по домам до самого утра. " * 6


@pytest.mark.parametrize("phrase", ["the gate\xa0was", "then—no", "1½ miles", "“so”—and"])
def test_sparse_cp1252_is_decoded(phrase):
    text = f"id,text\n1,{PROSE}\n2,{phrase} {PROSE}\n"
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize("encoding", ["windows-1250", "iso-8859-2", "iso-8859-16"])
@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.html", '<html><head><meta charset="{}"></head><body><p>{}</p></body></html>'),
        ("a.htm", '<meta http-equiv="Content-Type" content="text/html; charset={}"><p>{}'),
        ("a.xml", '<?xml version="1.0" encoding="{}"?><TEI><body><p>{}</p></body></TEI>'),
    ],
    ids=["html5", "html4", "tei"],
)
def test_declared_encoding_is_used(tmp_path, name, template, encoding):
    text = PROSE + "Łódź"
    (tmp_path / name).write_bytes(template.format(encoding, text).encode(encoding))
    assert read_text(tmp_path / name) == text


def test_declared_latin1_is_read_as_cp1252(tmp_path):
    (path := tmp_path / "a.html").write_bytes('<meta charset="ISO-8859-1">don’t'.encode("cp1252"))
    assert read_text(path) == "don't"


@pytest.mark.parametrize("level", [1, 5, 9])
def test_bzip2_at_any_level(tmp_path, level):
    (path := tmp_path / "a.txt.bz2").write_bytes(bz2.compress(PROSE.encode(), level))
    assert read_text(path) == PROSE.strip()


def test_encoding_overrides_detection(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(RUSSIAN.encode("cp855"))
    with pytest.raises(InputError, match="`encoding`"):
        read_text(path)
    assert read_text(path, encoding="cp855") == RUSSIAN.strip()
    assert [*load_texts(tmp_path, encoding="cp855").values()] == [RUSSIAN.strip()]
    assert read_documents(tmp_path, encoding="cp855").content == {"a": RUSSIAN.strip()}
    (table := tmp_path / "b.csv").write_bytes("text\nà côté\n".encode("cp850"))
    assert read_documents(table, encoding="cp850").content == {"1": "à côté"}


@pytest.mark.parametrize(("encoding", "cause"), [("cp9999", "unknown"), ("ascii", "byte 0")])
def test_wrong_encoding_raises(encoding, cause):
    with pytest.raises(InputError, match=cause):
        decode(RUSSIAN.encode(), encoding)
