"""One spelling for what editions and keyboards spell in several ways.

The rules here hold in any text. Those that need its language are in `languages.toml`.
"""

import re
import unicodedata
from collections.abc import Iterable

_OLD_RUSSIAN_LETTERS = str.maketrans("ѣѢіІѳѲѵѴ", "еЕиИфФиИ")
_FINAL_HARD_SIGN = re.compile("[ъЪ](?![\\w\u0300])")  # Bulgarian may stress an inner ъ.
# Hebrew and Arabic vowel marks, the Arabic stretching stroke, and Cyrillic stress marks
_OPTIONAL_MARKS = re.compile(r"[\u0591-\u05c7\u0640\u064b-\u0652\u0670\u0301](?<=[\u0400-\u06ff].)")


def normalise_old_russian(text: str, hard_sign: str = "") -> str:
    """Put Russian of before 1918 in today's letters, and leave any other text as it is.

    The old spelling has ѣ or a final ъ about once in 20 characters. A text with less than one
    in 1,000 only quotes it, and one with more ї and є is Ukrainian, where і must stay.

    Parameters
    ----------
    text : str
    hard_sign : str, optional
        What replaces a final ъ. With a space, every character keeps its index.

    Returns
    -------
    str

    Examples
    --------
    >>> normalise_old_russian("Миръ и вѣра въ Россіи")
    'Мир и вера в России'
    """
    if "ъ" not in text and "ѣ" not in text and "Ъ" not in text:
        return text
    shortened, hard_signs = _FINAL_HARD_SIGN.subn(hard_sign, text)
    is_old = hard_signs + text.count("ѣ") > text.count("ї") + text.count("є") + len(text) / 1000
    return shortened.translate(_OLD_RUSSIAN_LETTERS) if is_old else text


def normalise_words(words: Iterable[str]) -> list[str]:
    """Return `words` in lower case, with composed accents, no optional marks and е for ё."""
    # By way of Σ, since `lower` then gives every word the right one of σ and ς.
    text = " ".join(words).replace("σ", "Σ").replace("ς", "Σ").replace("İ", "i").lower()
    text = unicodedata.normalize("NFC", text).replace("ё", "е")
    # A stroke or mark that starts a word is left, since no word may be empty.
    return _OPTIONAL_MARKS.sub("", text).split()
