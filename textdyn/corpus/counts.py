"""From texts to the documents × words table of counts that a topic model reads."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from textdyn.base.checks import Array, check_choice, check_integer, check_interval
from textdyn.base.results import Result
from textdyn.corpus.cleaning import clean_text
from textdyn.corpus.labels import normalise_label
from textdyn.corpus.languages import (
    apply_spelling_rules,
    assign_languages,
    get_word_list,
    identify_languages,
    lemmatize_words,
    normalise_letters,
    parse_languages,
    stem_words,
)
from textdyn.corpus.numbering import count_ids
from textdyn.corpus.tokens import Texts, Tokens, split_batches, tokenize, unpack_texts
from textdyn.errors import InputError

WORD_FORMS = ("lemma", "stem", "written")

type Preparation = Mapping[str, Any]

_BATCH_CHARACTERS = 2**24  # Bounds the memory that tokens take.
_MIN_CAPITALISED_SHARE = 0.95  # Of a name's occurrences
_MAX_ACRONYM_RUN = 4
# One letter of an alphabet, an ordinal or decade, or a word in hiragana
_NON_TERM = re.compile(r"[^\u3400-\U0003ffff]|\d+(st|nd|rd|th|s|e|er|ème|o|a|го|й)|[ぁ-ゟ]+")


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(Result):
    """Documents as counts of words.

    Attributes
    ----------
    counts : scipy.sparse.csr_array
        `counts[d, w]` is how often the document `names[d]` uses the word `vocabulary[w]`.
    vocabulary, names : list of str
    languages : tuple of str
        Those whose stop words were dropped, the main one first.
    metadata : pandas.DataFrame or None
        A table's other columns, with a row for each document.
    texts : list of str or None
        The documents' cleaned texts, unless they came as counts.
    reading : str
        One line on what was read.
    preparation : dict or None
        How the texts were counted, for `count_new_texts`. It can be stored as JSON. Its keys are
        "languages", "form", "segmented", "acronyms", "stop_words" (the user's), and "capitalised":
        for each language, the words that were taken for names or German nouns.
    index : pandas.Index or None
        The keys of the mapping, Series or DataFrame that the texts came from.
    n_unknown_tokens : int
        The tokens that `count_new_texts` did not find in its vocabulary.
    """

    counts: sparse.csr_array
    vocabulary: list[str]
    names: list[str]
    languages: tuple[str, ...] = ()
    metadata: pd.DataFrame | None = None
    texts: list[str] | None = None
    reading: str = ""
    preparation: dict[str, Any] | None = None
    index: pd.Index | None = None
    n_unknown_tokens: int = 0


def passages(texts: Texts, *, words: int = 1000) -> dict[str, str]:
    """Cut each text into passages of equal length.

    Parameters
    ----------
    texts : list of str, or mapping of names to str
    words : int, optional
        About how many words a passage has.

    Returns
    -------
    dict of str to str
        The passages, named "text #1", "text #2"… Together they are all of each text.

    Examples
    --------
    >>> passages({"poem": "one two three four"}, words=2)
    {'poem #1': 'one two ', 'poem #2': 'three four'}
    """
    words = check_integer(words, "words")
    names, values = unpack_texts(texts)
    if len(set(names)) < len(names):
        raise InputError(f"texts must have distinct names; got {len(set(names))} for {len(names)}")
    tokens = tokenize(values)
    result = {}
    for index, text in enumerate(values):
        starts = tokens.positions[tokens.get_slice(index)]
        count = max(1, round(len(starts) / words))
        edges = [0, *starts[np.arange(1, count) * len(starts) // count], len(text)]
        for number, (start, stop) in enumerate(pairwise(edges), 1):
            result[f"{names[index]} #{number}"] = text[start:stop]
    return result


def _find_acronyms(tokens: Tokens) -> Array:
    """Return the indices of the `verbatim` tokens that are not part of a phrase in capitals.

    A run of such tokens is a phrase if it is long or has a function word: "WHO IS THERE".
    """
    function_words = get_word_list("english") - get_word_list("english", "acronyms")
    indices = np.flatnonzero(tokens.verbatim)
    words = map(tokens.vocabulary.__getitem__, tokens.ids[indices].tolist())
    run_ids = indices - np.arange(len(indices)) + tokens.offsets.searchsorted(indices, "right")
    _, run_ids, run_lengths = np.unique(run_ids, return_inverse=True, return_counts=True)
    is_phrase = run_lengths > _MAX_ACRONYM_RUN
    is_phrase[run_ids[np.array([word in function_words for word in words], bool)]] = True
    return np.asarray(indices[~is_phrase[run_ids]])


def _count_written_words(
    texts: list[str], languages: Sequence[str], preparation: Preparation
) -> tuple[sparse.csr_array, list[str], list[str]]:
    """Return texts × words, the words, and those that nearly always have a capital.

    An English acronym has a separate column, whose word is prefixed with "@".
    """
    word_ids: dict[str, int] = {}
    blocks = []
    capitalised_ids = []
    for batch in split_batches(apply_spelling_rules(texts, languages), _BATCH_CHARACTERS):
        tokens = tokenize(batch, segmented=preparation.get("segmented", False))
        words = normalise_letters(tokens.vocabulary)
        if "english" in languages[:1]:
            acronyms = _find_acronyms(tokens)
            ids, distinct = pd.factorize(tokens.ids[acronyms])
            tokens.ids[acronyms] = ids + len(words)
            words += ["@" + words[i] for i in distinct]
        columns = np.array([word_ids.setdefault(word, len(word_ids)) for word in words], np.int32)
        blocks.append(count_ids(tokens.ids, tokens.offsets, columns))
        capitalised_ids.append(columns[tokens.ids[tokens.capitalised]])
    for block in blocks:
        block.resize((block.shape[0], len(word_ids)))  # type: ignore[arg-type]
    table = sparse.vstack(blocks, format="csr")
    capital_counts = np.bincount(np.hstack(capitalised_ids), minlength=len(word_ids))
    is_capitalised = capital_counts > _MIN_CAPITALISED_SHARE * table.sum(axis=0)
    return table, list(word_ids), list(compress(word_ids, is_capitalised))


def _map_to_terms(
    words: list[str], languages: Sequence[str], preparation: Preparation
) -> list[str]:
    """Return the term under which each word is counted, or "" if it is dropped."""
    is_current = "acronyms" in preparation  # Models of 0.3.0 keep their lemmas and stop words.
    segmented = preparation.get("segmented", False)
    entries = apply_spelling_rules(preparation["stop_words"], languages)
    user_words = normalise_letters(tokenize(entries, segmented=segmented).vocabulary)
    stop_words = set(user_words).union(*map(get_word_list, languages))
    if segmented:
        stop_words |= get_word_list("chinese", "segmented_stop_words")

    def is_term(word: str) -> bool:
        return word not in stop_words and not _NON_TERM.fullmatch(word)

    terms = inflected = user_words + [word for word in words if is_term(word) and word[0] != "@"]
    if preparation["form"] == "lemma":
        capitalised = set(preparation["capitalised"].get(" ".join(languages), ()))
        lemmas = lemmatize_words(inflected, languages, capitalised, is_current)
        # A lemma may be a stop word; a stem only coincides with one: evening, even.
        terms = [lemma if is_term(lemma) else "" for lemma in lemmas]
    elif preparation["form"] == "stem":
        terms = stem_words(inflected, languages)
    excluded = set(user_words + terms[: len(user_words) * is_current])
    term_by_word = dict(zip(inflected, terms, strict=True))
    terms = [word[1:] if word[0] == "@" else term_by_word.get(word, "") for word in words]
    return ["" if term in excluded else term for term in terms]


def _prepare_texts(texts: Texts, clean: bool) -> Corpus:
    """Return a corpus with the names, index and cleaned texts, and no words yet."""
    names, values = unpack_texts(texts)
    return Corpus(
        sparse.csr_array((len(names), 0)),
        [],
        names,
        texts=list(map(clean_text, values)) if clean else values,
        index=pd.Index(texts.keys()) if isinstance(texts, pd.Series | Mapping) else None,
    )


def _count_terms(corpus: Corpus, preparation: dict[str, Any], vocabulary: list[str]) -> Corpus:
    """Count into `vocabulary`. If it is empty, build it and complete `preparation`."""
    texts = corpus.texts or []
    rows_by_languages = defaultdict(list)
    for row, languages in enumerate(assign_languages(texts, preparation["languages"])):
        rows_by_languages[languages].append(row)

    parts = []
    for languages, rows in rows_by_languages.items():
        batch = [texts[row] for row in rows]
        table, words, capitalised = _count_written_words(batch, languages, preparation)
        # New texts have only the corpus's acronyms, so that "FIGS" is still a form of "fig".
        if vocabulary:
            acronyms = set(preparation.get("acronyms", ()))
            words = [word if word in acronyms else word.lstrip("@") for word in words]
        else:
            preparation["acronyms"] += [word for word in words if word[0] == "@"]
        # In headlines most words have a capital, so it does not indicate a name.
        if not vocabulary and ("german" in languages[:1] or 2 * len(capitalised) < len(words)):
            preparation["capitalised"][" ".join(languages)] = capitalised
        parts.append(
            (np.array(rows, np.int32), table, _map_to_terms(words, languages, preparation))
        )

    vocabulary = vocabulary or sorted({term for _, _, terms in parts for term in terms if term})
    counts = sparse.csr_array((len(texts), len(vocabulary)), dtype=np.int32)
    term_count = 0
    for row_ids, table, terms in parts:
        term_count += table.sum(axis=0) @ np.fromiter(map(bool, terms), bool)
        # Column 0 collects the dropped words. The conversion sums the words of one term.
        columns = (
            pd.Index(vocabulary, dtype=object).get_indexer(pd.Index(terms)).astype(np.int32) + 1
        )
        indices = row_ids.repeat(np.diff(table.indptr)), columns.take(table.indices)
        counts += sparse.csc_array((table.data, indices), (len(texts), len(vocabulary) + 1))[:, 1:]
    return replace(
        corpus,
        counts=counts,
        vocabulary=vocabulary,
        languages=tuple(preparation["languages"]),
        preparation=preparation,
        n_unknown_tokens=int(term_count - counts.sum()),
    )


def _is_segmented(texts: list[str]) -> bool:
    """Whether a space follows at least one in five Chinese or Japanese characters."""
    sample = "\n".join(text[:200] for text in texts[:1000])
    followers = re.findall(r"[ぁ-ゟ\u3400-\u9fff](?=([ ぁ-ゟ\u3400-\u9fff]))", sample)
    return 5 * followers.count(" ") > len(followers)


def count_words(
    texts: Texts,
    *,
    language: str = "auto",
    form: str = "lemma",
    stop_words: Iterable[str] = (),
    min_documents: int = 1,
    max_share: float = 1.0,
    segmented: bool | None = None,
    clean: bool = True,
) -> Corpus:
    """Count the content words of texts, as in §7 of Paper A.

    Parameters
    ----------
    texts : list of str, Series, or mapping of names to str
        A missing value is an empty document.
    language : str, optional
        A name or a code ("russian", "ru"), several ("en,de"), "auto" or "none". The function
        words of each text's language are dropped, and so are single letters.
    form : {"lemma", "stem", "written"}, optional
        The form under which a word is counted.
    stop_words : iterable of str, optional
        Further words to drop, with the other forms of their lemmas or stems.
    min_documents, max_share : optional
        See `filter_words`.
    segmented : bool, optional
        Whether spaces separate Chinese or Japanese words. By default they do if there is at least
        one to every five characters.
    clean : bool, optional
        Whether to apply `cleaning.clean_text`. False saves time on texts from `read_documents`.

    Returns
    -------
    Corpus
        Its vocabulary is sorted. A document left empty keeps its row.

    Examples
    --------
    >>> corpus = count_words(["The cats are on the mats.", "A cat is in a hat."])
    >>> corpus.languages, corpus.vocabulary
    (('english',), ['cat', 'hat', 'mat'])
    >>> corpus.counts.toarray().tolist()
    [[1, 0, 1], [1, 1, 0]]
    """
    corpus = _prepare_texts(texts, clean)
    texts = corpus.texts or []
    preparation = {
        "acronyms": [],
        "languages": identify_languages(texts) if language == "auto" else parse_languages(language),
        "form": check_choice(form, "form", WORD_FORMS),
        "segmented": _is_segmented(texts) if segmented is None else segmented,
        "stop_words": [stop_words] if isinstance(stop_words, str) else list(stop_words),
        "capitalised": {},
    }
    corpus = _count_terms(corpus, preparation, [])
    return filter_words(corpus, min_documents=min_documents, max_share=max_share)


def count_new_texts(
    texts: Texts, vocabulary: Sequence[str], preparation: Preparation, *, clean: bool = True
) -> Corpus:
    """Count further texts exactly as the texts of an earlier corpus were counted.

    A text's row does not depend on the texts that come with it.

    Parameters
    ----------
    texts : list of str, or mapping of names to str
    vocabulary : sequence of str
        The columns, in order. Other words are not counted.
    preparation : mapping
        The earlier corpus's `preparation`.
    clean : bool, optional
        Whether to apply `cleaning.clean_text`. False saves time on texts from `read_documents`.

    Returns
    -------
    Corpus

    Examples
    --------
    >>> old = count_words(["The cats are on the mats.", "A cat is in a hat."])
    >>> count_new_texts(["Hats, dogs, hats"], old.vocabulary, old.preparation).counts.toarray()
    array([[0, 2, 0]], dtype=int32)
    """
    if not preparation:
        raise InputError("`preparation` is empty: the corpus came as counts, so pass counts too")
    return _count_terms(_prepare_texts(texts, clean), dict(preparation), list(vocabulary))


def filter_words(
    corpus: Corpus, *, min_documents: int = 1, max_share: float = 1, stop_words: Iterable[str] = ()
) -> Corpus:
    """Drop a corpus's stop words, and its words of too few or too many documents.

    Parameters
    ----------
    corpus : Corpus
    min_documents : int, optional
        A word is kept if it occurs in at least so many documents…
    max_share : float, optional
        …and in at most this share of them.
    stop_words : iterable of str, optional
        Entries of the vocabulary to drop, in any case.

    Returns
    -------
    Corpus
        With the same rows, even those left empty.

    Examples
    --------
    >>> filter_words(count_words(["fig pear", "fig plum"]), min_documents=2).vocabulary
    ['fig']
    """
    min_documents = check_integer(min_documents, "min_documents")
    max_share = 1 if max_share == 1 else check_interval(max_share, "max_share")
    entries = stop_words if isinstance(stop_words, str) else " ".join(stop_words)
    excluded = set(normalise_label(entries).split())
    frequencies = corpus.counts.count_nonzero(axis=0)
    kept = np.array([normalise_label(word) not in excluded for word in corpus.vocabulary], bool)
    kept &= (frequencies >= min_documents) & (frequencies / max(1, len(corpus.names)) <= max_share)
    if not kept.any():
        raise InputError(
            f"no word is left after dropping numbers and stop words, with `min_documents` "
            f"{min_documents} and `max_share` {max_share}; give more text or relax the filters"
        )
    vocabulary = list(compress(corpus.vocabulary, kept))
    return replace(corpus, counts=corpus.counts[:, kept], vocabulary=vocabulary)
