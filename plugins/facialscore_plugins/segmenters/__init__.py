"""The built-in segmenters."""

from facialscore import Plugin, hookimpl

from .lds import LDS


@hookimpl
def facialscore_plugins() -> list[Plugin]:
    return [LDS]
