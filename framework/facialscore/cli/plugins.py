from typing import Annotated

from typer import Argument

import facialscore


def plugins(
    name: Annotated[str | None, Argument(help="A plugin or a kind. Default: all.")] = None,
) -> None:
    """List the installed plugins and their options."""
    from rich.console import Console
    from rich.table import Table

    table = Table("kind", "name", "what it does", box=None, pad_edge=False)
    for plugin in facialscore.plugins(name):
        table.add_row(plugin["kind"], plugin["name"], f"{plugin['help']} ({plugin['package']})")
        for option in plugin["options"]:
            default = "auto" if option["default"] is None else option["default"]
            takes = ", ".join(filter(None, (option["type"], option["unit"])))
            line = f"--set {option['name']}={default}: {option['help']} Takes {takes}."
            table.add_row("", "", line, style="dim")
    Console(markup=False, highlight=False, emoji=False).print(table)
