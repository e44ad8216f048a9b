"""Scores a study into its folder."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import FacialScoreError, some, warn
from ..files import SCORE_SUFFIX, check_output, is_scratch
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
    if folder and (others := _tidy(folder, tally.values, began)):
        warn(f"{folder} also holds scores that this run did not make or keep: {some(others)}.")
    from .results import ScoredStudy  # only now, since the workers would wait for its imports

    return ScoredStudy(tally, folder)


def _tidy(folder: Path, recordings: Iterable[str], before: float) -> list[str]:
    """Delete what a killed run had half written, and find the scores of other recordings."""
    own = {folder / f"{name}{SCORE_SUFFIX}" for name in recordings}
    others = []
    for place in {each.parent for each in own}:
        for path in place.iterdir():
            if path.name.endswith(SCORE_SUFFIX) and path not in own:
                others.append(path.relative_to(folder).as_posix())
            with suppress(OSError):
                if is_scratch(path) and path.stat().st_mtime < before:
                    path.unlink()
    return sorted(others)
