"""The facial score of one recording."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
from attrs import field, frozen

from ..files import StrPath
from .curves import Curve
from .queryable import Queryable
from .tables import EVENTS, INTERVALS, MODE_RUNS, Conformed, conform
from .tiers import Tier

if TYPE_CHECKING:
    from .study import Study


def _by_name(tiers: Iterable[Tier] | dict[str, Tier]) -> dict[str, Tier]:
    return tiers if isinstance(tiers, dict) else {tier.name: tier for tier in tiers}


def _intervals(table: pl.DataFrame | Conformed) -> pl.DataFrame:
    return conform(table, INTERVALS)


def _events(table: pl.DataFrame | Conformed) -> pl.DataFrame:
    return conform(table, EVENTS)


def _mode_runs(table: pl.DataFrame | Conformed) -> pl.DataFrame:
    return conform(table, MODE_RUNS)


@frozen(eq=False, repr=False)
class Score(Queryable):
    """Tiers of intervals, with the events, mode runs and curves behind them.

    The tables are Polars frames with a `tier` column and times in seconds. `event` numbers are
    unique within a score. Curves are named `TIER.MEASURE`, or `TIER` for a plain signal.
    """

    recording: str
    tiers: dict[str, Tier] = field(converter=_by_name)
    intervals: pl.DataFrame = field(converter=_intervals)
    events: pl.DataFrame = field(factory=pl.DataFrame, converter=_events)
    mode_runs: pl.DataFrame = field(factory=pl.DataFrame, converter=_mode_runs)
    curves: dict[str, Curve] = field(factory=dict)
    metadata: dict[str, Any] = field(factory=dict)
    provenance: dict[str, Any] = field(factory=dict)
    inputs: tuple[Path, ...] = ()  # the files it was made from, which no output may replace

    @property
    def begin(self) -> float:
        return min((tier.begin for tier in self.tiers.values()), default=0.0)

    @property
    def duration(self) -> float:
        return max((tier.end for tier in self.tiers.values()), default=0.0)

    @property
    def knows_its_end(self) -> bool:
        """False for a file that just stops at its last annotation."""
        tracked = any(tier.tracked for tier in self.tiers.values())
        return tracked or self.provenance.get("observed") == "stated"

    @property
    def media(self) -> dict[str, float]:
        """The path of each linked video or sound, and the score's time at which it starts."""
        video = self.provenance.get("video") or {}
        listed = self.provenance.get("media") or ([video] if video.get("path") else [])
        return {each["path"]: each.get("offset", 0) for each in listed}

    def save(self, path: StrPath) -> None:
        from .storage import write_scores

        write_scores([(self, Path(path))])

    def _as_study(self) -> "Study":
        from .study import Study

        return Study([self])

    def _repr_png_(self) -> bytes:
        from ..views import picture

        return picture(self)

    def __repr__(self) -> str:
        counts = f"{len(self.tiers)} tiers, {len(self.intervals)} intervals"
        return f"<Score {self.recording!r}: {self.duration:g} s, {counts}>"
