"""The writer behind every command and every `.save`.

It replaces or removes only a file that textdyn wrote. An output directory records those in a
manifest of checksums, and a single file, such as a report, contains a signature.
"""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock

from textdyn.base.files import PathLike, encode_content, write_files_atomically
from textdyn.errors import InputError

REPORT_SIGNATURE = re.compile(rb"<th>versions</th><td>textdyn \d")
_MANIFEST = ".textdyn-files"
_LOCK = ".textdyn-lock"


def _check_replaceable(path: Path, *, is_owned: bool) -> None:
    if not is_owned:
        raise InputError(
            f"{path} is not textdyn's, or was changed since; move it or write somewhere else"
        )
    try:
        path.open("r+b").close()
    except PermissionError:
        raise InputError(f"{path} is read-only, or open in another program; close it") from None


def check_file(path: PathLike, signature: re.Pattern[bytes] | bytes) -> None:
    """Raise if `path` exists, unless it is empty or has `signature`, or if it is unwritable."""
    file = Path(path).expanduser()
    if file.exists():
        is_owned = file.is_file() and (
            not file.stat().st_size or re.search(signature, file.read_bytes())
        )
        _check_replaceable(file, is_owned=bool(is_owned))
    directory = next(filter(Path.exists, file.absolute().parents))
    try:
        TemporaryFile(dir=directory).close()
    except OSError as error:
        raise InputError(f"cannot write {file} in {directory}: {error.strerror}") from None


def write_file(path: PathLike, content: str | bytes, signature: re.Pattern[bytes] | bytes) -> None:
    """Write one file atomically, if `check_file` allows it."""
    check_file(path, signature)
    write_files_atomically({Path(path).expanduser().resolve(): content})


class OutputDirectory:
    """A directory of results, which may also hold the user's files and serve concurrent runs.

    The manifest has a line "name, tab, SHA-256" for each write. So a file is owned only while its
    content is unchanged, and a failed run owns nothing. A line without a checksum, as in version 1
    of the manifest, marks a name as owned until it is written again. Such a file may have been
    edited, so it is first copied to the subdirectory "backup".
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser()
        if self.path.is_file():
            raise InputError(f"{self.path} is a file; name a directory for the results")
        self.path.mkdir(parents=True, exist_ok=True)
        self.lock = FileLock(self.path / _LOCK)  # Hold it to read files and then write from them.

    def _read_manifest(self) -> dict[str, set[str]]:
        checksums = defaultdict(set)
        if (manifest := self.path / _MANIFEST).exists():
            for line in manifest.read_text("utf-8", "replace").split("\n"):
                name, _, checksum = line.partition("\t")
                checksums[name].add(checksum)
        return checksums

    def _copy_unverified_files(self, names: list[str]) -> None:
        existing = [name for name in names if (self.path / name).is_file()]
        checksums = self._read_manifest() if existing else {}
        for name in existing:
            if checksums[name] == {""}:
                backup = self.path / "backup" / name
                content = (self.path / name).read_bytes()
                if backup.exists():
                    _check_replaceable(backup, is_owned=backup.read_bytes() == content)
                write_files_atomically({backup: content})
                logging.getLogger(__name__).warning("Kept the earlier %s as %s.", name, backup)

    def list_owned_files(self, patterns: Iterable[str]) -> list[str]:
        """The sorted names of the owned files that match one of the glob `patterns`."""
        patterns = set(patterns)
        checksums = self._read_manifest() if patterns else {}
        globs = [pattern for pattern in patterns if re.search(r"[*?\[]", pattern)]

        def is_owned(name: str) -> bool:
            is_selected = name in patterns or any(fnmatchcase(name, glob) for glob in globs)
            if not is_selected or not (file := self.path / name).is_file():
                return False
            return (
                checksums[name] == {""} or _compute_checksum(file.read_bytes()) in checksums[name]
            )

        return sorted(filter(is_owned, checksums))

    def check(self, names: Iterable[str]) -> None:
        """Raise if `write` would for these `names`. Call it before a long computation."""
        with self.lock:
            existing = [name for name in names if os.path.lexists(self.path / name)]
            is_owned = set(self.list_owned_files(existing))
            for name in existing:
                _check_replaceable(self.path / name, is_owned=name in is_owned)

    def write(self, files: Mapping[str, str | bytes], *, supersedes: Iterable[str] = ()) -> None:
        """Write all `files` in order, or none.

        Owned files that match a glob pattern in `supersedes` and are not in `files` are removed,
        since they would be mistaken for part of the new result.
        """
        contents = {name: encode_content(content) for name, content in files.items()}
        with self.lock:
            stale = [name for name in self.list_owned_files(supersedes) if name not in contents]
            self.check([*contents, *stale])
            self._copy_unverified_files([*contents, *stale])
            with (self.path / _MANIFEST).open("ab") as manifest:
                for name in [*contents, *stale]:
                    manifest.write(
                        encode_content(f"\n{name}\t{_compute_checksum(contents.get(name, b''))}")
                    )
            write_files_atomically({self.path / name: contents[name] for name in contents})
            for name in stale:
                (self.path / name).unlink()


def _compute_checksum(content: bytes) -> str:
    return sha256(content).hexdigest()
