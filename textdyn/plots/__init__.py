"""The figures of notebooks and reports. A function draws data on an Axes, and writes nothing."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
