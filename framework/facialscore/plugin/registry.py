"""Finds the plugins that installed packages declare under the entry-point group `facialscore`."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import Distribution, EntryPoint, entry_points
from typing import NamedTuple, TypeVar

import pluggy

from ..errors import unknown_name, warn
from ..files import sha256
from .kinds import KINDS, Plugin
from .options import declared, files_named

P = TypeVar("P", bound=Plugin)


class _Hooks:
    @pluggy.HookspecMarker("facialscore")
    def facialscore_plugins(self) -> Iterable[Plugin]:
        """Return the declarations of a package's plugins."""
        raise NotImplementedError


class Installed(NamedTuple):
    plugin: Plugin
    package: str
    version: str


def _declarations(entry: EntryPoint) -> list[Plugin]:
    """Each entry point gets its own manager, so that a broken one spoils no other."""
    manager = pluggy.PluginManager("facialscore")
    manager.add_hookspecs(_Hooks)
    manager.register(entry.load(), entry.name)
    manager.check_pending()
    plugins = [plugin for each in manager.hook.facialscore_plugins() for plugin in each]
    if not all(isinstance(plugin, KINDS) for plugin in plugins):
        raise TypeError("its hook facialscore_plugins must return plugin declarations")
    for plugin in plugins:
        declared(plugin.options)
    return plugins


@cache
def _package(distribution: Distribution | None) -> tuple[str, str]:
    """Its name and version. Reading them is slow, and one package has many entry points."""
    stated = distribution.metadata if distribution else {"Name": "", "Version": ""}
    return stated["Name"], stated["Version"]


@cache
def installed() -> dict[tuple[str, str], Installed]:
    """Every plugin, by kind and name. Built-ins come first, and a name is given only once."""
    found: dict[tuple[str, str], Installed] = {}
    entries = [(_package(entry.dist), entry) for entry in entry_points(group="facialscore")]
    for (package, version), entry in sorted(entries, key=lambda e: e[0][0] != "facialscore"):
        try:
            plugins = _declarations(entry)
        except (Exception, SystemExit) as error:
            warn(f"The plugin {entry.name!r} of {package} is broken, and is left out: {error!r}")
            continue
        for plugin in plugins:
            first = found.setdefault(
                (plugin.kind, plugin.name), Installed(plugin, package, version)
            )
            if first.plugin is not plugin:
                warn(
                    f"The {plugin.kind} {plugin.name!r} of {package} is left out: "
                    f"{first.package} has one of that name."
                )
    return found


def all_of(kind: type[P]) -> list[P]:
    return [each.plugin for each in installed().values() if isinstance(each.plugin, kind)]


def find(kind: type[P], name: str) -> P:
    plugins = {plugin.name: plugin for plugin in all_of(kind)}
    if name not in plugins:
        raise unknown_name(kind.kind, name, plugins)
    return plugins[name]


def stamp(plugin: Plugin, options: object) -> dict[str, object]:
    """What provenance records about one use of a plugin.

    It has the hash of each file that an option names, such as a model that may be trained anew.
    """
    _, package, version = installed()[plugin.kind, plugin.name]
    values = {name: getattr(options, name) for name in declared(plugin.options)}
    plain = {k: v if isinstance(v, int | float | None) else str(v) for k, v in values.items()}
    used = {"name": plugin.name, "package": package, "version": version, "options": plain}
    files = {name: sha256(path) for name, path in files_named(options).items()}
    return {**used, "files": files} if files else {**used}
