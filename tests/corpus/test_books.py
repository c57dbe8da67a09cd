import gzip
import logging
import os
import re
import textwrap
import unicodedata
import zipfile
from contextlib import suppress
from html import escape

import pytest
from hypothesis import given, strategies as st

from tests.made_up_books import page, save_epub
from tests.naive import style as naive
from textdyn import InputError, read_text
from textdyn.corpus import books
from textdyn.corpus.books import get_short_names, load_texts
from textdyn.corpus.gutenberg import unwrap
from textdyn.corpus.readers import epub, html, markup, tei
from textdyn.corpus.typography import normalise

RUSSIAN = "Утром мой брат вышел из дома и долго стоял у реки, потому что лодка ещё не пришла. " * 9
GERMAN = "Über die Brücke gingen fünf müde Männer, die größte Straße war schön und öde. " * 9
CHINESE = "早上我的哥哥走出家门，在河边站了很久，因为渡船还没有来。\n" * 9
FRENCH = "L’été où j’étais à la ferme, mon frère m’a dit qu’il préférait la forêt. " * 9
ENGLISH = "The ferry was late, and we waited on the bank until the evening came. "
SPEECH = "“It’s late,” said Tom. “We won’t go on.” “You don’t know John’s boat.” " + ENGLISH * 9
WORK = "A Tale\n\nIt was late."


@pytest.fixture
def read(tmp_path):
    def save_and_read(content, name="book.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_text(tmp_path / name)

    return save_and_read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((RUSSIAN, name) for name in ["utf-8", "utf-8-sig", "utf-16", "cp1251", "koi8-r"]),
        (GERMAN, "cp1252"),
        (ENGLISH * 4000 + "We sat in the café with my fiancée.", "cp1252"),
        (ENGLISH * 15_000 + "It cost €5.", "cp1252"),
        (RUSSIAN, "cp866"),
        (FRENCH, "mac-roman"),
        (ENGLISH * 4000 + "We sat in the café with my fiancée.", "mac-roman"),
        (ENGLISH * 4000 + "“I don’t know,” she said.", "mac-roman"),
        (ENGLISH * 4000 + RUSSIAN, "cp1251"),
        (RUSSIAN + "Oнa cтoялa y нaшeгo дoмa в нeдoyмeнии.", "koi8-r"),  # Scanned, with Latin
        (CHINESE, "gb18030"),
        (CHINESE, "utf-16"),
    ],
    ids=lambda value: value[:9],
)
def test_read_text_detects_encoding(read, text, encoding):
    assert read(text.replace(". ", ".\r\n").encode(encoding)) == normalise(text)


@pytest.mark.parametrize("offset", [0, 0.5, 1])
@pytest.mark.parametrize(
    "text",
    [RUSSIAN, GERMAN, CHINESE, FRENCH, "A café.", ENGLISH * 4000 + "A café."],
    ids=["Russian", "German", "Chinese", "French", "short", "late accent"],
)
def test_stray_byte_in_utf8_raises_with_offset(read, text, offset):
    head, tail = (
        part.encode() for part in (text[: int(offset * len(text))], text[int(offset * len(text)) :])
    )
    with pytest.raises(InputError, match=f"byte {len(head):,} is not valid utf-8"):
        read(head + b"\xe9 " + tail)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "parts",
    [
        [(RUSSIAN * 30, "cp1251"), (RUSSIAN, "utf-8")],
        [(GERMAN * 30, "cp1252"), ("The café’s door. ", "utf-8")],
        [(SPEECH, "cp1252"), ("We came to Münster.", "utf-8")],
        [(CHINESE * 30, "gb18030"), (CHINESE, "utf-8")],
    ],
    ids=lambda parts: "+".join(encoding for _, encoding in parts),
)
def test_utf8_mixed_with_legacy_is_not_garbled(read, parts, order):
    parts = parts[::order]
    try:
        text = read(b"".join(f"{text}\n\n".encode(encoding) for text, encoding in parts))
    except InputError:
        return
    assert text == normalise(" ".join(text for text, _ in parts))


@pytest.mark.parametrize(
    "damaged",
    [RUSSIAN.encode()[:-3], GERMAN.encode()[:-5]],
    ids=["cut Cyrillic", "cut Latin"],
)
def test_truncated_utf8_raises(read, damaged):
    with pytest.raises(InputError, match="again as UTF-8"):
        read(damaged)


@pytest.mark.parametrize("text", ["A grade of C+AOk- at best.", "<!-- scanned -->\nIt was late."])
def test_plain_text_is_not_parsed_as_markup_or_utf7(read, text):
    assert read(text) == normalise(text)


def test_normalise_composes_accents_and_drops_controls(read):
    assert (
        read(unicodedata.normalize("NFD", RUSSIAN + "\x1a" + GERMAN)) == (RUSSIAN + GERMAN).strip()
    )


@pytest.mark.parametrize(
    "edition",
    [
        '"It\'s a well-known fact--or was..." she said, _finely_.',
        "“It’s a well-known fact—or was…” she said, ﬁnely.",
        "  «It’s a well-\nknown fact –\r\nor was. . .» [Illustration: A [1]\nb]"
        " she\xa0said, fi\xadnely.\n",
    ],
)
def test_normalise_unifies_typography(read, edition):
    assert read(edition) == '"It\'s a well-known fact - or was..." she said, finely.'


@given(st.text("aж-—_. \n", max_size=25).filter(lambda text: not re.search("- *\n", text)))
def test_normalise_matches_naive_and_is_idempotent(text):
    assert normalise(text) == naive.retype(text)
    assert normalise(normalise(text)) == normalise(text)


@given(st.integers(16, 80))
def test_normalise_ignores_line_width(width):
    text = "A well-to-do man--so they said -- came by - at half-past ten. " * 5
    assert normalise(textwrap.fill(text, width)) == normalise(text)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "wrapped",
    [
        WORK,
        f"Header\n*** START OF THE PROJECT GUTENBERG EBOOK A TALE ***\n{WORK}\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK A TALE ***\nLicence",
        "Header\n***START OF THIS PROJECT GUTENBERG EBOOK A VERY\nLONG TALE***\n\n\n"
        f"Produced by Volunteers and\nmore volunteers\n\n{WORK}\n\n"
        "End of Project Gutenberg's A Tale\n\n*** END OF THIS PROJECT GUTENBERG EBOOK ***\nLicence",
        f"Project Gutenberg Etext\n*END*THE SMALL PRINT! FOR ETEXTS*Ver.1*END*\n{WORK}",
        f"{WORK}\n\nEnd of the Project Gutenberg EBook of A Tale\nLicence",
    ],
    ids=["none", "the", "this", "small print", "end only"],
)
def test_unwrap_removes_gutenberg_boilerplate(read, wrapped, line_end):
    assert read(wrapped.replace("\n", line_end)) == "A Tale It was late."


@given(st.text("ab *.\n", max_size=60), st.sampled_from(["THE", "THIS"]))
def test_unwrap_preserves_arbitrary_text(work, article):
    marker = f"*** {{}} OF {article} PROJECT GUTENBERG EBOOK A TALE ***"
    wrapped = f"Header\n{marker.format('START')}\n{work}\n{marker.format('END')}\nLicence"
    assert unwrap(wrapped).strip() == work.strip()


def test_unwrap_keeps_title_after_credit_line(read):
    start = "*** START OF THE PROJECT GUTENBERG EBOOK ***\nProduced by Volunteers\n"
    assert read(f"{start}A Tale\nIt was late.\n") == "A Tale It was late."


def test_unwrap_keeps_concatenated_works(read):
    book = (
        "Head\n*** START OF THE PROJECT GUTENBERG EBOOK ***\n{}\n*** END OF THE PROJECT GUTENBERG\n"
    )
    assert read(book.format("One.") + book.format("Two.")) == "One. Two."


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("kind", ["THE", "THE COPYRIGHTED"])
def test_unwrap_keeps_plain_text_next_to_gutenberg_file(read, kind, order):
    terms = "You may copy this eBook under the terms of the licence below.\n\n" * 9
    wrapped = (
        f"The Project Gutenberg EBook of A Tale\n\n{terms}Title: A Tale\n\n"
        f"*** START OF {kind} PROJECT GUTENBERG EBOOK A TALE ***\n{WORK}\n"
        f"*** END OF {kind} PROJECT GUTENBERG EBOOK A TALE ***\n{terms}Hear about new eBooks.\n"
    )
    plain = ENGLISH * 9 + "\n"
    assert read("".join([plain, wrapped][::order])) == normalise(" ".join([plain, WORK][::order]))


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ('<div class="chapter pagebreak"><p>Spring came.</p></div>', "Spring came."),
        ('<p epub:type="pagebreak">Spring came.</p>', "Spring came."),
        ('<p class="caption">Spring</p><div class="toc imprint">came.</div>', "Spring came."),
        ('<p>Spr<span class="pagenum">[Pg 12]</span>ing</p>', "Spring"),
        ('<img src="a.png"/><p class="caption">A mill</p><p>Spring</p>', "A mill Spring"),
        ("<p>One <![CDATA[two & <three>]]> four</p>", "One two & <three> four"),
        ('<aside epub:type="rearnote">Note</aside><aside>A</aside><footer>b</footer>c', "A b c"),
        ("<p><ruby>川<rp>(</rp><rt>かわ</rt><rp>)</rp></ruby>を見た。</p>", "川を見た。"),
        ('<div epub:type="toc"/><p>One<br/>two</p>', "One two"),
    ],
)
def test_epub_drops_only_declared_apparatus(tmp_path, body, text):
    assert read_text(save_epub(tmp_path / "a.epub", [body])) == text


def test_epub_drops_body_declared_as_notes(tmp_path):
    notes = {"OPS/part 1.xhtml": '<html><body epub:type="endnotes"><p>Note.</p></body></html>'}
    assert read_text(save_epub(tmp_path / "a.epub", ["<p>Story.</p>", ""], notes)) == "Story."


@pytest.mark.parametrize(
    ("first", "text"),
    [
        ("<h1>Contents</h1><p>First half.</p>", "Contents First half. Second half."),
        ('<h1>Contents</h1><p><a href="b.html">Second</a></p>', "Second half."),
    ],
)
def test_epub_drops_contents_page_only_if_links(tmp_path, first, text):
    items = "".join(f'<item id="{n}" href="{n}.html"/><itemref idref="{n}"/>' for n in "ab")
    files = {"OPS/book.opf": f'<package>{items}<reference type="toc" href="a.html"/></package>'}
    files |= {"OPS/a.html": page(first), "OPS/b.html": page("<p>Second half.</p>")}
    assert read_text(save_epub(tmp_path / "a.epub", [], files)) == text


def test_epub_member_names_decode_as_utf8(tmp_path, read):
    package = '<package><item id="a" href="том.html"/><itemref idref="a"/></package>'
    files = {"OPS/book.opf": package, "OPS/######.html": page("<p>Text</p>")}
    data = save_epub(tmp_path / "a.epub", [], files).read_bytes()
    assert read(data.replace(b"######", "том".encode())) == "Text"
    assert "OPS/том.html" not in zipfile.ZipFile(tmp_path / "book.txt").namelist()


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.html", page("<p>One.</p>") + page("<p>Two.</p>"), "One. Two."),
        ("a.html", "<meta charset=utf-8><title>T</title><p>Wind &amp;&nbsp;rain", "Wind & rain"),
        ("a.htm", "Wind <i>and</i> rain", "Wind and rain"),
        ("a.html", "<font>word " * 300, "word " * 299 + "word"),
        ("a.md", "---\ntitle: T\n---\n# One\n\nA **[mill](http://a.example)**.", "One A mill."),
    ],
    ids=["two bodies", "fragment", "no opening tag", "unclosed tags", "Markdown"],
)
def test_html_and_markdown_variants(read, name, content, text):
    assert read(content, name) == text


def test_html_depth_limit_raises(read):
    with pytest.raises(InputError, match="nested too deeply"):
        read("<div>word " * 3000, "a.html")


def test_epub_follows_spine_order(tmp_path):
    chapters = [
        '<h1>One</h1><p><i>I</i>t&nbsp;rained<span epub:type="pagebreak">7</span>.<br/>Hard.</p>',
        '<nav>Back</nav><p><a id="x"/>Café &amp; tea.</p><!-- note --><p>End.</p>',
    ]
    assert (
        read_text(save_epub(tmp_path / "a.epub", chapters))
        == "One It rained. Hard. Café & tea. End."
    )


def test_epub_reads_repeated_spine_item_once(tmp_path):
    hrefs = ["a.html", "a.html#two", "b.html#top"]
    items = "".join(f'<item id="{href}" href="{href}"/>' for href in hrefs)
    spine = "".join(f'<itemref idref="{href}"/>' for href in hrefs)
    guide = '<reference type="toc" href="a.html#contents"/>'
    files = {"OPS/book.opf": f"<package>{items}{spine}{guide}</package>"}
    files |= {"OPS/a.html": page("<p>One.</p>"), "OPS/b.html": page("<p>Two.</p>")}
    assert read_text(save_epub(tmp_path / "a.epub", [], files)) == "One. Two."


@pytest.mark.parametrize(
    "extra",
    [
        '<a role="doc-noteref">1</a>',
        '<span epub:type="footnotes">A note.</span>',
        '<span role="navigation">Next</span>',
        '<span epub:type="frontmatter titlepage">A Tale</span>',
    ],
)
def test_html_drops_declared_notes(read, extra):
    body = f'<div class="titlepage"><h1>One</h1></div><p class="no-caption">Late{extra}.</p>'
    assert read(page(body), "a.html") == "One Late."


@given(st.lists(st.text("aЖ<&>' ", max_size=9), max_size=4))
def test_html_and_tei_round_trip(paragraphs):
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    for text in html.parse_html(page(body)), tei.parse_tei(f"<TEI><body>{body}</body></TEI>"):
        assert text.split() == " ".join(paragraphs).split()


def test_epub_drm_raises_but_font_obfuscation_does_not(tmp_path):
    def save_encrypted(name):
        listing = f'<encryption><CipherReference URI="OPS/{name}"/></encryption>'
        return save_epub(
            tmp_path / "a.epub", ["<p>Open.</p>"], {"META-INF/encryption.xml": listing}
        )

    assert read_text(save_encrypted("font.otf")) == "Open."
    with pytest.raises(InputError, match="DRM"):
        read_text(save_encrypted("part%201.xhtml"))


def test_corrupt_epub_raises_only_input_error(tmp_path, read):
    data = save_epub(tmp_path / "a.epub", ["<p>Open.</p>"]).read_bytes()
    for offset in range(4, len(data), 3):
        with suppress(InputError):
            assert read(data[:offset] + b"\xf7" + data[offset + 1 :]) == "Open."
    with pytest.raises(InputError, match="damaged"):
        read(data[:-40])


def test_size_limits_raise(tmp_path, monkeypatch):
    huge = tmp_path / "huge.txt"
    huge.touch()
    os.truncate(huge, books.MAX_BOOK_BYTES + 1)
    with pytest.raises(InputError, match="larger than"):
        read_text(huge)
    monkeypatch.setattr(epub, "MAX_BOOK_BYTES", 10_000)
    with pytest.raises(InputError, match="larger than 10,000"):
        read_text(save_epub(tmp_path / "a.epub", ["a " * 3000] * 2))
    monkeypatch.setattr(markup, "MAX_TAGS", 100)
    with pytest.raises(InputError, match="over 100 tags"):
        read_text(save_epub(tmp_path / "a.epub", ["<p>a</p>" * 60]))
    with pytest.raises(InputError, match="at most 1 texts"):
        load_texts([huge, "absent.txt"], at_most=1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_tei_reads_body(read, encoding):
    document = f"""<?xml version="1.0" encoding="{encoding}"?>
    <TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>Title</title></teiHeader><text>
    <front><p>Preface</p></front><body><head>Eins</head>
    <p>Müde<note>Gloss</note> <hi>M</hi>änner&mdash;
    <choice><sic>sie</sic><corr>die</corr></choice> gin-
    <lb break="no"/>gen<lb/>heim.<!-- checked --></p><l>a</l><l>b</l>
    </body><back>Index</back></text></TEI>"""
    assert read(document.encode(encoding), "a.xml") == "Eins Müde Männer - die gingen heim. a b"


def test_tei_xinclude_raises(read):
    chapter = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="two.xml"/>'
    with pytest.raises(InputError, match="partly in other files"):
        read(f"<TEI><text><body><p>One.</p>{chapter}</body></text></TEI>".encode(), "a.xml")


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("ent-<lb/>\n<fw>fernt</fw><lb/>\n<pb/>fernt, Nord-<lb/>See", "entfernt, Nord-See"),
        ("ſie mu\u0364<hi>ſſ</hi>¬<lb/>\nten --<lb/>ja", "sie müssten - ja"),
        ('well-<lb break="yes"/>known', "well-known"),
        ('<s><w>We</w><w>did</w>\n<w join="left">n\'t</w></s><s>go</s>', "We didn't go"),
    ],
)
def test_tei_joins_line_breaks_and_tokens(read, body, text):
    assert read(f"<TEI><body><p>{body}</p></body></TEI>", "a.xml") == text


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("a <app><rdg>red</rdg><lem>grey</lem></app> sea", "a grey sea"),
        ("a <app><rdg>red</rdg><rdg>grey</rdg></app> sea", "a red sea"),
        ("<app><rdg>red</rdg><rdgGrp><rdg>tan</rdg><lem>grey</lem></rdgGrp></app>", "grey"),
        ("<choice><!-- seen --><sic>teh</sic><corr>the</corr></choice>", "the"),
        ("<choice><reg>love</reg><orig>loue</orig></choice>", "love"),
        ("ha<choice>\n <sic>u</sic>\n <corr>v</corr>\n</choice>e", "have"),
        ('<w>well</w> <pc join="both">-</pc> <w>known</w>', "well-known"),
        ("c<subst> <del>o</del> <add>a</add> </subst>t", "cat"),
        ("<dateline>Bath</dateline><salute>Sir</salute><signed>Ann</signed>", "Bath Sir Ann"),
        ("Read:<floatingText><front>To</front><body>you</body></floatingText>", "Read: To you"),
        ("one <gap><desc>torn</desc></gap> <index><term>Sums</term></index>two", "one two"),
        ('<w join="right">do</w> <w>n\'t</w><w>go</w><pc>.</pc>', "don't go."),
        (
            "<head>Act 1</head><sp><speaker>A</speaker><l>Mon_Dieu<stage>Aside</stage>non</l></sp>",
            "Mon Dieu non",
        ),
    ],
)
def test_tei_selects_edited_reading(read, body, text):
    assert read(f"<TEI><body>{body}</body></TEI>", "a.xml") == text


@pytest.mark.parametrize("body", ["", "<text><body><p>Once</p></body></text>"])
def test_tei_source_doc_is_fallback(read, body):
    assert read(f"<TEI><sourceDoc><line>Once</line></sourceDoc>{body}</TEI>") == "Once"


def test_tei_expands_internal_entities_within_limit(read):
    declared = '<!ENTITY mr "Mr. Gray"><!ENTITY copy "copy">'
    document = "<!DOCTYPE TEI [{}]><TEI><body>{}</body></TEI>"
    assert read(document.format(declared, "&mr;'s &copy; caf&eacute;")) == "Mr. Gray's copy café"
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(7))
    with pytest.raises(InputError, match="XML is malformed"):
        read(document.format(f'<!ENTITY e0 "word ">{nested}', "&e7;"))


def test_tei_external_entity_raises(read, tmp_path):
    (tmp_path / "other").write_text("private")
    entity = f'<!ENTITY a.b SYSTEM "{(tmp_path / "other").as_uri()}">'
    with pytest.raises(InputError, match="not defined"):
        read(f"<!DOCTYPE TEI [{entity}]><TEI><body><p>Open &a.b;</p></body></TEI>")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.4\n1 0 obj", "a PDF"),
        (b"{\\rtf1 Words}", "RTF"),
        (bytes(range(256)) * 9, "not text"),
        (b"<?xml version='1.0'?><TEI><body>", "XML is malformed"),
        (b"<teiCorpus><TEI><body/></TEI><TEI><body/></TEI></teiCorpus>", "several works"),
        (b"<?xml version='1.0'?><prices/>", "without a TEI"),
        (b"<?xml version='1.0'?><FictionBook><body/></FictionBook>", "without a TEI"),
    ],
)
def test_unsupported_format_raises_with_cause(read, content, cause):
    with pytest.raises(InputError, match=rf"book\.txt.*{cause}"):
        read(content)


def test_directory_excludes_hidden_and_auxiliary_files(tmp_path):
    names = ["a/Book.TXT", "b/Book.TXT"]
    others = [
        ".DS_Store",
        "README.md",
        "README.txt",
        "manifest.csv",
        "._x.txt",
        ".git/x.txt",
    ]
    for name in names + others:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    with suppress(OSError):
        (tmp_path / "a" / "loop").symlink_to(tmp_path)
    texts = load_texts([tmp_path, tmp_path / names[0]])
    assert texts == {str(tmp_path / name): name for name in names}
    assert get_short_names(texts) == ["a/Book", "b/Book"]


def test_directory_logs_skipped_files(tmp_path, caplog):
    text = (ENGLISH * 9).encode()
    readable = {
        "a.md": text,
        "b.txt": text,
        "c.html": text,
        "d.txt.gz": gzip.compress(text),
        "49960": text,
    }
    others = {"e.pdf": b"%PDF-", "program": b"\0", "r.html": b"<th>versions</th><td>textdyn 0.2"}
    for name, content in (readable | others).items():
        (tmp_path / name).write_bytes(content)
    with caplog.at_level(logging.INFO, "textdyn"):
        assert get_short_names(load_texts(tmp_path)) == ["49960", "a", "b", "c", "d"]
        load_texts(tmp_path / "b.txt")
        load_texts({"a": ENGLISH})
    assert [(record.levelname, record.message) for record in caplog.records] == [
        ("WARNING", "Read 5 texts in English; skipped e.pdf, program, r.html"),
        ("INFO", "Read 1 text in English"),
    ]


def test_short_names_escape_undecodable_bytes():
    assert get_short_names(["caf\udce9.txt", "caf\udce8.txt"]) == [r"caf\udce9", r"caf\udce8"]


def test_load_texts_normalises_mapping():
    assert load_texts({"Vol. 1": "“a”\n—b"}) == {"Vol. 1": '"a" - b'}
    assert get_short_names(["Vol. 1", "Vol. 2"]) == ["Vol. 1", "Vol. 2"]


@pytest.mark.parametrize(
    ("sources", "cause"),
    [("absent.txt", "absent.txt"), ([ENGLISH * 99], "mapping"), (7, "mapping"), ({"a": 7}, "str")],
)
def test_invalid_sources_raise(sources, cause):
    with pytest.raises(InputError, match=cause):
        load_texts(sources)
