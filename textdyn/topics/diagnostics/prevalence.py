"""The prevalence of each topic in a group of documents, with confidence intervals.

A document's θ is shrunk towards the prior, the more so the shorter it is, so group means of θ
understate differences. But whatever the lengths, a group's mean word frequencies have the
expectation π Φ, where π is its true mean θ. So π is fitted to those frequencies by maximum
likelihood, with no prior, and its variance is the sandwich estimate with documents as the units.
"""

import numpy as np
import pandas as pd
from scipy import sparse, stats

from textdyn.base.checks import Array
from textdyn.topics.matrix import count_pairs
from textdyn.topics.plsa import fold_in
from textdyn.topics.state import normalize_rows

_EM_STEPS = 200


def estimate_groups(
    counts: sparse.csr_array, phi: Array, groups: pd.Categorical, *, intervals: bool = True
) -> tuple[Array, Array, Array]:
    """Each group's number of non-empty documents, its π, and the half-widths of 95% intervals.

    Without `intervals`, and for a group of one document, the half-widths are 1.
    """
    lengths = counts.sum(axis=1)
    rows = np.flatnonzero(lengths)
    frequencies = sparse.csr_array(counts / lengths.clip(min=1)[:, np.newaxis])
    members = count_pairs(groups.codes[rows], rows, (len(groups.categories), len(lengths)))
    sizes = members.sum(axis=1)
    means = normalize_rows(fold_in(members @ frequencies, phi, _EM_STEPS), "prevalence")
    means[sizes == 0] = np.nan
    half_widths = np.ones_like(means)
    for group in np.flatnonzero(sizes > 1) if intervals else ():
        half_widths[group] = _estimate_half_widths(
            frequencies[members[[group]].indices], means[group], phi
        )
    return sizes, means, half_widths


def _estimate_half_widths(frequencies: sparse.csr_array, means: Array, phi: Array) -> Array:
    n_documents = frequencies.shape[0]
    words = np.unique(frequencies.indices)
    frequencies = frequencies[:, words]
    # The gradient of ln p(w) in π, for each word.
    gradients = (phi[:, words] / (means @ phi[:, words])).T
    information = gradients.T @ (frequencies.mean(axis=0)[:, np.newaxis] * gradients)
    influence = frequencies @ gradients @ np.linalg.pinv(information, hermitian=True)
    errors = influence.std(axis=0, ddof=1) / np.sqrt(n_documents)
    return np.asarray(stats.t.ppf(0.975, n_documents - 1) * errors)
