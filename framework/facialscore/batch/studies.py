"""Scores a study into its folder."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import FacialScoreError, some, warn
from ..files import SCORE_SUFFIX, check_output, files_below, is_scratch
from .running import run
from .tasks import Plan

if TYPE_CHECKING:
    from .results import ScoredStudy


def check_folder(folder: Path | None) -> None:
    if folder is None:
        return
    if not folder.is_dir() and (folder.exists() or folder.suffix.lower() == ".json"):
        raise FacialScoreError(f"Several scores need a folder, but {folder} names a file.")
    check_output(folder / f"recording{SCORE_SUFFIX}")


def score_study(
    plan: Plan, folder: Path | None, jobs: int | None, scheduler: str | None
) -> "ScoredStudy":
    began = time.time()
    tally = run(plan, "score", "Scoring", jobs, scheduler)
    if folder:
        own = {folder / f"{name}{SCORE_SUFFIX}" for name in tally.values}
        _delete_scratch({path.parent for path in own}, began)
        _warn_of_others(folder, own)
    from .results import ScoredStudy  # only now, since the workers would wait for its imports

    return ScoredStudy(tally, folder)


def _delete_scratch(folders: Iterable[Path], before: float) -> None:
    """What a killed run had half written."""
    for folder in folders:
        for path in filter(is_scratch, folder.iterdir()):
            with suppress(OSError):
                if path.stat().st_mtime < before:
                    path.unlink()


def _warn_of_others(folder: Path, own: set[Path]) -> None:
    """Whoever loads the folder gets them too."""
    scores = (path for path in files_below(folder) if path.name.endswith(SCORE_SUFFIX))
    if others := [path.relative_to(folder).as_posix() for path in scores if path not in own]:
        warn(f"{folder} also holds scores that this run did not make or keep: {some(others)}.")
