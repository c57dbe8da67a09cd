"""The prose of a Markdown file."""

import re

from textdyn.corpus.readers.html import parse_html

# YAML or TOML front matter, footnotes, and the references to them
_NON_TEXT = (
    r"(?m)\A(---|\+\+\+)\s*\n(?:#.*\n)*[\w\"' -]+[:=](?s:.*?)^(\1|\.\.\.)\s*$"
    r"|^\[\^\w+\]:.*(\n {2,}.*)*|\[\^\w+\]"
)
# The start tag of an element whose content is dropped or is raw text, with no end tag soon after
_UNCLOSED_TAG = (
    r"(?is)<(?=(title|script|style|template|noscript|iframe|nav|svg|button|select|textarea|xmp"
    r"|plaintext|noembed|noframes|figcaption|rt|rp)\b(?!(?:(?!<\1).)*?</\1>))"
)


def parse_markdown(source: str) -> str:
    """Return the rendered text, without front matter, footnotes or link targets."""
    import mistune

    page = str(mistune.html(re.sub(_NON_TEXT, "", source)))
    return parse_html(re.sub(_UNCLOSED_TAG, "&lt;", page))
