"""HathiTrust's Extracted Features: the unordered token counts of each page of a scanned volume."""

import bz2
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from textdyn.base.checks import Array
from textdyn.base.files import PathLike
from textdyn.base.streams import Seed, make_generator
from textdyn.corpus.decoding import MAX_BOOK_BYTES, read_bytes, wrap_read_errors
from textdyn.corpus.typography import normalise
from textdyn.errors import InputError

PAGE_COUNT_SUFFIX = re.compile(r"(?i)\.json(\.bz2)?$")
MAX_VOLUME_TOKENS = 20_000_000

_BANNER_BYTES = 2**16
# The Penn Treebank's escapes, and its stems of "can't", "won't" and "shan't", as printed
_PRINTED_FORMS = {
    **dict.fromkeys(["``", "''"], '"'),
    **dict.fromkeys(["-LRB-", "-LSB-", "-LCB-"], "("),
    **dict.fromkeys(["-RRB-", "-RSB-", "-RCB-"], ")"),
    **{"n't": "'t", "ca": "can", "wo": "won", "sha": "shan"},
}
# Punctuation and clitics take no leading space, so that a page keeps its length in characters.
_UNSPACED_TOKEN = re.compile(r"\W+|'\w{1,2}")


@dataclass(frozen=True, eq=False, repr=False)
class PageCounts:
    """The result of `read_page_counts`.

    Attributes
    ----------
    counts : scipy.sparse.csr_array
        A row for each page, and a column for each token.
    vocabulary : list of str
        The tokens, sorted, with their case and punctuation.
    pages : ndarray
        Each row's sequence number in the scan, which is not the printed page number.
    volume_id : str
        HathiTrust's identifier, such as "mdp.39015013390722".
    metadata : dict
        The file's bibliographic record, with keys such as "title" and "pubDate".
    """

    counts: sparse.csr_array
    vocabulary: list[str]
    pages: Array
    volume_id: str
    metadata: Mapping[str, object]

    def select_pages(self, first: int, last: int) -> PageCounts:
        """Return the pages whose sequence numbers are from `first` to `last`, inclusive."""
        rows = np.flatnonzero((first <= self.pages) & (self.pages <= last))
        if not len(rows):
            raise InputError(f"{self.volume_id} has no page from first={first} to last={last}")
        return replace(self, counts=self.counts[rows], pages=self.pages[rows])

    def estimate_main_pages(self) -> tuple[int, int]:
        """Estimate the first and last page between the front matter and the back matter.

        A page is prose if it has at least half the median number of tokens, and its proportion of
        numerals exceeds the median by under 0.02. The result is the range in which prose pages
        most outnumber the other non-empty pages.
        """
        token_counts = self.counts.sum(axis=1)
        rows = np.flatnonzero(token_counts)
        token_counts = token_counts[rows]
        is_numeral = np.array([token[:1].isdigit() for token in self.vocabulary])
        numeral_rates = (self.counts @ is_numeral)[rows] / token_counts
        is_prose = token_counts >= np.median(token_counts) / 2
        is_prose &= numeral_rates < np.median(numeral_rates) + 0.02
        # The maximum subarray, from prefix sums
        sums = np.cumsum([0, *np.where(is_prose, 1, -1)])
        stop = 1 + np.argmax(sums[1:] - np.minimum.accumulate(sums[:-1]))
        return int(self.pages[rows[sums[:stop].argmin()]]), int(self.pages[rows[stop - 1]])

    def to_text(self, *, rng: Seed = 0) -> str:
        """Return the pages in order as normalised text, with each page's tokens in random order.

        The text is valid input only for methods that ignore word order within a page.
        """
        rng = make_generator(rng)
        printed = (_PRINTED_FORMS.get(token, token) for token in self.vocabulary)
        spaced = np.array([t if _UNSPACED_TOKEN.fullmatch(t) else f" {t}" for t in printed], object)
        tokens = spaced[np.repeat(self.counts.indices, self.counts.data)]
        for start, stop in pairwise([0, *self.counts.sum(axis=1).cumsum()]):
            rng.shuffle(tokens[start:stop])
        return normalise("".join(tokens))


def has_page_count_banner(data: bytes) -> bool:
    """Return whether `data` starts as a JSON object with the key that only this format has."""
    return bool(re.match(rb'(?s)[^\w{]*\{.*[^\\]"tokenPosCount"\s*:', data[:_BANNER_BYTES]))


def is_page_count_file(path: PathLike) -> bool:
    """Return whether `path` has both the suffix and the banner of an Extracted Features file."""
    with wrap_read_errors(path) as file:
        if not ((suffix := PAGE_COUNT_SUFFIX.search(file.name)) and file.is_file()):
            return False
        with bz2.open(file) if suffix[1] else file.open("rb") as stream:
            return has_page_count_banner(stream.read(_BANNER_BYTES))


def _parse_volume(data: bytes) -> PageCounts:
    volume = json.loads(data)
    pages = sorted(volume["features"]["pages"], key=lambda page: int(page["seq"]))
    cells = [
        (row, token, count)
        for row, page in enumerate(pages)
        if page["body"]
        for token, counts_by_tag in page["body"]["tokenPosCount"].items()
        for count in counts_by_tag.values()
    ]
    rows, tokens, counts = zip(*cells, strict=True)
    if set(map(type, counts)) != {int} or min(counts) < 1 or sum(counts) > MAX_VOLUME_TOKENS:
        raise InputError(
            f"its token counts must be positive integers that sum to at most {MAX_VOLUME_TOKENS:,}"
        )
    columns, vocabulary = pd.factorize(np.array(tokens, object), sort=True)
    return PageCounts(
        sparse.csr_array((counts, (rows, columns)), shape=(len(pages), len(vocabulary))),
        vocabulary.tolist(),
        np.array([int(page["seq"]) for page in pages]),
        str(volume.get("htid") or volume["id"]),  # Version 1.5 has only "id".
        dict(volume["metadata"]),
    )


def read_page_counts(path: PathLike) -> PageCounts:
    """Read a volume of the HathiTrust Research Center's Extracted Features, version 1.5 or 2.0.

    Every scanned page has a row. Running heads and footers are excluded, and counts are summed
    over part-of-speech tags.

    Parameters
    ----------
    path : str or path
        The JSON file, with or without bzip2 compression.

    Returns
    -------
    PageCounts

    Raises
    ------
    InputError
        If the file is missing, damaged or of another format.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> page = {"seq": "00000007", "body": {"tokenPosCount": {"that": {"DT": 1, "IN": 2}}}}
    >>> volume = {"htid": "demo.1", "metadata": {}, "features": {"pages": [page]}}
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     file = pathlib.Path(directory, "demo.json")
    ...     _ = file.write_text(json.dumps(volume))
    ...     result = read_page_counts(file)
    >>> result.pages.tolist(), result.vocabulary, result.counts.toarray().tolist()
    ([7], ['that'], [[3]])
    """
    with wrap_read_errors(path) as file:
        try:
            return _parse_volume(read_bytes(file, MAX_BOOK_BYTES))
        except InputError:
            raise
        except ValueError, LookupError, TypeError, AttributeError, RecursionError:
            raise InputError(
                "it is damaged, or is not a HathiTrust Extracted Features file: expected JSON with "
                "metadata and at least one token in features.pages[].body.tokenPosCount"
            ) from None
