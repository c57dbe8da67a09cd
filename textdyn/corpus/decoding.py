"""From a file to bytes, and from bytes to text."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import chardet
import numpy as np

from textdyn.base.files import PathLike
from textdyn.errors import InputError

MAX_BYTES = 4_000_000_000
MAX_BOOK_BYTES = 200_000_000  # War and Peace has 4 million.
MAX_COMPRESSION_RATIO = 200  # Texts compress by about 3, MALLET states by up to 50.
# What --encoding sets while a command runs, for books that are read without an `encoding`
DEFAULT_ENCODING = ContextVar[str | None]("encoding", default=None)
# Unicode, the Windows code pages, and the few other encodings in common use
_ENCODINGS = """ascii utf-8 utf-8-sig utf-16 utf-16-be utf-16-le utf-32 utf-32-be utf-32-le cp874
    cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 iso8859-2 koi8-r koi8-u cp866
    mac-roman big5hkscs cp932 cp949 euc_jis_2004 gb18030 iso2022_jp_2"""
_MIN_CONFIDENCE = 0.01  # chardet scores below this if no encoding gives a language.
_UTF8_WORD_PART = rb"[\0-\x7f](?:[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2})++(?=[\0-\x7f])"
_OPENERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


@contextmanager
def wrap_read_errors(path: PathLike) -> Iterator[Path]:
    """Yield `path`, and convert a read error in the block to an `InputError` that names it."""
    try:
        yield Path(path).expanduser()
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, BadZipFile) as error:
        cause = getattr(error, "strerror", None) or "the archive is damaged or truncated"
        raise InputError(f"cannot read {str(path)[:200]}: {cause}") from None


def check_size(byte_count: int, max_bytes: int) -> None:
    """Raise if a file or an archive's content exceeds `max_bytes`."""
    if byte_count > max_bytes:
        raise InputError(f"its content is larger than {max_bytes:,} bytes; split it")


def read_bytes(path: Path, max_bytes: int = MAX_BYTES) -> bytes:
    """Read a file, and decompress it if it has the signature of gzip, bzip2 or xz."""
    check_size(path.stat().st_size, max_bytes)
    data = path.read_bytes()
    for signature, opener in _OPENERS.items():
        if re.match(signature, data):
            max_bytes = min(max_bytes, 10_000_000 + MAX_COMPRESSION_RATIO * len(data))
            with opener(io.BytesIO(data)) as stream, io.BytesIO() as content:
                while content.write(stream.read(2**22)):
                    check_size(content.tell(), max_bytes)
                return content.getvalue()
    return data


def decode(data: bytes, encoding: str | None = None) -> str:
    """Decode `data` as `encoding`, or as chardet detects, without byte-order marks."""
    encoding = encoding or _detect_encoding(data)
    try:
        return data.decode(encoding).replace("\ufeff", "")  # Concatenated files have several.
    except LookupError:
        raise InputError(f"`encoding` {encoding!r} is unknown; use a name like cp1252") from None
    except UnicodeDecodeError as error:
        raise InputError(
            f"byte {error.start:,} is not valid {encoding}, so it is damaged, mixes encodings or "
            "is not text; save it again as UTF-8, or set `encoding`"
        ) from None


def _detect_encoding(data: bytes) -> str:
    """Return chardet's encoding; or UTF-8, in which decoding fails, if `data` is damaged UTF-8."""
    # chardet scores only the first 16 KB, so skip a long ASCII prefix, in whole UTF-32 units.
    start = max(0, int((np.frombuffer(data or b" ", np.uint8) > 127).argmax()) - 2000) & -4
    result = chardet.detect(
        data[start:],
        prefer_superset=True,
        compat_names=False,
        include_encodings=_ENCODINGS.split(),
    )
    encoding = result["encoding"]
    if (
        encoding
        and result["confidence"] > _MIN_CONFIDENCE
        and (encoding.startswith("utf") or not _contains_utf8(data, encoding))
    ):
        return encoding
    return "utf-8"


def _contains_utf8(data: bytes, encoding: str) -> bool:
    """Whether valid UTF-8 characters outnumber invalid bytes, or ftfy finds one garbled.

    A legacy encoding accepts almost any byte, so it would garble damaged UTF-8 without an error.
    """
    if data.isascii():
        return False
    from ftfy.badness import is_bad

    valid = data.decode(errors="ignore")
    if len(valid) - len(valid.encode("ascii", "ignore")) >= len(data) - len(valid.encode()):
        return True
    return is_bad(b" ".join(re.findall(_UTF8_WORD_PART, data)).decode(encoding, "replace"))
