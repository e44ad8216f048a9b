"""`facialscore.review`: a local page for viewing, coding and correcting scores."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

from attrs import evolve

from ..errors import FacialScoreError, warn
from ..files import SCORE_SUFFIX, StrPath, check_input, recording_name
from ..model.score import Score
from ..model.storage import is_score_file, read_score
from ..model.study import Study
from ..pipeline.recipe import digest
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
    if from_files and len(study) == 1 and not is_score_file(study.inputs[0]):
        recordings = [_imported(study.scores[0], study.inputs[0])]
    else:
        recordings = [Recording(score, loaded_at) for score in study]
    if unsaved := sum(not each.path for each in recordings) if from_files else 0:
        warn(
            f"{unsaved:,} of {len(recordings):,} recordings can only be viewed. To code them, make "
            "scores with `facialscore merge INPUT -o FOLDER`, and review that folder."
        )
    page = Review(Desk(recordings, coder, labels), port)
    if browser:
        page.open()
    return page


def _imported(score: Score, source: Path) -> Recording:
    """An interval file is coded in a score beside it, unless that name is another score's."""
    beside = source.absolute().with_name(recording_name(source) + SCORE_SUFFIX)
    copied = {"copy_of": digest(source)}
    if not beside.exists():
        return Recording(evolve(score, provenance=score.provenance | copied), None, beside)
    earlier = read_score(beside)
    return Recording(earlier if copied.items() <= earlier.provenance.items() else score, None)


def _labels(vocabulary: StrPath | Iterable[str]) -> list[str]:
    if isinstance(vocabulary, str | os.PathLike):
        check_input(path := Path(vocabulary))
        try:
            vocabulary = path.read_text("utf-8-sig").splitlines()
        except UnicodeError:
            raise FacialScoreError(f"{path} is not UTF-8 text. Save it as that.") from None
    return list(dict.fromkeys(filter(None, map(str.strip, vocabulary))))
