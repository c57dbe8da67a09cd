"""The collapsed Gibbs sampler of LDA (Griffiths and Steyvers 2004), spread over threads.

A sweep takes each token out of the counts, and gives it the topic t with probability proportional
to (n_dt + α_t)(n_wt + β) / (n_t + Wβ), for its document d and word w, among W words.
Two samplers do that: here a batched one, which weighs every topic with vector instructions, and
for many topics the one in `sparse`.

Documents and words are each cut into blocks, so tokens fall into a square of tiles. The tiles of
a diagonal share no document and no word and are swept at once: only the topic totals lag. The
cut depends on the corpus alone, so the thread count never changes a result.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from textdyn.base.checks import Array
from textdyn.base.kernels import kernel
from textdyn.base.streams import State, draw_stream_key, draw_uniform, open_stream
from textdyn.base.threads import map_parallel
from textdyn.topics.gibbs.conditional import (
    BATCH,
    allocate_padded,
    get_draw_order,
    prefetch_cell,
    sample_topic_indices,
)
from textdyn.topics.gibbs.sparse import build_topic_lists, sweep_sparse
from textdyn.topics.matrix import count_pairs

# Below this, a batch would be too large a part of the corpus, so tokens are drawn one at a time.
EXACT_BELOW_TOKENS = 1000
# The sparse sampler is faster above this many topics, plus half a document's length.
SPARSE_TOPIC_THRESHOLD = 350
_TILE_TOKENS = 30_000
# With a large vocabulary, n_wt exceeds the cache, so a row is requested this many tokens early.
_PREFETCH_DISTANCE = 4
_CELLS_PER_CACHE_LINE = 16
_CACHED_ROWS = 4096  # A table with more rows than this exceeds the cache.


def count_blocks(n_tokens: int) -> int:
    """Blocks for each axis: a power of two up to 32, with tiles large enough for a thread."""
    return 1 << int(np.clip(np.log2(n_tokens / _TILE_TOKENS) // 2, 0, 5))


def should_use_sparse(documents: Array, n_topics: int) -> bool:
    """Whether to use the sparse sampler, whose time follows the topics in a token's document."""
    lengths = np.diff(np.searchsorted(documents, np.arange(documents[-1] + 2, dtype=np.int32)))
    typical_length = np.average(lengths, weights=lengths)
    return (
        len(documents) < EXACT_BELOW_TOKENS
        or n_topics > SPARSE_TOPIC_THRESHOLD + typical_length / 2
    )


class Chain:
    """The state of one chain. It takes ownership of the token arrays, which are sorted by document.

    `tables` holds n_dt and n_wt, in the form that its sampler needs, and `totals` holds n_t.
    """

    def __init__(
        self, documents: Array, words: Array, topics: Array, shape: tuple[int, int],
        n_topics: int, random: np.random.Generator,
    ) -> None:  # fmt: skip
        self.documents = documents
        self.words = words
        self.topics = topics
        self.shape = shape
        # The initial priors let words move between topics, yet are small relative to the counts.
        per_document, per_word = (len(topics) / (size * n_topics) for size in shape)
        self.beta = min(0.2, per_word / 10)
        self.random = random
        self.n_blocks = count_blocks(len(topics))
        self.is_sparse = should_use_sparse(documents, n_topics)
        self._tile_starts = self._sort_into_tiles()
        sizes = np.diff(self._tile_starts)
        if not self.is_sparse and sizes[sizes > 0].min() < BATCH:  # A tile must fill a batch.
            self.n_blocks = 1
            self._tile_starts = np.array([0, len(topics)])
        self.reset_counts(np.full(n_topics, min(0.3, per_document / 10)))

    def _sort_into_tiles(self) -> Array:
        """Sort the tokens by tile, and return where each tile starts.

        Within a tile they are sorted by word, so that n_wt is read in sequence. If n_dt is the
        larger table, as with titles, they stay sorted by document.
        """
        by_word = self.is_sparse or self.shape[0] <= max(self.shape[1], _CACHED_ROWS)
        n_blocks = self.n_blocks
        n_tokens = len(self.topics)
        frequencies = np.zeros(self.shape[1], np.int64)
        np.add.at(frequencies, self.words, 1)
        # Shuffled, since a vocabulary in order of appearance would leave some tiles empty.
        permutation = self.random.permutation(len(frequencies))
        word_blocks = np.empty(len(frequencies), np.uint8)
        word_blocks[permutation] = frequencies[permutation].cumsum() * n_blocks // (n_tokens + 1)
        first_documents = self.documents[np.arange(n_blocks) * n_tokens // n_blocks]
        sizes: list[int] = []
        for start, stop in pairwise([*np.searchsorted(self.documents, first_documents), n_tokens]):
            blocks = word_blocks[self.words[start:stop]]
            sizes.extend(np.bincount(blocks, minlength=n_blocks))
            order = np.lexsort((self.words[start:stop], blocks) if by_word else (blocks,))
            for tokens in (self.documents, self.words, self.topics):
                tokens[start:stop] = tokens[start:stop][order]
        return np.cumsum([0, *sizes])

    def reset_counts(self, alpha: Array) -> None:
        """Recompute the tables from the tokens, for as many topics as `alpha` has."""
        self.alpha = alpha
        self.totals = allocate_padded(1, len(alpha), np.int32)[0]
        np.add.at(self.totals, self.topics, np.int32(1))
        tables: list[Any] = []
        for side, rows in enumerate((self.documents, self.words)):
            if self.is_sparse:
                tables.append(build_topic_lists(self.get_counts(side)))
            else:
                zeros = allocate_padded(self.shape[side], len(alpha), np.int32)
                tables.append(_accumulate_counts(rows, self.topics, zeros))
        self.tables: tuple[Any, Any] = tables[0], tables[1]

    def get_counts(self, side: int) -> sparse.csr_array:
        """n_dt for side 0, or n_wt for side 1, as a CSR array with a column for each topic."""
        shape = self.shape[side], len(self.alpha)
        if self.is_sparse:
            return count_pairs((self.documents, self.words)[side], self.topics, shape)
        # scipy's own conversion of a dense table takes as long as several sweeps.
        table = self.tables[side].ravel()
        width = self.tables[side].shape[1]
        used = np.flatnonzero(table > 0)
        starts = used.searchsorted(width * np.arange(shape[0] + 1))
        return sparse.csr_array((table[used], used % width, starts), shape)

    def get_dense_counts(self, side: int) -> Array:
        """`get_counts` as a dense array, which may be a view of the chain's table."""
        if self.is_sparse:
            return self.get_counts(side).toarray()
        return np.asarray(self.tables[side][:, : len(self.alpha)])

    def sweep(self) -> None:
        """Resample the topic of every token once."""
        priors = allocate_padded(3, len(self.alpha), np.float32)
        key = draw_stream_key(self.random)
        priors[0, : len(self.alpha)] = self.alpha
        priors[1] = self.beta
        priors[2] = self.beta * self.shape[1]
        order = get_draw_order(len(self.alpha))
        scratch = allocate_padded(self.n_blocks * BATCH, len(self.alpha), np.float32)

        def sweep_tile(tile: int) -> Array:
            tile_slice = slice(*self._tile_starts[tile : tile + 2])
            totals = self.totals.copy()
            tokens = self.documents[tile_slice], self.words[tile_slice], self.topics[tile_slice]
            counts = *self.tables, totals
            if self.is_sparse:
                sweep_sparse(*tokens, *counts, self.alpha, self.beta, key, tile)
            else:
                running = scratch[tile // self.n_blocks * BATCH :]
                _sweep_dense(*tokens, (*counts, priors, running), order, key, tile)
            return np.asarray(totals - self.totals)

        blocks = range(self.n_blocks)
        for shift in blocks:
            diagonal = [row * self.n_blocks + (row + shift) % self.n_blocks for row in blocks]
            self.totals += sum(map_parallel(sweep_tile, diagonal))


@kernel
def _accumulate_counts(rows: Array, topics: Array, table: Array) -> Array:
    for token, topic in enumerate(topics):
        table[rows[token], topic] += 1
    return table


@kernel
def _sweep_dense(
    documents: Array, words: Array, topics: Array, tables: tuple[Array, ...],
    order: Array, key: State, tile: int,
) -> None:  # fmt: skip
    """Resample the tokens BATCH at a time: far apart, so that they seldom share a table row.

    Every batch is full, which lets the compiler unroll it, so a few tokens are resampled twice.
    """
    n_dt, n_wt, n_t = tables[:3]
    state = open_stream(key, tile)
    stride = len(topics) // BATCH
    rows = np.zeros((2, BATCH), np.int64)
    indices = np.zeros(BATCH, np.uint32)
    uniforms = np.zeros(BATCH, np.float32)
    for first in range(stride + len(topics) % BATCH):
        if len(n_wt) > _CACHED_ROWS:
            for draw in range(BATCH):
                ahead = min(first + draw * stride + _PREFETCH_DISTANCE, len(words) - 1)
                next_word = np.uint32(words[ahead])
                if next_word != words[ahead - 1]:
                    for column in range(0, n_wt.shape[1], _CELLS_PER_CACHE_LINE):
                        prefetch_cell(n_wt, next_word * n_wt.shape[1] + column)
        for draw in range(BATCH):
            # Unsigned indices avoid numba's check for negative ones.
            token = np.uint64(first + draw * stride)
            document = np.uint32(documents[token])
            word = np.uint32(words[token])
            old = np.uint16(topics[token])
            n_dt[document, old] -= 1
            n_wt[word, old] -= 1
            n_t[old] -= 1
            rows[0, draw] = document
            rows[1, draw] = word
        for draw in range(BATCH):
            state, uniforms[draw] = draw_uniform(state)
        sample_topic_indices((*tables, rows, uniforms, indices))
        for draw in range(BATCH):
            new = np.uint16(order[indices[draw]])
            n_dt[np.uint64(rows[0, draw]), new] += 1
            n_wt[np.uint64(rows[1, draw]), new] += 1
            n_t[new] += 1
            topics[np.uint64(first + draw * stride)] = new
