"""Joining words that were hyphenated at the end of a line."""

import re

from textdyn.corpus.languages import get_dictionary_codes, get_word_list

_LINE_END_HYPHEN = r"-(?<=[^\W\d_]-)[ \t]*+(?:\r\n?|\n)[ \t]*+(?=([^\W\d_]+))"
_MAX_WORD_LENGTH = 40


def join_broken_words(text: str) -> str:
    """Join "govern-⏎ment", and keep the hyphen of "well-⏎known" and "Anglo-⏎Saxon".

    A hyphen stays before a capital; if the text has the same compound within a line; if both parts
    are dictionary words and their concatenation is not; or if the dictionary has both spellings
    and the first part is one such as "well".
    """
    if "\xad" in text:  # A soft hyphen always breaks a word.
        text = re.sub(r"\xad[ \t]*[\r\n]\s*", "", text)
    text = text.replace("\u2010", "-")
    if "-" not in text or not re.search(_LINE_END_HYPHEN, text):
        return text
    from simplemma import is_known

    # Only a dictionary is chosen here, for each of many short texts, so a set overlap suffices.
    words = set(text[:20_000].lower().split())
    codes = get_dictionary_codes()
    language = max(codes, key=lambda name: len(words & get_word_list(name)))
    heads = get_word_list(language, "compound_heads")
    compounds = set(re.findall(r"-(?<=(\w\w)-)(\w+)", text))

    def replace_hyphen(match: re.Match[str]) -> str:
        start = match.start()
        left = re.split(r"[\W_]", text[max(0, start - _MAX_WORD_LENGTH) : start])[-1]
        right = match[1]
        forms = f"{left}-{right}", left + right, left, right
        is_hyphenated, is_closed, *parts = (is_known(form, codes[language], True) for form in forms)
        is_compound = is_hyphenated and left.lower() in heads if is_closed else all(parts)
        is_compound |= right.istitle() or (left[-2:], right) in compounds
        return "-" if is_compound else ""

    return re.sub(_LINE_END_HYPHEN, replace_hyphen, text)
