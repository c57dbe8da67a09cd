"""From texts to word ids, in any alphabet.

A word is a run of letters, combining marks, digits and inner underscores that has a letter.
Chinese characters and hiragana, which are written without spaces, are taken one at a time.
"""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise

import numpy as np
import pandas as pd

from textdyn.base.checks import Array
from textdyn.base.kernels import kernel
from textdyn.base.threads import map_parallel
from textdyn.corpus.numbering import MULTIPLIER
from textdyn.corpus.spelling import normalise_old_russian, normalise_words
from textdyn.errors import InputError

MAX_CHARACTERS = 2**30  # In one text: positions are 32-bit.

type Texts = Mapping[str, str] | Iterable[str]

_BATCH_CHARACTERS = 2**19  # A thread's task; it fits the processor's cache.
# The character table holds a lower-case code point, or 0, with these flags above it.
_CODE_MASK = 0x1FFFFF
_CAPITAL = 0x200000
_OTHER_LETTER = 0x400000
_UNSPACED = 0x800000
_UNSPACED_RANGES = np.r_[0x3040:0x30A0, 0x3400:0xA000, 0xF900:0xFB00, 0x20000:0x323B0]


@dataclass(frozen=True, eq=False, repr=False)
class Tokens:
    """The words of several texts, concatenated.

    Attributes
    ----------
    ids : ndarray of int32
        Each token's index in the vocabulary.
    offsets : ndarray of int64
        Text i has the tokens `offsets[i]:offsets[i + 1]`.
    positions : ndarray of int32
        The index of each token's first character in its text.
    capitalised : ndarray of bool
        Whether each token starts with a capital.
    verbatim : ndarray of bool
        Whether each token is an acronym or a user name: in capitals, or after "@".
    vocabulary : list of str
        The distinct words, in lower case and in order of first use.
    """

    ids: Array
    offsets: Array
    positions: Array
    capitalised: Array
    verbatim: Array
    vocabulary: list[str]

    def get_slice(self, text_index: int) -> slice:
        """Return the slice of one text in the arrays that have an entry for each token."""
        return slice(self.offsets[text_index], self.offsets[text_index + 1])


def get_code_points(text: str) -> Array:
    """Return the characters of `text` as uint32."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@cache
def _build_character_table(bits: int, segmented: bool) -> Array:
    """Map each code point below 2**bits to its lower case and flags, or to 0 outside words."""
    table = np.zeros(0x110000, np.uint32)
    for code in range(min(2**bits, len(table))):
        character = chr(code)
        if character.isalpha() or unicodedata.category(character) in ("Mn", "Mc"):
            lower = character.lower()[0]
            table[code] = ord(lower) | (_OTHER_LETTER if lower == character else _CAPITAL)
        elif character.isdecimal() or "₀" <= character <= "₉":
            table[code] = code
    table[0xFE00:0xFE10] = 0  # Variation selectors are marks, but follow emoji.
    if not segmented:
        table[_UNSPACED_RANGES[table[_UNSPACED_RANGES] > 0]] |= _UNSPACED
    return table


@kernel
def _find_spans(codes: Array, table: Array, hashes: Array, spans: Array) -> int:
    """Fill in each word's 64-bit hash and (start, length, flags), and return the number of words.

    Word boundaries are unpredictable, so the loop does not branch on them: it writes the current
    word at every character, and advances to the next slot when a word ends.
    """
    count = state = np.uint64(0)
    start = 0
    previous = flags = np.int64(0)
    for i in range(len(codes)):
        entry = np.int64(table[codes[i]])
        if codes[i] == 95 and previous and table[codes[i + 1]]:  # An inner underscore
            entry = np.int64(95)
        hashes[count] = state
        spans[0, count] = start
        spans[1, count] = i - start
        spans[2, count] = flags
        continues = (previous != 0) & (entry != 0) & ((previous | entry) < _UNSPACED)
        count += np.uint64((flags > _CODE_MASK) & ~continues)
        start = start if continues else i
        flags = flags * continues | entry
        state = (state * np.uint64(continues) + np.uint64(entry & _CODE_MASK)) * MULTIPLIER
        state ^= state >> np.uint64(32)
        previous = entry
    return int(count)


def _find_words(texts: list[str], segmented: bool) -> tuple[Array, ...]:
    """Return each token's hash, position, length and two flags, and each text's token count."""
    codes = get_code_points(" ".join([*texts, ""]))
    table = _build_character_table(int(codes.max(initial=0)).bit_length(), segmented)
    hashes = np.empty(len(codes), np.uint64)
    spans = np.empty((3, len(codes)), np.int32)
    count = _find_spans(codes, table, hashes, spans)
    starts, lengths, flags = spans[:, :count]
    edges = np.cumsum([0, *(len(text) + 1 for text in texts)], dtype=np.int32)
    sizes = np.diff(starts.searchsorted(edges))
    positions = starts - edges[:-1].repeat(sizes)
    capitalised = table.take(codes.take(starts)) & _CAPITAL > 0
    verbatim = ((flags < _OTHER_LETTER) | (codes.take(starts - 1) == ord("@"))) & (lengths > 1)
    return hashes[:count].copy(), positions, lengths.copy(), capitalised, verbatim, sizes


def unpack_texts(texts: Texts) -> tuple[list[str], list[str]]:
    """Return the names and texts of a mapping, Series or list. A missing value is an empty text."""
    if isinstance(texts, str | bytes | pd.DataFrame) or not isinstance(texts, Iterable):
        raise InputError(f"texts must be a list, Series or mapping of texts; got {type(texts)}")
    names = []
    values = []
    for name, text in texts.items() if hasattr(texts, "items") else enumerate(texts):
        if not isinstance(text, str) and pd.isna(text) is True:
            text = ""
        if not isinstance(text, str) or len(text) > MAX_CHARACTERS:
            raise InputError(f"text {name} must be a str of under 2³⁰ characters; got {text!r:.40}")
        names.append(str(name))
        values.append(text)
    return names, values


def split_batches(texts: list[str], character_count: int) -> list[list[str]]:
    """Split `texts`, in order, into one or more batches of about `character_count` characters."""
    batch_ids = np.cumsum([len(text) + 1 for text in texts]) // character_count
    edges = [0, *np.flatnonzero(np.diff(batch_ids)) + 1, len(texts)]
    return [texts[start:stop] for start, stop in pairwise(edges)]


def tokenize(texts: Texts, *, segmented: bool = False) -> Tokens:
    """Split texts into lower-case words, numbered in one vocabulary.

    Spellings on which editions differ are one word: composed and decomposed accents, ё and е,
    Russian of before and after 1918, and Arabic or Hebrew with and without vowel marks.

    Parameters
    ----------
    texts : list of str, or mapping of names to str
    segmented : bool, optional
        Whether spaces separate the words of Chinese or Japanese text.

    Returns
    -------
    Tokens

    Examples
    --------
    >>> tokens = tokenize(["The cat, the hat.", "Don't emit 20 t of CO2!"])
    >>> tokens.vocabulary
    ['the', 'cat', 'hat', 'don', 't', 'emit', 'of', 'co2']
    >>> tokens.ids[tokens.get_slice(0)].tolist()
    [0, 1, 0, 2]
    """
    texts = [normalise_old_russian(text, hard_sign=" ") for text in unpack_texts(texts)[1]]
    find_words = partial(_find_words, segmented=segmented)
    batches = zip(*map_parallel(find_words, split_batches(texts, _BATCH_CHARACTERS)), strict=True)
    hashes, positions, lengths, capitalised, verbatim, sizes = map(np.hstack, batches)
    offsets = np.r_[0, sizes].cumsum()
    ids, distinct = pd.factorize(hashes, size_hint=2**16)

    # Any one occurrence of a word gives its spelling. Variant spellings then become one word.
    examples = np.empty(len(distinct), np.int64)
    examples[ids] = np.arange(len(ids))
    text_ids = offsets.searchsorted(examples, side="right") - 1
    spans = np.c_[text_ids, positions[examples], lengths[examples]].tolist()
    words = normalise_words(texts[i][start : start + length] for i, start, length in spans)
    word_ids, vocabulary = pd.factorize(np.array(words, object))
    return Tokens(
        word_ids.astype(np.int32)[ids], offsets, positions, capitalised, verbatim, list(vocabulary)
    )
