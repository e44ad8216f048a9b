"""Options, declared once on a frozen attrs class, and set by name from text or from Python."""

import math
import types
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Union, get_args, get_origin

import attrs

from ..errors import FacialScoreError, unknown_name

if TYPE_CHECKING:
    from .kinds import Plugin

T = TypeVar("T")


@attrs.frozen
class NoOptions:
    pass


def option(
    default: T, help: str, *, unit: str = "", least: float = -math.inf, most: float = math.inf
) -> T:
    """Declare an option. Its type is bool, int, float, str, Path or a Literal, or that | None."""
    return attrs.field(
        default=default, metadata={"help": help, "unit": unit, "least": least, "most": most}
    )


def declared(options: type) -> dict[str, "attrs.Attribute[Any]"]:
    return attrs.fields_dict(attrs.resolve_types(options))


def files_named(options: Any) -> dict[str, Path]:
    """The files that a plugin's options name, such as a model, by option."""
    values = attrs.asdict(options, recurse=False).items()
    return {name: value for name, value in values if isinstance(value, Path) and value.is_file()}


def describe_type(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return " or ".join(map(str, get_args(kind)))
    if get_origin(kind) in (Union, types.UnionType):
        return describe_type(get_args(kind)[0])
    words = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
    return words.get(kind, "a path")


def _convert(value: object, kind: Any) -> Any:
    text = str(value)
    if get_origin(kind) in (Union, types.UnionType):
        unset = value is None or text.lower() in ("none", "auto")
        return None if unset else _convert(value, get_args(kind)[0])
    if get_origin(kind) is Literal:
        return {str(choice): choice for choice in get_args(kind)}[text]
    if kind is Path:
        return Path(text).expanduser()  # not every shell does so after NAME=
    return attrs.converters.to_bool(text) if kind is bool else kind(text)


def _checked(name: str, value: object, field: "attrs.Attribute[Any]") -> Any:
    try:
        converted = _convert(value, field.type)
    except (KeyError, ValueError, RuntimeError):
        raise FacialScoreError(
            f"The option {name} takes {describe_type(field.type)}, not {value!r}."
        ) from None
    least, most = field.metadata.get("least", -math.inf), field.metadata.get("most", math.inf)
    if isinstance(converted, int | float) and not least <= converted <= most:
        limits = f"lies from {least:g} to {most:g}" if most < math.inf else f"is {least:g} or more"
        raise FacialScoreError(f"The option {name} {limits}, not {value}.")
    return converted


def configure(plugin: "Plugin", settings: Mapping[str, object], part: str | None = None) -> Any:
    """The plugin's options, from settings named `OPTION`, `PLUGIN.OPTION` or `PART.OPTION`."""
    values = {
        name: _checked(prefix + name, settings[prefix + name], field)
        for prefix in ("", f"{plugin.name}.", *([f"{part}."] if part else []))
        for name, field in declared(plugin.options).items()
        if prefix + name in settings
    }
    return plugin.options(**values)


def check_settings(
    settings: Mapping[str, object], plugins: Iterable["Plugin"], parts: Iterable[str] = ()
) -> None:
    """Refuse a setting that none of the plugins takes. A segmenter's can be set per part."""
    known = {
        prefix + name: field
        for plugin in plugins
        for scope in (None, plugin.name, *(parts if plugin.kind == "segmenter" else ()))
        for prefix in [f"{scope}." if scope else ""]
        for name, field in declared(plugin.options).items()
    }
    for name, value in settings.items():
        if name not in known:
            raise unknown_name("option", name, (k for k in known if ("." in k) == ("." in name)))
        _checked(name, value, known[name])
