"""A coder's newest work, which waits beside a score until it is folded into it.

`NAME.score.json.coding` is a small score, whose tiers take the place of those of the same names.
"""

import os
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import polars as pl
from attrs import evolve

from .score import Score

SUFFIX = ".coding"
_LOCK = ".facialscore.lock"


def pending_path(path: Path) -> Path:
    real = path.resolve() if path.is_symlink() else path
    return real.with_name(real.name + SUFFIX)


def has_pending(path: Path) -> bool:
    return os.path.exists(pending_path(path))  # noqa: PTH110 - Path.exists raises on a long name


def overlaid(score: Score, pending: Score) -> Score:
    others = score.intervals.filter(~pl.col("tier").is_in(list(pending.tiers)))
    intervals = pl.concat([others, pending.intervals], how="diagonal_relaxed")
    return evolve(score, tiers=score.tiers | pending.tiers, intervals=intervals)


def locked(path: Path) -> AbstractContextManager[object]:
    """Keeps other processes from writing a score that is being coded. It may be nested."""
    from filelock import FileLock

    return FileLock(path.resolve().with_name(_LOCK), mode=0o666, is_singleton=True)


def locked_if_coded(path: Path) -> AbstractContextManager[object]:
    """The lock, in a folder where someone has coded. Other folders get no lock file."""
    return locked(path) if path.resolve().with_name(_LOCK).exists() else nullcontext()
