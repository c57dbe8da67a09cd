"""A table as CSV that a spreadsheet displays literally."""

import re

import pandas as pd

# What a spreadsheet would run as a formula: these first characters, except in a signed number
_FORMULA = re.compile(r"(?![-+][\d.,]*\d([eE][-+]?\d+)?%?\Z)[-=+@\t\r]")


def _escape_cell(cell: object) -> object:
    cell = ", ".join(cell) if isinstance(cell, list) else cell
    is_formula = isinstance(cell, str) and _FORMULA.match(cell)
    return f"'{cell}" if is_formula else cell


def render_csv(table: pd.DataFrame) -> str:
    """The columns of `table`. Text that would run as a formula gets a leading apostrophe.

    Excel decodes UTF-8 only after a byte-order mark, so non-ASCII output starts with one.
    """
    escaped = table.rename(columns=_escape_cell)
    for name in escaped.select_dtypes(exclude=["number", "bool"]):
        escaped[name] = escaped[name].astype(object).map(_escape_cell)
    text = escaped.to_csv(index=False, lineterminator="\n")
    return text if text.isascii() else f"\ufeff{text}"
