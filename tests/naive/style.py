"""The thesis's methods in plain numpy, scipy and scikit-learn."""

import re
import unicodedata
from itertools import combinations, groupby

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import cdist, squareform
from scipy.stats import rankdata
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer


def words(text):
    """The (start, end) of each run of letters and marks."""
    spans = []
    start = 0
    for is_word, run in groupby(text, lambda c: unicodedata.category(c)[0] in "LM"):
        size = len(list(run))
        if is_word:
            spans.append((start, start + size))
        start += size
    return spans


def retype(text):
    """Spaces, stops and dashes, for text made of letters and `-—_. \\n`."""
    text = re.sub(r"(?<!\w)_([^\W_]+)_(?=[^\W_]+\b)", r"\1", text)
    text = " ".join(re.sub(r"(?<![^\W_])_|_(?![^\W_])", "", text).split())

    def rewrite(run):
        single = run[0].strip() == "-" and not run[0].startswith(" ") and run.start() > 0
        return "-" if single else " - "

    return re.sub(r"(?<=\.) (?=\.)", "", re.sub(r" ?[-—][-— ]*", rewrite, text)).strip()


def compute_similarities(first, second, measure):
    if measure == "spearman":
        return np.corrcoef(rankdata(first, axis=1), rankdata(second, axis=1))[
            : len(first), len(first) :
        ]
    shares = [counts / counts.sum(axis=1, keepdims=True) for counts in (first, second)]
    if measure in ("cosine", "pearson"):
        return 1 - cdist(*shares, measure.replace("pearson", "correlation"))
    return cdist(*shares, measure.replace("manhattan", "cityblock"))


def compute_embedding(tables, delay, measure):
    """D (2.10) between the modelled fragments of several texts' tables of counts."""
    everything = np.vstack(tables)
    r = compute_similarities(everything, everything, measure)
    modelled = np.flatnonzero(np.concatenate([np.arange(len(table)) >= delay for table in tables]))
    s = sliding_window_view(r[:, modelled], delay, axis=0).mean(axis=2)[modelled - delay]
    return np.diag(s)[:, None] + np.diag(s) - s - s.T


def count_function_words(texts, listed, length=2000, threshold=0.5):
    vectorizer = CountVectorizer(vocabulary=listed, token_pattern=r"[^\W\d_]+")
    rest_of_word = re.compile(r"(?:(?<=[^\W\d_])[^\W\d_]+)?")
    tables = []
    for text in texts:
        cuts = [rest_of_word.match(text, at).end() for at in range(0, len(text) + 1, length)]
        tables.append(
            vectorizer.transform(
                map(text.__getitem__, map(slice, cuts, cuts[1:], strict=False))
            ).toarray()
        )
    kept = np.mean([table.mean(axis=0) for table in tables], axis=0) > threshold
    return [table[:, kept] for table in tables]


def find_majority(labels):
    """Of two clusters, the one with most of a text's fragments; in a tie, that of its first."""
    return labels[0] if labels.mean() == 0.5 else round(labels.mean())


def verify(first, second, delay=20, measure="spearman", n_init=10):
    """Algorithm 4: whether two texts are in different styles."""
    vectors = np.abs(compute_embedding([first, second], delay, measure))
    labels = KMeans(2, n_init=n_init, random_state=0).fit_predict(vectors)
    ones, others = np.split(labels, [len(first) - delay])
    return find_majority(ones) != find_majority(others)


def compute_binary_matrix(tables, **options):
    """Algorithm 4 for every pair."""
    return squareform([verify(*pair, **options) for pair in combinations(tables, 2)])
