"""The exact Gibbs sampler whose time hardly depends on the number of topics.

For a token of the word w, write φ_t = (n_wt + β) / (n_t + Wβ). Its weights (n_dt + α_t) φ_t fall
into two parts, as in SparseLDA (Yao, Mimno and McCallum 2009):

- n_dt φ_t is zero outside the few topics that the document uses, which are kept in a list;
- α_t φ_t is the same for every document. Tokens are visited word by word (Yu et al. 2015), so a
  draw changes only two of these terms, and their sums are kept up to date.
"""

from typing import Any

import numpy as np
from scipy import sparse

from textdyn.base.checks import Array
from textdyn.base.kernels import inline_kernel, kernel
from textdyn.base.streams import State, draw_uniform, open_stream

# The terms α_t φ_t are summed in groups, so that a draw scans the groups and then only one of them.
_GROUP = 32
# Unsigned indices avoid numba's check for negative ones, and adding a plain 1 would sign them.
_ONE = np.uint64(1)
_ENTRY = np.dtype([("topic", np.uint32), ("count", np.int32)])


def build_topic_lists(table: sparse.csr_array) -> tuple[Array, Array]:
    """A CSR table of counts as lists that can grow: row r is `entries[slice(*bounds[r])]`.

    Each row's capacity is as many entries as it has tokens.
    """
    sizes = table.sum(axis=1)
    used = np.diff(table.indptr)
    starts = sizes.cumsum() - sizes
    entries = np.zeros(sizes.sum(), _ENTRY)
    indices = np.arange(table.nnz) + np.repeat(starts - table.indptr[:-1], used)
    entries["topic"][indices] = table.indices
    entries["count"][indices] = table.data
    return entries, np.column_stack([starts, starts + used]).astype(np.uint32)


@kernel
def sweep_sparse(
    documents: Array, words: Array, topics: Array, in_documents: tuple[Array, Array],
    in_words: tuple[Array, Array], n_t: Array, alpha: Array, beta: float, key: State, tile: int,
) -> None:  # fmt: skip
    """Resample the tokens one at a time. They come sorted by word."""
    entries, bounds = in_documents
    word_entries, word_bounds = in_words
    beta_sum = beta * len(word_bounds)
    state = open_stream(key, tile)
    # The current word's counts and φ; then each group's Σ α_t φ_t, and last their total.
    n_wt = np.zeros(len(alpha), np.int32)
    phi = np.zeros(len(alpha))
    sums = np.zeros(len(alpha) // _GROUP + 2)

    def update_topic(topic: Any, in_word: Any, in_total: int) -> None:
        n_wt[topic] += in_word
        n_t[topic] += in_total
        previous = phi[topic]
        phi[topic] = (n_wt[topic] + beta) / (n_t[topic] + beta_sum)
        increment = alpha[topic] * (phi[topic] - previous)
        sums[topic // np.uint32(_GROUP)] += increment
        sums[-1] += increment

    for topic in range(len(alpha)):
        update_topic(topic, 0, 0)
    first = 0
    for token, word in enumerate(words):
        if token == first:
            for entry in word_entries[word_bounds[word, 0] : word_bounds[word, 1]]:
                update_topic(entry.topic, entry.count, 0)

        # Remove the token. An entry whose count reaches 0 is overwritten by the list's last.
        document = np.uint32(documents[token])
        old = np.uint32(topics[token])
        update_topic(old, -1, -1)
        start = np.uint64(bounds[document, 0])
        end = np.uint64(bounds[document, 1])
        position = start
        mass = -phi[old]
        for cursor in range(start, end):
            mass += entries[cursor].count * phi[entries[cursor].topic]
        while entries[position].topic != old:
            position += _ONE
        entries[position].count -= 1
        if entries[position].count == 0:
            end -= _ONE
            entries[position] = entries[end]

        # Draw its topic. One from the second part gets a new entry, even if it is listed already.
        state, uniform = draw_uniform(state)
        target = uniform * (mass + sums[-1])
        position = start
        if target < mass:
            target -= entries[position].count * phi[entries[position].topic]
            while target > 0 and position + _ONE < end:
                position += _ONE
                target -= entries[position].count * phi[entries[position].topic]
            entries[position].count += 1
        else:
            position = end
            end = end + _ONE
            entries[position].topic = _find_term(target - mass, sums, alpha, phi)
            entries[position].count = 1
        topics[token] = entries[position].topic
        bounds[document, 1] = end
        update_topic(entries[position].topic, 1, 1)

        # Write back the word's counts. Its topics are among the previous and the sampled ones.
        if token + 1 == len(words) or words[token + 1] != word:
            slot = np.int64(word_bounds[word, 0])
            old_end = word_bounds[word, 1]
            for index in range(slot - old_end, token + 1 - first):
                candidate = (
                    word_entries[old_end + index].topic if index < 0 else topics[first + index]
                )
                if n_wt[candidate]:
                    word_entries[slot].topic = candidate
                    word_entries[slot].count = n_wt[candidate]
                    update_topic(candidate, -n_wt[candidate], 0)
                    slot += 1
            word_bounds[word, 1] = slot
            first = token + 1


@inline_kernel
def _find_term(target: float, sums: Array, alpha: Array, phi: Array) -> int:
    """The topic at which the running sum of α_t φ_t passes `target`."""
    topic = 0
    while topic + _GROUP < len(alpha) and target >= sums[topic // _GROUP]:
        target = target - sums[topic // _GROUP]
        topic = topic + _GROUP
    while topic + 1 < len(alpha) and target >= alpha[topic] * phi[topic]:
        target = target - alpha[topic] * phi[topic]
        topic = topic + 1
    return topic
