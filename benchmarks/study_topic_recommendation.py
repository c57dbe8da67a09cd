"""The recommended number of topics in real text, over seeds and word filters.

Targets: the numbers lie within a factor of 1.5, and the AMI of their models with the labels is at
least 85% of the best number's. The rule was tuned on m10 and on groups of newsgroups A. Name
corpora to run only those.
"""

import sys
import time

from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.topic_corpora import load
from textdyn.topics import choose_topics, fit_lda

BASELINES = {"m10": (5, 10, 20), "newsgroups": (20, 30), "dblp": (3, 4, 6), "addresses": ()}
BASELINES |= dict.fromkeys(["800 of m10", "800 of dblp", "2000 of dblp"], (3, 6, 10, 20))
BASELINES |= dict.fromkeys(["200 of newsgroups B", "600 of newsgroups B"], (3, 6, 10, 20))
# Each run has its own seed.
MIN_DOCUMENTS = (2, 5, 2)


def compute_ami(model, labels):
    return adjusted_mutual_info_score(labels, model.theta.argmax(axis=1))


def report(name):
    for seed, min_documents in enumerate(MIN_DOCUMENTS):
        counts, labels = load(name, min_documents)
        started = time.process_time()
        choice = choose_topics(counts, rng=seed)
        line = f"recommended {choice.recommended}, chosen {choice.chosen}"
        line += f", {time.process_time() - started:.0f} CPU s"
        if labels is not None:
            line += f", AMI {compute_ami(choice.checks[choice.recommended].model, labels):.3f}"
        print(f"{name}, seed {seed}, min_documents {min_documents}: {line}", flush=True)
    print(choice.replication.set_index("n_topics").T.round(2).to_string())
    for n_topics in BASELINES[name]:
        print(f"{n_topics} topics: AMI {compute_ami(fit_lda(counts, n_topics, rng=0), labels):.3f}")


if __name__ == "__main__":
    for name in sys.argv[1:] or BASELINES:
        report(name)
