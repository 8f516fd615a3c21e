"""Solve Canfield solitaire exactly. docs/python.md describes each name with examples.

Names load on first use, so that importing this package costs neither numba nor pandas.
"""

import os as _os
import sys as _sys

# `python -m solver` puts the current folder first on the path, where any file could stand in for
# a module. It stays only if workers could find this package nowhere else.
if _sys.argv[:1] == ["-m"] and _sys.orig_argv[-len(_sys.argv)] in ("solver", "-msolver"):
    _home = _os.path.dirname(__path__[0])  # noqa: PTH120 (pathlib could be such a file)
    if not _sys.flags.safe_path and (_sys.path[0] != _home or _home in _sys.path[1:]):
        del _sys.path[0]

import lazy_loader as _lazy_loader

__version__ = "0.4.0"
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
