"""Writing the files of a report into a directory."""

from pathlib import PurePath
from typing import Any

from textdyn import plots
from textdyn.base.files import PathLike
from textdyn.base.output import OutputDirectory
from textdyn.report.model import Report
from textdyn.report.renderers.csv import render_csv
from textdyn.report.renderers.json import render_json

_SVG_WIDTH = 7  # Inches
_RENDERERS: dict[str, Any] = {
    ".csv": render_csv,
    ".json": render_json,
    ".svg": lambda chart: plots.render_plot(chart.draw, _SVG_WIDTH, chart.n_rows, "svg"),
    ".npz": lambda encode: encode(),
}


def write_files(directory: PathLike, report: Report) -> None:
    """Write `report.files`, all or none, and remove earlier files whose content is now None.

    By its suffix, a file's content is a DataFrame (.csv), any data (.json), a `Chart` (.svg) or a
    function that returns bytes (.npz).
    """
    files = {
        name: _RENDERERS[PurePath(name).suffix](content)
        for name, content in report.files.items()
        if content is not None
    }
    OutputDirectory(directory).write(files, supersedes=report.files)
