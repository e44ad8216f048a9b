"""What scoring a study returns."""

from pathlib import Path
from typing import Any

from ..files import SCORE_SUFFIX
from ..model.storage import read_scores
from ..model.study import Study
from ..model.tables import SCHEMAS
from .running import Tally


class ScoredStudy(Study):
    """A study whose scores stay in their `folder`, if any, until they are first used.

    `failed` has the reason for each input that gave no score, and `summary` counts all the files.
    """

    def __init__(self, tally: Tally, folder: Path | None) -> None:
        self.failed, self.summary = tally.failed, tally.summary("Scored")
        self._names, self._folder = list(tally.values), folder and folder.absolute()
        if folder is None:
            super().__init__(tally.values.values())

    def __getattr__(self, name: str) -> Any:
        if name not in ("headers", "_stacks", "derived") or not self._folder:
            raise AttributeError(name)
        study = read_scores([self._folder / f"{each}{SCORE_SUFFIX}" for each in self._names])
        super().__init__(study.headers, {what: study.stack(what) for what in SCHEMAS})
        return getattr(self, name)

    @property
    def recordings(self) -> list[str]:
        return list(self._names)

    def __len__(self) -> int:
        return len(self._names)
