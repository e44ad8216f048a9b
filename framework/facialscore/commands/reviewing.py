"""`facialscore.review`: a local page for viewing, coding and correcting scores."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

from ..errors import FacialScoreError
from ..files import StrPath, check_input
from ..model.score import Score
from ..model.study import Study
from ..reviewing.codes import check_coder
from ..reviewing.desk import Desk
from ..reviewing.recording import Recording
from ..reviewing.server import Review
from .loading import Scores, as_study


def review(
    scores: Scores,
    *,
    coder: str | None = None,
    vocabulary: StrPath | Iterable[str] = (),
    port: int = 0,
    browser: bool = True,
) -> Review:
    """Start the review page, and return at once with a handle that has `url` and `stop`.

    `coder` names the coder's tiers; without it the page asks. `vocabulary` is the labels to offer
    in place of FACS, or a file that has one on each line.
    """
    labels = _labels(vocabulary)
    given = [scores] if isinstance(scores, str | os.PathLike | Score | Study) else list(scores)
    from_files = not any(isinstance(each, Score | Study) for each in given)
    loaded_at = time.time_ns() if from_files else None
    study = as_study(given)
    if coder is not None:
        check_coder(study.scores[0], coder)
    page = Review(Desk([Recording(score, loaded_at) for score in study], coder, labels), port)
    if browser:
        page.open()
    return page


def _labels(vocabulary: StrPath | Iterable[str]) -> list[str]:
    if isinstance(vocabulary, str | os.PathLike):
        check_input(path := Path(vocabulary))
        try:
            vocabulary = path.read_text("utf-8-sig").splitlines()
        except UnicodeError:
            raise FacialScoreError(f"{path} is not UTF-8 text. Save it as that.") from None
    return list(dict.fromkeys(filter(None, map(str.strip, vocabulary))))
