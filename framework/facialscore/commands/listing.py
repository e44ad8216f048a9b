"""`facialscore.plugins`: what is installed."""

from typing import Any

from ..errors import unknown_name
from ..plugin.kinds import KINDS
from ..plugin.options import declared, describe_type
from ..plugin.registry import installed


def plugins(name: str | None = None) -> list[dict[str, Any]]:
    """Describe every plugin, or those of one name or kind, from their declarations."""
    kinds = [kind.kind for kind in KINDS]
    names = [*kinds, *(plugin for _, plugin in installed())]
    if name and name not in names:
        raise unknown_name("plugin or kind", name, names)
    return [
        {
            "kind": plugin.kind,
            "name": plugin.name,
            "help": plugin.help,
            "package": f"{package} {version}",
            "options": [
                {
                    "name": field.name,
                    "type": describe_type(field.type),
                    "default": field.default,
                    "unit": field.metadata.get("unit", ""),
                    "help": field.metadata.get("help", ""),
                }
                for field in declared(plugin.options).values()
            ],
        }
        for kind in kinds
        for plugin, package, version in installed().values()
        if plugin.kind == kind and name in (None, kind, plugin.name)
    ]
