"""The cells of JSON or JSON Lines, as written."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from textdyn.base.files import encode_content
from textdyn.corpus.headings import TEXT_HEADING
from textdyn.corpus.tables import check_cell_count
from textdyn.errors import InputError

_VALUE_START = re.compile(r"\S")


def _decode_values(text: str) -> Iterator[Any]:
    """Yield each top-level JSON value. Numbers stay as written."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
    end = 0
    while match := _VALUE_START.search(text, end):
        try:
            value, end = decoder.raw_decode(text, match.start())
        except json.JSONDecodeError as error:
            line = text.rstrip().count("\n", 0, error.pos) + 1
            raise InputError(f"line {line} is not JSON ({error.msg})") from None
        yield value


def _find_arrays(value: Any) -> list[list[Any]]:
    """Return the arrays of objects under the keys of `value`, at any depth."""
    match value:
        case [{}, *_]:
            return [value]
        case {}:
            return [array for item in value.values() for array in _find_arrays(item)]
    return []


def _find_records(value: Any) -> list[Any]:
    """Return the records of a file that is a single value, in any of pandas' orientations."""
    match value:
        case {"columns": [*headings], "data": [*rows]}:
            return [dict(zip(headings, row, strict=False)) for row in rows]
        case [[*first], *_] if "text" in first:
            return _find_records({"columns": first, "data": value[1:]})
        case [[*first], *_] if " " in "".join(map(str, first)):  # Else they are lists of words.
            return [dict(enumerate(row)) for row in value]
        case list():
            return value
        case {"text": str()} | str() | bool() | float() | None:
            return [value]
    items = value.values()
    is_indexed = all(isinstance(item, dict) and "".join(item).isdigit() for item in items)
    if not (is_indexed or "text" in value) and (arrays := _find_arrays(value)):
        # Next to "posts" with texts, "users" are not documents.
        with_texts = [array for array in arrays if any(map(_has_text_key, array))]
        return [record for array in with_texts or arrays for record in array]
    if is_indexed or "text" in value or all(isinstance(item, list) for item in items):
        return pd.DataFrame(value, dtype=object).fillna("").to_dict("records")
    return [{"id": key, "": item} for key, item in value.items()]


def _has_text_key(record: Any) -> bool:
    return any(map(TEXT_HEADING.fullmatch, dict(_flatten_record(record))))


def _flatten_record(value: Any, heading: str = "") -> Iterator[tuple[str, str | None]]:
    """Yield a record's cells. Nested keys are joined by dots, and a list of words by spaces."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flatten_record(item, f"{heading}.{key}".strip("."))
        return
    if isinstance(value, list) and heading == "text":  # Telegram's, with its links and emphases
        value = [item.get("text", "") if isinstance(item, dict) else item for item in value]
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = " ".join(value)
    elif not isinstance(value, str | None):
        value = json.dumps(value, ensure_ascii=False)
    # JSON can spell half of a surrogate pair, which no file or figure can hold.
    yield encode_content(heading or "text").decode(), value and encode_content(value).decode()


def parse_json(text: str) -> pd.DataFrame:
    """Return a row for each record. A key that a record lacks gives NaN."""
    try:
        items = list(_decode_values(text))
        items = items if items[1:] else _find_records(items[0])
    except InputError:
        raise
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"it is not a table ({error}); write an object for each text") from None
    pages = (item if isinstance(item, list) and _find_arrays(item) else [item] for item in items)
    records = [dict(_flatten_record(item)) for page in pages for item in page]
    check_cell_count(len(records) * len(set().union(*records)), sum(map(len, records)))
    return pd.DataFrame(records, dtype=object)
