"""The built-in classifiers."""

from facialscore import Plugin, hookimpl


@hookimpl
def facialscore_plugins() -> list[Plugin]:
    return []
