"""`facialscore.load`: scores from files and folders."""

from collections.abc import Iterable
from pathlib import Path

from ..files import SCORE_SUFFIX, StrPath, files_below
from ..model.score import Score
from ..model.storage import read_score
from ..model.study import Study

Scores = StrPath | Score | Study | Iterable[StrPath | Score]


def load(path: StrPath) -> Score | Study:
    path = Path(path)
    if path.is_dir():
        return Study([read_score(f) for f in files_below(path) if f.name.endswith(SCORE_SUFFIX)])
    return read_score(path)


def as_study(scores: Scores) -> Study:
    """Whatever a command was given as scores, as one study."""
    if isinstance(scores, Study):
        return scores
    given = scores if isinstance(scores, Iterable) and not isinstance(scores, str) else [scores]
    loaded = [each if isinstance(each, Score) else load(each) for each in given]
    return Study([s for each in loaded for s in (each if isinstance(each, Study) else [each])])
