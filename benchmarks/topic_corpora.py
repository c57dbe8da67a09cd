"""The real corpora of the topic studies, and the peers that they are compared with.

The addresses are installed. The others are read from `trials/` in the data folder:
`newsgroups/docword.newsgroups.txt` with `labels.txt`, and `titles/m10.tsv` and `titles/dblp.tsv`
and `short_texts/banking77.csv` with the columns `text` and `label`, and `journalists/`, with a
directory of articles for each author. docs/fitting.md names their sources.
"""

import os
import re
import shutil
import subprocess
import warnings
from functools import cache

import numpy as np

from benchmarks.harness import Unavailable


def require_file(path):
    if not path.exists():
        raise Unavailable(f"needs {path.name} under trials/ in the data directory")
    return path


@cache
def load(name, min_documents=5):
    """A corpus's counts, and its documents' labels if it has any.

    "newsgroups A" holds every other group in alphabetical order, and "newsgroups B" the rest.
    "800 of dblp" is a random sample of so many documents.
    """
    import pandas as pd

    from textdyn.base.locations import get_data_directory
    from textdyn.corpus import count_words, load_addresses, passages, read_corpus, read_text

    if " of " in name:
        size, source = name.split(" of ")
        counts, labels = load(source)
        rows = np.random.default_rng(0).permutation(len(labels))[: int(size)]
        return counts[rows][:, (counts[rows] > 0).sum(axis=0) >= min_documents], labels[rows]
    if name == "addresses":
        return count_words(
            passages(load_addresses().text), min_documents=min_documents
        ).counts, None
    trials = get_data_directory() / "trials"
    if name == "banking":
        table = pd.read_csv(require_file(trials / "short_texts/banking77.csv"))
        return count_words(table.text, min_documents=min_documents).counts, table.label.to_numpy()
    if name == "news":
        files = sorted(require_file(trials / "journalists").glob("*/*.txt"))
        counts = count_words(list(map(read_text, files)), min_documents=min_documents).counts
        return counts, np.array([file.parent.name for file in files])
    path = trials / ("newsgroups" if name.startswith("newsgroups") else f"titles/{name}.tsv")
    if require_file(path).is_file():
        table = pd.read_csv(path, sep="\t", keep_default_na=False)
        return count_words(list(table.text), min_documents=min_documents).counts, table.label.values
    counts = read_corpus(path / "docword.newsgroups.txt").counts
    labels = np.unique((path / "labels.txt").read_text().split(), return_inverse=True)[1]
    rows = np.isin(labels % 2, {"A": [0], "B": [1], "s": [0, 1]}[name[-1]])
    return counts[rows][:, (counts[rows] > 0).sum(axis=0) >= min_documents], labels[rows]


def n_threads():
    return int(os.environ.get("NUMBA_NUM_THREADS", os.cpu_count()))


def iter_documents(counts):
    """Each document as a list of words."""
    names = np.array([f"w{word}" for word in range(counts.shape[1])], object)
    for start, stop in zip(counts.indptr, counts.indptr[1:], strict=False):
        yield np.repeat(names[counts.indices[start:stop]], counts.data[start:stop]).tolist()


def fit_tomotopy(counts, n_topics, n_iter, *, seed=0, fixed_priors=None):
    """tomotopy with its defaults, or with (α, β) held fixed. It drops empty documents."""
    import tomotopy

    if fixed_priors:
        model = tomotopy.LDAModel(k=n_topics, alpha=fixed_priors[0], eta=fixed_priors[1], seed=seed)
        model.optim_interval = 0
    else:
        model = tomotopy.LDAModel(k=n_topics, seed=seed)
    for document in filter(None, iter_documents(counts)):
        model.add_doc(document)
    with warnings.catch_warnings(action="ignore"):
        model.train(n_iter, workers=n_threads())
    return model


def import_into_mallet(counts, directory):
    """Write the corpus in MALLET's own format. `mallet` must be on the path."""
    if not shutil.which("mallet"):
        raise Unavailable("needs mallet, which conda-forge has")
    text = directory / "corpus.txt"
    corpus = directory / "corpus.mallet"
    text.write_text("".join(f"d x {' '.join(words)}\n" for words in iter_documents(counts)))
    options = ["--input", text, "--output", corpus, "--keep-sequence", "--token-regex", r"\S+"]
    subprocess.run(["mallet", "import-file", *options], check=True, capture_output=True)
    return corpus


def fit_mallet(corpus, n_topics, n_iter, alpha_sum, beta):
    """MALLET's last log p(words, topics) per token."""
    options = {
        "input": corpus,
        "num-topics": n_topics,
        "num-iterations": n_iter,
        "alpha": alpha_sum,
        "beta": beta,
        "num-threads": n_threads(),
        "show-topics-interval": 0,
        "random-seed": 1,
    }
    words = [str(word) for name, value in options.items() for word in (f"--{name}", value)]
    run = subprocess.run(["mallet", "train-topics", *words], check=True, capture_output=True)
    return float(re.findall(rb"LL/token: (\S+)", run.stderr)[-1])
