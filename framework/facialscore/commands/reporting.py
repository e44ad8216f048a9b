"""`facialscore.report`: a score as a picture or a page."""

from collections.abc import Iterable
from pathlib import Path

from ..files import StrPath
from ..views.score_figure import score_figures
from ..views.staves import View
from ..views.style import save_figure
from .loading import Scores, as_study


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
    study = as_study(scores)
    names = tuple(tiers.split(",") if isinstance(tiers, str) else tiers)
    view = View(begin, end, names, modes, dendrograms, width, wrap)
    paged = Path(output).suffix == ".pdf"
    save_figure(score_figures(study.scores[0], view, paged), output, study.inputs)
