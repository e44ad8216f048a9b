"""Every choice that decides a score. It imports nothing heavy, so that workers start early."""

import hashlib
import json
import math
import os
import re
from collections.abc import Iterable, Mapping
from functools import cache, cached_property, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import asdict, evolve, field, frozen

from ..errors import FacialScoreError
from ..files import StrPath, check_input, sha256, state_of
from ..plugin.kinds import Plugin, Reader, Segmenter, Tracker
from ..plugin.options import check_settings, configure
from ..plugin.registry import all_of, find, stamp

if TYPE_CHECKING:
    from ..analysis.neutral import Reference
    from ..model.score import Score
    from .modes_file import StudyModes

Names = str | Iterable[str] | None


def split_names(names: Names) -> tuple[str, ...]:
    listed = names.split(",") if isinstance(names, str) else names or ()
    return tuple(name.strip() for name in listed if name.strip())


def parse_span(text: str) -> tuple[float, float] | None:
    """Seconds, as in `0-1.5`."""
    number = r"\s*(\d+\.?\d*|\.\d+)\s*s?\s*"
    span = re.fullmatch(f"{number}[-\u2013]{number}", text)
    return (float(span[1]), float(span[2])) if span else None


def neutral_of(score: "Score") -> "Score":
    """As much of a score as another recording needs, to borrow its neutral."""
    from ..model.score import Score
    from ..model.study import NO_ROWS

    tiers = [evolve(tier, modes=None) for tier in score.tiers.values() if tier.neutral]
    return Score(score.recording, tiers, inputs=score.inputs, **NO_ROWS)


def as_reference(neutral: Any) -> "Reference":
    """Text is a span, or the path of a score."""
    if neutral is None:
        return None
    if isinstance(neutral, str | os.PathLike):
        if span := parse_span(str(neutral)):
            return as_reference(span)
        if not Path(neutral).is_file():
            raise FacialScoreError(
                f"--neutral takes seconds, as in 0-1.5, or a score file, not {str(neutral)!r}."
            )
        from ..model.storage import read_score

        return neutral_of(read_score(Path(neutral)))
    if hasattr(neutral, "tiers"):
        return neutral_of(neutral)
    if len(neutral) != 2 or not 0 <= neutral[0] < neutral[1] < math.inf:
        raise FacialScoreError("--neutral takes a span that ends after it begins, as in 0-1.5.")
    return float(neutral[0]), float(neutral[1])


def _sizes(sizes: Mapping[str, object] | None) -> dict[str, float]:
    try:
        numbers = {curve: float(str(size)) for curve, size in (sizes or {}).items()}
        if all(0 < size < math.inf for size in numbers.values()):
            return numbers
    except ValueError:
        pass
    raise FacialScoreError("--smallest takes a number above 0, as in mouth.width=0.03.")


def _settings(settings: Mapping[str, object] | None) -> dict[str, object]:
    return dict(settings or {})


@frozen(kw_only=True)
class Recipe:
    """See `facialscore.score`. A `model` implies its segmenter, and that one's options."""

    tracker: str = "mesh"
    segmenter: str | None = None
    reader: str | None = None
    options: Mapping[str, object] = field(factory=dict, converter=_settings)
    fps: float | None = None
    face: int | None = None
    layout: StrPath | None = None
    parts: tuple[str, ...] = field(default=(), converter=split_names)
    signals: tuple[str, ...] = field(default=(), converter=split_names)
    neutral: "Reference" = field(default=None, converter=as_reference)
    mirrored: bool = False
    smallest: Mapping[str, float] = field(factory=dict, converter=_sizes)
    model: StrPath | None = None

    @property
    def modes(self) -> "StudyModes | None":
        if self.model is None:
            return None
        from .modes_file import read_modes

        return read_modes(Path(self.model))

    @property
    def files(self) -> list[Path]:
        return [Path(each) for each in (self.layout, self.model) if each]

    @property
    def neutral_files(self) -> tuple[Path, ...]:
        """Those of the score that lends its neutral, if one does."""
        return getattr(self.neutral, "inputs", ())

    def files_with(self, source: Path | None) -> list[Path]:
        """All that scoring the source reads, which no output may replace."""
        return [*self.files, source] if source else self.files

    def find_segmenter(self) -> Segmenter:
        modes = self.modes
        return find(Segmenter, modes.segmenter if modes else self.segmenter or "lds")

    def segmenter_options(self, part: str | None = None) -> Any:
        modes = self.modes
        return configure(self.find_segmenter(), modes.settings if modes else self.options, part)

    def check(self, parts: Iterable[str] | None = None) -> None:
        """Refuse unknown plugins and options. Until the parts are known, any part will do."""
        if self.fps is not None and not 0 < self.fps < math.inf:
            raise FacialScoreError(f"--fps takes frames per second, above 0, not {self.fps}.")
        for path in self.files:
            check_input(path)
        readers = [find(Reader, self.reader)] if self.reader else all_of(Reader)
        plugins: list[Plugin] = [find(Tracker, self.tracker), self.find_segmenter()]
        scopes = [name.rpartition(".")[0] for name in self.options] if parts is None else parts
        check_settings(self.options, plugins + readers, scopes)
        if modes := self.modes:
            modes.check_choices(self.segmenter, self.options)

    def tracker_stamp(self) -> dict[str, object]:
        tracker = find(Tracker, self.tracker)
        return stamp(tracker, configure(tracker, self.options))

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """What a score records. Its `fingerprint` changes with all that could change the score."""
        segmenter, neutrals = self.find_segmenter(), []
        choices = asdict(self, recurse=False) | {"segmenter": segmenter.name}
        if self.neutral is not None and not isinstance(self.neutral, tuple):
            choices["neutral"] = self.neutral.recording
            neutrals = [asdict(tier)["neutral"] for tier in self.neutral.tiers.values()]
        used = stamp(segmenter, self.segmenter_options())
        decisive = [
            choices | {"options": None, "layout": None, "model": None},
            {name: str(value) for name, value in self.options.items()},
            [digest(path) for path in self.files],
            [_version(), used, self.tracker_stamp(), neutrals],
            {each.name: stamp(each, configure(each, self.options)) for each in all_of(Reader)},
        ]
        text = json.dumps(decisive, sort_keys=True, default=str)
        return {
            "facialscore": _version(),
            "segmenter": used,
            "recipe": choices,
            "fingerprint": hashlib.sha256(text.encode()).hexdigest(),
        } | ({"model": origin(Path(self.model))} if self.model else {})


def origin(path: Path) -> dict[str, str]:
    """How provenance names a file."""
    return {"path": str(path.absolute()), "sha256": digest(path)}


def digest(path: Path) -> str:
    """A file's SHA-256, which is worked out once while the file stays as it is."""
    return _digest(path.absolute(), state_of(path))


@lru_cache(maxsize=8)
def _digest(path: Path, _state: object) -> str:
    return sha256(path)


@cache
def _version() -> str:
    return version("facialscore")
