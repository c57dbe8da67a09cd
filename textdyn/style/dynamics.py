"""The dynamic model (2.4), its series (2.7), the distance D (2.10) and the embedding F (2.11).

The model of a fragment x is the function s_x: s_x(y) is the mean similarity r between a fragment
y and the T fragments just before x. T is the delay. The first T fragments of a text have no model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from textdyn.base.checks import Array, check_integer, check_interval
from textdyn.base.kernels import kernel
from textdyn.base.threads import split_range
from textdyn.errors import InputError
from textdyn.style.fragments import Collection, Fragments
from textdyn.style.measures import Measure, Pairwise, measure_named

MAX_EMBEDDED = 16_000  # Fragments in an explicit embedding: 1 GB.
MIN_TERMS = 3
MAX_EMPTY_PROPORTION = 0.25


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The parameters of §3.3, with the values that the thesis uses for its tables.

    Attributes
    ----------
    delay : int
        T, the fragments that a model looks back on.
    length : int
        L, the characters in a fragment.
    threshold : float
        Tr of the filter (3.1): a word is kept if its mean count in a fragment is above this.
    measure : str or callable
        r; see `measure_named`.
    signed : bool
        Use D as (2.10) prints it, instead of its absolute value.
    words : sequence of str, optional
        The function words; by default those of the texts' language.
    """

    delay: int = 20
    length: int = 2000
    threshold: float = 0.5
    measure: str | Pairwise = "spearman"
    signed: bool = False
    words: Sequence[str] | None = None


def _evaluate_measure(measure: Measure, first: Array, second: Array) -> Array:
    """r for each row of `first` with each row of `second`, checked, since r may be a user's."""
    values = np.ascontiguousarray(np.ma.filled(measure.between(first, second), np.nan), np.float32)
    if values.shape != (len(first), len(second)) or not np.isfinite(values.sum()):
        raise InputError(
            f"measure must give a finite number for each pair of rows; got shape {values.shape} "
            f"and sum {values.sum()}"
        )
    return values


def own_series(vectors: Array, delay: int, measure: Measure) -> Array:
    """A text's series (2.7): s_x(x), each fragment's mean r with the fragments just before it.

    Parameters
    ----------
    vectors : ndarray
        A row for each fragment in the text's order, from `measure.prepare`.
    delay : int
        T, which must be less than the number of fragments.
    measure : Measure

    Returns
    -------
    ndarray
        A value for each fragment after the first T.

    Examples
    --------
    >>> spearman = measure_named("spearman")
    >>> vectors = spearman.prepare([[1, 2, 3], [1, 2, 3], [1, 2, 3], [3, 2, 1]])
    >>> own_series(vectors, 2, spearman).round(3)
    array([ 1., -1.])
    """
    if np.ma.is_masked(vectors) or len(vectors) <= check_integer(delay, "delay"):
        raise InputError(
            f"vectors must have no masked entries, and more rows than delay={delay}; got "
            f"{len(vectors)}"
        )
    parts = []
    # Only r near its diagonal is needed, so it is computed in blocks of rows.
    for start, stop in split_range(len(vectors) - delay, 32):
        window = vectors[start : stop + delay]
        r = _evaluate_measure(measure, window[delay:], window)
        rows = np.arange(stop - start)[:, None]
        parts.append(r[rows, rows + np.arange(delay)].mean(axis=1, dtype=np.float64))
    return np.concatenate(parts)


@kernel
def _compute_distances(
    r: Array, row_series: Array, column_series: Array, above: Array, out: Array
) -> None:
    """D (2.10) from r, by sliding one window of T fragments down the rows and one along each row.

    `above` holds each modelled column's sum over the T rows above, and is updated in place.
    """
    delay = len(r) - len(out)
    for row in range(len(out)):
        oldest = r[row, delay:]
        current = r[row + delay]
        left = 0.0
        for column in range(delay):
            left += current[column]
        for column, newest in enumerate(current[delay:]):
            across = (above[column] + left) * (1 / delay)
            out[row, column] = row_series[row] + column_series[column] - across
            left += np.float64(newest) - current[column]
            above[column] += np.float64(newest) - oldest[column]


class DynamicModel:
    """The dynamic models (2.4) of every fragment that has `delay` fragments before it.

    `fit_model` builds one from texts. Use this class to model other counts, such as N-grams.

    Parameters
    ----------
    fragments : Fragments
    delay, measure, signed
        As in `Settings`.

    Attributes
    ----------
    names, terms : list of str
        Those of `fragments`. The methods know a text by its index in `names`.
    sizes : ndarray
        The number of modelled fragments in each text.
    series : list of ndarray
        Each text's `own_series`.

    Examples
    --------
    >>> texts = Collection({"steady": "a a a b b c " * 4, "reversed": "c c c b b a " * 3})
    >>> model = DynamicModel(texts.count_words(length=12), 2)
    >>> model.embedding([0, 1]).round(3).tolist()
    [[0.0, 0.0, 4.0], [0.0, 0.0, 4.0], [4.0, 4.0, 0.0]]
    """

    def __init__(
        self,
        fragments: Fragments,
        delay: int,
        *,
        measure: str | Pairwise = "spearman",
        signed: bool = False,
    ) -> None:
        self.names = fragments.names
        self.terms = fragments.terms
        self.delay = check_integer(delay, "delay")
        self.signed = bool(signed)
        self.measure = measure_named(measure)
        self.sizes = np.diff(fragments.offsets) - self.delay
        _require_enough_terms(fragments)
        self.vectors = [self.measure.prepare(fragments.of(i)) for i in range(len(self.names))]
        self.series = [own_series(vectors, self.delay, self.measure) for vectors in self.vectors]
        # Each text's distances to itself, which every pair that it is in needs again
        self._within: dict[int, Array] = {}

    def distances(self, first: int, second: int) -> Array:
        """D(x, y) = s_x(x) + s_y(y) − s_x(y) − s_y(x), equation (2.10), between two texts.

        The result has a row for each modelled fragment x of the text number `first`, and a column
        for each y of `second`.
        """
        r = _evaluate_measure(self.measure, self.vectors[first], self.vectors[second])
        above = r[: self.delay, self.delay :].sum(axis=0, dtype=np.float64)
        distances = np.empty((self.sizes[first], self.sizes[second]), np.float32)
        _compute_distances(r, self.series[first], self.series[second], above, distances)
        return distances if self.signed else np.abs(distances, out=distances)

    def embedding(self, texts: Sequence[int]) -> Array:
        """F (2.11): a row for each modelled fragment of `texts`, holding its D to all of them."""
        edges = np.cumsum([0, *self.sizes[list(texts)]])
        if edges[-1] > MAX_EMBEDDED:
            raise InputError(f"{edges[-1]:,} fragments are over the limit of {MAX_EMBEDDED:,}")
        self._within |= {i: self.distances(i, i) for i in texts if i not in self._within}
        embedded = np.empty((edges[-1], edges[-1]), np.float32)
        blocks = zip(texts, map(slice, edges, edges[1:], strict=False), strict=False)
        for (i, rows), (j, columns) in combinations_with_replacement(blocks, 2):
            block = self._within[i] if i == j else self.distances(i, j)
            embedded[rows, columns] = block
            embedded[columns, rows] = block.T
        return embedded


def _require_enough_terms(fragments: Fragments) -> None:
    """Raise for counts too sparse to rank, usually from a word list in another language."""
    if len(fragments.terms) < MIN_TERMS:
        raise InputError(
            f"only {len(fragments.terms)} of the listed words are frequent enough in these texts; "
            "give function words of their language (`words`), or lower `threshold`"
        )
    empty = np.split(np.diff(fragments.counts.indptr) == 0, fragments.offsets[1:-1])
    for name, is_empty in zip(fragments.names, empty, strict=True):
        if is_empty.mean() > MAX_EMPTY_PROPORTION:
            raise InputError(
                f"{is_empty.mean():.0%} of the fragments of {name} hold none of the counted words; "
                "use texts of one language, with its function words (`words`), or raise `length`"
            )


def characters_needed(settings: Settings) -> int:
    """The length of the shortest text that has a dynamic model: T + 1 fragments.

    Examples
    --------
    >>> characters_needed(Settings(delay=20, length=2000))
    42000
    """
    return (check_integer(settings.delay, "delay") + 1) * check_integer(settings.length, "length")


def fit_model(collection: Collection, settings: Settings | None = None) -> DynamicModel:
    """The model of §3.3: function words, in fragments of one length, filtered by (3.1).

    Parameters
    ----------
    collection : Collection
        Texts of one language, each of `characters_needed` at least.
    settings : Settings, optional
        By default, those of the thesis's tables.

    Returns
    -------
    DynamicModel

    Examples
    --------
    >>> from textdyn.corpus import load_series
    >>> model = fit_model(Collection(load_series("presidents").text))
    >>> len(model.names), "the" in model.terms
    (14, True)
    """
    settings = settings or Settings()
    min_size = characters_needed(settings)
    sizes = zip(collection.names, collection.sizes, strict=True)
    if short := [f"{name} has {size:,} characters" for name, size in sizes if size < min_size]:
        raise InputError(
            f"{', '.join(short)}, but {settings.delay + 1} fragments of {settings.length:,} need "
            f"{min_size:,}; lower `length` or `delay`"
        )
    threshold = settings.threshold and check_interval(settings.threshold, "threshold", 0, np.inf)
    words = collection.function_words()[1] if settings.words is None else settings.words
    fragments = collection.count_words(words, length=settings.length).informative(threshold)
    return DynamicModel(fragments, settings.delay, measure=settings.measure, signed=settings.signed)
