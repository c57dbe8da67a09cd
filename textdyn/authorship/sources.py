"""Reading the texts of a call, and finding the author and the work of each known text."""

import logging
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from textdyn.authorship.symbols import MIN_WORDS
from textdyn.base.files import PathLike
from textdyn.corpus.books import Sources, log_reading, read_books
from textdyn.corpus.labels import normalise_label
from textdyn.errors import InputError, check_unique

type Texts = Sources | pd.Series[str]
type Known = PathLike | Iterable[PathLike] | Mapping[str, str | Sources] | pd.Series[str]

_SAMPLE = re.compile(r"(.+_.+)_\d{1,3}")  # Author_Title_1, as stylo names the samples of a work
_DATED = re.compile(r"[^_]+_([^_]+)_\d{4}")  # Author_Title_1897, or Given_Surname_1897
_RENAME = "if the first two parts are a full name, join them with a hyphen or use a directory"


class Work(NamedTuple):
    """A text and its author. `title` is its name without directory or suffix."""

    author: str
    name: str
    title: str
    text: str


def parse_author(title: str) -> str:
    """The author of `Author_Title`, or "" for a name of another form."""
    author, _, rest = title.partition("_")
    return author if rest else ""


def merge_labels(labels: Iterable[str]) -> list[str]:
    """Give labels that differ only in case, spacing or Unicode form their first spelling."""
    spellings: dict[str, str] = {}
    return [spellings.setdefault(normalise_label(label), label) for label in labels]


def _is_text(source: object) -> bool:
    """Whether a string is a text. One too short for that is a path, so a typo is reported."""
    return isinstance(source, str) and len(source) >= MIN_WORDS and not Path(source[:4096]).exists()


def _check_full_names(works: list[Work]) -> None:
    """Report `William_McKinley_1897` beside `William_Taft_1909`, which would be one author.

    A title has one year, so a second part that has two is a surname. Otherwise both readings are
    possible, and the documented one is logged.
    """
    dated = [
        (work.author, match[1], work.title)
        for work in works
        if (match := _DATED.fullmatch(work.title)) and parse_author(work.title) == work.author
    ]
    for author, group in pd.DataFrame(dated, columns=[0, 1, 2]).groupby(0):
        if group[1].nunique() > 1:
            message = (
                f"{', '.join(group.drop_duplicates(1)[2])} all read as by {author!r}; {_RENAME}"
            )
            if group[1].nunique() < len(group):
                raise InputError(message)
            logging.getLogger(__name__).warning("%s.", message)


def _join_samples(works: list[Work]) -> list[Work]:
    """One work for each run of samples, with each author's name in one spelling."""
    groups: dict[tuple[str, object], list[Work]] = {}
    for index, (author, work) in enumerate(
        zip(merge_labels(w.author for w in works), works, strict=True)
    ):
        sample = _SAMPLE.fullmatch(work.title)
        groups.setdefault((author, normalise_label(sample[1]) if sample else index), []).append(
            work
        )
    joined = []
    for (author, _), samples in groups.items():
        first, *rest = sorted(samples, key=lambda work: (len(work.title), work.title))
        name = (
            first.name.replace(first.title, first.title.rpartition("_")[0]) if rest else first.name
        )
        joined.append(Work(author, name, first.title, " ".join(w.text for w in (first, *rest))))
    return joined


class Reader:
    """Reads each argument of a call, and then logs in one line what was read."""

    def __init__(self) -> None:
        self._files: dict[str, str] = {}
        self._skipped_files: list[str] = []

    def _read_texts(self, sources: Texts) -> dict[str, str]:
        texts, skipped_files = read_books(sources := _to_mapping(sources))
        self._files |= {} if isinstance(sources, Mapping) else texts
        self._skipped_files += skipped_files
        return texts

    def read_unlabelled(self, sources: Texts) -> list[Work]:
        """Texts whose authors are unknown."""
        return [Work("", name, name, text) for name, text in self._read_texts(sources).items()]

    def read_references(self, sources: Known | None, others: list[Work]) -> list[Work]:
        """Reference works, without the texts and the authors of `others`."""
        if sources is None:
            return []
        texts = {work.text for work in others}
        authors = {normalise_label(work.author) for work in others}
        works = [
            work
            for work in self.read_works(sources, is_reference=True)
            if work.text not in texts and normalise_label(work.author) not in authors
        ]
        if not works:
            raise InputError("reference has no text by another author; add some or leave it out")
        return works

    def _read_author(self, author: str, name: str, source: str | Sources) -> list[Work]:
        if isinstance(source, list | tuple):
            parts = (self._read_author(author, f"{name} {n}", s) for n, s in enumerate(source, 1))
            return [work for part in parts for work in part]
        is_text = _is_text(source)
        texts = self._read_texts({name: str(source)} if is_text else source)
        return [Work(author, n, n if is_text else Path(n).stem, text) for n, text in texts.items()]

    def read_works(self, sources: Known, *, is_reference: bool = False) -> list[Work]:
        """Works by author. A reference text that names no author gets an author of its own."""
        works = []
        if isinstance(sources := _to_mapping(sources), Mapping):
            for key, source in sources.items():
                author = _is_text(source) and parse_author(str(key))
                if not (found := self._read_author(author or str(key), str(key), source)):
                    raise InputError(f"the author {key!r} has no texts; add some or remove the key")
                works += found
        else:
            root = Path(sources).expanduser() if isinstance(sources, str | os.PathLike) else None
            for name, text in self._read_texts(sources).items():
                path = Path(name)
                parents = path.expanduser().relative_to(root).parts[:-1] if root else ()
                author = parents[0] if parents else parse_author(path.stem)
                if not (author or is_reference):
                    raise InputError(
                        f"cannot tell who wrote {name}: put it in a directory named after its "
                        "author, or name it Author_Title"
                    )
                works.append(Work(author or name, name, path.stem, text))
            for path in root.glob("[!._]*/") if root and not is_reference else ():
                if all(work.author != path.name for work in works):
                    raise InputError(f"the author {path.name!r} has no texts in {path}")
        _check_full_names(works)
        return _join_samples(works)

    def log(self) -> None:
        """Log how many files were read, and which were skipped."""
        if self._files:
            log_reading(self._files, self._skipped_files)


def _to_mapping[T](sources: T | pd.Series[str]) -> T | dict[str, str]:
    if not isinstance(sources, pd.Series):
        return sources
    check_unique(map(str, sources.index))
    return {str(name): text for name, text in sources.items()}
