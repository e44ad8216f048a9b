"""What the page draws of a score."""

from typing import Any

import numpy as np
import polars as pl

from ..agreement.measures import length, union
from ..arrays import Floats
from ..model.score import Score
from ..model.tiers import Tier
from .groups import PAIRED

_SHOWN = ("begin", "end", "label", "onset_end", "offset_begin", "side", "intensity", "why")


def sheet(score: Score) -> dict[str, Any]:
    active = _active(score)
    span = score.duration - score.begin
    return {
        "name": score.recording,
        "begin": score.begin,
        "end": score.duration,
        "fps": max((tier.fps for tier in score.tiers.values() if tier.fps), default=25),
        "active": [(score.begin, score.duration)] if active is None else active.tolist(),
        "at_rest": None if active is None or not span else 1 - length(active) / span,
        "staves": [_stave(score, tier) for tier in score.tiers.values()],
    }


def _active(score: Score) -> Floats | None:
    """Where the face is not at rest, or was lost. Of the head, only nods and shakes count."""
    tracked = {name for name, tier in score.tiers.items() if tier.tracked}
    if not tracked:
        return None
    own = pl.col("tier").is_in(tracked - {"head"} or tracked)
    bouts = pl.col("tier").is_in(tracked) & pl.col("cycles").is_not_null()
    tables = (
        score.events.filter(own | bouts),
        score.intervals.filter(own, pl.col("phase") != "rest"),
    )
    return union(np.vstack([each.select("begin", "end").to_numpy() for each in tables]))


def _stave(score: Score, tier: Tier) -> dict[str, Any]:
    events, intervals = score.events.filter(tier=tier.name), score.intervals.filter(tier=tier.name)
    marks = (events if tier.tracked or len(events) else intervals).sort("begin")
    if tier.tracked:
        marks = marks.with_columns(pl.col("side").replace("both", None))
    coders = intervals.get_column("coder", default=pl.Series()).drop_nulls()
    return {
        "name": tier.name,
        "family": PAIRED.get(tier.name, tier.name),
        "coder": str(coders[0]) if len(coders) else None,
        "marks": {name: marks[name].to_list() for name in _SHOWN if name in marks},
        "unknown": intervals.filter(phase="unknown").select("begin", "end").rows(),
        "curves": [name for name in score.curves if f"{name}.".startswith(f"{tier.name}.")],
    }
