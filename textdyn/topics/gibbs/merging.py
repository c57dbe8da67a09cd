"""Merging the topics of a chain, to escape a local optimum.

A chain with exactly the true number of topics often converges with two true topics merged and
another split, and the tests then reject a correct model. With extra topics it finds every true
topic and only splits some, which merging corrects.
"""

import numpy as np
from scipy.special import xlogy

from textdyn.base.checks import Array
from textdyn.base.kernels import kernel
from textdyn.topics.gibbs.chain import Chain


def merge_topics(chain: Chain, n_merges: int) -> None:
    """Merge the `n_merges` disjoint pairs that cost the least log-likelihood.

    At the frequencies of equation (4), the log-likelihood is Σ n_wt ln n_wt + Σ n_dt ln n_dt −
    Σ n_t ln n_t and a constant, so a pair's cost is the change in those three sums.
    """
    n_topics = len(chain.alpha)
    sizes = chain.totals[:n_topics].astype(float)
    merged_sizes = np.add.outer(sizes, sizes)
    self_terms = xlogy(sizes, sizes)
    cost = xlogy(merged_sizes, merged_sizes) - np.add.outer(self_terms, self_terms)
    for table in chain.tables:
        counts = np.arange(2 * int(table.max()) + 1)
        _subtract_overlaps(table, xlogy(counts, counts), cost)
    cost[np.tri(n_topics, dtype=bool)] = np.inf
    target = np.arange(n_topics)
    for _ in range(n_merges):
        first, second = pair = list(divmod(cost.argmin(), n_topics))
        target[second] = first
        cost[pair] = cost[:, pair] = np.inf
    rename_topics(chain, np.unique(target, return_inverse=True)[1])


def rename_topics(chain: Chain, labels: Array) -> None:
    """Give topic t the number `labels[t]`. Topics with equal labels sum their α."""
    chain.topics[:] = labels.astype(np.int16)[chain.topics]
    chain.reset_counts(np.bincount(labels, chain.alpha))


@kernel
def _subtract_overlaps(table: Array, n_log_n: Array, cost: Array) -> None:
    """Take Σ (x + y) ln(x + y) − x ln x − y ln y over the rows from each two columns' cost."""
    for row in table:
        used = np.flatnonzero(row)
        for index, first in enumerate(used):
            for second in used[index + 1 :]:
                x = row[first]
                y = row[second]
                cost[first, second] -= n_log_n[x + y] - n_log_n[x] - n_log_n[y]
