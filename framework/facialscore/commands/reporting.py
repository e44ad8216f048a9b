"""`facialscore.report`: a score as a picture or a page, and the quality sheet of several."""

import os
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from ..errors import FacialScoreError, unknown_name, warn
from ..files import StrPath, check_output, writing
from ..model.provenance import files_behind
from ..model.score import Score
from ..model.study import Study
from ..spreadsheet import write_csv
from ..terminal import progress
from ..views.quality import quality
from ..views.quality_figure import quality_figures
from ..views.score_figure import score_figures
from ..views.staves import View
from ..views.style import IMAGES, save_figure
from .exporting import files_for
from .loading import Scores, as_study

_PICTURES = (*IMAGES, ".html")


def report(
    scores: Scores,
    output: StrPath,
    *,
    begin: float | None = None,
    end: float | None = None,
    tiers: str | Iterable[str] = (),
    modes: bool = True,
    dendrograms: bool = True,
    width: float = 180,
    wrap: float | None = None,
    each: str | None = None,
) -> None:
    """Draw a score, or the quality sheet of a folder or of several scores.

    The output's extension sets the format: .png, .svg, .pdf, .html, or .csv for the sheet's
    numbers. With `each` as one of the first four, `output` is a folder that gets a picture of
    every recording. `begin`, `end` and `wrap` (the time in one system) are seconds, and `width`
    is millimetres.
    """
    path = Path(output)
    extension = _extension(path, each)
    study = as_study(scores)
    view = View(begin, end, _tiers(study, tiers), modes, modes and dendrograms, width, wrap)
    view.check_shows(study.headers)
    if each:
        _draw_each(study, view, path, extension)
        return
    check_output(path, files_behind(study))
    given = scores if isinstance(scores, list | tuple) else [scores]
    is_folder = any(isinstance(one, str | os.PathLike) and Path(one).is_dir() for one in given)
    if len(study) > 1 or is_folder or extension == ".csv":
        _draw_sheet(study, view, path)
    else:
        _draw_score(study.scores[0], view, path)


def _extension(path: Path, each: str | None) -> str:
    if each:
        if (extension := f".{each.lower().lstrip('.')}") not in _PICTURES:
            raise unknown_name("format", each, (name[1:] for name in _PICTURES))
        if path.is_file() or (path.suffix.lower() in _PICTURES and not path.is_dir()):
            raise FacialScoreError(
                f"--each fills a folder, but {path} names a file. Name a folder."
            )
        return extension
    if path.suffix.lower() not in (*_PICTURES, ".csv"):
        raise FacialScoreError(
            f"The name {path} does not say what to draw. End it in .png, .svg, .pdf or .html; "
            "or add --each png to fill a folder with a picture of each recording."
        )
    return path.suffix.lower()


def _tiers(study: Study, tiers: str | Iterable[str]) -> tuple[str, ...]:
    known = {name for header in study.headers for name in header.tiers}
    if isinstance(tiers, str):
        names = [tiers] if tiers in known else filter(None, map(str.strip, tiers.split(",")))
        return _tiers(study, names)
    chosen = tuple(dict.fromkeys(tiers))
    for name in chosen:
        if name not in known:
            raise unknown_name("tier", name, known)
    return chosen


def _draw_score(score: Score, view: View, path: Path) -> None:
    extension = path.suffix.lower()
    if extension == ".html":
        from ..views.pages import score_page

        _write_page(score_page(score, view), path, score.inputs)
    else:
        save_figure(score_figures(score, view, paged=extension == ".pdf"), path, score.inputs)


def _draw_each(study: Study, view: View, folder: Path, extension: str) -> None:
    if len(study) == 1:  # else a folder with a dot in its name would be taken for a file
        check_output(folder / f"recording{extension}")
        folder.mkdir(parents=True, exist_ok=True)
    files = files_for(study, folder, extension)
    shown = [(score, path) for score, path in files if view.shows(score)]
    if len(shown) < len(files):
        warn(f"{len(files) - len(shown)} of the recordings have nothing in that time and tiers.")
    with progress("Drawing", len(shown)) as advance:
        for score, path in shown:
            _draw_score(score, view, path)
            advance(1)


def _draw_sheet(study: Study, view: View, path: Path) -> None:
    table, extension = quality(study, view), path.suffix.lower()
    if extension == ".html":
        from ..views.pages import quality_page

        _write_page(quality_page(study, table, view), path, study.inputs)
    elif extension == ".csv":
        plain = table.drop("number").with_columns(
            pl.col("outlier").list.join(" "), pl.col(pl.Float64).round(6)
        )
        with writing(path, study.inputs) as scratch:
            write_csv(plain, scratch)
    else:
        save_figure(quality_figures(table, view.width, extension == ".pdf"), path, study.inputs)


def _write_page(page: Iterable[str], path: Path, inputs: Iterable[Path]) -> None:
    with writing(path, inputs) as scratch, scratch.open("wb") as file:
        file.writelines(piece.encode(errors="replace") for piece in page)
