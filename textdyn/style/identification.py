"""Algorithm 5: which known style a disputed text has."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from textdyn.base.checks import check_interval
from textdyn.base.results import Result
from textdyn.base.streams import Seed
from textdyn.errors import InputError
from textdyn.style.clustering import cluster_fragments, compute_adjusted_rand, find_majority
from textdyn.style.dynamics import DynamicModel
from textdyn.style.separation import encode_labels


@dataclass(frozen=True, eq=False, repr=False)
class Identification(Result):
    """The result of `identify`.

    Attributes
    ----------
    separated : bool
        Whether the clusters match the known styles well enough to give an answer.
    agreement : float
        The adjusted Rand index between the known texts' clusters and their styles.
    authors : dict
        Each disputed text's style, or None if no known text shares its cluster. It is empty
        unless `separated`.
    """

    separated: bool
    agreement: float
    authors: dict[str, str | None]


def identify(
    model: DynamicModel, styles: Sequence[str | None], *, c_rand: float = 0.9, rng: Seed = None
) -> Identification:
    """Algorithm 5: cluster all the fragments, and give a disputed text its cluster's style.

    There is a cluster for each known style, and a text goes with most of its fragments. With one
    known style this is Algorithm 4, the known texts voting together.

    Parameters
    ----------
    model : DynamicModel
    styles : sequence or pandas.Series
        The style of each text of the model, or None (or NaN) if it is disputed. A Series is matched
        to the texts' names.
    c_rand : float
        There is an answer only if the adjusted Rand index between the known texts' clusters and
        their styles is above this.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    Identification

    Examples
    --------
    >>> from textdyn.style import Collection
    >>> rising, falling = "c c c b b a " * 5, "a a a b b c " * 5
    >>> texts = Collection({"by Ann": rising, "by Bob": falling, "unsigned": falling})
    >>> identify(DynamicModel(texts.count_words(length=12), 2), ["Ann", "Bob", None], rng=0).authors
    {'unsigned': 'Bob'}
    """
    c_rand = check_interval(c_rand, "c_rand", -1, 1)
    codes, known = encode_labels(styles, model.names, "styles")
    if not known:
        raise InputError(f"styles must give the style of one text at least; got {list(styles)}")
    labels = cluster_fragments(model, max(len(known), 2), rng=rng)
    clusters = np.array([find_majority(each) for each in labels])
    if len(known) == 1:
        clusters[codes == 0] = find_majority(np.concatenate(list(compress(labels, codes == 0))))
    agreement = compute_adjusted_rand([clusters[codes == style] for style in range(len(known))])
    authors = {}
    for text in np.flatnonzero(codes < 0) if agreement > c_rand else []:
        votes = codes[(clusters == clusters[text]) & (codes >= 0)]
        authors[model.names[text]] = known[np.bincount(votes).argmax()] if len(votes) else None
    return Identification(agreement > c_rand, agreement, authors)
