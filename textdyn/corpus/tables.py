"""What a table's columns are: the texts, the documents' names, or counts of words."""

import re
from collections import Counter

import pandas as pd
from scipy import sparse

from textdyn.base.checks import check_counts
from textdyn.corpus.counts import Corpus
from textdyn.corpus.headings import NAME_HEADINGS, TEXT_HEADING
from textdyn.corpus.labels import normalise_label
from textdyn.errors import InputError, make_name_error

_SAMPLE_CELLS = 200
_MAX_NAME_GAPS = 4  # A longer row name may be a text, and the counts its labels.
# A space between words, or two letters of a script that is written without spaces: Thai and Lao,
# Burmese, Khmer, Japanese and Chinese
_WORD_GAP = re.compile(
    r"[^\d\s]\s+(?=[^\d\s])|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]{2}"
)
_COUNT = re.compile(r"(?i)(\d+(\.\d*)?(e[-+]?\d+)?)?")
_DOCUMENT_HEADING = re.compile(r"(?i)(doc|text)?_?\d+|.*\.txt")


def count_word_gaps(cell: str) -> int:
    """Count the gaps between a cell's first words. Ids, links, dates and JSON have none."""
    return 0 if cell.startswith(('{"', "[{")) else len(_WORD_GAP.findall(cell, 0, 1000))


def check_cell_count(padded_count: int, cell_count: int) -> None:
    """Raise if padding short rows would take memory out of proportion to the file."""
    if padded_count > 10**6 + 100 * cell_count:
        raise InputError("its rows are far shorter than its header; drop the unused columns")


def _find_column(table: pd.DataFrame, *headings: str) -> str | None:
    """Return the column that has the first of `headings` that any column has."""
    columns = dict(zip(map(normalise_label, table), table.columns, strict=True))
    return next((columns[key] for key in map(normalise_label, headings) if key in columns), None)


def _get_distinct_cells(table: pd.DataFrame) -> dict[str, list[str]]:
    """Return each column's distinct strings, so that a repeated label counts only once."""
    return {
        name: list(dict.fromkeys(cell for cell in column if isinstance(cell, str)))
        for name, column in zip(table.columns, table.to_numpy(object).T, strict=True)
    }


def extract_texts(table: pd.DataFrame, text_column: str | None) -> tuple[pd.Series, pd.DataFrame]:
    """Split a table into its column of texts and its other columns.

    The texts are in `text_column`, else in "text", else in the column with most words. Where
    records have their texts under different keys, those columns are combined.
    """
    if text_column is not None:
        if (chosen := _find_column(table, text_column)) is None:
            raise make_name_error("`text_column`", text_column, map(str, table))
        return table[chosen], table.drop(columns=chosen)
    gap_counts = Counter(
        {
            name: sum(map(count_word_gaps, cells[:_SAMPLE_CELLS]))
            for name, cells in _get_distinct_cells(table).items()
        }
    )
    ranked = [name for name, _ in (+gap_counts).most_common()]
    explicit = _find_column(table[ranked], "text", "текст")
    ranked = ranked or [name for name in table.columns if TEXT_HEADING.fullmatch(str(name))]
    if not ranked:
        raise InputError("no column holds text; set `text_column`, or `format` to dtm for counts")
    columns = [chosen := explicit or ranked[0]]
    texts = table[chosen]
    for name in ranked:
        is_alternative = not (table[name].notna() & table[chosen].notna()).any()
        if is_alternative and TEXT_HEADING.fullmatch(str(name)):
            texts = texts.fillna(table[name])
            columns.append(name)
        elif name != chosen and (
            is_alternative or (not explicit and 2 * gap_counts[name] > gap_counts[chosen])
        ):
            raise InputError(f"both {chosen!r} and {name!r} hold text; choose with `text_column`")
    return texts, table.drop(columns=columns)


def get_document_names(metadata: pd.DataFrame) -> list[str]:
    """Return distinct names from a column such as "id", or from row names; else row numbers."""
    column = _find_column(metadata, *NAME_HEADINGS, "column 1")
    cells = metadata[column] if column else [""] * len(metadata)
    return make_unique([" ".join(cell.split()) or str(row) for row, cell in enumerate(cells, 1)])


def make_unique(names: list[str]) -> list[str]:
    """Append row numbers to `names` if any of them is repeated."""
    if len(set(names)) < len(names):
        return [f"{name} (row {row})" for row, name in enumerate(names, 1)]
    return names


def extract_counts(table: pd.DataFrame, *, required: bool) -> Corpus | None:
    """Return the counts of a document-term table, whose other columns become metadata.

    Unless `required`, return None if the table has a column of texts, has fewer than three columns
    of counts, or has no zero or empty count.
    """
    if not required and table.shape[1] < 3:
        return None
    cells = _get_distinct_cells(table)
    # Only the first column can hold ids, since "name" and "title" are words too.
    first = _find_column(
        table.iloc[:, :1], "id", "doc_id", "document_id", "document", "doc", "column 1"
    )
    excluded = {first} if "column 2" not in table else set()
    excluded |= {name for name in cells if name.lower() == "year" and len(cells[name][0]) == 4}
    # A column with zeros is a word even if a cell is corrupt, which is then reported.
    words = [
        name
        for name, values in cells.items()
        if name not in excluded
        and any(values)
        and (all(map(_COUNT.fullmatch, values)) or ("0" in values and " " not in "".join(values)))
    ]
    metadata = table.drop(columns=words)
    if not required:
        is_survey = re.fullmatch(r"(Q\d\S* ){3,}", " ".join([*words, ""]))
        if (
            is_survey
            or len(words) < 3
            or not any({"0", "0.0", ""} & {*cells[word]} for word in words)
        ):
            return None
        for name in metadata.columns:
            gap_count = max(map(count_word_gaps, cells[name]))
            is_name = name.lower() in (*NAME_HEADINGS, "column 1")
            if TEXT_HEADING.fullmatch(name) or (gap_count > 1 and not is_name):
                return None
            if gap_count > (1 if name.lower() == "title" else _MAX_NAME_GAPS * is_name):
                raise InputError(
                    f"column {name!r} may hold texts, or labels of counts; set `text_column`, or "
                    "`format` to dtm"
                )
    values = table[words].to_numpy(copy=True)
    values[values == ""] = 0
    counts = sparse.csr_array(check_counts(values, "a document-term table"))
    names = get_document_names(metadata)
    # R's term-document matrices have bare words for row names, and documents for headings.
    has_word_rows = "".join(names).islower() and all(map(_DOCUMENT_HEADING.fullmatch, words))
    if has_word_rows or _find_column(metadata, "term", "terms", "word", "token"):
        return Corpus(counts.T.tocsr(), metadata.iloc[:, 0].tolist(), words)
    return Corpus(counts, words, names, metadata=metadata)
