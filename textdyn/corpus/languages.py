"""Which languages a text is in, and its words' lemmas and stems. Nothing is downloaded.

A language is known by its function words, which are about half of running text. What is particular
to each language is data, in `languages.toml`.
"""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import cache
from itertools import compress

import numpy as np
import Stemmer

from textdyn.base.checks import Array, check_choice
from textdyn.corpus.function_words import LANGUAGE_DATA, read_table
from textdyn.corpus.numbering import count_ids
from textdyn.corpus.tokens import Texts, tokenize, unpack_texts

CODES = {name: data["code"] for name, data in LANGUAGE_DATA.items() if "code" in data}

_MIN_SHARE = 0.05  # Of all tokens, for the function words that a language adds
_MIN_DISTINCT = 5  # Fewer function words are shared by chance...
_SHORT_TEXT_SHARE = 0.25  # ...unless they are this much of the text, as in a sentence or two.
# With fewer words than this, searching a packed dictionary is quicker than unpacking it.
_MIN_WORDS_TO_UNPACK = 15_000
_GREEK_ACCENTS = str.maketrans("αεηιουω", "άέήίόύώ")
_DIGIT_OR_UNDERSCORE = re.compile(r"[\d_]")
_STOP_LISTS = ("function_words", "more_stop_words")


@cache
def get_word_list(language: str, *keys: str) -> frozenset[str]:
    """Return the union of a language's lists in `languages.toml`; by default, its stop words."""
    lists = (LANGUAGE_DATA[language].get(key, "") for key in keys or _STOP_LISTS)
    return frozenset(" ".join(lists).split())


def parse_languages(names: str) -> list[str]:
    """Return the languages in a string of names or codes such as "english, de", or in "none"."""
    name_of = {code: name for name, code in CODES.items()}
    entries = [] if names == "none" else re.split(", *", str(names).lower())
    return [check_choice(name_of.get(name, name), "language", CODES) for name in entries]


def _match_words(words: Sequence[str], languages: Collection[str]) -> Array:
    """Return a words × languages table of whether the word is evidence for the language."""
    evidence = np.zeros((len(words), len(languages)), bool)
    for column, language in enumerate(languages):
        evidence[:, column] = list(map(get_word_list(language).__contains__, words))
        if letters := LANGUAGE_DATA[language].get("own_letters"):
            evidence[:, column] |= np.array([bool(re.match(letters, word)) for word in words], bool)
    return evidence


def detect_languages(
    words: Sequence[str], counts: Array, min_share: float = _MIN_SHARE
) -> list[str]:
    """Return the languages whose stop words are over `min_share` of the `counts` of `words`.

    First comes the language that explains most tokens, then the one that explains most of the rest.
    """
    frequent_ids = counts.argsort(kind="stable")[-2000:]
    names = list(LANGUAGE_DATA)
    evidence = _match_words([words[word] for word in frequent_ids], names)
    found: list[str] = []
    while True:
        shares = counts[frequent_ids] @ evidence / max(1, counts.sum())
        best = int(shares.argmax())
        is_decisive = (
            not found and shares[best] >= _SHORT_TEXT_SHARE and sum(shares == shares[best]) == 1
        )
        if shares[best] <= min_share or evidence[:, best].sum() < (
            2 if is_decisive else _MIN_DISTINCT
        ):
            return [name for name in found if name in CODES]
        found.append(names[best])
        evidence &= ~evidence[:, [best]]


def identify_languages(texts: Texts) -> list[str]:
    """Detect the languages of some texts, from a sample of at most 400,000 characters.

    Parameters
    ----------
    texts : list of str, or mapping of names to str

    Returns
    -------
    list of str
        The languages' names, the main one first. Empty if none was found.

    Examples
    --------
    >>> identify_languages(["Il pleut sur la ville, et nous ne sortons pas."])
    ['french']
    """
    values = unpack_texts(texts)[1]
    sample = [values[i] for i in np.random.default_rng(0).permutation(len(values))[:1000]]
    half_width = 200_000 // max(1, len(sample))  # From the middle, since front matter is untypical
    tokens = tokenize(
        text[max(0, len(text) // 2 - half_width) :][: 2 * half_width] for text in sample
    )
    return detect_languages(tokens.vocabulary, np.bincount(tokens.ids))


def assign_languages(texts: list[str], languages: Sequence[str]) -> list[tuple[str, ...]]:
    """Return which of a corpus's `languages` apply to each text, judged from it alone.

    So the German list does not take "war" and "die" from the English texts. A language in
    another script than the text's can do no such harm, and applies to any quotation.
    """
    if len(languages) < 2:
        return [tuple(languages)] * len(texts)
    tokens = tokenize(texts)
    table = count_ids(tokens.ids, tokens.offsets, np.arange(len(tokens.vocabulary)))
    evidence = _match_words(tokens.vocabulary, languages)
    scores = table @ evidence
    mains = scores.argmax(axis=1)
    applies = scores == scores.max(axis=1, keepdims=True)
    for main in range(len(languages)):
        # A second language must explain words that the main one does not.
        rest = evidence & ~evidence[:, [main]]
        rows = table[mains == main]
        frequent = rows @ rest > _MIN_SHARE * rows.sum(axis=1)[:, None]
        applies[mains == main] |= frequent & (rows.sign() @ rest >= _MIN_DISTINCT)

    @cache
    def sort_languages(main: int, *flags: bool) -> tuple[str, ...]:
        found = dict.fromkeys([languages[main], *compress(languages, flags)])
        return (
            *found,
            *(name for name in languages if _get_script(name) not in map(_get_script, found)),
        )

    return [sort_languages(main, *row) for main, row in zip(mains, applies.tolist(), strict=True)]


def _get_script(language: str) -> str:
    return str(LANGUAGE_DATA[language].get("script", "latin"))


def apply_spelling_rules(texts: list[str], languages: Sequence[str]) -> list[str]:
    """Apply the spelling rules of the first of `languages` in each script."""
    for language in {_get_script(name): name for name in reversed(languages)}.values():
        for pattern, replacement in LANGUAGE_DATA[language].get("spelling", ()):
            texts = [re.sub(pattern, replacement, unicodedata.normalize("NFC", t)) for t in texts]
    return texts


def normalise_letters(words: list[str]) -> list[str]:
    """Return `words` in lower case, without ligatures or other variants of their letters."""
    text = unicodedata.normalize("NFKC", "\n".join([*words, ""])).lower()
    return text.replace("ʼ", "'").replace("ё", "е").splitlines()


def get_dictionary_codes() -> dict[str, str]:
    """Return the code of each language that simplemma has a dictionary for."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return {name: code for name, code in CODES.items() if code in SUPPORTED_LANGUAGES}


def lemmatize_words(
    words: list[str], languages: Sequence[str], capitalised: Collection[str], corrected: bool
) -> list[str]:
    """Return each word's dictionary form, in the first of `languages` that knows the word.

    `capitalised` are the words that nearly always have a capital. If `corrected`, the entries of
    `english_lemmas.toml` override simplemma's.
    """
    import simplemma

    if not (codes := tuple(filter(None, map(get_dictionary_codes().get, languages)))):
        return words
    low_memory = len(words) < _MIN_WORDS_TO_UNPACK
    strategy = simplemma.strategies.DefaultStrategy(low_memory=low_memory)
    lemmatiser = simplemma.Lemmatizer(0, lemmatization_strategy=strategy)  # No word repeats.
    capitals = LANGUAGE_DATA[languages[0]].get("capitals")
    protected = {word for name in languages for word in get_word_list(name, "not_lemmatised")}
    corrections = read_table("english_lemmas.toml") if corrected and codes[0] == "en" else {}

    def lemmatize_word(word: str) -> str:
        is_name = capitals == "name" and word in capitalised  # United is not a form of unite.
        if is_name or word in protected or _DIGIT_OR_UNDERSCORE.search(word):
            return word
        if capitals == "noun" and word in capitalised:
            word = word.title()  # Haus is not a form of hausen.
        if "el" in codes:  # Capitals have no accent, so try it on each vowel.
            variants = (
                word[:i] + word[i].translate(_GREEK_ACCENTS) + word[i + 1 :]
                for i in range(len(word))
            )
            word = next(
                (v for v in [word, *variants] if simplemma.is_known(v, "el", low_memory)), word
            )
        return corrections.get(word) or lemmatiser.lemmatize(word, codes)

    return normalise_letters(apply_spelling_rules(list(map(lemmatize_word, words)), languages))


def stem_words(words: list[str], languages: Sequence[str]) -> list[str]:
    """Return each word's Snowball stem in the main language."""
    supported = sorted(CODES.keys() & Stemmer.algorithms())
    main = check_choice(next(iter(languages), "none"), "language, for stemming,", supported)
    return list(Stemmer.Stemmer(main, 0).stemWords(words))  # No cache: no word repeats.
