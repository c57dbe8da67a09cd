"""The writer replaces only what textdyn wrote, and writes all of a result or none."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from textdyn import InputError
from textdyn.base.output import OutputDirectory, write_file
from textdyn.report import render_csv


def read_files(directory):
    files = (path for path in directory.iterdir() if not path.name.startswith(".textdyn"))
    return {path.name: path.read_text() for path in files if path.is_file()}


def test_write_aborts_on_user_file(tmp_path):
    (tmp_path / "b").write_text("mine")
    with pytest.raises(InputError, match="b is not textdyn's"):
        OutputDirectory(tmp_path).write({"a": "new", "b": "new"})
    assert read_files(tmp_path) == {"b": "mine"}


def test_failed_write_owns_no_file(tmp_path):
    OutputDirectory(tmp_path).check(["a"])
    (tmp_path / "a").write_text("mine")
    with pytest.raises(InputError):
        OutputDirectory(tmp_path).write({"a": "new"})


def test_edited_file_is_not_owned(tmp_path):
    OutputDirectory(tmp_path).write({"a": "old", "b": "old"})
    (tmp_path / "a").write_text("with my notes")
    with pytest.raises(InputError, match="changed since"):
        OutputDirectory(tmp_path).write({"a": "new"})
    OutputDirectory(tmp_path).write({"b": "new"}, supersedes=["*"])
    assert read_files(tmp_path) == {"a": "with my notes", "b": "new"}


def test_write_removes_superseded_files(tmp_path):
    (tmp_path / "mine.csv").write_text("mine")
    OutputDirectory(tmp_path).write({"a.csv": "old", "b[1].csv": "old", "c.png": "old"})
    OutputDirectory(tmp_path).write({"a.csv": "new"}, supersedes=["*.csv"])
    assert read_files(tmp_path) == {"a.csv": "new", "c.png": "old", "mine.csv": "mine"}


def test_manifest_version_1_allows_one_overwrite(tmp_path):
    (tmp_path / ".textdyn-files").write_text("a\nb")
    for name in "ab":
        (tmp_path / name).write_text("old")
    OutputDirectory(tmp_path).write({"b": "new"}, supersedes=["a"])
    assert read_files(tmp_path) == {"b": "new"}
    assert read_files(tmp_path / "backup") == {"a": "old", "b": "old"}
    for name in "ab":
        (tmp_path / name).write_text("mine")
    assert not OutputDirectory(tmp_path).list_owned_files(["*"])


def test_concurrent_writes_keep_all_files(tmp_path):
    def run(number):
        for _ in range(5):
            OutputDirectory(tmp_path).write(dict.fromkeys([f"own {number}", "x", "y"], str(number)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(4)))
    found = read_files(tmp_path)
    assert found["x"] == found["y"]
    assert OutputDirectory(tmp_path).list_owned_files(["*"]) == sorted(found) and len(found) == 6


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_failed_write_rolls_back(tmp_path, monkeypatch, fault):
    def write_until_full(path, content):
        path.write_text("ha")
        if content == b"too much":
            raise fault

    OutputDirectory(tmp_path).write({"a": "old", "b": "old"})
    monkeypatch.setattr(Path, "write_bytes", write_until_full)
    with pytest.raises(type(fault)):
        OutputDirectory(tmp_path).write({"a": "new", "b": "too much"})
    assert read_files(tmp_path) == {"a": "old", "b": "old"}


def test_locked_file_raises_and_rolls_back(tmp_path, monkeypatch):
    def replace_as_windows(source, target, replace=Path.replace):
        if "open.csv" in (source.name, target.name):
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    OutputDirectory(tmp_path).write({"a": "old", "open.csv": "old"})
    monkeypatch.setattr(Path, "replace", replace_as_windows)
    with pytest.raises(PermissionError, match=r"close it.*open\.csv"):
        OutputDirectory(tmp_path).write({"a": "new", "b": "new", "open.csv": "new"})
    assert read_files(tmp_path) == {"a": "old", "open.csv": "old"}
    monkeypatch.undo()
    OutputDirectory(tmp_path).write({"a": "new", "open.csv": "new"})


def test_write_file_requires_signature(tmp_path):
    (tmp_path / "book").write_text("mine")
    with pytest.raises(InputError, match="not textdyn's"):
        write_file(tmp_path / "book", "ours", b"ours")
    for content in ("ours, first", "ours, second"):
        write_file(tmp_path / "report", content, b"ours")
    assert read_files(tmp_path) == {"book": "mine", "report": "ours, second"}


def test_non_ascii_csv_has_byte_order_mark(tmp_path):
    OutputDirectory(tmp_path).write(
        {"a.csv": render_csv(pd.DataFrame({"word": ["мир", "cut \ud83d"]}, dtype=object))}
    )
    assert (tmp_path / "a.csv").read_bytes() == "word\nмир\ncut ?\n".encode("utf-8-sig")
