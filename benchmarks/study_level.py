"""The default test's type I error over v = 10…100,000 and n = 10…1,000,000, on Zipf's law.

True nulls come from numpy's sampler. With 19 resamples a test at α = 0.05 rejects only a sample
that beats them all, so its exact level is 5% (less with ties), and many trials are affordable.
"""

import numpy as np
import pandas as pd

from textdyn.goodness import goodness_of_fit, zipf_law

TRIALS = 1000


def measure_level(v, n, rng):
    p = zipf_law(v)
    tests = (
        goodness_of_fit(rng.multinomial(n, p), p, n_resamples=19, rng=rng) for _ in range(TRIALS)
    )
    return np.mean([test.rejected for test in tests])


def main():
    rng = np.random.default_rng(0)
    sizes = 10 ** np.arange(1, 7)
    vocabularies = 10 ** np.arange(1, 6)
    levels = pd.DataFrame({n: {v: measure_level(v, n, rng) for v in vocabularies} for n in sizes})
    print(levels.rename_axis(index="v", columns="n").to_string())
    error = np.sqrt(0.05 * 0.95 / TRIALS)
    worst = (levels.to_numpy().max() - 0.05) / error
    print(
        f"mean {levels.to_numpy().mean():.4f}; the highest is {worst:.1f} standard errors over 0.05"
    )


if __name__ == "__main__":
    main()
