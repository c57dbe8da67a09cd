"""One spelling for what editions print differently, so that an edition cannot pass for style."""

import re
import unicodedata

import numpy as np

from textdyn.corpus.hyphenation import join_broken_words

# Starts a line that markup declares a heading. `normalise` reduces it to a space.
HEADING_MARK = "\u2060\u2029"

_PICTURE = (
    r"\[(?i:illustration|frontispiece|picture|transcriber)(?:[^\[\]]|\[[^\[\]]*\]){0,2000}+\]"
)
# A terminal's colour code, whose escape character is dropped later, or a page number
_CODE = r"\[(?:(?<=\x1b.)[\d;]*[A-Za-z]|Pg [\divxlc]+\])"
# The underscores of "_un_likely" and "_word_" mark emphasis; that of "health_care" stays.
_EMPHASIS = r"_(?:(?<!\w_)([^\W_]+)_(?=[^\W_]+\b)|(?<![^\W_]_)|(?![^\W_]))"
_ASCII_SPACING = bytes.maketrans(b"\t\n\v\f\r`", b"     '")
_ASCII_DROPPED = bytes([*b"*\x7f", *range(9), *range(14, 32)])
_REPLACEMENTS = {
    **{character: unicodedata.normalize("NFKC", character) for character in "…ﬀﬁﬂﬃﬄſ"},
    **dict.fromkeys([*map(chr, range(0x80, 0xA0)), *"\xad\u200b\u200e\u200f\u2060\ufeff"], ""),
    **dict.fromkeys(
        [*map(chr, range(0x2000, 0x200B)), *"\x85\xa0\u2028\u2029\u202f\u205f\u3000"], " "
    ),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("‘’‚‛‹›´ʼ", "'"),
    "\u2011": "-",
    **dict.fromkeys("\u2012\u2013\u2014\u2015\u2212\u2e3a\u2e3b", "--"),
}
# A hyphen after a space, or several in a row, with the spaces after them
_DASH = rb"-(?:(?<= -)| *-)[- ]*"


def normalise(text: str) -> str:
    """Put a text on one line, with single spaces, straight quotes and " - " for a dash.

    Accents are composed (NFC), and words broken at a line's end are joined. Emphasis marks,
    control characters, colour codes, `[Pg 7]` and `[Illustration: …]` are dropped.

    Examples
    --------
    >>> normalise("“A _well_-\\nknown govern-\\nment—or was. . .”")
    '"A well-known government - or was..."'
    """
    if "[" in text:
        text = re.sub(_PICTURE, " ", re.sub(_CODE, "", text))
    # Old German print has a superscript e for the umlaut.
    text = join_broken_words(unicodedata.normalize("NFC", text.replace("\u0364", "\u0308")))
    if "_" in text:
        text = re.sub(_EMPHASIS, r"\1", text)
    # The remaining steps are twice as fast on UTF-8 bytes as on a str.
    data = b" " + text.encode(errors="replace").translate(_ASCII_SPACING, _ASCII_DROPPED)
    if not text.isascii():
        codes = np.frombuffer(data, np.uint8)
        non_ascii = codes[codes > 127].tobytes().decode()
        for character in filter(non_ascii.__contains__, _REPLACEMENTS):
            data = data.replace(character.encode(), _REPLACEMENTS[character].encode())
    data = re.sub(rb"-(?<! -) +", b"-", re.sub(_DASH, b" - ", data))
    if b"  " in data:
        codes = np.frombuffer(data, np.uint8)
        data = codes[1:][(codes[1:] != ord(" ")) | (codes[:-1] != ord(" "))].tobytes()
    return re.sub(rb"\. (?=\.)", b".", data).strip().decode()
