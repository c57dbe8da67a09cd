"""What the HTML, EPUB and TEI readers share: decoding, parsing, and flattening a tree to text."""

import re
from collections.abc import Iterable
from typing import Any

from lxml import etree

from textdyn.corpus.decoding import decode
from textdyn.corpus.typography import HEADING_MARK
from textdyn.errors import InputError

MAX_TAGS = 5_000_000  # In one file: a million words, each tagged, make half as many.

type Element = Any

# As in browsers, a byte-order mark overrides the declaration, and one of UTF-16 that is readable
# as ASCII is ignored.
_DECLARATION = (
    rb"(?is)(?!\xef\xbb\xbf).{0,2000}?<(?:meta[^>]*charset|\?xml[^>]*encoding)"
    rb"""\s*=\s*["']?(?!utf-?16)(\w[\w-]*)"""
)


def decode_markup(data: bytes, encoding: str | None = None) -> str:
    """Decode HTML or XML as `encoding`, else as it declares, else as chardet detects."""
    if not encoding and (declaration := re.match(_DECLARATION, data)):
        # The HTML standard reads these labels as their superset.
        encoding = re.sub("(?i)^(iso-8859-1|latin1|us-ascii)$", "cp1252", declaration[1].decode())
    return decode(data, encoding)


def parse_tree(data: bytes, *, html: bool = False) -> Element:
    """Return the root element of an XML document, or of an HTML page in UTF-8.

    Internal entities are expanded. lxml rejects external ones, and libxml2 limits expansion.
    """
    if data.count(b"<") > MAX_TAGS:
        raise InputError(f"it has over {MAX_TAGS:,} tags; split it or save it as text")
    if html:
        parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    else:
        parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"its XML is malformed ({error.msg}); fix it or save it as text") from None
    # At its depth limit the HTML parser returns a truncated tree without raising.
    if any(entry.type_name == "ERR_RESOURCE_LIMIT" for entry in parser.error_log):
        raise InputError("its tags are nested too deeply; save it as text")
    return root


def find_elements(root: Element, names: str) -> list[Element]:
    """Return the elements at or under `root`, in any namespace, with one of the spaced `names`."""
    return list(root.iter(*("{*}" + name for name in names.split())))


def flatten_tree(root: Element, dropped: Iterable[Element], blocks: str, headings: str) -> str:
    """Return the text under `root`, without that of the `dropped` elements.

    Blank lines surround the elements named in `blocks` and `headings`, dropped or not, so that
    adjacent words stay apart. A heading is one line that starts with `HEADING_MARK`.
    """
    for element in dropped:
        element.clear(keep_tail=True)
    for block in find_elements(root, blocks + " " + headings):
        block.text = "\n\n" + (block.text or "")
        block.tail = "\n\n" + (block.tail or "")
    for heading in find_elements(root, headings):
        title = " ".join(get_text(heading).split())
        heading.clear(keep_tail=True)
        heading.text = "\n\n" + HEADING_MARK + title
    return get_text(root)


def get_text(element: Element) -> str:
    """Return all the text inside `element`."""
    return str(element.xpath("string()"))
