"""How firmly the features support each group of texts."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from textdyn.authorship.cosine import to_cosines
from textdyn.base.checks import Array
from textdyn.base.progress import show_progress

FOLD_COUNT = 12  # Parts of the features, which are resampled
_RESAMPLE_COUNT = 100


def link_texts(similarity: Array) -> Array:
    """scipy's average linkage, with distances counted down from the highest similarity."""
    return hierarchy.linkage(similarity.max() - squareform(similarity, checks=False), "average")


def compute_support(folds: Array, groups: Array, rng: np.random.Generator) -> Array:
    """For each text, the proportion of bootstrap trees that have its group as a branch.

    Each tree is built on the cosines from a resample of `folds` (Felsenstein 1985). A group of
    one text, or of all, is a branch of any tree, and gets NaN.
    """
    # A set of texts is the sum of their random keys.
    keys = rng.integers(2**40, size=len(groups))
    group_keys = np.bincount(groups, keys)[groups]
    sizes = np.bincount(groups)[groups]
    hits = np.where((sizes > 1) & (sizes < len(groups)), 0, np.nan)
    for _ in show_progress(range(_RESAMPLE_COUNT * (0 in hits)), "Resampling"):
        draws = rng.multinomial(len(folds), np.full(len(folds), 1 / len(folds))).astype("f")
        branches = keys.tolist()
        tree = link_texts(to_cosines(np.tensordot(draws, folds, 1)))
        for first, second in tree[:, :2].astype(int).tolist():
            branches.append(branches[first] + branches[second])
        hits += np.isin(group_keys, branches)
    return hits / _RESAMPLE_COUNT
