from .authorship import (
    plot_author_scores as plot_author_scores,
    plot_authors_along as plot_authors_along,
    plot_contrast as plot_contrast,
    plot_reliability as plot_reliability,
    plot_score_matrix as plot_score_matrix,
    plot_score_tree as plot_score_tree,
)
from .profile import (
    agreement_curves as agreement_curves,
    mean_against_length as mean_against_length,
    periodogram_lines as periodogram_lines,
)
from .style import dendrogram as dendrogram, heat_map as heat_map
from .theme import apply_theme as apply_theme, figure_for as figure_for, render_plot as render_plot
from .topics import (
    plot_effects as plot_effects,
    plot_prevalence as plot_prevalence,
    plot_shares as plot_shares,
    plot_topic_count as plot_topic_count,
)
