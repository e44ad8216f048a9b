"""The built-in readers."""

from facialscore import Plugin, hookimpl

from . import frames, intervals


@hookimpl
def facialscore_plugins() -> list[Plugin]:
    """In the order in which they are asked: `signals` takes whatever numbers are left."""
    return [*frames.READERS, *intervals.READERS, frames.SIGNALS]
