"""The chapters of an EPUB in reading order, after the EPUB 2.0.1 and 3.3 specifications."""

import posixpath
import unicodedata
from urllib.parse import unquote, urldefrag
from zipfile import ZipFile

from textdyn.corpus.decoding import MAX_BOOK_BYTES, check_size
from textdyn.corpus.readers.html import parse_html
from textdyn.corpus.readers.markup import decode_markup, find_elements, parse_tree
from textdyn.errors import InputError


def _resolve_href(href: str, directory: str = "") -> str:
    path = posixpath.normpath(posixpath.join(directory, unquote(urldefrag(href).url)))
    return unicodedata.normalize("NFC", path.lstrip("/"))


def parse_epub(archive: ZipFile) -> str:
    """Return the text of the linear spine, without navigation."""
    members = {unicodedata.normalize("NFC", info.filename): info for info in archive.infolist()}

    def read_members(*names: str) -> list[bytes]:
        check_size(sum(members[name].file_size for name in names), MAX_BOOK_BYTES)
        return [archive.open(members[name]).read(MAX_BOOK_BYTES) for name in names]

    container = parse_tree(*read_members("META-INF/container.xml"))
    package_path = _resolve_href(container.xpath("string(//@full-path)"))
    package = parse_tree(*read_members(package_path))
    directory = posixpath.dirname(package_path)
    items = {item.get("id"): item for item in find_elements(package, "item")}
    spine = dict.fromkeys(
        _resolve_href(items[identifier].attrib["href"], directory)
        for identifier in package.xpath("//*[not(@linear = 'no')]/@idref")
        if not items[identifier].get("media-type", "").startswith("image/")
    )
    # Many books without DRM list their fonts as encrypted.
    if "META-INF/encryption.xml" in members:
        encrypted = parse_tree(*read_members("META-INF/encryption.xml")).xpath("//@URI")
        if spine.keys() & map(_resolve_href, encrypted):
            raise InputError("it is locked with DRM; use a DRM-free copy")
    hrefs = package.xpath("//*[@type = 'toc' or contains(@properties, 'nav')]/@href")
    contents = {_resolve_href(href, directory) for href in hrefs}
    return "\n\n".join(
        parse_html(decode_markup(page), is_contents=name in contents)
        for name, page in zip(spine, read_members(*spine), strict=True)
    )
