"""Change points in one text: proposing cuts, and testing each of them.

Binary segmentation proposes more cuts than a text is likely to have, and backward elimination drops
the weakest in turn. The best set of cuts on that path gives an omnibus test of a single author.
Each cut must then also be significant in the span between its two neighbours, as in Fisher's
protected tests. All coefficients are in `data/calibration/seams.json`.
"""

import json
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaln

from textdyn.authorship.calibration import score_trials
from textdyn.authorship.features import count_features
from textdyn.authorship.normalisation import Trials
from textdyn.authorship.segment_distance import WINDOW, Cells
from textdyn.authorship.similarities import measure_similarities
from textdyn.base.checks import Array
from textdyn.base.locations import get_resource_path

DISTANCE_FLOOR = 0.025  # Added before a logarithm: less is sampling error.
MAX_SEAMS = 40
_FURTHER_CANDIDATES = 10
_MAX_SIDE = 50_000  # Symbols; bounds the work of the pair score


class Cut(NamedTuple):
    """A cut, scored on the `span` that reaches to its two neighbours, in windows."""

    strength: float
    cell: int
    span: float
    terms: dict[str, float]


@cache
def load_coefficients() -> dict[str, dict[str, float]]:
    """The `weights` of the terms, and the null distributions of a `text` and of a `span`."""
    return dict(json.loads(get_resource_path("data/calibration/seams.json").read_bytes()))


def _sum_terms(terms: dict[str, float]) -> float:
    return sum(load_coefficients()["weights"][name] * term for name, term in terms.items())


def score_cut(cells: Cells, start: int, cut: int, stop: int) -> Cut:
    """The log odds for a change of author at a cut, were it the text's only one.

    A new author differs in every window. A new subject lies in a direction in which the windows
    of each side vary anyway. So the distance is judged relative to the scatter.
    """
    noise = cells.compute_noise(start, cut, stop)
    scatter, misclassified = cells.compute_scatter(start, cut, stop)
    terms = {
        "distance": np.log(cells.compute_distance(start, cut, stop).clip(0) + DISTANCE_FLOOR),
        "scatter": np.log(scatter + DISTANCE_FLOOR),
        "misclassified": misclassified / np.sqrt(noise),
        "noise": np.log(noise),
        "length": np.log(cells.count * cells.size / WINDOW),
        "constant": 1,
    }
    return Cut(_sum_terms(terms), cut, (stop - start) * cells.size / WINDOW, terms)


def compute_prior_terms(cut_count: int) -> dict[str, float]:
    """The prior for so many cuts together. Once authors change often, one more change is likely."""
    return {
        "several": cut_count > 1,
        "further cuts": cut_count - 1,
        "orders": gammaln(cut_count + 1),
    }


def _add_pair_score(cut: Cut, cells: Cells, labels: list[str]) -> Cut:
    """A single cut has no others to support it, but its sides are long enough for `compare`."""
    before, after = np.split(cells.symbols, [round(cut.cell * cells.size)])
    sides = before[-_MAX_SIDE:], after[:_MAX_SIDE]
    similarities = measure_similarities(sides, count_features(sides, labels))
    terms = cut.terms | {
        "pair score": score_trials(similarities, Trials(*np.tile([0, 1], (3, 1))))[0, 1]
    }
    return cut._replace(strength=_sum_terms(terms), terms=terms)


def find_elimination_path(cells: Cells, labels: list[str]) -> list[list[Cut]]:
    """Ever smaller sets of cuts, down to one."""
    margin = cells.min_segment

    @cache
    def find_best_cut(start: int, stop: int) -> tuple[float, int]:
        cuts = np.arange(start + margin, stop - margin + 1)
        cusum = cells.compute_distance(start, cuts, stop) / cells.compute_noise(start, cuts, stop)
        return cusum.max(), int(cuts[cusum.argmax()])

    score = cache(lambda *span: score_cut(cells, *span))
    edges = [0, cells.count]
    for _ in range(min(MAX_SEAMS, 2 + cells.count // (2 * margin))):
        if best := [find_best_cut(a, b) for a, b in pairwise(edges) if b - a >= 2 * margin]:
            edges = sorted([*edges, max(best)[1]])
    path = []
    while len(edges) > 2:
        for index in 2 * list(range(1, len(edges) - 1)):  # Two sweeps of coordinate ascent
            edges[index] = find_best_cut(edges[index - 1], edges[index + 1])[1]
        path.append(list(map(score, edges, edges[1:], edges[2:], strict=False)))
        edges.remove(min(path[-1]).cell)
    return [*path[:-1], [_add_pair_score(path[-1][0], cells, labels)]]


def _sum_strengths(cuts: list[Cut]) -> float:
    return sum(cut.strength for cut in cuts) + _sum_terms(compute_prior_terms(len(cuts)))


def compute_pvalue(null: str, statistic: Array, window_count: Array | float) -> Array:
    """The upper tail of a Gumbel distribution whose mode and scale are linear in log length."""
    line = load_coefficients()[null]
    mode = line["mode"] + line["mode slope"] * np.log(window_count)
    scale = line["scale"] + line["scale slope"] * np.log(window_count)
    # The cap only prevents an overflow.
    return np.asarray(-np.expm1(-np.exp(np.minimum((mode - statistic) / scale, 9))))


def judge_cuts(cells: Cells, labels: list[str]) -> tuple[float, pd.DataFrame]:
    """The omnibus p-value, and the best set of cuts followed by the strongest of the rest.

    A cut's `pvalue` is the larger of two: that of its span, taken as a text with one cut, and the
    omnibus one. For a cut outside the best set, the omnibus statistic is its own strength.
    """
    path = find_elimination_path(cells, labels)
    best = max(path, key=_sum_strengths)
    dropped = sorted((min(cuts) for cuts in path if len(cuts) > len(best)), reverse=True)
    cuts = pd.DataFrame(sorted(best, reverse=True) + dropped[:_FURTHER_CANDIDATES])
    window_count = cells.count * cells.size / WINDOW
    statistics = np.minimum(cuts.strength.to_numpy(), _sum_strengths(best))
    statistics[: len(best)] = _sum_strengths(best)
    omnibus = compute_pvalue("text", statistics, window_count)
    local = cuts.strength + _sum_terms({"length": np.log(cuts.span / window_count)})
    return float(omnibus[0]), cuts.assign(
        pvalue=np.maximum(omnibus, compute_pvalue("span", local.to_numpy(), cuts.span.to_numpy()))
    )
