"""The work's text in a TEI document, after the TEI P5 Guidelines."""

import re
from html.entities import html5

from textdyn.corpus.readers.markup import Element, find_elements, flatten_tree, get_text, parse_tree
from textdyn.errors import InputError

_BLOCKS = """p ab l lg u s sp speaker stage div div1 div2 div3 div4 div5 div6 div7 floatingText
    front body back list item label cell line opener closer dateline salute signed byline trailer
    postscript epigraph argument bibl addrLine titlePart docAuthor docDate space"""
# Additions by an editor, a printer or an encoder, deletions, and the unspoken parts of a play
_NON_TEXT = """note fw figure del surplus desc index interp interpGrp spanGrp witDetail metamark
    listWit rt speaker stage castList"""
# The XML declaration, whose encoding no longer applies; identifiers, which need not be unique
# here; and P4's references to DTD modules, which are not loaded
_UNUSED_SYNTAX = (
    r"""^\s*<\?xml[^>]*>|\sxml:id=("[^"]*"|'[^']*')"""
    r"|<!ENTITY\s+%[^>]*>(\s*%[\w.-]+;)*"
)
# A body inside another is a quoted letter or tale.
_BODIES = "//*[local-name() = 'body'][not(ancestor::*[local-name() = 'body'])]"
_TEXT_INCLUDES = """//*[local-name() = 'include'][not(ancestor::*[local-name() = 'teiHeader'
    or local-name() = 'front' or local-name() = 'back' or local-name() = 'standOff'])]"""
# Marks put into the text: U+2028 ends a printed line, U+FDD0 is a line break inside a word, and
# U+FDD1 is where two tokens touch.
_JOINT = r"(?:[-¬]\s*+)?\ufdd0|\ufdd1"
_BROKEN_WORD = r"[-¬](?<=\w.)[^\S\u2028]*+\u2028\s*+(\w)"


def parse_tei(document: str) -> str:
    """Return the body as edited, without notes; of a play, the spoken words."""
    document = re.sub(_UNUSED_SYNTAX, "", document)
    # Entities such as &mdash; are declared in a DTD, which is not loaded.
    declared = re.findall(r"<!ENTITY\s+(\w+)", document)
    document = re.sub(
        r"&(?!amp;|[lg]t;|quot;|apos;)(\w+);",
        lambda entity: entity[0] if entity[1] in declared else html5.get(entity[0][1:], entity[0]),
        document,
    )
    root = parse_tree(document.encode())
    if root.xpath(_TEXT_INCLUDES):
        raise InputError("its text is partly in other files; join them with xmllint --xinclude")
    bodies = root.xpath(_BODIES) or find_elements(root, "sourceDoc")
    if "tei" not in root.tag.lower() or not bodies:
        raise InputError("it is XML without a TEI <body>; save the book as text")
    if root.xpath("count(/*//*[local-name() = 'TEI' or local-name() = 'TEI.2']) > 1"):
        raise InputError("it is a TEI corpus of several works; save each <TEI> as its own file")
    return "\n\n".join(map(_extract_text, bodies))


def _extract_text(body: Element) -> str:
    _choose_readings(body)
    _add_boundary_marks(body)
    is_play = 2 * len("".join(map(get_text, find_elements(body, "sp")))) > len(get_text(body))
    dropped = find_elements(body, _NON_TEXT + " head trailer" * is_play)
    text = "".join(map(str.strip, re.split(_JOINT, flatten_tree(body, dropped, _BLOCKS, "head"))))
    text = re.sub(_BROKEN_WORD, lambda match: match[1] if match[1].islower() else match[0], text)
    # TEI has tags for emphasis, so an underscore is an encoder's tie between words: Mon_Dieu.
    return text.replace("_", " ")


def _choose_readings(body: Element) -> None:
    """Keep one reading in each <choice> and critical apparatus: the edited one, or the first."""
    for group in find_elements(body, "choice app rdgGrp subst"):
        group.text = None  # These hold elements only, so white space in them is indentation.
        for child in group:
            child.tail = None
    for group in reversed(find_elements(body, "choice app rdgGrp")):
        edited = group.iterchildren("{*}corr", "{*}reg", "{*}expan", "{*}lem")
        nested = group.iterfind("{*}rdgGrp[{*}lem]")
        group[:] = [*edited, *nested, *group.iterchildren("{*}rdg"), *group][:1]


def _add_boundary_marks(body: Element) -> None:
    """Convert line breaks, tagged words and the attributes `break` and `join` to marks."""
    for element in find_elements(body, "lb pb cb"):
        element.text = {"no": "\ufdd0", "yes": "\n"}.get(element.get("break"), "\u2028")
    for element in find_elements(body, "w"):
        element.text = " " + (element.text or "")
    for element in body.xpath(".//*[@join = 'left' or @join = 'both']"):
        element.text = "\ufdd1" + (element.text or "")
    for element in body.xpath(".//*[@join = 'right' or @join = 'both']"):
        element.tail = "\ufdd1" + (element.tail or "")
