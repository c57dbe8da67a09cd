import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from textdyn import InputError, check_topics, fit_lda
from textdyn.topics import GibbsLDA, draw_corpus

COUNTS = draw_corpus(200, 100, 40, 4, rng=0).counts


@parametrize_with_checks([GibbsLDA(3, n_iter=5)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_estimator_matches_fit_lda():
    estimator = GibbsLDA(4, random_state=0)
    theta = estimator.fit_transform(COUNTS)
    model = fit_lda(COUNTS, 4, rng=0)
    assert np.array_equal(estimator.components_, model.phi)
    assert np.allclose(theta, model.theta)


def test_grid_search_over_pipeline_finds_topic_count():
    texts = [
        " ".join(f"w{word}" for word in np.repeat(np.arange(100), row)) for row in COUNTS.toarray()
    ]
    pipeline = Pipeline(
        [("counts", CountVectorizer()), ("lda", GibbsLDA(n_iter=60, random_state=0))]
    )
    search = GridSearchCV(pipeline, {"lda__n_components": [2, 4, 30]}, cv=2).fit(texts)
    assert search.best_params_ == {"lda__n_components": 4}
    assert set(check_topics(search, texts, rng=0).topics.status) == {"sound"}


def test_fractional_counts_raise():
    with pytest.raises(InputError, match="integers"):
        GibbsLDA(2).fit([[0.5, 1], [1, 2]])
