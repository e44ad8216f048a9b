"""Writes plugin-reference.md from the declarations: `python docs/plugin_reference.py`."""

import ast
import inspect
import math
from pathlib import Path

import attrs

import facialscore
from facialscore.learning import Method, Sample
from facialscore.mining import Findings
from facialscore.plugin.kinds import KINDS
from facialscore.plugin.options import declared, describe_type
from facialscore.plugin.registry import installed

PAGE = Path(__file__).with_name("plugin-reference.md")
HEAD = """# Plugin reference

The contract of each kind of plugin, and the built-in plugins with their options.
[The guide](plugins.md) shows how to use and write them. `python docs/plugin_reference.py` generates
this page from the declarations."""
# The classes that each kind is given and returns.
CLASSES = {
    "tracker": [facialscore.TrackingJob, facialscore.Track],
    "segmenter": [facialscore.Part, facialscore.Segmentation, facialscore.Learner],
    "miner": [Findings],
    "classifier": [Method, Sample],
    "reader": [facialscore.ReadingJob],
    "writer": [facialscore.WritingJob],
}


def describe_class(cls):
    fields = [field.name for field in attrs.fields(cls)]
    notes = [
        f"- `{each.name}`: {' '.join(ast.get_docstring(each).split())}"
        for each in ast.parse(inspect.getsource(cls)).body[0].body
        if isinstance(each, ast.FunctionDef) and ast.get_docstring(each) and each.name != "fault"
    ]
    title = f"**`{cls.__name__}({', '.join(fields)})`**"
    return [f"{title}: {inspect.getdoc(cls)}", "\n".join(notes)]


def option_row(field):
    least, most = field.metadata["least"], field.metadata["most"]
    bounds = f"from {least:g}" * (least > -math.inf) + f" to {most:g}" * (most < math.inf)
    takes = ", ".join(filter(None, (describe_type(field.type), bounds, field.metadata["unit"])))
    default = "auto" if field.default is None else field.default
    cells = f"`{field.name}`", f"`{default}`" * (default != ""), takes, field.metadata["help"]
    return f"| {' | '.join(cell.replace('|', chr(92) + '|') for cell in cells)} |"


def describe_plugin(plugin):
    said = plugin.help
    if extensions := getattr(plugin, "extensions", ()):
        said += f" Writes {', '.join(f'`{each}`' for each in extensions)}."
    if getattr(plugin, "learner", None):
        said += " It can `fit` a study."
    rows = [option_row(field) for field in declared(plugin.options).values()]
    table = "\n".join(["| Option | Default | Takes | Meaning |", "|---|---|---|---|", *rows])
    return [f"### `{plugin.name}`", said, table if rows else ""]


def page():
    blocks = [HEAD]
    for kind in KINDS:
        blocks += [f"## {kind.__name__}s", inspect.getdoc(kind)]
        for cls in CLASSES[kind.kind]:
            blocks += describe_class(cls)
        for plugin, package, _ in installed().values():
            if package == "facialscore" and isinstance(plugin, kind):
                blocks += describe_plugin(plugin)
    return "\n\n".join(filter(None, blocks)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
