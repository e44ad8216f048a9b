"""HTML files that hold all they need: one score, or a quality sheet with its scores."""

import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import orjson
import polars as pl
from markupsafe import Markup
from matplotlib.figure import Figure

from ..model.score import Score
from ..model.study import Study
from . import style
from .packing import encoded, packed_score, packed_study, sizes
from .quality import FEWEST, MOST_LOST, OUTLIER, measures_in
from .quality_figure import spread_figure, summary
from .ruler import duration_text
from .score_figure import stave_figures
from .staves import View, staves_of

BUDGET = 40e6  # about the most bytes that a quality sheet spends on its recordings


def score_page(score: Score, view: View) -> Iterator[str]:
    """A page comes in pieces, since that of a long recording is large."""
    staves = staves_of(score, view)
    (figure,) = stave_figures(score, staves, view, paged=False)
    recording = packed_score(score, view, staves)
    return _render("score.html", recording=recording, figure=_address(figure))


def quality_page(study: Study, table: pl.DataFrame, view: View) -> Iterator[str]:
    """The recordings are packed in the table's order, for as long as the budget lasts."""
    rows, left, costs = table.to_dicts(), BUDGET, sizes(study)
    chosen = []
    for row in rows:
        header = study.headers[row["number"]]
        size = costs[row["number"]] * min(row["duration"] / (header.duration or 1), 1)
        if view.shows(header) and size <= left:
            chosen.append(row)
            left -= size
    recordings = packed_study(study.only([row["number"] for row in chosen]), view)
    for row, recording in zip(chosen, recordings, strict=True):
        row["packed"] = recording
    return _render(
        "quality.html",
        rows=rows,
        measures=measures_in(table),
        summary=summary(table),
        figure=_address(spread_figure(table)),
        rules={"outlier": OUTLIER, "most_lost": MOST_LOST, "fewest": FEWEST},
    )


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("facialscore.views"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["duration"] = duration_text
    templates.policies["json.dumps_function"] = lambda data, **_: orjson.dumps(data).decode()
    return templates


def _render(name: str, **content: Any) -> Iterator[str]:
    folder = files(__package__) / "templates"
    script = "".join((folder / each).read_text("utf-8") for each in ("viewer.js", "page.js"))
    look = {
        "phases": style.PHASE_COLOURS,
        "annotation": style.ANNOTATION,
        "curves": style.CURVE_COLOURS,
        "dashes": style.CURVE_DASHES,
    }
    digest = encoded(hashlib.sha256(script.encode()).digest())
    template = _templates().get_template(name)
    return template.generate(script=Markup(script), digest=digest, look=look, **content)


def _address(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{encoded(style.render(figure, '.svg'))}"
