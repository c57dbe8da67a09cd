"""Numbers and table cells as text, for the terminal and for HTML."""

from typing import Any

import pandas as pd

_PROBABILITY_SUFFIXES = ("pvalue", "probability")


def format_number(value: Any) -> str:
    """A number, or a list of them, to three significant digits or the nearest integer."""
    if isinstance(value, list):
        return ", ".join(map(format_number, value))
    if value is None:
        return "–"
    return f"{value:.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"


def format_probability(value: float) -> str:
    """A probability that is never rounded to 0 or 1."""
    return "<0.001" if value < 0.001 else ">0.999" if value > 0.999 else f"{value:.3g}"


def format_value(value: Any, name: str) -> str:
    """The `value` of the column or field `name`. A missing one is empty."""
    if isinstance(value, list):
        return ", ".join(map(str, value))
    if pd.isna(value) is True:
        return ""
    if not isinstance(value, float):
        return str(value)
    return (format_probability if name.endswith(_PROBABILITY_SUFFIXES) else format_number)(value)


def format_table(table: pd.DataFrame) -> dict[str, list[str]]:
    """The cells of `table` as text, by column name. A column of empty cells is omitted."""
    columns = {
        name: [format_value(cell, name) for cell in table[name].tolist()] for name in table.columns
    }
    return {name: cells for name, cells in columns.items() if any(cells) or not cells}


def format_fields(result: object, *names: str) -> str:
    """The fields `names` of a small result, by default all, in one line."""
    fields = vars(result)
    return ", ".join(f"{name} = {format_value(fields[name], name)}" for name in names or fields)
