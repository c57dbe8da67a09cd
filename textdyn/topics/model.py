"""The topic model that users call: a `TopicState` that can be applied, repaired and saved."""

from functools import cached_property
from typing import Self

import pandas as pd

from textdyn.base.checks import Array
from textdyn.base.files import PathLike
from textdyn.base.results import Result
from textdyn.base.streams import Seed
from textdyn.topics.diagnostics.regrouping import split_and_merge
from textdyn.topics.gibbs.inference import MAX_PASSES, choose_pass_count, infer_shares, infer_theta
from textdyn.topics.interop.storage import read_state, write_state
from textdyn.topics.matrix import Documents
from textdyn.topics.state import TopicState


class TopicModel(Result, TopicState):
    """A corpus in which every token has a topic.

    Token i is the word ``vocabulary[words[i]]``, in the document ``names[documents[i]]``, and
    belongs to the topic ``topics[i]``. Tokens come in any order.

    Parameters
    ----------
    documents, words, topics : array_like of int
        One index for each token. pandas Series are matched by their labels.
    n_topics : int
        The number of topics, of which some may be unused.
    vocabulary, names : sequence of str, optional
        The words and the documents' names. The default is their indices.
    alpha, beta, log_likelihood : optional
        Set by `fit_lda`: the prior of each topic in a document, the prior of a word in a topic,
        and log p(words, topics) per token.
    stability : ndarray, optional
        For each topic, the proportion of chains that found it.
    expected_topic_words, expected_document_topics : ndarray, optional
        Fractional counts, of which the tokens are one sample: the mean over the chains, or
        another tool's weights. `phi`, `theta` and `top_words` are computed from them.
    preparation : dict, optional
        How the corpus's texts were tokenised, so that `transform` does the same.

    Examples
    --------
    >>> model = TopicModel([0, 0, 1], [0, 1, 1], [0, 0, 1], n_topics=2, vocabulary=["fig", "oak"])
    >>> model.top_words()
    [['fig', 'oak'], ['oak']]
    """

    @cached_property
    def n_passes(self) -> int:
        """The maximum number of passes that `transform` makes over a document."""
        return MAX_PASSES

    def transform(self, texts: Documents) -> pd.DataFrame:
        """Infer the topic proportions θ of new documents, with the topics held fixed.

        The result is deterministic, and each document's row is independent of the others.

        Parameters
        ----------
        texts
            One text, or a list, mapping or Series of texts, which are tokenised as the model's
            were. Or counts: a `Corpus` or DataFrame, whose words are matched to the model's; lists
            of words; or a matrix with the model's columns.

        Returns
        -------
        DataFrame
            A row for each document, and the columns "topic_0", "topic_1"… A row sums to 1, or is
            NaN if none of the document's words is in the vocabulary.

        Examples
        --------
        >>> from textdyn.corpus import count_words
        >>> from textdyn.topics import fit_lda
        >>> corpus = count_words(["The figs and the plums", "An oak and an elm"] * 20)
        >>> shares = fit_lda(corpus, 2, rng=0).transform(["Plums, ripe plums", "A zebra"])
        >>> shares.max(axis=1).round(1).tolist()
        [1.0, nan]
        """
        return infer_shares(self, texts, self.n_passes)

    def split(self, topic: int, *, rng: Seed = None) -> Self:
        """Return a model in which `topic` is divided into its halves, refined by Gibbs sweeps.

        The smaller half becomes the last topic. All other topics keep their numbers.

        Examples
        --------
        >>> model = TopicModel([0] * 6 + [1] * 4, [0, 1] * 3 + [2, 3] * 2, [0] * 10, n_topics=1)
        >>> model.split(0, rng=0).top_words(2)
        [['0', '1'], ['2', '3']]
        """
        return split_and_merge(self, [topic], [], rng)

    def merge(self, a: int, b: int, *, rng: Seed = None) -> Self:
        """Return a model in which the topics `a` and `b` are one, refined by Gibbs sweeps.

        The union has the lower number, and the topics after the higher move down by one.

        Examples
        --------
        >>> TopicModel([0, 1], [0, 1], [0, 1], n_topics=2).merge(0, 1, rng=0).top_words()
        [['0', '1']]
        """
        return split_and_merge(self, [], [(a, b)], rng)

    def save(self, path: PathLike) -> None:
        """Write the model to an .npz file for `load_model`. Only an earlier model is replaced."""
        write_state(path, self)


class ConsensusModel(TopicModel):
    """The mean of several chains. Its `theta` is what `transform` infers for its own documents."""

    @cached_property
    def n_passes(self) -> int:
        """The number of passes that best reproduces the chains' mean topic proportions."""
        return choose_pass_count(self)

    @cached_property
    def theta(self) -> Array:
        """p(t | d), as documents × topics."""
        return infer_theta(self, self.counts, self.n_passes)


def load_model(path: PathLike) -> TopicModel:
    """Read a model that `TopicModel.save` or ``textdyn topics --out`` wrote.

    Nothing in the file is executed. A damaged file, or one of a later version, raises `InputError`.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     TopicModel([0, 1], [0, 1], [0, 1], n_topics=2).save(f"{directory}/model.npz")
    ...     load_model(f"{directory}/model.npz").top_words()
    [['0'], ['1']]
    """
    state = read_state(path)
    # Version 1 of the format records a consensus only by storing its stability.
    model_class = TopicModel if state.stability is None else ConsensusModel
    return model_class(**vars(state))
