from . import (
    authorship as authorship,
    compendium as compendium,
    corpus as corpus,
    goodness as goodness,
    plots as plots,
    report as report,
    style as style,
    topics as topics,
)
from .authorship import (
    attribute as attribute,
    compare as compare,
    seams as seams,
    validate as validate,
)
from .corpus import read_text as read_text
from .errors import InputError as InputError
from .goodness import (
    fisher_exact as fisher_exact,
    goodness_of_fit as goodness_of_fit,
    null_distribution as null_distribution,
    null_quantiles as null_quantiles,
)
from .style import profile as profile
from .topics import check_topics as check_topics, fit_lda as fit_lda, load_model as load_model

__version__: str
