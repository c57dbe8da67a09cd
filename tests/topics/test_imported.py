import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF, LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from benchmarks import study_imported as tools
from textdyn import InputError, check_topics, fit_lda
from textdyn.corpus.counts import Corpus
from textdyn.topics.generator import draw_corpus
from textdyn.topics.interop.imported import import_model
from textdyn.topics.matrix import check_count_matrix
from textdyn.topics.permutation import kl_tests
from textdyn.topics.plsa import fold_in


@pytest.fixture(scope="module")
def truth():
    return draw_corpus(120, 60, 80, 4, beta=0.05, rng=0)


def has_same_counts(model, counts):
    return model.counts.shape == counts.shape and not (model.counts != counts).nnz


def test_matrices_accept_either_orientation(truth):
    phi = truth.phi
    theta = truth.theta
    model = import_model((phi, theta), truth.counts, rng=1)
    assert has_same_counts(model, truth.counts)
    assert abs(model.phi - phi).sum(axis=1).max() < 0.15
    for pair in [(phi.T, theta.T), [phi.T, theta], (sparse.csr_array(phi), theta.T)]:
        np.testing.assert_array_equal(import_model(pair, truth.counts, rng=1).topics, model.topics)


def test_fold_in_matches_naive_em(truth, on_each_thread_count):
    counts = truth.counts.toarray()
    phi = truth.phi + 1e-9
    counts[3] = 0
    theta = np.ones((len(counts), len(phi)))
    for _ in range(20):
        theta = np.maximum(theta * ((counts / (theta @ phi)) @ phi.T), 1e-12)
    alone, together = on_each_thread_count(
        lambda: fold_in(check_count_matrix(counts).counts, 7 * phi)
    )
    np.testing.assert_array_equal(alone, together)
    np.testing.assert_allclose(alone, theta, atol=1e-2)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("tool", [LatentDirichletAllocation, NMF])
def test_scikit_learn_models_and_pipelines(truth, tool):
    texts = [" ".join(words) for words in tools.build_word_lists(truth.counts)]
    pipeline = make_pipeline(CountVectorizer(), tool(4, max_iter=8, random_state=0)).fit(texts)
    counts = pipeline[0].transform(texts)
    model = import_model(pipeline, texts, n_iter=0, rng=0)
    assert has_same_counts(model, counts)
    assert list(model.vocabulary) == list(pipeline[0].get_feature_names_out())
    assert np.corrcoef(model.theta.ravel(), pipeline.transform(texts).ravel())[0, 1] > 0.8
    assert (import_model(pipeline[1], counts, n_iter=0, rng=0).topics == model.topics).all()
    assert len(check_topics(pipeline[1], counts, rng=0).topics) == 4


def test_wrong_priors_do_not_decide_verdict():
    truth = draw_corpus(300, 200, 120, 10, rng=0)
    flattened = truth.phi, truth.document_topics + 50

    def count_rejected(**options):
        model = import_model(flattened, truth.counts, rng=0, **options)
        return (kl_tests(model, n_resamples=199, rng=0).pvalue <= 0.05).sum()

    assert count_rejected(n_iter=0) >= 7
    assert count_rejected() <= 2


def test_merged_topic_stays_merged(truth):
    merge = np.eye(3)[[0, 1, 2, 2]]
    pair = merge.T @ truth.topic_words, truth.document_topics @ merge
    worst = check_topics(pair, truth.counts, rng=0).topics.iloc[0]
    assert (worst.topic, worst.rejected) == (2, True)


def test_topic_model_is_returned_unchanged(truth):
    model = fit_lda(truth.counts, 4, n_iter=2, rng=0)
    assert import_model(model) is model


def test_invalid_input_error_names_cause(truth):
    pair = (truth.phi, truth.theta)
    counts = truth.counts
    for model, corpus, message in [
        (pair, None, "pass the corpus"),
        (pair, counts / 3, "integers"),
        (pair, counts[:-1], "documents"),
        ((truth.phi * np.nan, truth.theta), counts, "phi"),
        ([0, 1], pd.Series(["fig", "oak"]), "count_words"),
        ([0, 1], pd.DataFrame({"year": [1, 2], "text": ["fig", "oak"]}), "count_words"),
        ("model.pickle", counts, "cannot read a str"),
        (KMeans(3).fit(counts.toarray()), counts, "cannot read a KMeans"),
        (LatentDirichletAllocation(), counts, "not fitted"),
        (TruncatedSVD(3).fit(counts), counts, "cannot read a TruncatedSVD"),
        (LatentDirichletAllocation(2, max_iter=1).fit(counts), counts[:, 1:], "has 60 words"),
    ]:
        with pytest.raises(InputError, match=message):
            import_model(model, corpus)


@pytest.mark.extended
def test_gensim_with_each_form_of_corpus(truth):
    fitted, bags = tools.gensim(truth.counts, 4, 0, passes=5)
    model = import_model(fitted, bags, n_iter=0, rng=0)
    assert has_same_counts(model, truth.counts)
    assert cdist(model.phi, fitted.get_topics()).argmin(axis=1).tolist() == [0, 1, 2, 3]
    for corpus in (iter(bags), tools.build_word_lists(truth.counts), truth.counts):
        assert (import_model(fitted, corpus, n_iter=0, rng=0).topics == model.topics).all()
    assert import_model(fitted, [[], *bags], rng=0).document_topics[0].sum() == 0
    for corpus, message in [([[(60, 1)]], "ids"), ([[(1, 0.5)]], "integers"), (["a b"], "pairs")]:
        with pytest.raises(InputError, match=message):
            import_model(fitted, corpus)


@pytest.mark.extended
@pytest.mark.parametrize(
    "kind", ["LDAModel", "CTModel", "HDPModel", "DMRModel", "PAModel", "HLDAModel"]
)
def test_tomotopy_with_removed_words_and_empty_document(truth, kind):
    import tomotopy

    texts = [["rare"], [], *tools.build_word_lists(truth.counts)]
    sizes = {"HDPModel": {"initial_k": 9}, "PAModel": {"k1": 2, "k2": 4}, "HLDAModel": {"depth": 3}}
    size = sizes.get(kind, {"k": 4})
    fitted = getattr(tomotopy, kind)(min_cf=5, rm_top=1, seed=0, **size)
    for text in texts:
        fitted.add_doc(text)
    with pytest.raises(InputError, match="not trained"):
        import_model(fitted)
    fitted.train(20, workers=1)
    model = import_model(fitted, texts, n_iter=0)
    assert model.topic_words.sum(axis=1).tolist() == [n for n in fitted.get_count_by_topics() if n]
    kept = [sum(word in model.vocabulary for word in text) for text in texts]
    assert model.counts.sum(axis=1).tolist() == kept


@pytest.mark.extended
@pytest.mark.skipif(not tools.MALLET, reason="MALLET is not installed")
def test_mallet_state_is_imported(truth):
    state, _ = tools.mallet(truth.counts, 4, 0, sweeps=100)
    columns = [truth.vocabulary.index(word) for word in state.vocabulary]
    model = import_model(state, rng=0)
    assert has_same_counts(model, truth.counts[:, columns])
    assert model.n_topics == 4


def make_table(truth):
    return pd.DataFrame(truth.counts.toarray(), truth.names, truth.vocabulary)


def reorder_columns(truth):
    """The counts with their columns shuffled and a further word, as a table and as a `Corpus`."""
    table = make_table(truth).assign(stranger=1).sample(frac=1, axis=1, random_state=0)
    return table, Corpus(sparse.csr_array(table), list(table.columns), list(table.index))


def assert_read_alike(fitted, plain, *others):
    expected = import_model(fitted, plain, n_iter=0, rng=0)
    for corpus in others:
        model = import_model(fitted, corpus, n_iter=0, rng=0)
        assert model.vocabulary == expected.vocabulary
        assert has_same_counts(model, expected.counts)
        np.testing.assert_array_equal(model.topics, expected.topics)


def test_scikit_learn_is_aligned_by_word(truth, caplog):
    lda = LatentDirichletAllocation(4, max_iter=3, random_state=0)
    assert_read_alike(lda.fit(make_table(truth)), make_table(truth), *reorder_columns(truth))
    assert "Skipped 1 of the corpus's 61 words" in caplog.text
    texts = [" ".join(words) for words in tools.build_word_lists(truth.counts)]
    assert_read_alike(
        make_pipeline(CountVectorizer(), lda).fit(texts), texts, *reorder_columns(truth)
    )


def test_unlabelled_model_rejects_reordered_columns(truth):
    lda = LatentDirichletAllocation(4, max_iter=3, random_state=0).fit(truth.counts)
    assert import_model(lda, make_table(truth), rng=0).vocabulary == truth.vocabulary
    with pytest.raises(InputError, match="order"):
        import_model(lda, make_table(truth).iloc[:, ::-1])


def test_labelled_matrices_are_aligned_by_word_document_and_topic(truth):
    phi = pd.DataFrame(truth.phi, list("abcd"), truth.vocabulary)
    theta = pd.DataFrame(truth.theta, truth.names, list("abcd"))
    expected = import_model((truth.phi, truth.theta), truth.counts, n_iter=0, rng=0)
    for corpus in reorder_columns(truth):
        model = import_model((phi.T, theta.iloc[::-1, ::-1].T), corpus, n_iter=0, rng=0)
        np.testing.assert_array_equal(model.topics, expected.topics)
    with pytest.raises(InputError, match="labels of theta's documents"):
        import_model((phi, theta.rename(index=str.upper)), make_table(truth))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("steps", [[TfidfVectorizer()], [CountVectorizer(), TfidfTransformer()]])
def test_weighted_model_is_checked_on_counts(truth, steps):
    texts = pd.Series(map(" ".join, tools.build_word_lists(truth.counts)), truth.names)
    pipeline = make_pipeline(*steps, NMF(4, random_state=0)).fit(texts)
    model = check_topics(pipeline, texts, rng=0).model
    assert has_same_counts(model, CountVectorizer().fit_transform(texts))
    assert model.names == truth.names


def test_grid_search_uses_best_estimator(truth):
    lda = LatentDirichletAllocation(max_iter=2, random_state=0)
    search = GridSearchCV(lda, {"n_components": [2, 4]}, cv=2).fit(truth.counts)
    model = import_model(search, truth.counts, rng=0)
    assert model.n_topics == search.best_params_["n_components"]


@pytest.mark.extended
def test_gensim_is_aligned_by_word(truth):
    from gensim.models import LsiModel

    fitted, bags = tools.gensim(truth.counts, 4, 0, passes=1)
    assert_read_alike(fitted, bags, pd.Series(bags), *reorder_columns(truth))
    with pytest.raises(InputError, match="cannot read a LsiModel"):
        import_model(LsiModel(bags, 2), bags)


@pytest.mark.extended
def test_tomotopy_models_that_were_converted_or_cannot_be_read(truth):
    import tomotopy

    hdp = tomotopy.HDPModel(initial_k=9, seed=0)
    hpa = tomotopy.HPAModel(k1=2, k2=3, seed=0)
    for fitted in (hdp, hpa):
        for text in tools.build_word_lists(truth.counts):
            fitted.add_doc(text)
        fitted.train(20, workers=1)
    lda = hdp.convert_to_lda()[0]
    sizes = import_model(lda, n_iter=0).topic_words.sum(axis=1)
    assert sizes.tolist() == list(lda.get_count_by_topics())
    for fitted, cause in [(hpa, "HPAModel"), (type(hdp).loads(hdp.saves(full=False)), "full=True")]:
        with pytest.raises(InputError, match=cause):
            import_model(fitted)


def test_sweeps_that_would_repair_topic_are_dropped(truth):
    blur = np.array([[0.6, 0.4, 0, 0], [0.4, 0.6, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    blurred = blur @ truth.topic_words, truth.document_topics @ blur
    default, unswept = (import_model(blurred, truth.counts, n_iter=n, rng=0) for n in (None, 0))
    assert np.array_equal(default.topics, unswept.topics)


def test_model_is_checked_unmodified(truth):
    regroup = np.array([[1, 0, 0, 0], [1, 0, 0, 0], [0, 0.5, 0.5, 0], [0, 0, 0, 1]])
    phi = regroup.T @ truth.topic_words
    theta = truth.document_topics @ regroup
    topics = check_topics((phi, theta), truth.counts, rng=0).topics.sort_index()
    assert topics.status.tolist() == ["two topics", "duplicate", "duplicate", "sound"]
    assert topics.rejected[0]
    assert topics.words.tolist() == np.argsort(-phi, stable=True)[:, :10].astype(str).tolist()


@pytest.mark.extended
def test_weighted_tomotopy_model_keeps_top_words(truth):
    import tomotopy

    fitted = tomotopy.LDAModel(k=4, tw=tomotopy.TermWeight.IDF, seed=0)
    for text in tools.build_word_lists(truth.counts):
        fitted.add_doc(text)
    fitted.train(50, workers=1)
    tool_words = [[word for word, _ in fitted.get_topic_words(topic, 5)] for topic in range(4)]
    assert import_model(fitted, rng=0).top_words(5) == tool_words
