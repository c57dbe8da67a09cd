"""Topic models and the tests of their adequacy (Paper A §1, §5-9).

==================================================  =============
In the paper                                        Module
==================================================  =============
§1, equations (3)-(4): PLSA                         `plsa`
§1: LDA by Gibbs sampling                           `lda`
Algorithm 1.1: a corpus drawn from the model        `generator`
Equation (5): a topic's KL divergence               `permutation`
§5-6, equation (8): X² of a document or a word      `pearson`
§5: the two-stage test                              `two_stage`
§7: the number of topics                            `selection`
Algorithm 9.2: Fisher's test on every cell          `cells`
==================================================  =============

Every algorithm reads a `TopicState` (`state`), which assigns a topic to each token. `TopicModel`
(`model`) adds the methods that users call. `checking` runs all tests on a model, and `analysis` is
what ``textdyn topics`` runs. The samplers are in `gibbs`, our own diagnostics in `diagnostics`, and
file formats and other tools' models in `interop`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
