"""A report as plain text."""

from textwrap import fill

from textdyn.report.formatting import format_table
from textdyn.report.model import Report

_LINE_WIDTH = 100
_MAX_COLUMN_WIDTH = 44


def _wrap(text: str, indent: str = "") -> str:
    return fill(
        text, _LINE_WIDTH, initial_indent=indent, subsequent_indent=2 * indent,
        break_long_words=False, break_on_hyphens=False,
    )  # fmt: skip


def _render_table(columns: dict[str, list[str]]) -> list[str]:
    """Aligned columns. After the first, a column of long cells goes on lines below each row."""
    widths = {name: max(map(len, [name, *cells])) for name, cells in columns.items()}
    long_names = [name for name in list(columns)[1:] if widths[name] > _MAX_COLUMN_WIDTH]
    aligned_columns = (
        [cell.ljust(widths[name]) for cell in (name, *cells)]
        for name, cells in columns.items()
        if name not in long_names
    )
    header, *rows = ("  ".join(row).rstrip() for row in zip(*aligned_columns, strict=True))
    lines = [header]
    for index, row in enumerate(rows):
        lines.append(row)
        lines += [
            _wrap(f"{name}: {cell}", "    ")
            for name in long_names
            if (cell := columns[name][index])
        ]
    return lines


def render_text(report: Report) -> str:
    """The answer, then each section's text and table. Each column is described once."""
    lines = list(map(_wrap, report.answer))
    described: set[str] = set()
    for section in report.sections:
        lines += ["", *map(_wrap, filter(None, [section.heading, section.text]))]
        if section.table is not None:
            lines += _render_table(columns := format_table(section.table))
            descriptions = report.describe_columns(
                name for name in columns if name not in described
            )
            described.update(columns)
            lines += [_wrap(f"· {name}: {text}", "  ") for name, text in descriptions.items()]
    return "\n".join(lines)
