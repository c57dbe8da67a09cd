import subprocess
import sys

import pytest

from textdyn.cli import main


@pytest.mark.parametrize(
    "line", ["seams b.html --report b.html", "compare --report b.html c.html d.html"]
)
def test_report_does_not_overwrite_input(tmp_path, monkeypatch, capsys, line):
    monkeypatch.chdir(tmp_path)
    book = tmp_path / "b.html"
    book.write_text("<html><p>mine")
    assert main(line.split()) == 1
    assert "b.html is not textdyn's" in capsys.readouterr().err
    assert book.read_text() == "<html><p>mine"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("reproduce 01 -p seed 1 -p seed 2", "seed is set twice"),
        ("reproduce 01 --quick -p quick false", "quick is set twice"),
        ("sweep 01 -g seed=1 --jobs 2 --scheduler tcp://127.0.0.1:1", "--jobs is 2"),
    ],
)
def test_conflicting_option_raises(tmp_path, capsys, line, cause):
    assert main([*line.split(), "--out", str(tmp_path)]) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("arguments", [[], ["reprodce"], ["exercises"], ["sweep", "01", "-p", "n"]])
def test_usage_error_prints_one_line(arguments, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert capsys.readouterr().err.count("\n") == 1


def test_invalid_output_directory_fails_early(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["reproduce", "01", "--out", str(tmp_path / "file" / "out")]) == 1
    errors = capsys.readouterr().err
    assert (errors.count("\n"), str(tmp_path / "file") in errors) == (1, True)


def test_broken_pipe_exits_cleanly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "textdyn", "fetch"], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
