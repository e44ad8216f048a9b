"""The built-in trackers."""

from facialscore import Plugin, hookimpl

from .aam import AAM
from .mesh import MESH


@hookimpl
def facialscore_plugins() -> list[Plugin]:
    return [MESH, AAM]
