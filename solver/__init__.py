"""Solve Canfield solitaire exactly. docs/python.md describes each name with examples.

Names load on first use, so that importing this package costs neither numba nor pandas.
"""

import lazy_loader as _lazy_loader

__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
