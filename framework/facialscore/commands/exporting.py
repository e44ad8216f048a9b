"""`facialscore.export`: scores in the formats of other tools."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from attrs import frozen

from ..errors import FacialScoreError, suggest, unknown_name
from ..files import SCORE_SUFFIX, StrPath, check_output
from ..model.provenance import files_behind
from ..model.score import Score
from ..model.study import Study
from ..plugin.kinds import Writer
from ..plugin.options import check_settings, configure
from ..plugin.registry import all_of
from .loading import Scores, as_study

WHAT = ("intervals", "events", "modes", "curves")


@frozen
class WritingJob:
    """Scores, which of their tables is wanted, and where. Write through `writing`."""

    study: Study
    path: Path
    extension: str
    what: str = "intervals"

    def files(self) -> list[tuple[Score, Path]]:
        """For a format that holds one recording: each score, and the file that it goes to."""
        return files_for(self.study, self.path, self.extension)


def files_for(study: Study, path: Path, extension: str) -> list[tuple[Score, Path]]:
    """One score goes to the file `path`; several go to the folder `path`, by recording name."""
    single = len(study) == 1 and path.suffix and not path.is_dir()
    files = [(study.scores[0], path)] if single else _in_folder(study, path, extension)
    if taken := [file for _, file in files if file.exists()]:
        inputs = defaultdict(list)  # by inode, so that each file is compared with few
        for each in filter(Path.exists, study.inputs):
            inputs[each.stat().st_ino].append(each)
        for file in taken:
            check_output(file, inputs[file.stat().st_ino])
    if extension == SCORE_SUFFIX:
        from ..pipeline.earlier import check_codes_kept

        for score, file in files:
            check_codes_kept(score, file)
    return files


def _in_folder(study: Study, path: Path, extension: str) -> list[tuple[Score, Path]]:
    if path.is_file():
        raise FacialScoreError(
            f"{path} is a file, but {len(study)} recordings need a folder. Choose another name."
        )
    files: dict[str, tuple[Score, Path]] = {}
    for score in study:
        name = PurePosixPath(score.recording.replace("\\", "/"))
        if name.is_absolute() or not name.name or ".." in name.parts or ":/" in str(name):
            raise FacialScoreError(
                f"The recording {score.recording!r} does not name a file inside {path}. Rename it."
            )
        other, _ = files.setdefault(str(name).casefold(), (score, path / f"{name}{extension}"))
        if other is not score:
            raise FacialScoreError(
                f"The recordings {other.recording!r} and {score.recording!r} would go to one file "
                "on some systems. Rename one."
            )
    return list(files.values())


def export(
    scores: Scores,
    output: StrPath,
    *,
    what: str = "intervals",
    format: str | None = None,
    options: Mapping[str, object] | None = None,
) -> None:
    """Write scores in the format of the output's extension, or in the one that `format` names.

    A table holds all the recordings. For ELAN and Praat, several recordings make `output` a folder.
    """
    path = Path(output)
    if what not in WHAT:
        raise unknown_name("table", what, WHAT)
    writer, extension = _choose_writer(path, format)
    check_settings(options or {}, [writer])
    job = WritingJob(as_study(scores), path, extension, what)
    if path.is_file():
        check_output(path, files_behind(job.study))
    with writer.blamed(f"to write {path}"):
        writer.load()(job, configure(writer, options or {}))


def _choose_writer(path: Path, format: str | None) -> tuple[Writer, str]:
    writers = all_of(Writer)
    known = {each.lower(): (writer, each) for writer in writers for each in writer.extensions}
    if format:
        names = {writer.name: (writer, writer.extensions[0]) for writer in writers}
        names |= {extension[1:]: found for extension, found in known.items()}
        if (name := format.lower().lstrip(".")) not in names:
            raise unknown_name("format", format, names)
        return names[name]
    for extension in sorted(known, key=len, reverse=True):
        if path.name.lower().endswith(extension):
            return known[extension]
    hint = suggest(path.suffix, (extension for _, extension in known.values()))
    raise FacialScoreError(
        f"The name {path} does not say which format to write. "
        f"Give it an extension, or use --format. {hint}"
    )
