"""Topic models and their statistics, written the plain and slow way."""

from itertools import permutations

import numpy as np
from scipy.special import rel_entr


def build_table(rows, columns, shape):
    table = np.zeros(shape, int)
    np.add.at(table, (rows, columns), 1)
    return table


def compute_kl(table):
    joint = table / table.sum()
    return rel_entr(joint, np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum()


def compute_x_squared(table):
    """Equation (8) for each row that has tokens."""
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return ((table - expected) ** 2 / expected).sum(axis=1)


def compute_permutation_pvalue(statistic, documents, words):
    """The exact p-value, over every order of the words."""
    shape = max(documents) + 1, max(words) + 1
    values = [statistic(build_table(documents, order, shape)) for order in permutations(words)]
    return np.mean(np.array(values) >= values[0] - 1e-9, axis=0)


def compute_pair_lift(uses, weights):
    rows = [weights[row] for row in uses if row.sum() > 1]
    pairs = np.zeros((2, 2))
    totals = np.zeros(2)
    for items in rows:
        totals += items.sum(axis=0)
        for first, second in permutations(items, 2):
            pairs += np.outer(first, second) / (len(items) - 1)
    expected = np.outer(totals, totals) / max(1, sum(map(len, rows)))
    return np.divide(pairs, expected, out=np.ones((2, 2)), where=expected > 0)


def compute_bisection(uses):
    """The leading eigenvector of the regularised modularity matrix of the words' graph."""
    graph = sum(np.outer(row, row) / (row.sum() - 1) for row in uses if row.sum() > 1)
    np.fill_diagonal(graph, 0)
    degrees = graph.sum(axis=0).round().astype(int)
    scale = (degrees + np.median(np.repeat(degrees, degrees))) ** -0.5
    modularity = graph - np.outer(degrees, degrees) / degrees.sum()
    return scale * np.linalg.eigh(modularity * np.outer(scale, scale))[1][:, -1]
