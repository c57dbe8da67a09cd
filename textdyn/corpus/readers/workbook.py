"""The rows of an Excel or OpenDocument workbook."""

from io import BytesIO

import pandas as pd

from textdyn.corpus.layout import Rows
from textdyn.errors import InputError


def parse_workbook(data: bytes) -> tuple[Rows, list[str]]:
    """Return the rows of the sheet with most rows, as text, and the other sheets' names."""
    from python_calamine import CalamineError

    try:
        sheets = pd.read_excel(
            BytesIO(data), None, header=None, dtype=str, na_filter=False, engine="calamine"
        )
    except CalamineError as error:
        raise InputError(f"it is not a readable workbook ({error})") from None
    sheet = sheets.pop(max(sheets, key=lambda name: len(sheets[name])))
    cells = sheet.replace(r"^([\d-]{10}) 00:00:00$", r"\1", regex=True).to_numpy().tolist()
    rows = {line: row for line, row in enumerate(cells, 1) if any(row)}
    return rows, [f"sheet {name!r}" for name in sheets]
