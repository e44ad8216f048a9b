"""Landmark layouts: which points make up which part of the face."""

import tomllib
from functools import cache
from importlib.resources import files
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from attrs import field, fields_dict, frozen

from ..errors import FacialScoreError, unknown_name
from ..files import StrPath, check_input

_MOST_PARTS, _MOST_BYTES = 500, 1_000_000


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

    def fault(self) -> str | None:
        """What is wrong with it, as the rest of a sentence."""
        groups = [*self.parts.values(), *self.roles.values(), *self.outlines]
        points = (point for group in (*groups, self.anchors, self.shape) for point in group)
        if not all(isinstance(point, Integral) and 0 <= point < self.size for point in points):
            return "names points that it does not have"
        if not all(isinstance(group, list | tuple) for group in (*groups, self.anchors)):
            return "must give its points as lists"
        if not 0 < len(self.parts) <= _MOST_PARTS or not all(self.parts.values()):
            return f"needs a [parts] table of 1 to {_MOST_PARTS} parts, each with its points"
        if not all(map(_is_place, self.shape.values())):
            return "must give each point of [shape] as [x, y, z], in face units"
        return None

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
            if Path(path).stat().st_size > _MOST_BYTES:
                raise FacialScoreError("it is larger than 1 MB.")
            described = tomllib.loads(Path(path).read_text("utf-8-sig"))
            return _parse({"name": Path(path).stem} | described, points)
        except (FacialScoreError, ValueError, RecursionError) as error:
            raise FacialScoreError(f"The layout {path} is not valid: {error}") from error

    @staticmethod
    def from_dict(described: dict[str, Any]) -> "Layout":
        """A layout that went through `attrs.asdict` and JSON."""
        known = {key: described[key] for key in fields_dict(Layout) if key in described}
        known["shape"] = {int(point): place for point, place in described["shape"].items()}
        return Layout(**known)


def _is_place(place: Any) -> bool:
    sized = isinstance(place, list | tuple | np.ndarray) and len(place) == 3
    return sized and all(isinstance(n, int | float | np.floating) and -1e6 < n < 1e6 for n in place)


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
    if not isinstance(outlines := described.get("outlines", list(parts.values())), list):
        raise FacialScoreError("outlines must be a list of lists of points.")
    layout = Layout(
        str(described["name"]),
        len(points),
        parts,
        anchors=resolve(described.get("anchors", [])),
        roles={role: resolve(names) for role, names in section("roles").items()},
        shape={resolve([name])[0]: place for name, place in section("shape").items()},
        outlines=[resolve(line) for line in outlines],
    )
    if fault := layout.fault():
        raise FacialScoreError(f"it {fault}.")
    return layout
