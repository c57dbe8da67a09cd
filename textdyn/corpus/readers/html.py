"""The running text of an HTML page or of an EPUB chapter."""

import re
from html import escape

from textdyn.corpus.readers.markup import Element, find_elements, flatten_tree, get_text, parse_tree

# The elements that the HTML standard renders as blocks
_BLOCKS = """address article aside blockquote body br caption center dd details dialog div dl dt
    fieldset figcaption figure footer form header hr legend li main nav ol option p pre section
    summary table td th tr ul"""
_NON_TEXT = """title script style template noscript iframe nav figcaption rt rp svg button select
    textarea"""
_HIDDEN = """//*[@hidden or @aria-hidden = 'true'
    or contains(translate(@style, ' ', ''), 'display:none')
    or contains(translate(@style, ' ', ''), 'visibility:hidden')]"""
# Terms of the EPUB Structural Semantics Vocabulary and of DPUB-ARIA for what surrounds a work
_APPARATUS = (
    r"(^| )(doc-)?(toc|landmarks|lo[it]|page-?list|navigation|index|cover|(half)?titlepage|imprint"
    r"|copyright-page|colophon|noteref|backlink|(foot|end|rear)notes?|note) "
)
_PAGE_NUMBER = r"(?i)\W*(p[ag]*e?\W*)?(\d+|[ivxlc]+)?\W*"  # 7, [Pg xii]


def parse_html(page: str, *, is_contents: bool = False) -> str:
    """Return a page's text, without hidden elements, navigation, page numbers, captions or notes.

    A page that `is_contents` has no text if at least half of it, headings aside, is in links.
    """
    # An HTML parser does not know XHTML's CDATA or <title/>, and may stop at the first </html>.
    page = re.sub(r"(?s)<!\[CDATA\[(.*?)\]\]>", lambda section: escape(section[1]), page)
    page = re.sub(r"<(?!br)(\w+)(\s[^<>]*)?/>", r"<\1\2></\1>", page)
    page = re.sub(r"(?i)</(body|html)\s*>", "\n", page)
    root = parse_tree(page.encode() + b"<p>", html=True)  # An empty page then has a root too.
    if is_contents:
        linked = root.xpath("//a[@href]//text()")
        other = root.xpath("//body//text()[not(ancestor::*[@href or self::h1 or self::h2])]")
        if len(" ".join(other).split()) <= len(" ".join(linked).split()):
            return ""
    apparatus = filter(_is_apparatus, root.iterfind(".//*"))
    dropped = [*find_elements(root, _NON_TEXT), *root.xpath(_HIDDEN), *apparatus]
    return flatten_tree(root, dropped, _BLOCKS, "h1 h2 h3 h4 h5 h6")


def _is_apparatus(element: Element) -> object:
    """Whether `epub:type` or `role` declares that `element` is not part of the work."""
    roles = f"{element.get('epub:type')} {element.get('role')} "
    # A page break is often declared on the paragraph that follows it.
    is_page_number = "pagebreak" in roles and re.fullmatch(_PAGE_NUMBER, get_text(element))
    return is_page_number or re.search(_APPARATUS, roles)
