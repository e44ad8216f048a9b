"""Landmark layouts: which points make up which part of the face."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from attrs import field, fields_dict, frozen

from ..errors import FacialScoreError, unknown_name
from ..files import StrPath, check_input


@frozen(eq=False)
class Layout:
    """Points are numbered from 0. Left is the subject's left.

    `anchors` are points that expressions hardly move. `roles` name the points that the curves
    measure, such as `mouth.left_corner`. `shape` is a typical face, as (x, y, z) in face units.
    `outlines` are the lines to draw.
    """

    name: str
    size: int
    parts: dict[str, list[int]] = field(repr=False)
    anchors: list[int] = field(factory=list, repr=False)
    roles: dict[str, list[int]] = field(factory=dict, repr=False)
    shape: dict[int, list[float]] = field(factory=dict, repr=False)
    outlines: list[list[int]] = field(factory=list, repr=False)

    @staticmethod
    def for_size(size: int) -> "Layout":
        """The built-in layout with this many points."""
        for described in _built_in():
            if size in described["sizes"]:
                return _parse(described, [str(point) for point in range(size)])
        sizes = ", ".join(map(str, sorted(size for each in _built_in() for size in each["sizes"])))
        raise FacialScoreError(
            f"{size} points are no known face ({sizes} are). "
            "Give --layout a file that assigns the points to parts."
        )

    @staticmethod
    def read(path: StrPath, points: list[str]) -> "Layout":
        """A user's layout file. It refers to `points` by name or by number."""
        check_input(Path(path))
        try:
            described = tomllib.loads(Path(path).read_text("utf-8-sig"))
            return _parse({"name": Path(path).stem} | described, points)
        except (FacialScoreError, ValueError) as error:
            raise FacialScoreError(f"The layout {path} is not valid: {error}") from error

    @staticmethod
    def from_dict(described: dict[str, Any]) -> "Layout":
        """A layout that went through `attrs.asdict` and JSON."""
        known = {key: described[key] for key in fields_dict(Layout) if key in described}
        known["shape"] = {int(point): place for point, place in described["shape"].items()}
        return Layout(**known)


@cache
def _built_in() -> list[dict[str, Any]]:
    folder = files("facialscore.tracking") / "layouts"
    return [tomllib.loads(file.read_text()) for file in sorted(folder.iterdir(), key=str)]


def _parse(described: dict[str, Any], points: list[str]) -> Layout:
    numbers = {str(n): n for n in range(len(points))} | {p: n for n, p in enumerate(points)}

    def resolve(names: object) -> list[int]:
        if not isinstance(names, list):
            raise FacialScoreError(f"expected a list of points, found {names!r}.")
        for name in names:
            if str(name) not in numbers:
                raise unknown_name("point", str(name), points)
        return [numbers[str(name)] for name in names]

    def section(key: str) -> dict[str, Any]:
        if not isinstance(described.get(key, {}), dict):
            raise FacialScoreError(f"{key} must be a table that starts with [{key}].")
        return described.get(key, {})

    keys = ("name", "sizes", "parts", "anchors", "roles", "shape", "outlines")
    if strange := described.keys() - keys:
        raise unknown_name("key", min(strange), keys)
    parts = {part: resolve(names) for part, names in section("parts").items()}
    if not parts or not all(parts.values()):
        raise FacialScoreError("it needs a [parts] table that lists the points of each part.")
    return Layout(
        described["name"],
        len(points),
        parts,
        anchors=resolve(described.get("anchors", [])),
        roles={role: resolve(names) for role, names in section("roles").items()},
        shape={resolve([name])[0]: place for name, place in section("shape").items()},
        outlines=[resolve(line) for line in described.get("outlines", parts.values())],
    )
