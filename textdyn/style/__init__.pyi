from . import separation as separation
from .clustering import cluster_fragments as cluster_fragments
from .dynamics import (
    DynamicModel as DynamicModel,
    Settings as Settings,
    characters_needed as characters_needed,
    fit_model as fit_model,
    own_series as own_series,
)
from .fragments import Collection as Collection, count_ngrams as count_ngrams
from .identification import identify as identify
from .measures import MEASURES as MEASURES
from .profiling import profile as profile
from .separation import (
    Separation as Separation,
    agreement_grid as agreement_grid,
    choose_parameters as choose_parameters,
    link_rows as link_rows,
    shortest_lengths as shortest_lengths,
)
from .spectra import (
    cut_tree as cut_tree,
    group_by_distance as group_by_distance,
    periodogram as periodogram,
    spectral_profile as spectral_profile,
    spectral_series as spectral_series,
)
