"""Hands a file to the reader that recognises it."""

from collections.abc import Mapping
from pathlib import Path

from attrs import frozen

from ..errors import FacialScoreError
from ..files import check_input
from ..model.score import Score
from ..model.study import Study
from ..plugin.kinds import Reader
from ..plugin.options import configure
from ..plugin.registry import all_of, find
from ..tracking.track import Track


@frozen
class ReadingJob:
    """A file, and what the user said about it."""

    path: Path
    recording: str
    fps: float | None = None
    face: int | None = None
    signals: tuple[str, ...] = ()
    layout: Path | None = None


def choose_reader(job: ReadingJob, name: str | None = None) -> Reader | None:
    """The named reader, or the first that recognises the content. None if no reader does."""
    check_input(job.path)
    if name:
        return find(Reader, name)
    return next((each for each in all_of(Reader) if each.load(each.recognises)(job)), None)


def read(job: ReadingJob, reader: Reader, settings: Mapping[str, object]) -> Track | Score | Study:
    content = reader.load()(job, configure(reader, settings))
    if not isinstance(content, Track | Score | Study):
        raise FacialScoreError(f"The reader {reader.name!r} returned no track and no score.")
    return content
