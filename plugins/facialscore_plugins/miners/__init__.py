"""The built-in miners."""

from facialscore import Plugin, hookimpl


@hookimpl
def facialscore_plugins() -> list[Plugin]:
    return []
