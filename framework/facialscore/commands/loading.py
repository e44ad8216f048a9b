"""`facialscore.load`: scores from score files, interval files and folders."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import FacialScoreError
from ..files import SCORE_SUFFIX, StrPath, check_input, files_below, holds_score, recording_name
from ..model import pending
from ..model.score import Score
from ..model.storage import read_scores
from ..model.study import Study
from .gathering import Found, gather

Scores = StrPath | Score | Study | Iterable[StrPath | Score | Study]
Options = Mapping[str, object] | None

_ANNOTATIONS = (".eaf", ".textgrid")  # one of these that cannot be read is damaged, not unrelated


def load(path: StrPath, *, reader: str | None = None, options: Options = None) -> Score | Study:
    """A file's score; or a study, for a folder or a table of several recordings.

    Interval files are read by the reader that recognises them, or by the one named, with its
    `options`. In a folder, whatever holds no intervals is passed over.
    """
    study = as_study(path, reader=reader, options=options)
    return study if len(study) > 1 or Path(path).is_dir() else study.scores[0]


def as_study(scores: Scores, *, reader: str | None = None, options: Options = None) -> Study:
    """Whatever a command was given as scores, as one study with each recording once."""
    if isinstance(scores, Study):
        return scores
    given = [scores] if isinstance(scores, str | os.PathLike | Score) else list(scores)
    if not given:
        raise FacialScoreError("No scores were given. Name a score, an interval file or a folder.")
    found: list[Found] = []
    waiting: list[tuple[Path, Path | None]] = []  # score files, which are read together
    seen: set[str] = set()

    def read_waiting() -> None:
        if waiting:
            paths, folders = map(list, zip(*waiting, strict=True))
            found.append(Found(read_scores(paths), paths, folders, scored=True))
            waiting.clear()

    for each in given:
        if isinstance(each, Score | Study):
            read_waiting()
            study = each if isinstance(each, Study) else Study([each])
            found.append(Found(study, [None] * len(study), [None] * len(study), scored=True))
            continue
        folder = Path(each) if Path(each).is_dir() else None
        named = map(_owner, files_below(folder) if folder else [Path(each)])
        files = {os.path.realpath(path): path for path in named}
        useful = not seen.isdisjoint(files)
        for real, path in files.items():
            if real in seen:
                continue
            if _is_score(path, named=not (folder or reader)):
                waiting.append((path, folder))
            elif imported := _imported(path, folder, reader, options or {}):
                read_waiting()
                count = len(imported)
                found.append(Found(imported, [path] * count, [folder] * count, scored=False))
            else:
                continue
            useful = True
            seen.add(real)
        if not useful:
            raise FacialScoreError(
                f"{each} holds no scores and no interval files. Make scores of videos or "
                "landmarks with `facialscore score`."
            )
    read_waiting()
    return gather(found)


def _owner(path: Path) -> Path:
    """Pending coding is read with its score."""
    if path.suffix == pending.SUFFIX and path.with_suffix("").is_file():
        return path.with_suffix("")
    return path


def _is_score(path: Path, named: bool) -> bool:
    """By its name, so that a damaged one is reported; or else by its first words."""
    if path.name.lower().endswith(SCORE_SUFFIX):
        return True
    return _readable(path) and (holds_score(path) or (named and path.suffix.lower() == ".json"))


def _readable(path: Path) -> bool:
    return path.is_file() and os.access(path, os.R_OK) and path.stat().st_size > 0


def _imported(
    path: Path, folder: Path | None, name: str | None, options: Mapping[str, object]
) -> Study | None:
    """A file's intervals. None for any other file in a folder."""
    from ..pipeline.reading import ReadingJob, choose_reader, read
    from ..plugin.options import check_settings
    from ..tracking.track import Track

    if folder and not _readable(path) and path.suffix.lower() not in _ANNOTATIONS:
        return None
    check_input(path)
    job = ReadingJob(path, recording_name(path, folder))
    reader = choose_reader(job, name)
    if folder and reader and name and not reader.load(reader.recognises)(job):
        return None
    if reader and reader.gives != "tracks":
        check_settings(options, [reader])
        content = read(job, reader, options)
        if not isinstance(content, Track):
            return content if isinstance(content, Study) else Study([content])
    if folder and path.suffix.lower() not in _ANNOTATIONS:
        return None
    if reader:
        raise FacialScoreError(
            f"{path} holds landmarks or signals. Score it first, with `facialscore score`."
        )
    raise FacialScoreError(
        f"{path} is no score, and no interval file that a reader knows. Score a video or a track "
        "first, with `facialscore score`. A table needs the columns tier, begin, end and label."
    )
