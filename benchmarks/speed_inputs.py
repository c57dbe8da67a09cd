"""Fisher's test, counting words, reading corpora, importing models and `textdyn topics`."""

import gzip
import itertools
import string
import subprocess
import sys
from functools import partial

import numpy as np

from benchmarks.harness import Benchmark, run_command

# Documents of 150 tokens. Smaller corpora are read before a user could notice.
SIZES = {"600,000 tokens": 4000, "6M tokens": 40_000}
WORDS = ["".join(letters) + "um" for letters in itertools.product(string.ascii_lowercase, repeat=3)]


def sparse_tables(size):
    def prepare(seed, directory):
        rng = np.random.default_rng(seed)
        row, column = rng.geometric(0.02, size), rng.geometric(0.05, size)
        a = rng.hypergeometric(column, 30_000 - column, row)
        cells = [a, row - a, column - a, 30_000 - row - column + a]
        return np.stack(cells, 1).reshape(-1, 2, 2), [cell.astype(np.uint32) for cell in cells]

    return prepare


def run_fisher(data):
    from textdyn import fisher_exact

    return fisher_exact(data[0])


def run_peer_fisher(data):
    from fisher import pvalue_npy

    return pvalue_npy(*data[1])


def drawn(n_documents, seed, n_topics=10):
    from textdyn.topics.generator import draw_corpus

    return draw_corpus(n_documents, 5000, 150, n_topics, beta=0.02, rng=seed)


def run_cells(counts):
    from textdyn.topics.cells import cell_test

    return cell_test(counts)


def run_peer_cells(counts):
    from fisher import pvalue_npy

    a = counts.toarray()[:, counts.sum(axis=0) > 0]
    b, c = a.sum(axis=1, keepdims=True) - a, a.sum(axis=0) - a
    cells = (cell.astype(np.uint32).ravel() for cell in (a, b, c, a.sum() - a - b - c))
    return np.histogram(pvalue_npy(*cells)[1], 20)


def addresses(count):
    def prepare(seed, directory):
        from textdyn.corpus.addresses import load_addresses

        return load_addresses().text.sample(count, replace=True, random_state=seed).tolist()

    return prepare


def run_counts(form):
    def count(texts):
        from textdyn.corpus.counts import count_words

        return count_words(texts, form=form)

    return count


def run_peer_counts(texts):
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(stop_words="english").fit_transform(texts)


def run_peer_lemmas(texts):
    from simplemma import lemmatize
    from sklearn.feature_extraction.text import CountVectorizer

    words = CountVectorizer(stop_words="english").build_analyzer()
    counter = CountVectorizer(analyzer=lambda text: [lemmatize(w, "en") for w in words(text)])
    return counter.fit_transform(texts)


def run_peer_stems(texts):
    from sklearn.feature_extraction.text import CountVectorizer
    from Stemmer import Stemmer

    words, stemmer = CountVectorizer(stop_words="english").build_analyzer(), Stemmer("english")
    return CountVectorizer(analyzer=lambda t: stemmer.stemWords(words(t))).fit_transform(texts)


def run_passages(texts):
    from textdyn.corpus.counts import passages

    return passages(texts)


def run_peer_passages(texts):
    split = (text.split() for text in texts)
    return [" ".join(words[i : i + 1000]) for words in split for i in range(0, len(words), 1000)]


def write(counts, path):
    """Save counts in the format that the file's name asks for."""
    import pandas as pd
    from scipy.io import mmwrite

    spelt = np.array(WORDS, object)
    if path.suffix in (".csv", ".jsonl"):
        tokens = np.split(spelt[counts.indices].repeat(counts.data), counts.sum(1).cumsum()[:-1])
        table = pd.DataFrame({"text": map(" ".join, tokens)})
        is_csv = path.suffix == ".csv"
        path.write_text(table.to_csv() if is_csv else table.to_json(orient="records", lines=True))
    elif path.suffix == ".xlsx":
        pd.read_csv(write(counts, path.with_suffix(".csv"))).to_excel(path, index=False)
    elif path.suffix == ".vw":
        items = spelt[counts.indices] + np.array([f":{n}" for n in range(151)], object)[counts.data]
        lines = np.split(items, counts.indptr[1:-1])
        path.write_text("".join(f"d{d} {' '.join(line)}\n" for d, line in enumerate(lines)))
    elif path.suffix == ".gz":
        words = counts.indices.repeat(counts.data).tolist()
        lines = (f"{i // 150} NA {i % 150} {w} {WORDS[w]} {w % 2}\n" for i, w in enumerate(words))
        header = "#doc source pos typeindex type topic\n#alpha : 1 1\n#beta : 0.01\n"
        path.write_bytes(gzip.compress((header + "".join(lines)).encode(), 1))
    else:
        with path.open("wb") as file:
            mmwrite(file, counts)
        if path.suffix == ".uci":
            _, _, sizes, entries = path.read_text().split("\n", 3)
            path.write_text("\n".join([*sizes.split(), entries]))
    return path


def saved(name, n_documents):
    return lambda seed, directory: write(drawn(n_documents, seed).counts, directory / name)


def run_reader(path):
    from textdyn.corpus.documents import read_corpus

    return read_corpus(path)


def run_peer_table(path):
    import pandas as pd

    readers = {".csv": pd.read_csv, ".xlsx": pd.read_excel}
    return run_peer_counts(readers.get(path.suffix, partial(pd.read_json, lines=True))(path).text)


def run_peer_market(path):
    from scipy.io import mmread

    return mmread(path, spmatrix=False).tocsr()


def run_peer_uci(path):
    import pandas as pd
    from scipy import sparse

    documents, words, counts = pd.read_csv(path, sep=" ", skiprows=3, header=None).to_numpy().T
    return sparse.csr_array((counts, (documents - 1, words - 1)))


def run_peer_wabbit(path):
    from sklearn.feature_extraction import DictVectorizer

    lines = (
        (item.split(":") for item in line.split()[1:]) for line in path.read_text().splitlines()
    )
    return DictVectorizer().fit_transform({word: int(n) for word, n in line} for line in lines)


def run_peer_state(path):
    import pandas as pd
    from scipy import sparse

    state = pd.read_csv(path, sep=" ", skiprows=3, header=None, na_filter=False)
    return sparse.csr_array((np.ones(len(state), int), (state[0], state[3])))


def fitted(n_documents):
    def prepare(seed, directory):
        from sklearn.decomposition import LatentDirichletAllocation

        truth = drawn(n_documents, seed)
        model = LatentDirichletAllocation(10, max_iter=1, random_state=seed)
        model.fit(truth.counts[:50]).components_ = truth.topic_words + 0.02
        model.exp_dirichlet_component_ = model.components_ / model.components_.sum(1)[:, None]
        return model, truth.counts

    return prepare


def run_import(data, **options):
    from textdyn.topics.interop.imported import import_model

    return import_model(*data, **options)


# The usual way to fit a model and score its topics, as a whole process.
PEER_COMMAND = """
import sys, csv, tomotopy
from tomotopy.coherence import Coherence
model = tomotopy.LDAModel(k=10, min_df=2)
for row in csv.DictReader(open(sys.argv[1])):
    model.add_doc(row["text"].split())
model.train(300)
print(Coherence(model, coherence="c_npmi").get_score())
"""


def run_peer_command(path):
    subprocess.run([sys.executable, "-c", PEER_COMMAND, path], check=True, capture_output=True)


def run_textdyn_command(path):
    run_command("topics", path, "--topics", 10)


def run_report(path):
    run_command("topics", path, "--topics", 10, "--report", path.with_suffix(".html"))


READERS = {
    "CSV": ("a.csv", run_peer_table, "pandas, CountVectorizer"),
    "Excel": ("a.xlsx", run_peer_table, "pandas, CountVectorizer"),
    "JSON Lines": ("a.jsonl", run_peer_table, "pandas, CountVectorizer"),
    "UCI": ("a.uci", run_peer_uci, "pandas"),
    "Matrix Market": ("a.mtx", run_peer_market, "scipy's mmread"),
    "Vowpal Wabbit": ("a.vw", run_peer_wabbit, "DictVectorizer"),
    "MALLET state": ("a.gz", run_peer_state, "pandas"),
}
COUNTERS = {
    "written": (run_peer_counts, "CountVectorizer"),
    "lemma": (run_peer_lemmas, "CountVectorizer, simplemma"),
    "stem": (run_peer_stems, "CountVectorizer, PyStemmer"),
}
USUAL, LARGE = SIZES

BENCHMARKS = [
    Benchmark(
        "fisher_exact",
        "1,000,000 sparse tables",
        sparse_tables(10**6),
        run_fisher,
        run_peer_fisher,
        "fisher",
        target=10,
    ),
    Benchmark(
        "cell_test",
        "a topic of 300 documents",
        lambda seed, _: drawn(300, seed, 1).counts,
        run_cells,
        run_peer_cells,
        "fisher on the dense table",
    ),
    *(
        Benchmark(
            f"count_words, {form}",
            "100 addresses",
            addresses(100),
            run_counts(form),
            peer,
            peer_name,
        )
        for form, (peer, peer_name) in COUNTERS.items()
    ),
    Benchmark(
        "passages", "1,000 addresses", addresses(1000), run_passages, run_peer_passages, "str.split"
    ),
    *(
        Benchmark(
            f"read_corpus, {kind}",
            LARGE,
            saved(name, SIZES[LARGE]),
            run_reader,
            peer,
            peer_name,
            repeat=False,
        )
        for kind, (name, peer, peer_name) in READERS.items()
    ),
    Benchmark(
        "import_model, no sweeps",
        USUAL,
        fitted(SIZES[USUAL]),
        partial(run_import, n_iter=0),
        lambda data: data[0].transform(data[1]),
        "scikit-learn's transform",
    ),
    Benchmark("import_model", USUAL, fitted(SIZES[USUAL]), run_import),
    Benchmark(
        "textdyn topics",
        USUAL,
        saved("a.csv", SIZES[USUAL]),
        run_textdyn_command,
        run_peer_command,
        "tomotopy, NPMI",
        repeat=False,
    ),
    Benchmark(
        "textdyn topics --report", USUAL, saved("a.csv", SIZES[USUAL]), run_report, repeat=False
    ),
]
