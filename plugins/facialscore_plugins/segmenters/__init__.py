"""The built-in segmenters."""

from facialscore import Plugin, hookimpl

from .lds import LDS
from .spectral import SPECTRAL


@hookimpl
def facialscore_plugins() -> list[Plugin]:
    return [LDS, SPECTRAL]
