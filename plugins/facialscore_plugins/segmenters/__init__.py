"""The built-in segmenters."""

from facialscore import Plugin, hookimpl


@hookimpl
def facialscore_plugins() -> list[Plugin]:
    return []
