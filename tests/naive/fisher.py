"""Fisher's test in exact rational arithmetic, and Algorithm 9.2 on the dense table."""

from fractions import Fraction
from math import comb

import numpy as np


def compute_fisher_terms(table, alternative):
    """The probabilities of the more extreme tables, and of the equally extreme ones."""
    (a, b), (c, d) = table
    corners = range(a - min(a, d), a + min(b, c) + 1)
    ways = {k: comb(a + b, k) * comb(c + d, a + c - k) for k in corners}
    rank = {"greater": lambda k: -k, "less": lambda k: k, "two-sided": ways.get}[alternative]
    beyond = sum(ways[k] for k in corners if rank(k) < rank(a))
    tied = sum(ways[k] for k in corners if rank(k) == rank(a))
    return Fraction(beyond, sum(ways.values())), Fraction(tied, sum(ways.values()))


def compute_expected_histogram(counts, edges):
    """The mean count of randomised p-values in each bin, cell by cell."""
    histogram = np.zeros(len(edges) - 1)
    for (d, w), a in np.ndenumerate(counts):
        row = int(counts[d].sum())
        column = int(counts[:, w].sum())
        n = int(counts.sum())
        if row and column:
            a = int(a)
            table = [[a, row - a], [column - a, n - row - column + a]]
            beyond, tied = map(float, compute_fisher_terms(table, "greater"))
            histogram += np.diff(np.clip((edges - beyond) / tied, 0, 1))
    return histogram
