"""Groups, indices, duplicates and earlier results, from the input table to the saved files."""

import json

import numpy as np
import pandas as pd
import pytest

from textdyn import InputError, fit_lda
from textdyn.cli import main
from textdyn.corpus import count_words, load_series, read_corpus
from textdyn.report import render_csv
from textdyn.topics import analyse_topics, import_model
from textdyn.topics.groups import group_values

SEA = "harbour ferry anchor tide sailor mast quay gull rope pilot storm cargo"
FARM = "barley plough meadow barn sheep harvest orchard fence tractor hay goat seed"
FIT = ["--topics=2", "--sweeps=20"]


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    clusters = np.arange(30) % 2
    texts = [" ".join(rng.choice([SEA, FARM][cluster].split(), 30)) for cluster in clusters]
    return pd.DataFrame({"cluster": clusters, "text": texts}, rng.permutation(30))


@pytest.fixture
def run(tmp_path, monkeypatch, table):
    monkeypatch.chdir(tmp_path)
    table.to_csv("a.csv", index=False)
    return lambda *arguments: main(["topics", *arguments])


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.glob("[!.]*") if path.is_file()}


def test_csv_keeps_signed_numbers_and_escapes_formulas():
    cells = ["-1", "-73.00", "+2,5", "-1e-3", "-1+2", "=1", "-A1", "@x"]
    lines = render_csv(pd.DataFrame({"a": cells})).split()[1:]
    assert lines == ["-1", "-73.00", '"+2,5"', "-1e-3", "'-1+2", "'=1", "'-A1", "'@x"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["York", "bath ", "Bath", "YORK"], ["bath", "York"]),
        (["Zürich", "Zu\u0308rich"], ["Zürich"]),
        (["10", "-1", "9", ""], ["-1", "9", "10", "(missing)"]),
        ([10, 9, None], [9, 10, "(missing)"]),
        (["1/15/2020", "NA", "10/2/2019", ""], ["10/2/2019", "1/15/2020", "(missing)"]),
        (["01/02/2020", "13/01/2020"], ["13/01/2020", "01/02/2020"]),
        (["01.02.2020", "02.01.2020"], ["02.01.2020", "01.02.2020"]),
        (["April 2020", "March 2020"], ["March 2020", "April 2020"]),
        (["", None], ["(missing)"]),
    ],
)
def test_group_values_merges_and_sorts(values, expected):
    groups = group_values(pd.Series(values))
    assert list(groups.categories) == expected
    assert groups.codes.min() == 0


def test_shares_by_uses_groups(table):
    table["city"] = ["York", "Bath", " york"] * 10
    shares = analyse_topics(read_corpus(table), [2], n_iter=20, rng=0).shares_by("city")
    assert shares.documents.to_dict() == {"Bath": 10, "York": 20}


@pytest.mark.parametrize("route", ["frame", "series", "mapping", "list"])
def test_shares_join_on_integer_index(table, route):
    table = table.reset_index(drop=True) if route == "list" else table
    texts = {"series": table.text, "mapping": table.text.to_dict(), "list": list(table.text)}
    corpus = read_corpus(table) if route == "frame" else count_words(texts[route])
    joined = table.join(analyse_topics(corpus, [2], n_iter=20, rng=0).shares)
    assert abs(joined.topic_0.corr(joined.cluster)) > 0.99


@pytest.mark.parametrize("has_text_index", [False, True])
@pytest.mark.parametrize("has_label_index", [False, True])
def test_cluster_series_equals_list(table, has_text_index, has_label_index):
    corpus = count_words(table.text if has_text_index else list(table.text))
    labels = table.cluster if has_label_index else table.cluster.reset_index(drop=True)
    expected = import_model(list(table.cluster), corpus).topics
    assert np.array_equal(import_model(labels, corpus).topics, expected)


def test_hdbscan_outliers_are_not_clusters(table):
    labels = [-1, -2, -3, *table.cluster[3:]]
    assert import_model(labels, count_words(table.text)).n_topics == 2


def test_import_model_applies_n_iter_to_topic_model(table):
    model = import_model([0, 0, 1] * 10, count_words(table.text))
    assert not np.array_equal(import_model(model, n_iter=50, rng=0).topics, model.topics)


def test_transform_treats_missing_text_as_empty(table):
    model = fit_lda(count_words(table.text), 2, n_iter=20, rng=0)
    assert model.transform(pd.Series([SEA, None])).topic_0.isna().tolist() == [False, True]


def test_applied_model_keeps_fit_in_output_directory(run, tmp_path, table):
    assert run("a.csv", *FIT, "--out=r") == 0
    before = read_files(tmp_path / "r")
    table.head(3).to_csv("new.csv")
    assert run("new.csv", "--model=r/model.npz", "--out=r") == 0
    assert read_files(tmp_path / "r") == before
    assert len(pd.read_csv("r/applied/document_topics.csv")) == 3


def test_file_without_checksum_is_backed_up(run, tmp_path):
    (tmp_path / "r").mkdir()
    (tmp_path / "r/.textdyn-files").write_text("topics.csv\n")
    (tmp_path / "r/topics.csv").write_text("my labels")
    assert run("a.csv", *FIT, "--out=r") == 0
    assert read_files(tmp_path / "r/backup") == {"topics.csv": b"my labels"}


def test_model_rejects_unknown_vocabulary(run, capsys):
    assert run("a.csv", *FIT, "--out=r") == 0
    texts = ["harbour le bateau quitte la rade avant la nuit tombée"] * 4
    pd.DataFrame({"text": texts}).to_csv("new.csv")
    assert run("new.csv", "--model=r/model.npz") == 1
    assert "knows only 10% of the 40 tokens" in capsys.readouterr().err
    with pytest.raises(InputError, match="knows only"):
        fit_lda(read_corpus("a.csv"), 2, n_iter=2, rng=0).transform(texts)


def test_duplicates_are_reported_and_fitted_once(table):
    advertisement = "cheap watch sale discount offer click bargain luxury replica " * 3
    corpus = count_words([*table.text, *[advertisement] * 20])
    analysis = analyse_topics(corpus, [3], n_iter=20, rng=0)
    assert analysis.shown.model.n_tokens == corpus.counts[:31].sum()
    assert len(analysis.shares.iloc[30:].dropna().drop_duplicates()) == 1
    assert (analysis.typical_documents().document.astype(int) > 30).sum() == 0
    assert "19 of 50" in repr(analysis)


def test_corpus_of_copies_raises(run, capsys):
    pd.DataFrame({"text": [SEA * 3] * 40}).to_csv("copies.csv")
    assert run("copies.csv") == 1
    assert "40 documents are duplicates" in capsys.readouterr().err


def test_repeated_by_option_raises(run, capsys):
    assert run("a.csv", "--by=cluster", "--by=year") == 1
    assert "--by takes one column" in capsys.readouterr().err


def test_unwritable_report_directory_raises_before_reading(run, capsys, monkeypatch):
    def raise_permission_error(dir):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("textdyn.base.output.TemporaryFile", raise_permission_error)
    assert run("absent.csv", "--report=a.html") == 1
    assert "cannot write a.html" in capsys.readouterr().err


def test_header_error_names_flags_that_resolve_it(run, table, capsys):
    table.text.to_csv("bare.csv", index=False, header=False)
    assert run("bare.csv", *FIT) == 1
    error = capsys.readouterr().err
    assert "--text-column" in error
    assert "use --no-header if" in error
    assert run("bare.csv", *FIT, "--no-header", "--json") == 0
    assert json.loads(capsys.readouterr().out)["n_documents"] == 30


@pytest.mark.parametrize(
    "command", [["profile", "."], ["compare", "."], ["seams", "0.txt"], ["topics", ".", *FIT]]
)
def test_encoding_option_applies_to_command(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    for number, text in enumerate(load_series("presidents").text[:3]):
        (tmp_path / f"{number}.txt").write_bytes(text[:45_000].encode("cp500", "ignore"))
    assert main([*command, "--encoding=ascii"]) == 1
    assert "--encoding" in capsys.readouterr().err
    assert main([*command, "--encoding=cp500"]) == 0


def test_profile_names_every_short_text(tmp_path, capsys):
    for name in ("one.txt", "two.txt"):
        (tmp_path / name).write_text(SEA)
    assert main(["profile", str(tmp_path)]) == 1
    error = capsys.readouterr().err
    assert "one.txt has" in error
    assert "two.txt has" in error
