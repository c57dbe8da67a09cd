import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from textdyn import InputError
from textdyn.cli import main
from textdyn.corpus import catalogue as books, fetching
from textdyn.corpus.catalogue import is_present, list_books, load_catalogue, load_series

BOOK = b"It was a long walk. " * 9000


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTDYN_DATA", str(tmp_path))
    return tmp_path


@pytest.fixture
def server(monkeypatch):
    """A mirror on loopback, at which every book is `BOOK`. Set `fault` to corrupt its responses."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            mirror.requests.append(self.path)
            fault = mirror.fault if len(mirror.requests) > 1 else None
            self.send_response({"absent": 404, "throttled": 429}.get(fault, 200))
            self.send_header("Content-Length", str(len(BOOK)))
            self.end_headers()
            self.wfile.write(
                {None: BOOK, "cut": BOOK[:99_000], "wrong": BOOK.upper()}.get(fault, b"")
            )

        def log_message(self, *_):
            pass

    mirror = HTTPServer(("127.0.0.1", 0), Handler)
    mirror.requests = []
    mirror.fault = None
    threading.Thread(target=mirror.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr(fetching, "GITHUB", f"http://127.0.0.1:{mirror.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    table = load_catalogue().assign(sha256=hashlib.sha256(BOOK).hexdigest())
    for module in books, fetching:
        monkeypatch.setattr(module, "load_catalogue", lambda: table)
    yield mirror
    mirror.shutdown()
    mirror.server_close()


def test_catalogue_pins_sources_and_checksums():
    public = load_catalogue()[load_catalogue().path != ""]
    assert load_catalogue().index.is_unique
    assert public.source.str.fullmatch(r"[^/]+/[^/]+/[0-9a-f]{40}/.+\.(txt|json\.bz2)").all()
    assert set(load_catalogue().index) - set(public.index) == {"R2", "R3", "R4", "R6"}
    volumes = public[public.path.str.endswith(".json.bz2")]
    assert volumes.volume_id.is_unique
    assert volumes.pages.str.fullmatch(r"\d+-\d+").all()
    assert public.sha256.str.fullmatch("[0-9a-f]{64}").all()


def test_fetch_skips_present_files(data, server):
    with pytest.raises(InputError, match="textdyn fetch barsoom"):
        load_series("barsoom")
    assert main(["fetch", "barsoom"]) == main(["fetch", "barsoom"]) == 0
    assert server.requests == [f"/{source}" for source in list_books("barsoom").source]
    assert load_series("barsoom").text.tolist() == [BOOK.decode().strip()] * 5


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cut", "connection"),
        ("wrong", "checksum"),
        ("absent", "404"),
        ("throttled", "429 Too Many"),
    ],
)
def test_failed_download_leaves_no_partial_file(data, server, capsys, fault, cause):
    server.fault = fault
    assert main(["fetch", "barsoom"]) == 1
    assert cause in capsys.readouterr().err
    assert [path.read_bytes() for path in data.rglob("*") if path.is_file()] == [BOOK]
    assert not is_present("barsoom")
    server.fault = None
    assert main(["fetch", "barsoom"]) == 0
    assert is_present("barsoom")


def test_unwritable_data_directory_raises(data, server, capsys):
    (data / "books").write_text("a file in the way")
    assert main(["fetch", "barsoom"]) == 1
    assert "TEXTDYN_DATA" in capsys.readouterr().err


def test_fetch_downloads_page_counts_and_prints_credit(data, server, capsys):
    assert main(["fetch", "rama"]) == 0
    assert server.requests == [f"/{source}" for source in list_books("rama").source[["R1", "R5"]]]
    assert {path.name for path in data.glob("hathitrust/rama/*")} == {"R1.json.bz2", "R5.json.bz2"}
    assert is_present("rama")
    assert "CC BY 4.0" in capsys.readouterr().err


def test_fetch_validates_names_first(data, server, capsys):
    assert main(["fetch", "oz", "holms"]) == 1
    assert "'holmes'" in capsys.readouterr().err
    assert not server.requests


def test_fetch_without_names_lists_series(data, server, capsys):
    assert main(["fetch", "--json"]) == 0
    rows = {row["series"]: row for row in json.loads(capsys.readouterr().out)}
    assert (rows["oz"]["books"], rows["oz"]["status"], server.requests) == (23, "not fetched", [])


@pytest.mark.parametrize(
    ("series", "files"),
    [
        (
            "foundation",
            {
                "F2": "forward_the_foundation",
                "F3": "Asimov - Foundation 03 - Foundation",
                "F4": "Foundation 04 - Foundation & Empire",
                "F5": "Second Foundation (1953)",
                "F6": "FOUNDATIONS EDGE",
            },
        ),
        (
            "rama",
            {
                "R2": "Rama 2",
                "R3": "Rama III - Garden of Rama, The",
                "R4": "Rama IV - Rama Revealed",
                "R6": "r6",
            },
        ),
        ("tolkien", {"T1": "hobbit", "T3": "The Lord of the Rings 2 - The Two Towers"}),
    ],
)
def test_user_files_match_by_title(tmp_path, series, files):
    others = ["I, Robot", "Foundation's Fear", "Foundation 09 - Foundation and Chaos"]
    for name, stem in [*files.items(), *enumerate(others)]:
        (tmp_path / f"{stem}.txt").write_text(str(name))
    assert load_series(series, folder=tmp_path).text.to_dict() == {name: name for name in files}


@pytest.mark.parametrize(
    ("stems", "cause"),
    [(["Foundation", "Foundation (copy)"], "one book"), (["Foundation Trilogy"], "several books")],
)
def test_ambiguous_titles_raise(tmp_path, stems, cause):
    for stem in stems:
        (tmp_path / f"{stem}.txt").touch()
    with pytest.raises(InputError, match=cause):
        load_series("foundation", folder=tmp_path)


def test_single_volume_splits_at_headings(data):
    contents = "Contents: The Two Towers, The Return of the King. "
    parts = [
        contents + "one " * 900,
        "THE TWO TOWERS Next comes The Return of the King. " + "two " * 800,
        "THE RETURN OF THE KING " + "six " * 900,
    ]
    (data / "books" / "tolkien").mkdir(parents=True)
    (data / "books" / "tolkien" / "Lord of the Rings.txt").write_text("".join(parts))
    result = load_series("tolkien").text.str.strip()
    assert result.to_dict() == dict(zip(["T2", "T3", "T4"], map(str.strip, parts), strict=True))


def test_federalist_splits_into_essays(data, server):
    assert main(["fetch", "federalist"]) == 0
    assert len(server.requests) == 1
    essay = "FEDERALIST No. {0}\n\nJAY\n\nTo the People of the State of New York:\n\nEssay {0}.\n\n"
    book = "PUBLIUS\n\n1. A note.\n\n".join(essay.format(n) for n in range(1, 86)) + "PUBLIUS"
    (data / list_books("federalist").path.iloc[0]).write_text(book)
    essays = load_series("federalist")
    assert essays.text.tolist() == [f"Essay {n}." for n in range(1, 86)]
    assert essays.group.value_counts().to_dict() == {
        "Hamilton": 51,
        "Madison": 14,
        "disputed": 12,
        "Jay": 5,
        "joint": 3,
    }


def test_presidents_need_no_fetch():
    presidents = load_series("presidents")
    assert presidents.author.value_counts().to_dict() == {
        "Cleveland": 4,
        "Roosevelt": 4,
        "Harrison": 2,
        "McKinley": 2,
        "Taft": 2,
    }


def test_fetched_files_have_default_permissions(data, server):
    assert main(["fetch", "narrators"]) == 0
    (reference := data / "reference").touch()
    assert {path.stat().st_mode for path in data.rglob("*.txt")} == {reference.stat().st_mode}


def test_invalid_mirror_port_is_reported(data):
    with pytest.raises(InputError, match=r"`mirror`.*parse.*80x"):
        fetching.fetch(["narrators"], mirror="http://127.0.0.1:80x")
