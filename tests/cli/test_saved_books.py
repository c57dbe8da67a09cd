"""Books as people save them, through each verdict's function and its command."""

import json
import textwrap
import unicodedata

import numpy as np
import pytest

from tests.made_up_books import save_epub
from textdyn import InputError, attribute, compare, seams
from textdyn.cli import main

RUSSIAN = (
    "утром мой брат вышел из дома и долго стоял у реки потому что лодка ещё не пришла а вечером "
    "она сказала нам как трудно было ехать по этой старой дороге когда идёт сильный дождь"
)
FRENCH = (
    "le matin mon frère est sorti de la maison et il a déjà regardé près du château où une "
    "fenêtre était fermée mais à côté nous étions très fâchés qu'elle ne soit pas venue"
)


def write(words, author, n_words):
    """Some of the words, in an author's own proportions and with an author's own punctuation."""
    rng = np.random.default_rng(author)
    words = words.split()
    drawn = rng.choice(words, n_words, p=rng.dirichlet(np.ones(len(words))))
    marks = rng.choice([" ", ", ", ". ", '." - "'], n_words, p=rng.dirichlet([20, 2, 2, 1]))
    return "".join(np.char.add(drawn, marks)) + words[0]


def wrap_in(start, end):
    return lambda text: f"Title\n{start}\n\n{text}\n\n{end}\nLicence".encode()


START, END = (f"*** {edge} OF THE PROJECT GUTENBERG EBOOK X ***" for edge in ("START", "END"))
SAVED = {
    **{
        encoding: lambda text, encoding=encoding: text.encode(encoding)
        for encoding in ["utf-8-sig", "utf-16", "cp1251", "koi8-r", "cp1252"]
    },
    "nfd": lambda text: unicodedata.normalize("NFD", text).encode(),
    "wrapped with crlf": lambda text: "\r\n".join(textwrap.wrap(text)).encode(),
    "control characters": lambda text: text.replace(", ", ",\x1a ", 3).encode(),
    "curly quotes": lambda text: text.replace('" - "', "”—“").encode(),
    "two hyphens": lambda text: text.replace(" - ", "--").encode(),
    "gutenberg": wrap_in(START, END),
    "old gutenberg": wrap_in(
        "*** START OF THIS PROJECT GUTENBERG EBOOK A LONG\nTITLE ***\n\nProduced by a volunteer",
        f"End of Project Gutenberg's X\n\n{END}",
    ),
    "tei": lambda text: (
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>About it</teiHeader>'
        f"<text><body><p>{text}</p></body></text></TEI>"
    ).encode(),
}


@pytest.fixture(params=["compare", "attribute", "seams"])
def ask(request, tmp_path, capsys):
    """The numbers that the function and the command give for a file; errors must agree too."""
    name = request.param
    known = tmp_path / "known"
    known.mkdir()
    for author in range(2):
        text = write(RUSSIAN, author, 300) + write(FRENCH, author, 300)
        (known / f"{author}_book.TXT").write_text(text, "utf-8")
    for stray in (".DS_Store", "README.md", "manifest.csv"):
        (known / stray).write_text("no book")
    function, more, numbers = {
        "compare": (
            lambda path: compare([path, known]).scores.iloc[0],
            [known],
            lambda data: data["scores"][0],
        ),
        "attribute": (
            lambda path: attribute(path, known).scores.iloc[0],
            ["--known", known],
            lambda data: list(data[0]["scores"].values()),
        ),
        "seams": (
            lambda path: seams(path, level=0.999).seams[["position", "pvalue"]].stack(),
            ["--level", 0.999],
            lambda data: [seam[key] for seam in data["seams"] for key in ("position", "pvalue")],
        ),
    }[name]

    def call(path):
        status = main([*map(str, [name, path, *more]), "--json"])
        printed = capsys.readouterr()
        if status:
            with pytest.raises(InputError) as raised:
                function(path)
            (line,) = (line for line in printed.err.splitlines() if not line.startswith("Read "))
            assert str(raised.value) in line
            return line
        result = function(path).tolist()
        assert numbers(json.loads(printed.out)) == pytest.approx(result)
        return result

    return call


@pytest.mark.parametrize("form", [*SAVED, "epub"])
def test_a_saved_file_gives_the_clean_result(tmp_path, ask, form):
    words = FRENCH if form == "cp1252" else RUSSIAN
    chapters = [write(words, author, 2100) for author in range(2)]
    clean = tmp_path / "clean.txt"
    saved = tmp_path / "saved"
    text = " ".join(chapters)
    clean.write_text(text, "utf-8")
    if form == "epub":
        save_epub(saved, [f"<p>{chapter}</p>" for chapter in chapters])
    else:
        saved.write_bytes(SAVED[form](text))
    expected = ask(clean)
    assert isinstance(expected, list)
    assert any(expected)
    assert ask(saved) == expected


def test_invalid_input_error_names_cause(tmp_path, ask):
    (tmp_path / "scan.txt").write_bytes(b"%PDF-1.7")
    (tmp_path / "short.txt").write_text("only five words are here")
    (tmp_path / "empty").mkdir()
    lock = '<encryption><CipherReference URI="OPS/part%201.xhtml"/></encryption>'
    save_epub(tmp_path / "locked.epub", ["<p>text</p>"], {"META-INF/encryption.xml": lock})
    causes = {
        "scan.txt": "a PDF",
        "short.txt": "has 5",
        "empty": "no books",
        "locked.epub": "DRM",
    }
    for name, cause in causes.items():
        assert cause in ask(tmp_path / name)
