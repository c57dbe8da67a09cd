"""No function reads through a mask, or takes a labelled Series by position."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from tests.made_up_books import write
from textdyn import InputError, style
from textdyn.style.separation import separation

AUTHORS = pd.Series({"a1": "a", "b1": "b", "b2": "b", "a2": "a", "a3": "a"})
DISTANCES = np.array([[0.0, 1, 9], [1, 0, 8], [9, 8, 0]])


@pytest.fixture(scope="module")
def model():
    texts = {name: write(ord(name[0]), int(name[1])) for name in AUTHORS.index}
    return style.fit_model(style.Collection(texts), style.Settings(delay=5, length=1000))


@pytest.mark.parametrize(
    "call",
    [
        style.periodogram,
        style.spectral_profile,
        style.group_by_distance,
        style.link_rows,
        lambda table: style.cut_tree(table, 2),
        lambda table: style.own_series(table, 1, style.MEASURES["euclidean"]),
        *(measure.prepare for measure in style.MEASURES.values()),
    ],
)
def test_masked_entry_raises(call):
    with pytest.raises(InputError, match="masked"):
        call(np.ma.masked_equal(DISTANCES, 9))


def test_masked_measure_output_raises():
    fragments = style.Collection({"a": "a b c " * 9}).count_words(length=6)
    with pytest.raises(InputError, match="finite number"):
        style.DynamicModel(fragments, 2, measure=lambda a, b: np.ma.masked_equal(cdist(a, b), 0))


def test_table_of_distances_is_matched_by_label():
    table = pd.DataFrame(DISTANCES, list("abc"), list("abc"))
    assert style.group_by_distance(table[list("cab")])[1].tolist() == [0, 0, 1]


def test_styles_are_matched_by_name(model):
    styles = AUTHORS.where(AUTHORS.index != "b2")
    masked = np.ma.masked_array(AUTHORS.tolist(), styles.isna())
    for values in (styles[::-1], styles[::-1].to_dict(), masked):
        assert style.identify(model, values, rng=0).authors == {"b2": "b"}
    with pytest.raises(InputError, match="labels of styles"):
        style.identify(model, styles.rename({"a1": "z"}))


def test_authors_are_matched_by_name(model):
    result = separation(model, rng=0)
    assert result.error_rates(AUTHORS[::-1]) == result.error_rates(AUTHORS.tolist())
    assert result.error_rates(AUTHORS[::-1]) != result.error_rates(AUTHORS.tolist()[::-1])
