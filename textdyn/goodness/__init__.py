"""Paper A §2-4 and §8: goodness of fit for sparse counts, and Fisher's exact test.

Nothing here knows of text. A sample is an array of counts, and a distribution an array of
probabilities. Start with `goodness_of_fit` or `fisher_exact`.

=================================================  ==============
In the paper                                       Module
=================================================  ==============
Pearson's X², equation (6)                         `statistic`
Zipf's law, equation (7), and its fit              `zipf`
§3, the null distribution by sampling              `sampling`
Algorithm 3.1, quantiles for every sample size     `recurrence`
§4, models 1-6 and the regression test             `regression`
§8 and Algorithm 9.1, Fisher's exact test          `fisher`
Ours: a gamma approximation from exact moments     `closed_form`
The four tests of §2-4 behind one call             `verdict`
=================================================  ==============

`draws` and `poisson` hold the numerical kernels that these share.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
