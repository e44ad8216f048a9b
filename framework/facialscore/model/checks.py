"""The rules of a score that its JSON Schema cannot state."""

import polars as pl

from .score import Score
from .tables import SCHEMAS


class FaultError(Exception):
    """A broken rule, at a place given as a path into the score file."""

    def __init__(self, place: str, reason: str) -> None:
        super().__init__(f"at /{place}: {reason}.")


def check_score(score: Score) -> None:
    for name in SCHEMAS:
        table: pl.DataFrame = getattr(score, name)
        _require(table["tier"].is_in(list(score.tiers)), f"{name}/tier", "no tier has this name")
        _require(table["begin"] <= table["end"], f"{name}/end", "it ends before it begins")
    events, intervals = score.events, score.intervals
    _require(events["event"].is_first_distinct(), "events/event", "the number is used twice")
    for inner in ("peak", "onset_end", "offset_begin"):
        inside = (events["begin"] <= events[inner]) & (events[inner] <= events["end"])
        _require(inside.fill_null(True), f"events/{inner}", "it lies outside its event")
    known = intervals["event"].is_in(events["event"].implode()).fill_null(True)
    _require(known, "intervals/event", "no event has this number")
    _check_cover(score)
    for name, curve in score.curves.items():
        if curve.samples.size != curve.clock.size:
            raise FaultError(f"curves/{name}", "its size is not that of its clock")


def _check_cover(score: Score) -> None:
    """Each tracked tier's intervals follow one another from its begin to its end."""
    reached = {tier.name: tier.begin for tier in score.tiers.values() if tier.tracked}
    if not reached:
        return
    rows = zip(*(score.intervals[key].to_list() for key in ("tier", "begin", "end")), strict=True)
    for row, (tier, begin, end) in enumerate(rows):
        if tier in reached:
            if begin != reached[tier]:
                raise FaultError(f"intervals/begin/{row}", f"{tier} has a gap or an overlap")
            reached[tier] = end
    for number, tier in enumerate(score.tiers.values()):
        if reached.get(tier.name, tier.end) != tier.end:
            raise FaultError(f"tiers/{number}/end", f"the intervals of {tier.name} end elsewhere")


def _require(holds: pl.Series, column: str, reason: str) -> None:
    if holds.has_nulls() or not holds.all():
        raise FaultError(f"{column}/{holds.fill_null(False).arg_min()}", reason)
