"""Files as people really save them give the clean file's result, through every command."""

import json
import textwrap
import unicodedata

import pytest

from tests.made_up_books import save_epub
from textdyn.cli import main
from textdyn.corpus.catalogue import load_series

FRENCH = " We met at the café, near the château, and her fiancée's naïve reply was - yes."
START = "Header\n*** START OF THIS PROJECT GUTENBERG\nEBOOK ***\n\nProduced by Volunteers\n\n"
END = "\n\nEnd of Project Gutenberg's Tale\n*** END OF THIS PROJECT GUTENBERG EBOOK ***\nLicence"
COMMANDS = {
    "profile": ["profile", "."],
    "topics": ["topics", ".", "--passages=500", "--topics=2", "--sweeps=3"],
    "compare": ["compare", "."],
}


@pytest.fixture(scope="module")
def directories(tmp_path_factory):
    clean, variant = (tmp_path_factory.mktemp(name) for name in ("clean", "variant"))
    texts = [text[:45_000].rsplit(" ", 1)[0] + FRENCH for text in load_series("presidents").text]
    for name, text in zip("abcde", texts, strict=False):
        (clean / f"{name}.txt").write_bytes(text.encode())
    typeset = texts[0].replace("'", "’").replace(" - ", "—")
    (variant / "a.TXT").write_bytes(typeset.encode("cp1252"))
    wrapped = START + textwrap.fill(texts[1].replace(" - ", "--")) + END
    (variant / "b.txt").write_bytes(wrapped.replace("\n", "\r\n").encode("utf-16"))
    (variant / "c.txt").write_text(unicodedata.normalize("NFD", texts[2]) + "\x1a", "utf-8-sig")
    save_epub(variant / "d.epub", [f"<p>{part}</p>" for part in textwrap.wrap(texts[3], 20_000)])
    (variant / "e.xml").write_text(f"<TEI><body><p>{texts[4]}</p></body></TEI>", "utf-8")
    for name in (".DS_Store", "README.md", "manifest.csv"):
        (variant / name).write_text("Not a book")
    return clean, variant


@pytest.mark.parametrize("command", COMMANDS)
def test_commands_ignore_file_format(directories, command, monkeypatch, capsys):
    results = []
    for directory in directories:
        monkeypatch.chdir(directory)
        assert main([*COMMANDS[command], "--json"]) == 0
        results.append(json.loads(capsys.readouterr().out) | {"texts": None})
    assert results[0] == results[1]


@pytest.mark.parametrize("command", COMMANDS)
def test_commands_name_unreadable_book(tmp_path, command, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    listing = '<encryption><CipherReference URI="OPS/part%201.xhtml"/></encryption>'
    save_epub(tmp_path / "b.epub", ["<p>Locked.</p>"], {"META-INF/encryption.xml": listing})
    (tmp_path / "a.txt").write_text("%PDF-1.7")
    for cause in ("a.txt: it is a PDF", "b.epub: it is locked with DRM"):
        assert main(COMMANDS[command]) == 1
        assert cause in capsys.readouterr().err
        (tmp_path / "a.txt").write_text("Words.")


STATE = "#doc source pos typeindex type topic\n#alpha : 1 1\n#beta : 1\n"


@pytest.mark.parametrize(
    ("name", "content", "sizes"),
    [
        ("a.vw", "d1 a a:2\nd2 b", (2, 2, 4)),
        ("state", STATE + "0 my files/a 0 0 a\xa0b 0\n1 my files/b 0 1 c 1\n", (2, 2, 2)),
        ("a.csv", '\ufeffFruit;\n\nid;text\n1;"fig\npear"\n2;kiwi\n3;fig pear\n', (3, 2, 4)),
    ],
    ids=["repeated word", "spaces", "spreadsheet"],
)
def test_topics_counts_format_variants(tmp_path, capsys, name, content, sizes):
    (tmp_path / name).write_bytes(content.encode())
    assert main(["topics", str(tmp_path / name), "--topics=1", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["n_documents"], result["n_words"], result["n_tokens"]) == sizes


@pytest.mark.parametrize("name", ["docword.txt", "a.mtx"])
def test_topics_requires_size_lines(tmp_path, capsys, name):
    (tmp_path / name).write_text("1 1 2\n1 2 1\n2 2 3\n")
    assert main(["topics", str(tmp_path / name)]) == 1
    assert "size line" in capsys.readouterr().err
