"""The normalisation that every text gets before its words are counted."""

import html
import json
import re

from textdyn.corpus.gutenberg import unwrap
from textdyn.corpus.typography import normalise

# An attribute has a value or is a common boolean one, so "n<k and p>q" is not a tag.
_ATTRIBUTES = (
    r"""(?:\s+(?:[\w:-]+=(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+)"""
    r"|alt|async|checked|controls|defer|disabled|hidden|nowrap|selected|allowfullscreen))*\s*/?>"
)
_INVISIBLE_ELEMENT = (
    r"(?is)<(?:!--(?:(?!<!--).)*?-->|!doctype[^<>]*>|(?=script|style|\w+\s[^<>]*?"
    r"(?:display:\s*none|(?<=\s)hidden[\s=>]))(\w+)\b(?:(?!<\1\b).){0,200000}?</\1>)"
)
_INLINE_TAG = r"(?i)</?(?:[abiu]|em|strong|span|font|su[bp])" + _ATTRIBUTES
_TAG = r"</?[A-Za-z][\w:]*" + _ATTRIBUTES
# A link ends at white space, or where Chinese or Japanese text resumes.
_LINK = (
    r"(?<![A-Za-z\d.@+-])(?:(?i:(?:https?|ftp)://|www\.)"
    r"|[A-Za-z\d._+-]{1,64}@[A-Za-z\d-]+\.[a-z]"
    r"|(?:[A-Za-z\d-]{1,63}\.){1,5}(?:(?:com|org|net|edu|gov|co\.uk)\b|[a-z]{2,6}/))"
    r"[^\s<>\u3000-\u9fff\uff00-\uffef]*|(?i:https?://)\S*"
)
# What every link contains. It starts with a literal, so it is far faster to search for.
_LINK_HINT = r"\.(?:(?:com|org|net|edu|gov|co)\b|[a-z]{2,6}/|(?<=(?i:www)\.))"
# Python's and JSON's escapes, but not LaTeX's commands or a drive's path
_WHITESPACE_ESCAPE = r"\\(?<!\b[A-Z]:\\)(?:n(?!(?:u|eq?|abla|ot|ewline)\b)|[rt](?![a-z]))"
_CHARACTER_ESCAPES = r"((?:\\x[\da-f]{2})+)|(?:\\u[\da-fA-F]{4})+"
_ACRONYM_STOP = r"\.(?<=\b[A-Z]\.)(?=[A-Z]\.)"  # U.S. is US.


def clean_text(text: str) -> str:
    """Drop HTML markup, links and backslash escapes from a text, and `normalise` it.

    Examples
    --------
    >>> clean_text("<p>Wind &amp; rain</p> www.example.org/weather")
    'Wind & rain'
    """
    if text in ("NA", "#N/A"):  # R's and Excel's missing values
        return ""
    text = unwrap(text)
    if "\\" in text:
        text = re.sub(_CHARACTER_ESCAPES, _decode_escapes, re.sub(_WHITESPACE_ESCAPE, "\n", text))
    if "&" in text:
        text = html.unescape(re.sub("&(amp;)+", "&", text))
    if "<" in text:
        text = re.sub(_TAG, " ", re.sub(_INLINE_TAG, "", re.sub(_INVISIBLE_ELEMENT, " ", text)))
    if "://" in text or "@" in text or re.search(_LINK_HINT, text):
        text = re.sub(_LINK, " ", text)
    return normalise(re.sub(_ACRONYM_STOP, "", text))


def _decode_escapes(match: re.Match[str]) -> str:
    if match[1]:
        return bytes.fromhex(match[1].replace("\\x", "")).decode(errors="replace")
    return str(json.loads(f'"{match[0]}"'))
