"""`attribute` and `validate`."""

import unicodedata

import numpy as np
import pandas as pd
import pytest

from tests.synthetic_authors import make_book, make_books, save_texts
from textdyn import InputError, attribute, validate
from textdyn.authorship import compute_cllr
from textdyn.corpus import load_series


@pytest.fixture(scope="module")
def books():
    return make_books(4, 3, 6000)


@pytest.fixture(scope="module")
def essays():
    """Short texts by authors who differ little, in unequal numbers."""
    return {
        f"author{author}_{title}": make_book(author, title, 1500, distinctness=0.35)
        for author, count in enumerate([14, 6, 3, 3])
        for title in range(count)
    }


@pytest.fixture(scope="module")
def validation(essays):
    return validate(essays)


def split_into_samples(texts, count):
    return {
        f"{name}_{number}": " ".join(words)
        for name, text in texts.items()
        for number, words in enumerate(np.array_split(text.split(), count), 1)
    }


def test_attribute_names_author_or_none(books):
    result = attribute({"inside": make_book(2, 7), "outside": make_book(8, 0)}, books)
    assert result.authors == ["author2", None]
    assert list(result.summary.verdict) == ["attributed", "none"]


def test_closed_set_always_names_someone(books):
    result = attribute({"x": make_book(8, 0)}, books, closed=True)
    odds = np.exp(result.scores.iloc[0])
    assert result.authors == [odds.idxmax()]
    assert result.summary.probability[0] == pytest.approx(odds.max() / odds.sum())


@pytest.mark.parametrize("has_unrelated", [False, True])
def test_one_candidate_is_verified_with_or_without_unrelated_candidates(has_unrelated):
    unrelated = load_series("presidents").groupby("author").text.agg(list).to_dict()
    disputed = {str(author): make_book(author, 7) for author in range(5)}
    result = attribute(disputed, make_books(1, 3) | (unrelated if has_unrelated else {}))
    assert result.authors == ["author0", None, None, None, None]


def test_reference_authors_act_as_candidates_but_are_never_named(essays):
    disputed = {str(author): make_book(author, 20, 1500, distinctness=0.35) for author in (0, 1)}
    known = {name: text for name, text in essays.items() if name.startswith("author1")}
    result = attribute(disputed, known, reference=essays)
    assert result.authors == [None, "author1"]
    assert np.allclose(result.scores, attribute(disputed, essays).scores[["author1"]], atol=0.01)


def test_reference_files_need_no_author(tmp_path, books):
    save_texts(tmp_path, {f"text{n}": make_book(n, 0, 500) for n in (5, 6)})
    result = attribute({"x": make_book(0, 7, 500)}, books, reference=tmp_path)
    assert "Reference authors: 2" in result.trust


def test_other_disputed_texts_do_not_make_outside_author_known(books):
    disputed = {title: make_book(8, title, 5000) for title in range(6)}
    assert set(attribute(disputed | {"x": make_book(9, 0, 5000)}, books).authors) == {None}


def test_disputed_text_is_not_counted_as_known(caplog):
    known = make_books(3, 1)
    assert attribute({"x": known["author0_0"]}, known).authors == [None]
    assert "author0" in caplog.text


def test_samples_give_result_of_their_work(books):
    disputed = {"x": make_book(1, 7, 3000)}
    samples = dict(sorted(split_into_samples(books, 12).items()))
    assert np.allclose(attribute(disputed, samples).scores, attribute(disputed, books).scores)


def test_every_form_of_known_gives_one_result(tmp_path):
    known = make_books(2, 2, 3000)
    disputed = {"x": make_book(1, 7, 3000)}
    nested = save_texts(tmp_path / "nested", {n.replace("_", "/a_"): t for n, t in known.items()})
    texts = list(known.values())
    forms = [
        save_texts(tmp_path / "flat", known),
        sorted((tmp_path / "flat").iterdir()),
        nested,
        pd.Series(known),
        {"author0": texts[:2], "author1": texts[2:]},
        {"author0": nested / "author0", "author1": str(nested / "author1")},
    ]
    expected = attribute(disputed, known).scores
    for form in forms:
        assert attribute(disputed, form).scores.equals(expected)


@pytest.mark.parametrize(
    "spellings", [("Doyle", "doyle"), ("Brontë", unicodedata.normalize("NFD", "Brontë"))]
)
def test_spellings_of_one_name_are_one_author(spellings):
    known = {f"{name}_{n}": make_book(0, n, 3000) for n, name in enumerate(spellings)}
    result = attribute({"x": make_book(0, 7, 3000)}, known | {"Z_a": make_book(1, 0, 3000)})
    assert list(result.scores) == [spellings[0], "Z"]


def test_full_names_with_years_are_not_silently_one_author(caplog):
    names = ["William_McKinley_1897", "William_Taft_1909", "Cleveland_1885", "William_Taft_1910"]
    known = {name: make_book(n, 0, 300) for n, name in enumerate(names)}
    disputed = {"x": make_book(0, 7, 300)}
    with pytest.raises(InputError, match="all read as by 'William'"):
        attribute(disputed, known)
    del known[names[-1]]
    attribute(disputed, known)
    assert "William_McKinley_1897, William_Taft_1909 all read as by 'William'" in caplog.text


def test_full_names_as_keys_are_not_one_author():
    known = {"george_eliot": make_book(0, 0), "george_gissing": make_book(1, 0)}
    with pytest.raises(InputError, match="list of texts"):
        attribute({"x": make_book(0, 1)}, known)
    listed = {name: [text] for name, text in known.items()}
    assert attribute({"x": make_book(0, 1)}, listed).authors == ["george_eliot"]


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ({}, "known has no texts"),
        ({"a": [make_book(0, 0, 300)], "b": []}, "'b' has no texts"),
        (dict.fromkeys(["a_x", "b_y"], make_book(0, 0, 300)), "filed under a and b: a_x, b_y"),
        ({"Eliot": "books/eliott"}, "eliott"),
        ({"Eliot": ["books/eliott.txt"]}, "eliott"),
    ],
)
def test_bad_known_raises(known, message):
    with pytest.raises(InputError, match=message):
        attribute({"x": make_book(0, 1, 300)}, known)


def test_empty_author_directory_raises(tmp_path):
    (save_texts(tmp_path, {"a/x": make_book(0, 0, 300)}) / "b").mkdir()
    with pytest.raises(InputError, match="'b' has no texts"):
        attribute({"x": make_book(0, 1, 300)}, tmp_path)


def test_along_gives_character_positions_after_dropped_repeats(books):
    first = make_book(1, 7, 2500) * 4 + make_book(1, 8, 2500)
    text = first + make_book(3, 7, 5000)
    result = attribute({"x": text}, books)
    runs = result.stretches("x")
    assert list(runs.nearest) == ["author1", "author3"]
    assert runs.end[0] == runs.start[1]
    assert runs.end[0] == pytest.approx(len(first) / len(text), abs=0.02)
    assert result.along("x").author3.loc[0.8:].min() > 0


def test_validate_names_most_essays(validation):
    assert validation.rates.share["right"] >= 0.75
    assert validation.rates.share["wrong"] == 0
    assert validation.rates.share["named with the author removed"] <= 0.1
    assert validation.confusion.sum(axis=1).tolist() == [14, 6, 3, 3]


def test_validate_cllr_is_that_of_its_scores(validation):
    is_same = pd.get_dummies(validation.summary.truth).to_numpy()
    scores = validation.scores.to_numpy()
    assert validation.cllr == pytest.approx(compute_cllr(scores[is_same], scores[~is_same]))
    assert validation.cllr < 0.5


def test_validate_matches_attribute(essays, validation):
    rest = {name: text for name, text in essays.items() if name != "author1_2"}
    scores = attribute({"x": essays["author1_2"]}, rest).scores.iloc[0]
    assert np.allclose(scores, validation.scores.loc["author1_2"], atol=0.02)


def test_validate_ignores_label_of_left_out_work(essays, validation):
    result = validate({name.replace("author1_2", "author0_x"): t for name, t in essays.items()})
    assert np.allclose(
        result.scores.loc["author0_x"], validation.scores.loc["author1_2"], atol=0.01
    )
    assert result.rates.works["wrong"] == 1


def test_validate_in_folds_matches_leave_one_out(essays, validation, monkeypatch):
    monkeypatch.setattr("textdyn.authorship.validation._MAX_FOLDS", 7)
    assert validate(essays).summary.nearest.equals(validation.summary.nearest)


def test_validate_leaves_out_works_not_samples(books):
    assert validate(split_into_samples(books, 4)).texts == list(books)
    with pytest.raises(InputError, match="got 3 works by 3"):
        validate(split_into_samples(make_books(3, 1, 3000), 8))


def test_validate_counts_only_work_as_outside_text(books):
    result = validate(books | {"z_only": make_book(9, 0, 6000)})
    assert result.rates.of[["right", "named with the author removed"]].tolist() == [12, 13]
    assert np.isfinite(result.cllr)
