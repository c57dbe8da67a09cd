import bz2
import json
from collections import Counter

import pytest

import textdyn
from tests.made_up_books import build_volume, save_volume, split_pages, write
from textdyn import InputError
from textdyn.cli import main
from textdyn.corpus import list_books, load_series, read_corpus, read_page_counts
from textdyn.corpus.catalogue import read_main_pages

PROSE = "the cat sat on the mat . " * 30
INDEX = "cat 12 mat 14 " * 50


@pytest.fixture
def volume_directory(tmp_path):
    """Two volumes in one style, and a third in another."""
    for name, style in {"a": 1, "b": 1, "c": 2}.items():
        pages = split_pages(write(style, ord(name), 21_000))
        save_volume(tmp_path / "volumes" / f"{name}.json.bz2", build_volume(pages))
    return tmp_path / "volumes"


@pytest.mark.parametrize("name", ["volume.json", "volume.json.bz2"])
def test_read_sums_tags_and_excludes_running_heads(tmp_path, name):
    volume = build_volume(["that cat cat", "", "Cat"])
    volume["features"]["pages"][0]["body"]["tokenPosCount"]["that"]["IN"] = 4
    volume["features"]["pages"].reverse()
    result = read_page_counts(save_volume(tmp_path / name, volume))
    assert result.vocabulary == ["Cat", "cat", "that"]
    assert result.counts.toarray().tolist() == [[0, 2, 5], [0, 0, 0], [1, 0, 0]]
    assert result.pages.tolist() == [1, 2, 3]
    assert (result.volume_id, result.metadata) == ("test.1", {"title": "A Test"})
    with pytest.raises(InputError, match="first=4 to last=9"):
        result.select_pages(4, 9)


def test_read_accepts_version_1_5(tmp_path):
    volume = build_volume(["", "cat"])
    volume["id"] = volume.pop("htid")
    volume["features"]["pages"][0]["body"] = {"tokenPosCount": {}}
    result = read_page_counts(save_volume(tmp_path / "old.json", volume))
    assert (result.volume_id, result.counts.toarray().tolist()) == ("test.1", [[0], [1]])


def test_to_text_permutes_within_pages_only(tmp_path):
    pages = ["a b c d e f g a", "", "u v w x y z"]
    volume = read_page_counts(save_volume(tmp_path / "v.json", build_volume(pages)))
    words = volume.to_text(rng=1).split()
    assert [Counter(words[:8]), Counter(words[8:])] == [Counter(p.split()) for p in pages[::2]]
    assert volume.to_text(rng=1) == volume.to_text(rng=1) != volume.to_text(rng=2)


def test_to_text_restores_treebank_tokens(tmp_path):
    pages = ["I", "ca", "n't", "-LRB-", "``", "Tom", "'s", ","]
    volume = read_page_counts(save_volume(tmp_path / "v.json", build_volume(pages)))
    assert volume.to_text() == "I can't(\" Tom's,"


def test_estimated_range_excludes_front_and_back_matter(tmp_path):
    chapter = [PROSE] * 6 + ["the end", ""]
    pages = ["Title", PROSE, "Contents", "To Ann", *chapter, *chapter, INDEX, INDEX, INDEX, PROSE]
    volume = read_main_pages(save_volume(tmp_path / "v.json", build_volume(pages)))
    assert volume.pages.tolist() == list(range(5, 19))


def test_catalogued_range_takes_precedence_under_any_file_name(tmp_path):
    book = list_books("tolkien").loc["T4"]
    path = save_volume(tmp_path / "v.json", build_volume([PROSE] * 448, book.volume_id))
    pages = read_main_pages(path).pages
    assert f"{pages[0]}-{pages[-1]}" == book.pages


def encode_with_count(count):
    volume = build_volume(["cat"])
    volume["features"]["pages"][0]["body"]["tokenPosCount"]["cat"]["NN"] = count
    return json.dumps(volume).encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "damaged"),
        (b"<html>404</html>", "not a HathiTrust"),
        (b"[1, 2]", "not a HathiTrust"),
        (json.dumps(build_volume(["", ""])).encode(), "at least one token"),
        (encode_with_count(1)[:-9], "damaged"),
        (bz2.compress(encode_with_count(1))[:-9], "damaged or truncated"),
        *[(encode_with_count(count), "positive integers") for count in (-1, 1.5, "2", 10**30)],
    ],
)
def test_damaged_file_raises_input_error(tmp_path, content, cause):
    (tmp_path / "bad.json.bz2").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.json\.bz2.*{cause}"):
        read_page_counts(tmp_path / "bad.json.bz2")


def test_profile_reads_volumes_and_skips_other_json(volume_directory, capsys):
    (volume_directory / "notes.json").write_text('{"note": "not a volume"}')
    assert main(["profile", str(volume_directory), "--json", "--signed"]) == 0
    output = capsys.readouterr()
    result = json.loads(output.out)
    assert [row[2] for row in result["different"]] == [1, 1, 0]
    assert result["settings"]["signed"] is True
    assert "scan pages 1-70 of 70 (estimated range)" in output.err
    assert "notes.json" in output.err
    assert textdyn.profile(volume_directory).books.index.tolist() == ["a", "b", "c"]


def test_profile_reports_damaged_volume_in_directory(volume_directory):
    path = volume_directory / "b.json.bz2"
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match=r"b\.json\.bz2.*damaged"):
        textdyn.profile(volume_directory)


@pytest.mark.parametrize(
    "command",
    ["compare {0}", "seams {0}/a.json.bz2", "validate {0}", "attribute {0}/a.json.bz2 --known {0}"],
)
def test_commands_that_need_word_order_reject_volumes(volume_directory, capsys, command):
    assert main([word.format(volume_directory) for word in command.split()]) == 1
    assert "word order" in capsys.readouterr().err


def test_read_text_refuses_renamed_volume(tmp_path):
    with pytest.raises(InputError, match="word order"):
        textdyn.read_text(save_volume(tmp_path / "book.txt", build_volume([PROSE])))


def test_read_corpus_accepts_volumes(volume_directory):
    assert read_corpus(volume_directory).names == ["a", "b", "c"]
    assert len(read_corpus(volume_directory / "a.json.bz2", passage_words=1000).names) == 21


def test_owned_files_take_precedence_over_fetched_page_counts(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTDYN_DATA", str(tmp_path))
    for path in list_books("rama").path[["R1", "R5"]]:
        save_volume(tmp_path / path, build_volume(["fetched"]))
    assert load_series("rama").text.to_dict() == {"R1": "fetched", "R5": "fetched"}
    save_volume(tmp_path / "books/rama/R2.json.bz2", build_volume(["volume"]))
    (tmp_path / "books/rama/Rendezvous with Rama.txt").write_text("owned")
    assert load_series("rama").text.to_dict() == {"R1": "owned", "R2": "volume", "R5": "fetched"}
