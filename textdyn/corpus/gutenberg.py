"""Removing Project Gutenberg's header, credits and licence from a book."""

import re

_OF_THE_BOOK = r"\s+of\s+(?:th(?:e|is)\s+)?(?:copyrighted\s+)?project\s+gutenberg"
# Files from before 2002 have the licence in front, and its end is their only mark of the start.
_START = re.compile(
    rf"\*(?:\*\*(?i:\s*start{_OF_THE_BOOK})(?:[^*]{{0,400}}\*\*\*|.*)"
    r"|END\W+THE\s+SMALL\s+PRINT(?:(?s:.{0,200}?)\*END\*|[^*]{0,200}\*))"
)
_END = re.compile(rf"E(?i:nd{_OF_THE_BOOK})")
# A header or licence has no marker at its outer edge. It runs from the project's name for as long
# as its own terms keep recurring.
_TERMS = r"gutenberg|\be-?(?:book|text)s?\b|electronic\s+work|donations|small\s+print|full license"
_NOTICE = re.compile(
    r"(?i)(?:(?:start|end) of )?(?:th(?:e|is) )?(?:copyrighted )?project\s+gutenberg"
    rf"(?:(?s:.{{0,3000}}?)(?:{_TERMS}))*+[^\n*]{{0,80}}"
)
_MIN_WORK_LENGTH = 200  # In characters. Shorter text next to a notice is part of the notice.

_PARAGRAPH = re.compile(r"\s*(.{1,600}$(?:\n[ \t]*\S.{0,80}$){0,9})", re.MULTILINE)
_LINE = re.compile(r"\s*(.{1,600}$)", re.MULTILINE)
_CREDIT = re.compile(
    r"(?i)^(?:(?:this )?e-?(?:text|book) (?:was )?)?(?:produced|prepared|transcribed|scanned) "
    r"(?:by|from)|project\s+gutenberg|pgdp\.net"
)
_MAX_CREDITS_LENGTH = 4000


def unwrap(text: str) -> str:
    """Return the work; or all the works, if files with or without wrapping were joined."""
    if "GUTENBERG" not in text and "Gutenberg" not in text:
        return text
    starts = [0, *(marker.end() for marker in _START.finditer(text))]
    works = []
    for start, stop in zip(starts, [*starts[1:], None], strict=True):
        part = text[start:stop]
        # With no end marker, a part that another follows is a header, perhaps after a work.
        cut = end.start() if (end := _END.search(part)) else 0 if stop else len(part)
        work = part[:cut].rstrip("* ")
        works.append(_strip_credits(work) if start else work)
        works += [
            rest for rest in _NOTICE.split(part[cut:]) if len(rest.strip()) >= _MIN_WORK_LENGTH
        ]
    return "\n".join(works)


def _strip_credits(text: str) -> str:
    """Return `text` without the opening paragraphs in which the transcribers name themselves."""
    head = re.sub(r"\r*\n|\r", "\n", text[:_MAX_CREDITS_LENGTH])
    # Where no blank line separates the paragraphs, each is a line.
    pattern = _PARAGRAPH if re.search(r"\S\s*\n *\n", head) else _LINE
    start = 0
    while (paragraph := pattern.match(head, start)) and _CREDIT.search(paragraph[1]):
        start = paragraph.end()
    return head[start:] + text[_MAX_CREDITS_LENGTH:]
