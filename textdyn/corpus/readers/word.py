"""The body of a Word document (.docx)."""

from zipfile import ZipFile

from textdyn.corpus.decoding import MAX_BOOK_BYTES, check_size
from textdyn.corpus.readers.markup import find_elements, flatten_tree, parse_tree

# Tracked deletions, field codes, ruby readings, and drawings, whose text boxes are stored twice
_NON_TEXT = "del moveFrom instrText rt drawing pict"


def parse_docx(archive: ZipFile) -> str:
    """Return the text of the paragraphs and tables, with tracked changes accepted."""
    check_size(archive.getinfo("word/document.xml").file_size, MAX_BOOK_BYTES)
    root = parse_tree(archive.read("word/document.xml"))
    for hyphen in find_elements(root, "noBreakHyphen"):
        hyphen.text = "-"
    return flatten_tree(root, find_elements(root, _NON_TEXT), "p br cr tab", "none")
