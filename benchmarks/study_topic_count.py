"""How often the true number of topics is recommended.

Target: for at least 88% of the corpora. With `--rivals`, which takes three times as long, the
search is replaced by ten numbers in a row, and every rule chooses among the same ten fits. With an
argument n, only every n-th corpus is run.
"""

import argparse

import numpy as np
import pandas as pd

from textdyn.topics import choose_topics, draw_corpus, hold_out, usual_criteria

N_CORPORA = 108


def apply_rules(fitted, held, candidates, rng):
    choice = choose_topics(fitted, candidates, rng=rng)
    rivals = usual_criteria((check.model for check in choice.checks.values()), held).idxmin()
    # A rule that accepts no number is scored as naming the next one up.
    beyond = candidates.stop
    rules = {"permutation": choice.chosen or beyond, "paper": choice.chosen_by_paper or beyond}
    return {"recommended": choice.recommended, **rules, **rivals}


def compute_rule_errors(seed, with_baselines):
    """Each rule's choice less the truth."""
    rng = np.random.default_rng([2013, seed])
    truth = int(rng.integers(5, 31))
    n_documents, length = [(1200, 50), (500, 120), (250, 300)][seed % 3]
    alpha = [0.05, 0.1, 0.5][seed // 3 % 3]
    beta = [0.01, 0.1][seed // 9 % 2]
    n_words = [300, 1500][seed // 18 % 2]
    corpus = draw_corpus(n_documents, n_words, length, truth, alpha=alpha, beta=beta, rng=rng)
    # Both benchmarks get the same tokens and the same seed, and so the same models.
    fitted, held = hold_out(corpus.counts, rng=rng)
    first = max(2, truth - int(rng.integers(1, 9)))
    if with_baselines:
        choices = apply_rules(fitted, held, range(first, first + 10), rng)
    else:
        choices = {"recommended": choose_topics(fitted, rng=rng).recommended}
    return {"blurred": (alpha, beta) == (0.5, 0.1), **(pd.Series(choices) - truth)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("n", type=int, nargs="?", default=1)
    parser.add_argument("--rivals", action="store_true")
    options = parser.parse_args()
    seeds = range(0, N_CORPORA, options.n)
    errors = pd.DataFrame(compute_rule_errors(seed, options.rivals) for seed in seeds)
    blurred = errors.pop("blurred")
    parts = {"All": errors, "α = 0.5, β = 0.1": errors[blurred], "The rest": errors[~blurred]}
    for title, part in parts.items():
        scores = pd.DataFrame({"right": (part == 0).mean(), "mean error": part.abs().mean()})
        print(f"{title}: {len(part)} corpora\n{scores.T.round(2).to_string()}")
