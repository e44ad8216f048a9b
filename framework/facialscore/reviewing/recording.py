"""A score under review, kept in step with its file, which others may write too."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from attrs import evolve

from ..errors import FacialScoreError
from ..model.pending import has_pending, locked, overlaid, pending_path
from ..model.score import Score
from ..model.storage import is_score_file, read_pending, read_score
from .codes import Code, check_coder, codes_of, edited

Stamp = tuple[tuple[int, int, int] | None, ...]


class Recording:
    """`edition` counts the changes that came from outside, and `revision` all changes."""

    def __init__(self, score: Score, loaded_at: int | None, new_file: Path | None = None) -> None:
        """`loaded_at` is when its file was read, in nanoseconds. None if that is not known.

        The first edit saves a score without a file as `new_file`.
        """
        self._score = score
        self.name = score.recording
        self.path = new_file or _file_of(score, trusted=loaded_at is not None)
        self.edition = self.revision = 0
        self._lock = threading.RLock()
        self._stamp = self._look()
        recent = (loaded_at or 0) - 2 * 10**9  # some file systems keep time to 2 s
        if any(each and each[0] > recent for each in self._stamp):
            self._stamp = ()
        self.edited_at = 0.0 if self.path and has_pending(self.path) else None

    @property
    def score(self) -> Score:
        with self._lock:
            if self.path and (stamp := self._look()) != self._stamp:
                self._score = evolve(read_score(self.path), recording=self.name)
                self._stamp = stamp
                self.edition += 1
                self.revision += 1
            return self._score

    def edit(self, coder: str, remove: Sequence[Code], add: Sequence[Code]) -> list[Code]:
        """Put an edit on disk, unless what it removes has changed. Returns the new codes."""
        with self._turn() as path:
            score = self.score
            check_coder(score, coder)
            if not path.exists():
                score.save(path)
                self._stamp = self._look()
            present = set(codes_of(score, coder))
            if not present.issuperset(remove):
                raise FacialScoreError(
                    f"That code in {self.name} was changed in another tab, so this edit was not "
                    "made. The page now shows what is saved."
                )
            present.difference_update(remove)
            new = [code for code in dict.fromkeys(add) if code not in present]
            own = edited(score, coder, remove, new)
            waiting = read_pending(path)
            (overlaid(waiting, own) if waiting else own).save(pending_path(path))
            self._score, self._stamp = overlaid(score, own), (self._stamp[0], self._look()[1])
            self.revision += 1
            self.edited_at = time.monotonic()
            return new

    def fold(self) -> None:
        """Move the pending coding into the score file. A crash between the steps loses nothing."""
        with self._turn() as path:
            self.edited_at = None
            if has_pending(path):
                current = self._look() == self._stamp
                read_score(path).save(path)
                pending_path(path).unlink()
                self._stamp = self._look() if current else ()

    @contextmanager
    def _turn(self) -> Iterator[Path]:
        if not self.path:
            raise FacialScoreError(
                f"Codes are kept in a score file, and {self.name} was not opened from one. Review "
                "one made by `facialscore merge FILE -o NAME.score.json` or `score.save`."
            )
        try:
            if self.path.exists() and not os.access(self.path, os.W_OK):
                raise PermissionError(0, "it is read-only")
            with self._lock, locked(self.path):
                yield self.path
        except OSError as error:
            raise FacialScoreError(
                f"{self.path} cannot be written: {error.strerror}. Review a copy that can."
            ) from error

    def _look(self) -> Stamp:
        return tuple(map(_stamp, (self.path, pending_path(self.path)))) if self.path else ()


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino


def _file_of(score: Score, trusted: bool) -> Path | None:
    """A score from Python may have been changed since it was loaded. Then no file holds it."""
    if len(score.inputs) != 1 or not is_score_file(path := score.inputs[0].absolute()):
        return None
    try:
        return path if trusted or read_score(path).intervals.equals(score.intervals) else None
    except FacialScoreError:
        return None
