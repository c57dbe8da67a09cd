"""The figures of `compare`, `attribute`, `validate` and `seams`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.cluster.hierarchy import leaves_list

from textdyn.base.checks import Array
from textdyn.plots.style import dendrogram, heat_map, label_rows, shorten_label
from textdyn.plots.theme import MARKERS, PALETTE


def _get_author_style(author: str, candidates: Iterable[str]) -> dict[str, Any]:
    """A colour and a marker that depend only on the candidates, and so agree between figures."""
    index = sorted(candidates).index(author)
    # The space keeps matplotlib from hiding a name that starts with an underscore.
    label = f" {shorten_label(author)}"
    return {
        "color": PALETTE[index % len(PALETTE)],
        "marker": MARKERS[index % len(MARKERS)],
        "label": label,
    }


def plot_authors_along(axes: Axes, scores: pd.DataFrame) -> None:
    """Plot `Attribution.along` for the four authors who come nearest to some fragment."""
    for author in scores.max().nlargest(4).index:
        axes.plot(scores[author], markersize=3, **_get_author_style(author, scores.columns))
    axes.axhline(0, color=PALETTE[-1], linewidth=0.8)
    axes.set(xlabel="Position in the text", ylabel="Score", xlim=(0, 1))
    axes.figure.legend(loc="outside upper center", ncols=2)


def plot_author_scores(axes: Axes, scores: pd.DataFrame, summary: pd.DataFrame) -> None:
    """Plot `Attribution.scores`: a row for each text, and a marker for each candidate.

    The seven candidates who are most often nearest in `summary` are named; the others are grey.
    """
    rows = np.arange(len(scores))
    named = summary.nearest.value_counts().index[:7]
    for line in axes.plot(scores.drop(columns=named).to_numpy(), rows, ".", color="#cccccc")[:1]:
        line.set_label("other candidates")
    for author in named:
        axes.plot(
            scores[author],
            rows,
            linestyle="",
            markersize=5,
            **_get_author_style(author, scores.columns),
        )
    if np.isfinite(summary.needed).any():
        axes.plot(summary.needed, rows, "k|", markersize=10, label="needed to name")
    label_rows(axes, rows, list(scores.index))
    axes.set(xlabel="Score (log likelihood ratio)", ylim=(len(rows) - 0.5, -0.5))
    axes.figure.legend(loc="outside upper center", ncols=2)


def plot_reliability(axes: Axes, table: pd.DataFrame) -> None:
    """Plot a table of `compute_reliability`, with each point's number of trials."""
    axes.plot([0, 1], [0, 1], ":", color=PALETTE[-1], label="calibrated")
    axes.plot(table.predicted, table.observed, "o-", label="observed (trials)")
    for predicted, observed, count in table.to_numpy():
        axes.annotate(f"{count:,.0f}", (predicted, observed), (4, -12), textcoords="offset points")
    axes.set(
        xlabel="Predicted probability of one author", ylabel="Observed proportion", ymargin=0.1
    )
    axes.legend(loc="upper left")


def plot_score_tree(
    axes: Axes,
    linkage: Array,
    names: Sequence[str],
    groups: Sequence[object],
    top_score: float,
    threshold: float,
) -> None:
    """Plot a tree whose heights are `top_score` less a mean score, on an axis of scores."""
    dendrogram(axes, linkage, names, groups=groups)
    axes.axvline(top_score - threshold, color=PALETTE[-1], linestyle="--")
    axes.xaxis.set_visible(False)
    reflection: Any = (lambda height: top_score - height,) * 2
    axes.secondary_xaxis("bottom", reflection).set_xlabel("Mean score")


def plot_score_matrix(
    axes: Axes, scores: pd.DataFrame, linkage: Array, groups: Sequence[object]
) -> None:
    """Plot `Comparison.scores` in the order of the tree, with an empty diagonal."""
    matrix = np.where(np.eye(len(scores)), np.nan, scores)
    heat_map(
        axes,
        matrix,
        list(scores.index),
        order=leaves_list(linkage).tolist(),
        groups=groups,
        scale="Score",
    )


def plot_contrast(axes: Axes, curve: pd.DataFrame, cuts: pd.DataFrame, level: float) -> None:
    """Plot `Seams.curve` and `Seams.candidates`, solid if significant at `level`, else dotted."""
    axes.plot(curve.position, curve.contrast)
    for position, pvalue in cuts[["position", "pvalue"]].to_numpy():
        colour, dashes = (PALETTE[1], "-") if pvalue < level else (PALETTE[-1], ":")
        axes.axvline(position, color=colour, linestyle=dashes)
    axes.set(xlabel="Position in the text", ylabel="Distance in style", xlim=(0, 1))
