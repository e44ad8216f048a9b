"""`facialscore.synthesize`: a score, played back as landmarks or as an animated face."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from ..errors import FacialScoreError
from ..files import StrPath, check_output
from ..model.provenance import files_behind
from ..synthesis.face import SIZE, UNIT, synthesise
from ..terminal import progress
from ..tracking.track import Track
from ..views.face import Image, portrait
from ..views.movie import SUFFIXES, write_movie
from .loading import Scores, as_study

_FORMATS = (*SUFFIXES, ".npz", ".csv", ".parquet")
_MOST_FRAMES = 500_000


def synthesize(
    score: Scores,
    output: StrPath | None = None,
    *,
    shift: Mapping[str, object] | None = None,
    fps: float | None = None,
    still_head: bool = False,
) -> Track:
    """Play one score back, and save the result as a video or a track if `output` is given.

    `shift` delays tiers: by seconds, or by text such as "-80ms".
    """
    if len(study := as_study(score)) != 1:
        raise FacialScoreError(f"synthesize plays one score, not {len(study)}. Name one file.")
    (one,) = study
    if output is not None:
        check_output(Path(output), files_behind(study))
        if Path(output).suffix.lower() not in _FORMATS:
            raise FacialScoreError(f"{output} names no format. End it in {', '.join(_FORMATS)}.")
    if fps is None:
        fps = next((tier.fps for tier in one.tiers.values() if tier.fps), 30)
    if not 1 <= fps <= 1000:
        raise FacialScoreError(f"--fps takes 1 to 1000, not {fps:g}.")
    if fps * one.duration > _MOST_FRAMES:
        raise FacialScoreError(
            f"{one.recording} would take over {_MOST_FRAMES:,} frames. Play a shorter recording, "
            "or lower --fps."
        )
    shifts = {tier: _seconds(delay) for tier, delay in (shift or {}).items()}
    track = synthesise(one, fps, shifts, still_head)
    if output is not None and Path(output).suffix.lower() in SUFFIXES:
        write_movie(output, _pictures(track), fps, inputs=one.inputs)
    elif output is not None:
        track.save(output)
    return track


def _seconds(delay: object) -> float:
    if isinstance(delay, int | float) and np.isfinite(delay):
        return delay
    if found := re.fullmatch(r"([-+]?\d*\.?\d+) *(m?s)", str(delay)):
        return float(found[1]) / (1000 if found[2] == "ms" else 1)
    raise FacialScoreError(f"--shift takes a time with its unit, as in nose=80ms, not {delay!r}.")


def _pictures(track: Track) -> Iterator[Image]:
    assert track.points is not None and track.layout is not None
    with progress("Drawing", len(track.times)) as advance:
        for points, valid in zip(track.points[:], track.valid, strict=True):
            yield portrait(points if valid else points * np.nan, track.layout, SIZE, UNIT)
            advance(1)
