"""Rewrite textdyn/corpus/english_lemmas.toml, the corrections of simplemma's English lemmas.

Install lemminflect and wordfreq, which only this script needs, and run `python -m tools.lemmas`.
"""

from pathlib import Path

from lemminflect import getAllLemmas
from simplemma import lemmatize
from wordfreq import top_n_list, zipf_frequency

TARGET = Path(__file__).parents[1] / "textdyn/corpus/english_lemmas.toml"
HEADER = """\
# English words for which simplemma gives a non-word or an unlikely lemma, each with a better one.
# Written by `python -m tools.lemmas` from LemmInflect's lexicon (MIT), ranked by wordfreq.
"""
WORD_COUNT = 100_000
MAX_ZIPF_GAP = 1.0  # A factor of 10 in frequency


def get_frequency(word: str) -> float:
    """Return the base-10 logarithm of the word's occurrences in a billion words."""
    return float(zipf_frequency(word, "en"))


def correct_lemma(word: str, lemma: str) -> str:
    """Return `lemma`, unless the lexicon has a better one or it is far rarer than `word`."""
    candidates = {entry.lower() for group in getAllLemmas(word).values() for entry in group}
    best = max(sorted(candidates - {word}) or [word], key=get_frequency)
    if lemma in candidates:
        return best if get_frequency(best) > get_frequency(lemma) + MAX_ZIPF_GAP else lemma
    is_attested = lemma.isalpha() and get_frequency(lemma) > max(0, get_frequency(word) - 0.5)
    return lemma if is_attested and not candidates else best


def main() -> None:
    lines = []
    for word in sorted(top_n_list("en", WORD_COUNT)):
        if word.isascii() and word.isalpha() and (lemma := lemmatize(word, "en").lower()) != word:
            correction = correct_lemma(word, lemma)
            if correction != lemma and correction.isalpha():
                lines.append(f'{word} = "{correction}"\n')
    TARGET.write_text(HEADER + "".join(lines), "utf-8")


if __name__ == "__main__":
    main()
