"""Figures of how a set of texts relate: a dendrogram and a heat map."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from scipy.cluster import hierarchy

from textdyn.base.checks import Array
from textdyn.plots.theme import MAX_LABELS, PALETTE


def shorten_label(label: object, max_length: int = 27) -> str:
    """Shorten a long label in the middle, since names often differ only at their ends."""
    text = str(label)
    return (
        text
        if len(text) <= max_length
        else f"{text[: max_length // 2]}…{text[-(max_length // 2) :]}"
    )


def label_rows(
    axes: Axes, positions: Array, labels: Sequence[str], groups: Sequence[object] | None = None
) -> None:
    """Label the rows at `positions`, in the colours of their `groups`."""
    if len(labels) > MAX_LABELS:
        axes.set_yticks([])
        return
    axes.set_yticks(positions, list(map(shorten_label, labels)), fontsize=9, parse_math=False)
    axes.tick_params("y", length=0)
    if groups is not None:
        distinct_groups = sorted(set(groups), key=str)
        for text, group in zip(axes.get_yticklabels(), groups, strict=True):
            text.set_color(PALETTE[distinct_groups.index(group) % len(PALETTE)])


def dendrogram(
    axes: Axes,
    linkage: Array,
    labels: Sequence[str],
    *,
    groups: Sequence[object] | None = None,
    distance: str = "Distance at which two branches join",
) -> list[int]:
    """Draw a tree with a row for each text.

    Parameters
    ----------
    axes : matplotlib.axes.Axes
    linkage : ndarray
        The tree, as `scipy.cluster.hierarchy.linkage` gives it.
    labels : sequence of str
        The texts' names.
    groups : sequence, optional
        Each text's group, which colours its label.
    distance : str
        The title of the horizontal axis.

    Returns
    -------
    list of int
        The texts' numbers from the top row down, to pass to `heat_map` as its `order`.

    Examples
    --------
    >>> from textdyn.plots import figure_for
    >>> figure, axes = figure_for(3)
    >>> dendrogram(axes, hierarchy.linkage([[0], [9], [1]]), ["a", "b", "c"])
    [1, 0, 2]
    """
    order: list[int] = hierarchy.leaves_list(linkage).tolist()
    # scipy's own drawing recurses, which fails on the long chains that single linkage makes.
    nodes = [(0.0, float(row)) for row in np.argsort(order)]
    path = []
    for first, second, height, _ in linkage:
        x1, y1 = nodes[int(first)]
        x2, y2 = nodes[int(second)]
        path += [(x1, y1), (height, y1), (height, y2), (x2, y2), (np.nan, np.nan)]
        nodes.append((height, (y1 + y2) / 2))
    axes.plot(*np.transpose(path), color="#444444", linewidth=1.2)
    label_rows(axes, np.argsort(order), list(labels), groups)
    top = linkage[:, 2].max() or 1
    axes.set(xlabel=distance, xlim=(-0.02 * top, 1.04 * top), ylim=(len(order) - 0.5, -0.5))
    axes.spines["left"].set_visible(False)
    return order


def heat_map(
    axes: Axes,
    matrix: Array,
    labels: Sequence[str],
    *,
    order: Sequence[int] | None = None,
    groups: Sequence[object] | None = None,
    scale: str | None = None,
) -> None:
    """Draw a square matrix with a row and a column for each text.

    Parameters
    ----------
    axes, labels, groups
        As in `dendrogram`.
    matrix : array_like
    order : sequence of int, optional
        The texts' numbers from the top row down.
    scale : str, optional
        The title of a colour bar. With none, the matrix is binary: 1 is dark and 0 is light.

    Examples
    --------
    >>> from textdyn.plots import figure_for
    >>> figure, axes = figure_for(2)
    >>> heat_map(axes, [[0, 1], [1, 0]], ["a", "b"])
    """
    rows = list(range(len(matrix)) if order is None else order)
    cells = np.asarray(matrix, float)[np.ix_(rows, rows)]
    if scale is None:
        axes.imshow(cells, cmap="Greys", vmin=-0.15, vmax=1.3, interpolation="nearest")
    else:
        image = axes.imshow(cells, interpolation="nearest")
        axes.figure.colorbar(image, ax=axes, label=scale, location="top")
    positions = np.argsort(rows)
    numbered = [
        f"{label}  {position + 1}" for label, position in zip(labels, positions, strict=True)
    ]
    label_rows(axes, positions, numbered, groups)
    columns = np.arange(
        0, len(rows), 1 + len(rows) // (4 if axes.figure.bbox.width < 5 * axes.figure.dpi else 16)
    )
    axes.set_xticks(columns, [str(column + 1) for column in columns], fontsize=9)
    axes.set(xlabel="Text number", aspect="auto")
    axes.spines[:].set_visible(False)
