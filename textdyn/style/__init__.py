"""Paper B: the dynamic model of style, and the thesis's Algorithms 2-6.

Start with `profile`, which runs the thesis's two analyses on a series of books. For a verdict on
authorship, use `textdyn.authorship` instead.

===========================================================  ================
In the thesis                                                Module
===========================================================  ================
Fragments (2.1), their counts (2.2), the filter (3.1)        `fragments`
The similarities r of §1.5.1 and (2.3)                       `measures`
The model (2.4), its series (2.7), D (2.10), F (2.11)        `dynamics`
Algorithm 2, grouping texts by periodograms                  `spectra`
Algorithm 3, clustering fragments                            `clustering`
Algorithm 4, one style or two; the two-step procedure        `separation`
Algorithm 5, the style of a disputed text                    `identification`
Algorithm 6, the choice of T and L                           `separation`
The analyses of §3.2 and §3.3 behind one call                `profiling`
===========================================================  ================

Algorithm 1 is plain k-means, which notebook 08 takes from scikit-learn.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
