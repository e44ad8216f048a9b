"""HTML files that hold all they need: one score, or a quality sheet with its scores."""

import base64
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import PureWindowsPath
from typing import Any

import jinja2
import numpy as np
import orjson
import polars as pl
from markupsafe import Markup
from matplotlib.figure import Figure

from ..model.score import Score
from ..model.study import Study
from ..terminal import progress
from . import style
from .lanes import captions, pack
from .quality import FEWEST, MOST_LOST, OUTLIER, measures_in
from .quality_figure import spread_figure, summary
from .ruler import duration_text
from .score_figure import score_figures
from .staves import Stave, View, staves_of
from .system import curve_title

BUDGET = 40e6  # about the most bytes that a quality sheet spends on its recordings
_NO_VALUE = 2**16 - 1
_SPAN = ("begin", "end", "begin_status", "end_status")
_INTERVAL = (*_SPAN, "phase", "label", "amplitude")
_EVENT = (*_SPAN, "label", "peak", "onset_end", "offset_begin", "amplitude", "side", "direction")


def score_page(score: Score, view: View) -> str:
    (figure,) = score_figures(score, view)
    return _render("score.html", recording=_recording(score, view), figure=_address(figure))


def quality_page(study: Study, table: pl.DataFrame, view: View) -> str:
    """The recordings are packed in the table's order, for as long as the budget lasts."""
    rows, left = table.to_dicts(), BUDGET
    sizes = _sizes(study)
    with progress("Packing recordings", len(rows)) as advance:
        for row in rows:
            score = study.scores[row["number"]]
            if view.shows(score):
                size = sizes[row["number"]] * min(row["duration"] / (score.duration or 1), 1)
                if size <= left:
                    row["packed"], left = _recording(score, view), left - size
            advance(1)
    return _render(
        "quality.html",
        rows=rows,
        measures=measures_in(table),
        summary=summary(table),
        figure=_address(spread_figure(table)),
        rules={"outlier": OUTLIER, "most_lost": MOST_LOST, "fewest": FEWEST},
    )


def _sizes(study: Study) -> list[float]:
    """About how many bytes each recording takes in a page."""
    samples = [sum(each.samples.size for each in score.curves.values()) for score in study.headers]
    costs = {"intervals": 110, "events": 400, "mode_runs": 30}
    tables = sum(cost * np.diff(study.stack(what).starts) for what, cost in costs.items())
    return list(5000 + 2 * np.array(samples) + tables)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("facialscore.views"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["duration"] = duration_text
    templates.filters["seconds"] = lambda time: "" if time is None else f"{time:.3f}"
    templates.policies["json.dumps_function"] = lambda data, **_: orjson.dumps(data).decode()
    return templates


def _render(name: str, **content: Any) -> str:
    folder = files(__package__) / "templates"
    script = "".join((folder / each).read_text("utf-8") for each in ("viewer.js", "page.js"))
    look = {
        "phases": style.PHASE_COLOURS,
        "annotation": style.ANNOTATION,
        "curves": style.CURVE_COLOURS,
        "dashes": style.CURVE_DASHES,
    }
    digest = _base64(hashlib.sha256(script.encode()).digest())
    template = _templates().get_template(name)
    return template.render(script=Markup(script), digest=digest, look=look, **content)


def _address(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{_base64(style.render(figure, '.svg'))}"


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _recording(score: Score, view: View) -> dict[str, Any]:
    staves = staves_of(score, view)
    clocks: dict[bytes, int] = {}
    drawn = [_stave(stave, clocks) for stave in staves]
    listed = [
        row | {"tier": stave["name"]}
        for stave in drawn
        for row in _rows(
            stave["events"] if stave["events"] or stave["tracked"] else stave["intervals"]
        )
    ]
    sources = {each.tier.neutral.source for each in staves if each.tier.neutral}
    facts = (
        {"neutral": ", ".join(sorted(sources))} | score.provenance | {"metadata": score.metadata}
    )
    return {
        "name": score.recording,
        "duration": score.duration,
        "data": {"window": view.window(score), "staves": drawn, "clocks": [*map(_base64, clocks)]},
        "events": sorted(listed, key=lambda row: row["begin"]),
        "facts": list(_flat(facts)),
    }


def _stave(stave: Stave, clocks: dict[bytes, int]) -> dict[str, Any]:
    """What viewer.js draws. A curve is 16-bit steps from `low` to `high`."""
    lines = []
    for line in stave.lines:
        steps = (line.values - stave.low) / (stave.high - stave.low) * (_NO_VALUE - 1)
        values = np.nan_to_num(steps.round(), nan=_NO_VALUE).astype("<u2").tobytes()
        clock = clocks.setdefault(line.times.astype("<f8").tobytes(), len(clocks))
        lines.append({"title": curve_title(line), "clock": clock, "values": _base64(values)})
    return {
        "name": stave.tier.name,
        "tracked": stave.tier.tracked,
        "low": stave.low,
        "high": stave.high,
        "neutral": stave.neutral,
        "modes": stave.mode_count,
        "lines": lines,
        "intervals": _columns(stave.intervals, _INTERVAL, in_lanes=not stave.tier.tracked),
        "events": _columns(stave.events, (*_EVENT, "cycles"), in_lanes=True),
        "runs": _columns(stave.runs, ("begin", "end", "mode")),
    }


def _columns(rows: pl.DataFrame, names: tuple[str, ...], in_lanes: bool = False) -> dict[str, Any]:
    if rows.is_empty():
        return {}
    columns = {name: rows[name].to_list() for name in names}
    if "amplitude" in columns:
        columns["amplitude"] = [each and float(f"{each:.4g}") for each in columns["amplitude"]]
    if in_lanes:
        lanes = pack(
            columns["begin"],
            [max(b + 1e-6, e) for b, e in zip(columns["begin"], columns["end"], strict=True)],
        )
        columns |= {"lane": lanes.tolist(), "caption": captions(rows)}
    return columns


def _rows(columns: dict[str, Any]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _flat(facts: dict[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    """Names and values. A page gets passed on, so a path is cut to its file's name."""
    for key, value in facts.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{within}{key} ")
        elif value not in (None, "", [], ()):
            text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            path = PureWindowsPath(text)  # takes either kind of slash
            yield f"{within}{key}", path.name if key == "path" or path.root else text
