"""The rows of a CSV or TSV file, as written. CleverCSV finds the delimiter."""

import csv
import io
import re
from typing import Any

from textdyn.corpus.layout import Rows
from textdyn.errors import InputError

_NO_DELIMITER = "\x1f"  # A character that texts do not hold
# Where no delimiter can be: in a quoted cell, or as punctuation before a space
_CELL_CONTENT = r'(?<![^,;|\t\r\n])"(?:[^"]|"")*+(?:"(?![^,;|\t\r\n])|\Z)|[,;] (?!")|\0'
# Excel's first line "sep=;", or the quoted headings of R's write.table with spaces between them
_DECLARED_DELIMITER = r'"?sep=(.)"?(?=\r?\n)|(?="[^"\n]*"( )"[^"\n]*"[ \r\n])'


def _detect_delimiter(text: str) -> str:
    """Return the delimiter; for a table of one column, `_NO_DELIMITER`."""
    from clevercsv import Detector  # Other formats need not wait for this import.

    sample = re.sub(_CELL_CONTENT, "x", text[: 2**15])
    lines = sample.strip().splitlines()
    if spaced := re.match(r"\w+(?:([,;]) \w+)+\r?\n", text):  # id, text
        return spaced[1]
    # A delimiter is in the first line or in a fifth of the lines; else it is as in "1,000".
    delimiters = [
        mark
        for mark in "\t;,|"
        if mark in lines[0] or 5 * sum(mark in line for line in lines) >= len(lines)
    ]
    if not delimiters[1:]:
        return "".join(delimiters) or _NO_DELIMITER
    dialect = Detector().detect(sample, delimiters=delimiters)
    return (dialect and dialect.delimiter) or delimiters[0]


def _split_rows(text: str, delimiter: str, **quoting: Any) -> Rows:
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True, **quoting)
    rows = {}
    line = 1
    previous_limit = csv.field_size_limit(2**31 - 1)
    try:
        for row in reader:
            # In a single column, a quoted empty cell is an empty document.
            if any(map(str.strip, row)) or (row and delimiter == _NO_DELIMITER):
                rows[line] = row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"a quote opened on line {line} is not closed properly") from None
    finally:
        csv.field_size_limit(previous_limit)
    return rows


def _split_quoted_rows(text: str, delimiter: str) -> Rows:
    """Read quotes as in RFC 4180, else as R escapes them, else as part of the text."""
    try:
        rows = _split_rows(text, delimiter)
    except InputError:
        if '\\"' in text and (delimiter in ",; " or text[0] == '"'):
            return _split_rows(text, delimiter, escapechar="\\")
        if delimiter in ",; " and text.count('"') % 2:
            raise
        return _split_rows(text, delimiter, quoting=csv.QUOTE_NONE)
    # If every line between two quotes is a full row, they were quotation marks of the text.
    separator = rf"(?<!\n)[{delimiter}](?!(?<=[,;]) )"
    are_rows = [
        len(re.findall(separator, cell)) == len(re.findall(r"[\r\n]+", cell)) * (len(row) - 1) > 0
        for row in rows.values()
        for cell in row
        if "\n" in cell
    ]
    if are_rows and all(are_rows):
        literal = _split_rows(text, delimiter, quoting=csv.QUOTE_NONE)
        if max(map(len, literal.values())) <= max(map(len, rows.values())):
            return literal
    return rows


def parse_delimited(text: str) -> Rows:
    """Return the rows that are not blank, by the line on which each starts."""
    if declared := re.match(_DECLARED_DELIMITER, text):
        rows = _split_quoted_rows(text[declared.end() :], declared[1] or declared[2])
    else:
        rows = _split_quoted_rows(text, _detect_delimiter(text))
    # R writes no heading above its row names. An unquoted comma in each text would look the same.
    if re.match('"|.*\t', text) and rows:
        first, *others = rows.values()
        if {*map(len, others)} == {len(first) + 1} and any(row[-1] for row in others):
            first.insert(0, "")
    return rows
