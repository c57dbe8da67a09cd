"""A sweep's metrics against one of its parameters."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib import rc_context
from matplotlib.figure import Figure

from textdyn.errors import make_name_error
from textdyn.plots.theme import PALETTE, THEME, encode_figure


@rc_context(THEME)
def render_sweep(results: pd.DataFrame, layout: Mapping[str, Any]) -> bytes:
    """A PNG with a panel for each metric in `y` and each value of `row`, and a line for each `hue`.

    A line is the mean over the rest of the grid, such as seeds, and its band is their range.
    """
    metrics = layout["y"] if isinstance(layout["y"], list) else [layout["y"]]
    for metric in metrics:
        if metric not in results:
            raise make_name_error("metric for the figure", metric, results.columns)
    successful = results[results["status"] == "ok"].infer_objects()
    x = layout["x"]
    hue = layout.get("hue")
    row = layout.get("row")
    groups = list(successful.groupby(row)) if row else [(None, successful)]
    colours = {"palette": (PALETTE * len(successful))[: successful[hue].nunique()]} if hue else {}
    figure = Figure(figsize=(4.2 * len(metrics), 0.6 + 2.6 * len(groups)))
    panels = figure.subplots(len(groups), len(metrics), sharex=True, sharey=True, squeeze=False)
    for (value, group), row_of_panels in zip(groups, panels, strict=True):
        for metric, axes in zip(metrics, row_of_panels, strict=True):
            style = {"marker": "o", "errorbar": ("pi", 100), "legend": axes is panels[0, 0]}
            sns.lineplot(group, x=x, y=metric, hue=hue, ax=axes, **style, **colours)
            axes.set(title=f"{metric}, {row} = {value}" if row else metric, ylabel="value")
            if "reference" in layout:
                axes.axhline(float(layout["reference"]), color="gray", ls="--", lw=1)
    if (
        pd.api.types.is_numeric_dtype(successful[x])
        and successful[x].max() >= 50 * successful[x].min() > 0
    ):
        panels[0, 0].set_xscale("log")
    return encode_figure(figure)
