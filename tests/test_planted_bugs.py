"""Each bug in `planted/` is put into a copy of the package; the test it names must then fail."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BUGS = [
    pytest.param(bug, id=f"{path.stem}: {bug['name']}")
    for path in sorted((ROOT / "tests" / "planted").glob("*.toml"))
    for bug in tomllib.loads(path.read_text("utf-8"))["bug"]
]


@pytest.mark.parametrize("bug", BUGS)
def test_bug_snippet_occurs_once(bug):
    assert (ROOT / bug["file"]).read_text("utf-8").count(bug["old"]) == 1


@pytest.mark.extended
@pytest.mark.parametrize("bug", BUGS)
def test_bug_fails_its_test(bug, tmp_path, copy_with_change):
    copy = copy_with_change(bug["file"], bug["old"], bug["new"])
    shutil.copytree(ROOT / "tests", copy / "tests")
    shutil.copy(ROOT / "pyproject.toml", copy)
    command = [sys.executable, "-m", "pytest", "-x", "-m", "", bug["test"]]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": str(copy)}
    run = subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True)
    assert run.returncode == pytest.ExitCode.TESTS_FAILED, run.stdout[-2000:]
