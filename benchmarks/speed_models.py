"""Topic models and their tests against tomotopy, MALLET, scikit-learn and numpy.

Each side is timed from the matrix of counts to its result, with the same priors and sweeps.
"""

import warnings
from functools import partial

import numpy as np
from scipy import sparse

import textdyn
from benchmarks.harness import Benchmark
from benchmarks.topic_corpora import (
    fit_mallet,
    fit_tomotopy,
    import_into_mallet,
    load,
    require_file,
)

ALPHA = 0.1
BETA = 0.01
LENGTH = 300


def draw_zipfian_tokens(n_tokens, n_topics, seed, n_words=10_000):
    """Words and true topics, a row a document; numpy alone, to keep the peer's memory its own."""
    random = np.random.default_rng(seed)
    n_documents = n_tokens // LENGTH
    rankings = np.array([random.permutation(n_words) for _ in range(n_topics)], np.int32)
    words, topics = (np.empty((n_documents, LENGTH), kind) for kind in (np.int32, np.int16))
    for document in range(n_documents):
        shares = random.multinomial(LENGTH, random.dirichlet(np.full(n_topics, ALPHA)))
        topics[document] = np.repeat(np.arange(n_topics), shares)
        ranks = (n_words ** random.random(LENGTH)).astype(int) - 1
        words[document] = rankings[topics[document], ranks]
    return words, topics


def as_counts(words):
    starts = np.arange(0, words.size + 1, LENGTH, dtype=np.int32)
    counts = sparse.csr_array((np.ones(words.size, np.int32), words.ravel(), starts))
    counts.sum_duplicates()
    return counts


def draw_counts(n_tokens, seed, directory):
    return as_counts(draw_zipfian_tokens(n_tokens, 50, seed)[0])


def draw_model(n_tokens, n_topics, seed, directory):
    """Twice as many true topics as the model has, so that every topic fails, as in real text."""
    words, topics = draw_zipfian_tokens(n_tokens, 2 * n_topics, seed)
    return words, topics // 2


def as_model(case):
    from textdyn.topics.model import TopicModel

    words, topics = case
    documents = np.repeat(np.arange(len(words), dtype=np.int32), LENGTH)
    return TopicModel(documents, words.ravel(), topics.ravel(), n_topics=int(topics.max()) + 1)


def run_lda(n_topics, n_iter, counts):
    return textdyn.fit_lda(counts, n_topics, alpha=ALPHA, beta=BETA, n_iter=n_iter, rng=0)


def run_tomotopy_lda(n_topics, n_iter, counts):
    return fit_tomotopy(counts, n_topics, n_iter, fixed_priors=(ALPHA, BETA))


def load_address_counts(seed, directory):
    return load("addresses")[0]


def prepare_mallet_corpus(seed, directory):
    counts = load("newsgroups")[0]
    return counts, import_into_mallet(counts, directory)


def run_many_topics(n_topics, case):
    return textdyn.fit_lda(case[0], n_topics, alpha=5 / n_topics, beta=BETA, n_iter=300, rng=0)


def run_mallet_many_topics(n_topics, case):
    return fit_mallet(case[1], n_topics, 300, 5, BETA)


def run_consensus(counts):
    return textdyn.fit_lda(counts, 20, rng=0)


def run_tomotopy_by_default(counts):
    return fit_tomotopy(counts, 20, 500)


def run_plsa(n_topics, n_iter, counts):
    from textdyn.topics.plsa import fit_plsa

    return fit_plsa(counts, n_topics, n_iter=n_iter, rng=0)


def run_sklearn_nmf(n_topics, n_iter, counts):
    from sklearn.decomposition import NMF

    options = {"beta_loss": "kullback-leibler", "solver": "mu", "init": "random", "tol": 0}
    with warnings.catch_warnings(action="ignore"):
        return NMF(n_topics, max_iter=n_iter, **options).fit_transform(counts.astype(np.float32))


def run_check(case):
    return textdyn.check_topics(as_model(case), rng=0)


def run_tomotopy_on_the_same_tokens(case):
    return run_tomotopy_lda(100, 200, as_counts(case[0]))


def run_permutations(case):
    from textdyn.topics.permutation import kl_tests

    return kl_tests(as_model(case), n_resamples=199, rng=0)


def run_numpy_permutations(case):
    random = np.random.default_rng(0)
    words, topics = case
    for topic in range(topics.max() + 1):
        offsets = np.nonzero(topics == topic)[0] * 10_000
        selected = words[topics == topic]
        for _ in range(199):
            cells = np.unique(offsets + random.permutation(selected), return_counts=True)[1]
            cells @ np.log(cells)


def run_choice(counts):
    from textdyn.topics.selection import choose_topics

    return choose_topics(counts, [5, 10, 20, 40], n_iter=300, rng=0)


def run_tomotopy_coherence(counts):
    from tomotopy.coherence import Coherence

    models = (run_tomotopy_lda(n_topics, 300, counts) for n_topics in (5, 10, 20, 40))
    return [Coherence(model, coherence="c_npmi").get_score() for model in models]


def load_news(seed, directory):
    return load("news", 2)[0]


def load_novel_passages(seed, directory):
    """German novels as written, whose inflections make a vocabulary of over 50,000 words."""
    from textdyn.base.locations import get_data_directory
    from textdyn.corpus import count_words, passages, read_text

    files = sorted(require_file(get_data_directory() / "trials/german_novels").glob("*.txt"))[::2]
    texts = {file.stem: read_text(file) for file in files}
    return count_words(passages(texts), form="written", min_documents=2).counts


def run_search(counts):
    from textdyn.topics import choose_topics

    return choose_topics(counts, rng=0)


def run_tomotopy_search(counts):
    from tomotopy.coherence import Coherence

    models = (fit_tomotopy(counts, n_topics, 500) for n_topics in (5, 10, 15, 20, 30, 50))
    return [Coherence(model, coherence="c_npmi").get_score() for model in models]


def build_lda_benchmark(n_tokens, n_topics, n_iter, **options):
    sides = (partial(side, n_topics, n_iter) for side in (run_lda, run_tomotopy_lda))
    label = f"{n_tokens:,} tokens, {n_topics} topics, {n_iter} sweeps"
    return Benchmark(
        "`fit_lda`", label, partial(draw_counts, n_tokens), *sides, "tomotopy", **options
    )


def build_real_text_benchmark(n_topics, n_iter):
    sides = (partial(side, n_topics, n_iter) for side in (run_lda, run_tomotopy_lda))
    label = f"the addresses, {n_topics} topics, {n_iter} sweeps"
    return Benchmark("`fit_lda`", label, load_address_counts, *sides, "tomotopy", target=3)


def build_mallet_benchmark(n_topics):
    """study_topic_scale compares the likelihoods that the two reach."""
    sides = (partial(side, n_topics) for side in (run_many_topics, run_mallet_many_topics))
    label = f"the newsgroups, {n_topics:,} topics, 300 sweeps"
    return Benchmark(
        "`fit_lda`", label, prepare_mallet_corpus, *sides, "MALLET", target=2, repeat=False
    )


def build_plsa_benchmark(n_tokens, n_topics, n_iter, **options):
    sides = (partial(side, n_topics, n_iter) for side in (run_plsa, run_sklearn_nmf))
    label = f"{n_tokens:,} tokens, {n_topics} topics, {n_iter} sweeps"
    return Benchmark(
        "`fit_plsa`", label, partial(draw_counts, n_tokens), *sides, "scikit-learn NMF", **options
    )


def build_adequacy_benchmark(feature, sides, n_tokens, n_topics, **options):
    label = f"{n_tokens:,} tokens, {n_topics} topics"
    return Benchmark(feature, label, partial(draw_model, n_tokens, n_topics), *sides, **options)


def build_choice_benchmark(n_tokens, **options):
    sides = run_choice, run_tomotopy_coherence, "tomotopy, NPMI"
    label = f"{n_tokens:,} tokens, 4 numbers"
    return Benchmark("`choose_topics`", label, partial(draw_counts, n_tokens), *sides, **options)


NUMPY = run_numpy_permutations, "numpy, 199 shuffles"
build_kl_benchmark = partial(
    build_adequacy_benchmark, "`kl_tests`", (run_permutations, *NUMPY), target=2
)
build_check_benchmark = partial(build_adequacy_benchmark, "`check_topics`", (run_check, *NUMPY))
AGAINST_A_FIT = run_check, run_tomotopy_on_the_same_tokens, "tomotopy, 200 sweeps"
CONSENSUS = load_address_counts, run_consensus, run_tomotopy_by_default, "tomotopy, 500 sweeps"

BENCHMARKS = [
    *(build_real_text_benchmark(*fit) for fit in [(20, 200), (80, 200), (500, 100)]),
    Benchmark("`fit_lda`", "the addresses, a consensus of 20 topics", *CONSENSUS, repeat=False),
    Benchmark(
        "`fit_lda`",
        "German novels, 80 topics, 200 sweeps",
        load_novel_passages,
        partial(run_lda, 80, 200),
        partial(run_tomotopy_lda, 80, 200),
        "tomotopy",
        target=3,
        repeat=False,
    ),
    build_mallet_benchmark(1000),
    build_mallet_benchmark(2000),
    build_lda_benchmark(4_800_000, 100, 20, target=2, repeat=False),
    build_plsa_benchmark(240_000, 100, 100, target=15),
    build_plsa_benchmark(2_400_000, 100, 20, repeat=False),
    build_kl_benchmark(120_000, 20),
    build_kl_benchmark(1_200_000, 20, repeat=False),
    build_check_benchmark(300_000, 100, cold=True),
    build_adequacy_benchmark("`check_topics`", AGAINST_A_FIT, 3_000_000, 100, repeat=False),
    Benchmark(
        "`choose_topics`",
        "1,250 news articles, the default search",
        load_news,
        run_search,
        run_tomotopy_search,
        "tomotopy, NPMI at 6 numbers",
        target=5,
        repeat=False,
    ),
    build_choice_benchmark(30_000),
    build_choice_benchmark(300_000, repeat=False),
]
