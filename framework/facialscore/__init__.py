"""Faces as scores: timed, labelled movements of each part of the face.

The public API is listed in `__init__.pyi`. Each name loads when it is first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
