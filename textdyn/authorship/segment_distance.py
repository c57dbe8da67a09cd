"""The distance in style between any two segments of one text.

The text is cut into short cells, and each cell becomes a vector of word and bigram counts, scaled
so that what varies with the plot has little weight. Every distance between segments then follows
from sums of the cells' inner products, in constant time.
"""

import numpy as np

from textdyn.authorship.features import COMMON_WORD_COUNT, count_codes
from textdyn.authorship.repeats import hash_ngrams
from textdyn.base.checks import Array

WINDOW = 1000  # Symbols, over which a subject lasts
HALF_WEIGHT_RATE = 4  # A feature with so many uses a window has half the greatest weight.
COMPONENT_COUNT = 2  # Principal components removed; the first is dialogue against narrative.
# These bound the work, and set the resolution of a cut.
_TARGET_CELLS = 400
_MAX_CELLS_PER_WINDOW = 8
_MAX_CELLS = 2000


def count_in_cells(symbols: Array, cell_count: int) -> tuple[Array, Array]:
    """Cells × the most frequent words and bigrams, and their codes: a symbol or a hash."""
    edges = np.arange(1, cell_count) * len(symbols) // cell_count
    kinds = np.split(symbols, edges), np.split(hash_ngrams(symbols, 2), edges)
    counts = count_codes(list(map(np.append, *kinds, strict=True)))
    chosen = np.argsort(-counts.blocks.sum(axis=0), kind="stable")[:COMMON_WORD_COUNT]
    return counts.blocks[:, chosen].toarray(), counts.codes[chosen]


def _compute_vectors(counts: Array, width: int) -> tuple[Array, Array]:
    """Each cell's deviation from the text's mean counts, and the weight of each feature in it.

    A window is `width` cells long. An inner product is a weighted mean of products of z-scores.
    """
    windows = np.lib.stride_tricks.sliding_window_view(counts, width, axis=0).sum(axis=2)
    rates = width * counts.mean(axis=0)
    # Words of the plot are overdispersed between neighbouring windows. A change of author, being
    # rare, hardly raises that dispersion.
    dispersion = (np.mean((windows[width:] - windows[:-width]) ** 2, 0) / (2 * rates)).clip(1)
    weights = rates / (rates + HALF_WEIGHT_RATE) / dispersion**2
    scores = (width * counts - rates) / np.sqrt(rates * dispersion)

    # Hundreds of features vary together as dialogue gives way to narrative. Regress out the main
    # principal components of the differences between nearby cells, in the frequent features.
    lag = (width + 1) // 2
    steps = scores[lag:] - scores[:-lag]
    frequent = np.flatnonzero(rates >= min(1, rates.max()))
    axes = np.linalg.eigh(steps[:, frequent].T @ steps[:, frequent])[1][:, -COMPONENT_COUNT:]
    scores -= scores[:, frequent] @ axes @ (np.linalg.pinv(steps[:, frequent] @ axes) @ steps)
    return scores * np.sqrt(weights / weights.sum()), weights / (rates * dispersion)


class Cells:
    """A text's symbols in short, equal cells. A cut is the index of the cell that it precedes.

    Attributes
    ----------
    count, min_segment : int
        The number of cells in the text, and in the shortest segment: two windows.
    size : float
        The symbols in a cell.
    counts, codes : ndarray
        The result of `count_in_cells`.
    weights : ndarray
        The weight of each feature's squared difference in a distance.
    """

    def __init__(self, symbols: Array) -> None:
        self.symbols = symbols
        window_count = len(symbols) / WINDOW
        self._width = int(np.clip(_TARGET_CELLS / window_count, 1, _MAX_CELLS_PER_WINDOW))
        self.count = min(round(window_count * self._width), _MAX_CELLS)
        self.size = len(symbols) / self.count
        self.min_segment = max(int(2 * WINDOW / self.size), 2)
        self.counts, self.codes = count_in_cells(symbols, self.count)
        vectors, self.weights = _compute_vectors(self.counts, self._width)

        # Leaving out the products of cells in one window takes sampling error and the window's
        # subject out of the distance, which then does not depend on the segments' lengths.
        is_apart = np.tri(self.count, k=-self._width)
        is_apart = is_apart + is_apart.T
        products = vectors @ vectors.T * is_apart * (WINDOW / self.size / self._width)
        # Cumulative sums of the products, and of their number, give the mean over any rectangle.
        self._sums = np.pad(np.dstack([products, is_apart]), [(1, 0), (1, 0), (0, 0)])
        self._sums = self._sums.cumsum(axis=0).cumsum(axis=1)

    def compute_distance(self, start: Array | int, cut: Array | int, stop: Array | int) -> Array:
        """The squared distance between the mean vectors on each side of a cut, without bias."""
        sums = self._sums
        before = sums[cut, cut] - 2 * sums[start, cut] + sums[start, start]
        after = sums[stop, stop] - 2 * sums[cut, stop] + sums[cut, cut]
        across = sums[cut, stop] - sums[start, stop] - sums[cut, cut] + sums[start, cut]
        products, counts = np.array([before, after, across]).T
        return np.asarray(products / counts @ [1, 1, -2])

    def compute_scatter(self, start: int, cut: int, stop: int) -> tuple[float, float]:
        """How the windows on each side of a cut lie along the line between the sides' means.

        Returns their standard deviation about their own side's mean, and the proportion that are
        nearer to the other side's. No window is compared with itself, which would bias both.
        """
        rectangles = np.diff(np.diff(self._sums[start : stop + 1, [start, cut, stop]], 1, 0), 1, 1)
        projections = rectangles[..., 0] / rectangles[..., 1].clip(1) @ [1, -1]
        before, after = np.split(projections, [cut - start])
        middle = (before.mean() + after.mean()) / 2
        residuals, margins = (
            np.convolve(np.concatenate(sides), np.ones(self._width), "valid") / self._width
            for sides in [
                (before - before.mean(), after - after.mean()),
                (before - middle, middle - after),
            ]
        )
        freedom = 1 - 2 * self._width / (stop - start)  # Two means were estimated.
        return np.sqrt(np.mean(residuals**2) / freedom), float(np.mean(margins < 0))

    def compute_noise(self, start: int, cut: Array | int, stop: int) -> Array:
        """1/n₁ + 1/n₂, for lengths in windows: what sampling error would add to a distance."""
        return np.asarray((1 / (cut - start) + 1 / (stop - cut)) * WINDOW / self.size)
