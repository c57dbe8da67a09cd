"""One `Report` for each result, and one renderer for each output format.

`goodness`, `corpus`, `topics`, `style` and `authorship` build the reports of the subpackages with
those names. `columns.toml` describes the columns of their tables.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
