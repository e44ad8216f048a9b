"""Pictures and pages. Matplotlib loads only when one is drawn."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..model.score import Score


def picture(score: "Score") -> bytes:
    """The score as a PNG for a notebook."""
    from .score_figure import score_figures
    from .staves import View
    from .style import render

    return render(score_figures(score, View(dendrograms=False)), ".png", dpi=130)
