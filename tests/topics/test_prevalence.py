import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from textdyn.corpus import Corpus
from textdyn.topics import analyse_topics, draw_documents
from textdyn.topics.diagnostics.prevalence import estimate_groups
from textdyn.topics.groups import bin_values

PHI = np.random.default_rng(0).dirichlet(np.full(150, 0.1), 3)
PREVALENCE = np.array([[0.5, 0.2, 0.3], [0.3, 0.4, 0.3]])


def draw_groups(lengths, prevalence, size, rng):
    blocks = [
        draw_documents(PHI, [length] * size, alpha=row, rng=rng).counts
        for length, row in zip(lengths, prevalence, strict=True)
    ]
    return sparse.vstack(blocks, "csr"), pd.Categorical(np.repeat(["a", "b"], size))


def analyse(counts, **columns):
    names = list(map(str, range(counts.shape[0])))
    corpus = Corpus(
        counts, [f"w{word}" for word in range(150)], names, metadata=pd.DataFrame(columns, names)
    )
    return analyse_topics(corpus, [3], rng=0)


def test_intervals_have_nominal_coverage():
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(100):
        counts, groups = draw_groups([4, 50], PREVALENCE, 60, rng)
        _, means, half_widths = estimate_groups(counts, PHI, groups)
        covered.append(abs(means - PREVALENCE) <= half_widths)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.03)


def test_difference_is_not_shrunk_in_short_documents():
    counts, groups = draw_groups([4, 4], 2 * PREVALENCE, 2000, np.random.default_rng(0))
    analysis = analyse(counts, group=groups)
    topic = np.argmax(analysis.shown.model.phi @ PHI[0])
    table = analysis.estimate_prevalence("group")
    first, second = table[table.topic == topic].prevalence
    assert first - second == pytest.approx(0.2, abs=0.035)
    assert -np.diff(analysis.shares.iloc[:, topic].groupby(groups.codes).mean())[0] < 0.15
    assert analysis.shares_by("group").iloc[:, 1:].to_numpy().ravel() == pytest.approx(
        table.prevalence
    )
    assert list(table) == ["group", "topic", "n_documents", "prevalence", "lower", "upper"]


def test_single_and_empty_groups_get_no_false_precision():
    counts = sparse.csr_array([[3] + [0] * 149, [0] * 150])
    sizes, means, half_widths = estimate_groups(counts, PHI + 1e-6, pd.Categorical(["a", "b"]))
    assert sizes.tolist() == [1, 0]
    assert np.isnan(means[1]).all()
    assert (half_widths == 1).all()


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([2001, 2000, 2001], [2000, 2001]),
        (
            [*range(100), None],
            ["0 to 19", "20 to 39", "40 to 59", "60 to 79", "80 to 99", "(missing)"],
        ),
        ([0] * 900 + list(range(1, 101)), ["0 to 0", "1 to 100"]),
        (
            pd.date_range("2020-01-01", "2022-12-31").strftime("%d.%m.%Y"),
            [f"{year}Q{quarter}" for year in (2020, 2021, 2022) for quarter in (1, 2, 3, 4)],
        ),
        ([f"city {index:02}" for index in range(30)], [f"city {index:02}" for index in range(30)]),
    ],
)
def test_bin_values(values, expected):
    groups = bin_values(pd.Series(values))
    assert list(groups.categories) == expected
    assert groups.codes.min() == 0
