import numpy as np
import pandas as pd
from matplotlib import rcParams
from scipy.cluster import hierarchy

from textdyn.plots import (
    dendrogram,
    figure_for,
    heat_map,
    plot_author_scores,
    plot_authors_along,
    render_plot,
)


def get_row_labels(axes):
    ticks = sorted(zip(axes.get_yticks(), axes.get_yticklabels(), strict=True), key=lambda t: t[0])
    return [label.get_text() for _, label in ticks]


def test_dendrogram_matches_scipy():
    tree = hierarchy.linkage(np.c_[[0, 7, 1, 4, 9.5]])
    axes = figure_for(5)[1]
    dendrogram(axes, tree, "abcde")
    drawn = hierarchy.dendrogram(tree, labels=list("abcde"), no_plot=True)
    assert get_row_labels(axes) == drawn["ivl"]
    actual = axes.lines[0].get_ydata().reshape(-1, 5)[:, :4] * 10 + 5
    assert sorted(actual.tolist()) == sorted(drawn["icoord"])


def test_dendrogram_draws_deep_tree():
    tree = hierarchy.linkage(np.c_[np.arange(1500.0) ** 2])
    assert len(dendrogram(figure_for(1500)[1], tree, ["text"] * 1500)) == 1500


def test_heat_map_labels_follow_row_order():
    axes = figure_for(3)[1]
    heat_map(axes, np.diag([1, 2, 3]), "abc", order=[2, 0, 1], scale="Score")
    assert get_row_labels(axes) == ["c  1", "a  2", "b  3"]
    assert np.diag(axes.images[0].get_array()).tolist() == [3, 1, 2]


def test_author_keeps_colour_across_figures():
    scores = pd.DataFrame([[1, 2, 3], [0, 5, 1], [0, 4, 1]], list("xyz"), ["Cy", "Ann", "Bob"])
    summary = pd.DataFrame({"nearest": ["Bob", "Ann", "Ann"], "needed": 1})
    cosines = pd.DataFrame({"Ann": [0, 1], "Bob": [2, 2], "Cy": [3, 0]})
    score_axes = figure_for(3)[1]
    cosine_axes = figure_for(3)[1]
    plot_author_scores(score_axes, scores, summary)
    plot_authors_along(cosine_axes, cosines)
    first, second = (
        {line.get_label(): line.get_color() for line in axes.lines}
        for axes in (score_axes, cosine_axes)
    )
    assert first[" Ann"] == second[" Ann"] != first[" Bob"] == second[" Bob"]


def test_render_plot_restores_matplotlib_settings():
    settings = dict(rcParams)
    assert (
        render_plot(lambda axes: axes.set_title("$5 and $6"), 4, 0, "svg").count(b">$5 and $6<")
        == 1
    )
    assert dict(rcParams) == settings
