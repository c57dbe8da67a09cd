"""Atomic writing of files."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from uuid import uuid4

PathLike = str | os.PathLike[str]


def encode_content(content: str | bytes) -> bytes:
    """Encode text as UTF-8. A lone surrogate, as in an undecodable file name, becomes "?"."""
    return content.encode(errors="replace") if isinstance(content, str) else content


def write_files_atomically(files: Mapping[Path, str | bytes]) -> None:
    """Write all `files` in order, or roll all of them back.

    Existing files are overwritten, so a path from the user must go through `base.output`.
    """
    with ExitStack() as cleanup, ExitStack() as rollback:

        def make_temporary_path(path: Path) -> Path:
            temporary = path.with_name(f".{uuid4().hex}.partial")
            cleanup.callback(temporary.unlink, missing_ok=True)
            return temporary

        try:
            temporary_paths = {}
            for path, content in files.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                temporary_paths[path] = make_temporary_path(path)
                temporary_paths[path].write_bytes(encode_content(content))
            for path, temporary in temporary_paths.items():
                # Any replacement can fail: Windows denies it while Excel has the file open.
                if len(temporary_paths) > 1 and path.exists():
                    rollback.callback(path.replace(make_temporary_path(path)).replace, path)
                elif len(temporary_paths) > 1:
                    rollback.callback(path.unlink, missing_ok=True)
                temporary.replace(path)
        except OSError as error:
            in_use = isinstance(error, PermissionError) and path.exists()
            hint = "; if another program has it open, close it there" if in_use else ""
            raise OSError(error.errno, f"{error.strerror}{hint}", str(path)) from None
        rollback.pop_all()


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Write one file atomically."""
    write_files_atomically({Path(path): content})
