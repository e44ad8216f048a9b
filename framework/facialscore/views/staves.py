"""What is shown of a score, whether as a figure or as a page: one stave for each tier."""

import math
from collections.abc import Iterable, Sequence

import polars as pl
from attrs import asdict, frozen

from ..errors import FacialScoreError
from ..model.score import Score
from ..model.tiers import Tier
from .bands import Band, bands_of

WIDTHS = 80, 1000  # millimetres


@frozen
class View:
    """The user's choices. Times are seconds, and `width` is millimetres."""

    begin: float | None = None
    end: float | None = None
    tiers: tuple[str, ...] = ()
    modes: bool = True
    dendrograms: bool = True
    width: float = 180
    wrap: float | None = None

    def __attrs_post_init__(self) -> None:
        if not all(math.isfinite(each or 0) for each in (self.begin, self.end)):
            raise FacialScoreError("--from and --to take a number of seconds.")
        if self.begin is not None and self.end is not None and self.end - self.begin < 1e-3:
            raise FacialScoreError(f"--to {self.end:g} must come after --from {self.begin:g}.")
        if not WIDTHS[0] <= self.width <= WIDTHS[1]:
            raise FacialScoreError(
                f"--width takes millimetres from {WIDTHS[0]} to {WIDTHS[1]}, not {self.width:g}."
            )
        if self.wrap is not None and not 0 < self.wrap < math.inf:
            raise FacialScoreError(f"--wrap takes seconds, above 0, not {self.wrap:g}.")

    def tiers_of(self, score: Score) -> list[Tier]:
        return [score.tiers[name] for name in self.tiers or score.tiers if name in score.tiers]

    def window(self, score: Score) -> tuple[float, float]:
        """The chosen time, within the recording. It ends before it begins if there is none."""
        first = score.begin
        last = score.duration if score.duration > first else first + 1
        begin, end = self.limits
        return max(first, begin), min(last, end)

    @property
    def limits(self) -> tuple[float, float]:
        """The chosen time, in any recording."""
        return (
            -math.inf if self.begin is None else self.begin,
            math.inf if self.end is None else self.end,
        )

    def rows(self, what: str) -> pl.Expr:
        """The rows of a score's table that are shown."""
        shown = touching(*self.limits)
        if self.tiers:
            shown &= pl.col("tier").is_in(self.tiers)
        return shown & (pl.col("mode") >= 0) & self.modes if what == "mode_runs" else shown

    def shows(self, score: Score) -> bool:
        begin, end = self.window(score)
        return begin < end and bool(self.tiers_of(score))

    def check_shows(self, scores: Sequence[Score]) -> None:
        """Refuse a view that shows nothing of any of them."""
        if any(map(self.shows, scores)):
            return
        spans = [View().window(score) for score in scores if self.tiers_of(score)]
        if not spans:
            raise FacialScoreError("There are no tiers to draw. Check that the input holds any.")
        first, last = min(span[0] for span in spans), max(span[1] for span in spans)
        raise FacialScoreError(
            f"Nothing was recorded in that time. Keep --from and --to within {first:g} to "
            f"{last:g} s."
        )


@frozen(eq=False)
class Stave(Band):
    """A tier's band, with its rows within the window."""

    intervals: pl.DataFrame
    events: pl.DataFrame
    runs: pl.DataFrame


def staves_of(score: Score, view: View) -> list[Stave]:
    def by_tier(what: str) -> dict[str, pl.DataFrame]:
        rows = getattr(score, what).filter(view.rows(what)).sort("begin", maintain_order=True)
        parts, none = rows.partition_by("tier", as_dict=True), rows.clear()
        return {tier.name: parts.get((tier.name,), none) for tier in view.tiers_of(score)}

    intervals, events, runs = map(by_tier, ("intervals", "events", "mode_runs"))
    labels = {name: set(rows["label"]) for name, rows in events.items()}
    staves = []
    for band in bands_of(score, labels, view.window(score)):
        name = band.tier.name
        own = asdict(band, recurse=False)
        staves.append(Stave(**own, intervals=intervals[name], events=events[name], runs=runs[name]))
    return staves


def mode_count(tier: Tier, modes: Iterable[int]) -> int:
    """The rows that these runs are drawn in; none without runs."""
    seen = max(modes, default=-1) + 1
    return seen and max(seen, tier.modes.count if tier.modes else 0)


def touching(begin: float, end: float) -> pl.Expr:
    """The rows that have some of this time, and the points within it."""
    first, last = pl.col("begin"), pl.col("end")
    return ((first < end) & (last > begin)) | ((first == last) & first.is_between(begin, end))
