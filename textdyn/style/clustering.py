"""Algorithm 3: k-means on the embedded fragments.

Algorithm 4 clusters every pair of texts, with many starts each, and that is most of the time of
`profile`. So the k-means here is a kernel that works on the points' inner products, which all the
starts share. scikit-learn's takes several times as long on such small problems.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np

from textdyn.base.checks import Array, check_integer
from textdyn.base.kernels import kernel
from textdyn.base.progress import show_progress
from textdyn.base.streams import Seed, State, draw_index, draw_uniform, make_generator, open_stream
from textdyn.style.dynamics import DynamicModel

N_STARTS = 50  # With 10, about one decision in a hundred changes with the seed.
# Up to this many fragments F is computed exactly; beyond, by its leading principal directions.
MAX_EXACT = 2500
N_DIRECTIONS = 96
_MAX_ROUNDS = 300


@kernel
def _seed_clusters(gram: Array, k: int, state: State, labels: Array) -> None:
    """k-means++: draw each centre with odds in proportion to its squared distance from the rest."""
    n = len(gram)
    nearest = np.zeros(n)
    state, centre = draw_index(state, n)
    for cluster in range(k):
        total = 0.0
        for i in range(n):
            distance = abs(gram[i, i] + gram[centre, centre] - 2.0 * gram[centre, i])
            if cluster == 0 or distance < nearest[i]:
                nearest[i] = distance
                labels[i] = cluster
            total += nearest[i]
        state, uniform = draw_uniform(state)
        remaining = uniform * total
        centre = 0
        while centre < n - 1 and remaining >= nearest[centre]:
            remaining -= nearest[centre]
            centre += 1


@kernel
def _move_point(
    row: Array, i: int, cluster: int, sign: float, products: Array, sizes: Array, norms: Array
) -> None:
    """Add point i, whose inner products are `row`, to a cluster's sum, or take it away."""
    sums = products[cluster]
    norms[cluster] += 2 * sign * sums[i] + row[i]
    sizes[cluster] += sign
    for j in range(len(row)):
        sums[j] += sign * row[j]


@kernel
def _run_hartigan(gram: Array, labels: Array, sizes: Array, norms: Array) -> None:
    """Move single points while that lowers the sum of squares (1.5), from the given `labels`.

    This is Hartigan's k-means, which stops at fewer poor optima than Lloyd's. A cluster is known by
    its size, by the squared norm of its points' sum, and by that sum's inner product with each
    point. So only a point that moves costs time. `sizes` and `norms` come in as zeros.
    """
    n = len(gram)
    k = len(sizes)
    products = np.zeros((k, n))
    for i in range(n):
        _move_point(gram[i], i, labels[i], 1.0, products, sizes, norms)
    for _ in range(_MAX_ROUNDS):
        moved = False
        for i in range(n):
            current = target = labels[i]
            min_cost = np.inf
            for cluster in range(k):
                # What the point adds to the sum of squares by being in this cluster
                size = sizes[cluster]
                gap = (gram[i, i] * size - 2 * products[cluster, i]) * size + norms[cluster]
                cost = gap / max(1.0, size * (size - 1 if cluster == current else size + 1))
                if cost < min_cost or (cost == min_cost and cluster == current):
                    min_cost = cost
                    target = cluster
            if target != current and sizes[current] > 1:
                _move_point(gram[i], i, current, -1.0, products, sizes, norms)
                _move_point(gram[i], i, target, 1.0, products, sizes, norms)
                labels[i] = target
                moved = True
        if not moved:
            break


@kernel
def _run_starts(gram: Array, key: State, labels: Array, sizes: Array, norms: Array) -> None:
    """Run k-means once for each row of the last three arrays, and fill that row."""
    for start in range(len(labels)):
        _seed_clusters(gram, sizes.shape[1], open_stream(key, start), labels[start])
        _run_hartigan(gram, labels[start], sizes[start], norms[start])


def _run_k_means(points: Array, k: int, seed: int) -> Array:
    """The labels of the start that ends with the largest between-cluster sum of squares."""
    points -= points.mean(axis=0)
    labels = np.zeros((N_STARTS, len(points)), int)
    sizes, norms = np.zeros((2, N_STARTS, k))
    _run_starts(points @ points.T, np.uint64(seed), labels, sizes, norms)
    return np.array(labels[(norms / np.maximum(sizes, 1)).sum(axis=1).argmax()])


def _apply_embedding(model: DynamicModel, texts: list[int], matrix: Array) -> Array:
    """F @ matrix, a pair of texts at a time, so that F is never held."""
    parts = np.split(matrix, np.cumsum(model.sizes[texts])[:-1])
    sums = [np.zeros_like(part) for part in parts]
    pairs = list(combinations_with_replacement(range(len(texts)), 2))
    for i, j in show_progress(pairs, "Embedding"):
        block = model.distances(texts[i], texts[j])
        sums[i] += block @ parts[j]
        if i != j:  # F is symmetric, so the block serves twice.
            sums[j] += block.T @ parts[i]
    return np.vstack(sums)


def compute_principal_coordinates(model: DynamicModel, texts: list[int], rng: Seed = None) -> Array:
    """F's rows along its leading directions, which a random sketch finds (Halko et al., 2011)."""
    sketch = make_generator(rng).standard_normal(
        (model.sizes[texts].sum(), N_DIRECTIONS), np.float32
    )
    basis = np.linalg.qr(_apply_embedding(model, texts, sketch))[0]
    return _apply_embedding(model, texts, basis)


def cluster_fragments(
    model: DynamicModel, k: int, *, texts: Sequence[int] | None = None, rng: Seed = None
) -> list[Array]:
    """Algorithm 3: cluster the fragments of some texts by their rows of the embedding F (2.11).

    The clustering is k-means, which minimises (1.5). The best of many starts is kept.

    Parameters
    ----------
    model : DynamicModel
    k : int
        The number of clusters.
    texts : sequence of int, optional
        The texts' indices in `model.names`; by default all.
    rng : int or numpy.random.Generator, optional
        The source of the starts.

    Returns
    -------
    list of ndarray
        For each of `texts`, the cluster of each of its modelled fragments.

    Examples
    --------
    >>> from textdyn.style import Collection
    >>> texts = Collection({"one": "a a a b b c " * 4, "other": "c c c b b a " * 5})
    >>> first, second = cluster_fragments(DynamicModel(texts.count_words(length=12), 2), 2, rng=0)
    >>> len(first), len(second), set(first) & set(second)
    (2, 3, set())
    """
    last = len(model.names) - 1
    texts = range(last + 1) if texts is None else texts
    texts = [check_integer(text, "each of texts", minimum=0, maximum=last) for text in texts]
    ends = np.cumsum([0, *model.sizes[texts]])
    k = check_integer(k, "k", maximum=ends[-1])
    seed = int(make_generator(rng).integers(2**32))
    if ends[-1] <= MAX_EXACT:
        labels = _run_k_means(model.embedding(texts), k, seed)
    else:
        from sklearn.cluster import KMeans

        coordinates = compute_principal_coordinates(model, texts, seed)
        labels = KMeans(k, n_init=10, random_state=seed).fit_predict(coordinates)
    return np.split(labels, ends[1:-1])


def find_majority(labels: Array) -> int:
    """The cluster that holds most of a text's fragments; in a tie, the one that comes earlier."""
    return int(labels[np.argmax(np.bincount(labels)[labels])])


def compute_adjusted_rand(groups: Sequence[Array]) -> float:
    """The adjusted Rand index between true groups and clusters, from each group's cluster labels.

    scikit-learn's `adjusted_rand_score`, with its import, would make `profile` half as slow again.
    """
    k = max(labels.max() for labels in groups) + 1
    table = np.array([np.bincount(labels, minlength=k) for labels in groups], float)
    in_both, in_groups, in_clusters, pairs = (
        float((counts * (counts - 1)).sum())
        for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    expected = in_groups * in_clusters / max(pairs, 1)
    maximum = (in_groups + in_clusters) / 2
    return (in_both - expected) / (maximum - expected) if maximum > expected else 1.0
