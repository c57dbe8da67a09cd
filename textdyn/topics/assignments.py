"""From a model's Φ and Θ to a topic for each token, since the tests need integer counts."""

import numpy as np
from numpy.typing import ArrayLike

from textdyn.base.checks import Array
from textdyn.base.kernels import kernel
from textdyn.base.streams import Seed, make_generator
from textdyn.errors import InputError
from textdyn.topics.matrix import CountMatrix, expand_tokens
from textdyn.topics.model import TopicModel
from textdyn.topics.state import check_topic_count, normalize_rows


def draw_assignments(
    corpus: CountMatrix, phi: ArrayLike, theta: ArrayLike, *, rng: Seed = None
) -> TopicModel:
    """Draw each token's topic from p(t | d, w) ∝ φ_tw θ_dt.

    `phi` is topics × words and `theta` documents × topics; their rows are normalised here.
    """
    counts, vocabulary, names = corpus
    phi = normalize_rows(phi, "phi")
    theta = normalize_rows(theta, "theta")
    n_topics = check_topic_count(len(phi), counts.shape)
    if (len(theta), phi.shape[1]) != counts.shape or theta.shape[1] != n_topics:
        raise InputError(
            f"for {len(names):,} documents and {len(vocabulary):,} words, phi must be topics × "
            f"words and theta documents × topics, not {phi.shape} and {theta.shape}"
        )
    tokens = expand_tokens(counts)
    uniforms = make_generator(rng).random(len(tokens[0]), np.float32)
    # The floors assign a topic even to a token whose probability is 0.
    by_word = np.ascontiguousarray(phi.T) + 1e-100
    topics = _draw_topics(*tokens, by_word, theta + 1e-100, uniforms)
    return TopicModel(*tokens, topics, n_topics=n_topics, vocabulary=vocabulary, names=names)


@kernel
def _draw_topics(
    documents: Array, words: Array, by_word: Array, theta: Array, uniforms: Array
) -> Array:
    """Invert each token's cumulative distribution over the topics at its uniform number."""
    topics = np.empty(len(words), np.int16)
    cumulative = np.empty(theta.shape[1])
    for token in range(len(words)):
        total = 0.0
        for topic in range(len(cumulative)):
            total += by_word[words[token], topic] * theta[documents[token], topic]
            cumulative[topic] = total
        topics[token] = np.searchsorted(cumulative[:-1], uniforms[token] * total, side="right")
    return topics
