from .fisher import fisher_exact as fisher_exact
from .recurrence import null_pvalues as null_pvalues, null_quantiles as null_quantiles
from .regression import (
    MODELS as MODELS,
    PUBLISHED as PUBLISHED,
    draw_triples as draw_triples,
    fit_quantile_model as fit_quantile_model,
    regression_quantile as regression_quantile,
)
from .sampling import (
    alternative_distribution as alternative_distribution,
    null_distribution as null_distribution,
)
from .statistic import chi_square as chi_square
from .verdict import METHODS as METHODS, goodness_of_fit as goodness_of_fit
from .zipf import fit_zipf as fit_zipf, zipf_law as zipf_law
