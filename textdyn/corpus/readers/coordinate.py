"""Counts as "document word count" triples: Matrix Market, and UCI's bag of words."""

import io
import re

from scipy import sparse

from textdyn.errors import InputError

MAX_UNUSED = 2**21  # A file may declare this many more documents, or words, than it has entries.

_UCI_SIZES = r"\s*(\d{1,18})[ \t\r]*\n\s*(\d{1,18})[ \t\r]*\n\s*(\d{1,18})[ \t\r]*\n"
_MATRIX_MARKET_HEADER = r"(?i)\s*%%MatrixMarket +matrix +(\w+) +(\w+) +(\w+)\s*\n(?:\s*%.*\n)*+\s*"


def check_declared_size(size: int, entry_count: int) -> None:
    """Raise if a declared `size` would take memory out of proportion to the file."""
    if size > entry_count + MAX_UNUSED:
        raise InputError(f"it declares {size:,} documents, words or entries; check its sizes")


def parse_matrix_market(text: str) -> sparse.csr_array:
    """Return the matrix of a Matrix Market file."""
    from scipy.io import mminfo, mmread

    if not (header := re.match(_MATRIX_MARKET_HEADER, text)):
        raise InputError("it lacks the banner and size line of a Matrix Market file")
    # scipy reads "2,5" and "2x" as 2, and 2.5 too if the banner says "integer".
    body = text[header.end() :].encode()
    symbols = body.translate(None, b"0123456789 \t\r\n")
    if invalid := symbols.translate(None, b".eE+-"):
        raise InputError(f"its entries must hold only numbers, but include {invalid[:1]!r}")
    field = "real" if symbols else header[2]
    data = f"%%MatrixMarket matrix {header[1]} {field} {header[3]}\n".encode() + body + b"\n"
    try:
        check_declared_size(max(mminfo(io.BytesIO(data))[:3]), len(data))
        return sparse.csr_array(mmread(io.BytesIO(data), spmatrix=False))
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"its entries do not fit its size lines; ids start from 1 ({error})"
        ) from None


def parse_uci(text: str) -> sparse.csr_array:
    """Parse three lines with the numbers of documents, words and entries, and then the triples."""
    if not (sizes := re.match(_UCI_SIZES, text)):
        raise InputError("it lacks UCI's three size lines; put documents, words and entries first")
    header = sizes.expand(r"%%MatrixMarket matrix coordinate integer general\n\1 \2 \3\n")
    return parse_matrix_market(header + text[sizes.end() :])
