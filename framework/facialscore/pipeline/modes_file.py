"""A study's modes, and their file `NAME.modes.json`. Its schema is in `facialscore_schemas`."""

import base64
from collections.abc import Iterable, Mapping
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import jsonschema_rs
import numpy as np
import orjson
from attrs import frozen

from ..errors import FacialScoreError
from ..files import StrPath, check_input, state_of, writing
from ..plugin.kinds import Segmenter
from ..plugin.options import configure
from ..plugin.registry import find
from ..versions import check_version

if TYPE_CHECKING:
    from ..analysis.part import Part

FORMAT = "facialscore-modes"
VERSION = (1, 0)

Arrays = dict[str, np.ndarray[Any, Any]]


class PartModes(NamedTuple):
    """The length of the part's vectors, which its layout decides, and the segmenter's arrays."""

    dimensions: int
    arrays: Arrays


@frozen(eq=False, repr=False)
class StudyModes:
    """One set of modes for each part, learnt by a segmenter with its `settings`."""

    segmenter: str
    settings: dict[str, str]
    parts: dict[str, PartModes]
    provenance: dict[str, Any]
    summary: str = ""  # of the files, where it has just been learnt

    def check_choices(self, segmenter: str | None, settings: Mapping[str, object]) -> None:
        """Refuse a segmenter, or options of it, other than those the modes were learnt with."""
        if segmenter not in (None, self.segmenter):
            raise FacialScoreError(
                f"The model's modes are of {self.segmenter!r}, not {segmenter!r}. "
                "Leave out --segmenter."
            )
        if not (plugin := find(Segmenter, self.segmenter)).learner:
            raise FacialScoreError(f"{plugin.name!r} cannot apply a model. Upgrade its package.")
        for part in (None, *self.parts):
            for name, value in settings.items():
                changed = self.settings | {name: value}
                if configure(plugin, changed, part) != configure(plugin, self.settings, part):
                    raise FacialScoreError(
                        f"The model fixes the option {name}. Leave it out, or give it to "
                        "`facialscore fit`."
                    )

    def model_of(self, part: "Part") -> Arrays:
        if part.name not in self.parts:
            raise FacialScoreError(
                f"The model has no modes for {part.name}, only for {', '.join(self.parts)}. "
                "Fit it with the same --parts and --signals."
            )
        if self.parts[part.name].dimensions != part.vectors.shape[1]:
            raise FacialScoreError(
                f"The model was learnt on other landmarks of {part.name}. "
                "Fit it on recordings from the same tracker."
            )
        return self.parts[part.name].arrays

    def save(self, path: StrPath, inputs: Iterable[Path] = ()) -> None:
        document = {
            "format": FORMAT,
            "version": ".".join(map(str, VERSION)),
            "segmenter": self.segmenter,
            "settings": self.settings,
            "provenance": self.provenance,
            "parts": {
                name: {"dimensions": size, "arrays": {k: _packed(v) for k, v in arrays.items()}}
                for name, (size, arrays) in self.parts.items()
            },
        }
        with writing(path, inputs) as scratch:
            scratch.write_bytes(orjson.dumps(document, default=str))

    def __repr__(self) -> str:
        return f"<Modes of {', '.join(self.parts)}, by {self.segmenter}>"


def _packed(array: np.ndarray[Any, Any]) -> dict[str, Any]:
    data = array.astype(array.dtype.newbyteorder("<")).tobytes()
    return {"type": array.dtype.name, "shape": array.shape, "data": base64.b64encode(data).decode()}


def _unpacked(packed: dict[str, Any]) -> np.ndarray[Any, Any]:
    kind = np.dtype(packed["type"]).newbyteorder("<")
    return np.frombuffer(base64.b64decode(packed["data"]), kind).reshape(packed["shape"])


def is_modes_file(path: Path) -> bool:
    with path.open("rb") as file:
        return f'"{FORMAT}"'.encode() in file.read(256)


def read_modes(path: Path) -> StudyModes:
    check_input(path)
    return _read(path, state_of(path))


@lru_cache(maxsize=1)
def _read(path: Path, _state: object) -> StudyModes:
    if not is_modes_file(path):
        raise FacialScoreError(f"{path} holds no modes. Make a model with `facialscore fit`.")
    schema = files("facialscore_schemas") / f"modes-{VERSION[0]}.schema.json"
    try:
        document = orjson.loads(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
        check_version(document["version"], VERSION, path, "modes")
        jsonschema_rs.validate(orjson.loads(schema.read_bytes()), document)
        parts = {
            name: PartModes(
                part["dimensions"], {k: _unpacked(v) for k, v in part["arrays"].items()}
            )
            for name, part in document["parts"].items()
        }
    except (ValueError, LookupError, TypeError) as error:
        reason = str(error).partition("\n")[0][-150:]
        raise FacialScoreError(f"{path} is damaged ({reason}). Fit it again.") from error
    return StudyModes(document["segmenter"], document["settings"], parts, document["provenance"])
