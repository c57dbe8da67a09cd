"""A report as data."""

import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

from textdyn.base.locations import PACKAGE

if TYPE_CHECKING:  # matplotlib is slow to import, and the terminal needs no figure.
    from matplotlib.axes import Axes

_COLUMNS = tomllib.loads((PACKAGE / "report/columns.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Chart:
    """A figure that is drawn only when it is rendered.

    `draw` plots on the Axes that it is given. `n_rows` is the number of labelled rows, which sets
    the height.
    """

    draw: Callable[[Axes], object]
    n_rows: int = 0


@dataclass(frozen=True)
class Section:
    """A heading, then any of a paragraph, a table and a figure. A table's index is not shown."""

    heading: str
    text: str = ""
    table: pd.DataFrame | None = None
    chart: Chart | None = None


@dataclass(frozen=True)
class Report:
    """All that is shown or written of one result.

    Attributes
    ----------
    answer : sequence of str
        The result in sentences, of which the first can stand alone.
    sections : sequence of Section
    kind : str
        The table of `columns.toml` that holds the report's title and describes its columns.
    data
        What ``--json`` prints.
    files : mapping
        What ``--out`` writes, by file name; see `write_files`. None marks a file of this kind of
        report that this one lacks.
    settings : mapping
        The input and the parameters that the result depends on.
    command : str
        The command line that repeats the result.
    """

    answer: Sequence[str]
    sections: Sequence[Section] = ()
    kind: str = "common"
    data: object = None
    files: Mapping[str, object] = field(default_factory=dict)
    settings: Mapping[str, object] = field(default_factory=dict)
    command: str = ""

    @property
    def title(self) -> str:
        return str(_COLUMNS[self.kind]["report_title"])

    def describe_columns(self, names: Iterable[str]) -> dict[str, str]:
        """The description of each of the column `names` that has one."""
        descriptions = _COLUMNS["common"] | _COLUMNS[self.kind]
        return {name: descriptions[name] for name in names if name in descriptions}
