"""X² and its exact distribution, by brute force."""

from itertools import combinations_with_replacement

import numpy as np
from scipy.stats import multinomial


def compute_chi_square(counts, p):
    expected = np.sum(counts) * np.asarray(p)
    return float(np.sum((counts - expected) ** 2 / expected))


def compute_exact_distribution(p, n, drawn_from=None):
    """X² and the probability of every possible sample of size n."""
    samples = combinations_with_replacement(range(len(p)), n)
    tables = np.array([np.bincount(sample, minlength=len(p)) for sample in samples])
    chances = multinomial.pmf(tables, n, p if drawn_from is None else drawn_from)
    return np.array([compute_chi_square(table, p) for table in tables]), chances


def run_recurrence(words, p):
    """Algorithm 3.1's X² after each word, as printed."""
    histogram = np.zeros(len(p))
    histogram[words[0]] = 1
    statistics = [1 / p[words[0]] - 1]
    for n, word in enumerate(words[1:], start=1):
        histogram[word] += 1
        step = (2 * histogram[word] - 1) / ((n + 1) * p[word])
        statistics.append((n * statistics[-1] + 1) / (n + 1) + step - 2)
    return statistics
