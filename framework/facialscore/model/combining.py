"""Several scores of one recording, made one."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from attrs import evolve, frozen

from ..errors import FacialScoreError, warn
from .curves import Curve
from .score import Score
from .tables import SCHEMAS, TIMES
from .tiers import Tier


@frozen
class Source:
    """A score, its place among the sources from 1, its tiers' prefix and its offset in seconds."""

    score: Score
    number: int
    prefix: str = ""
    offset: float = 0.0

    @property
    def lead(self) -> str:
        return f"{self.prefix.removesuffix('_')}_" if self.prefix else ""

    @property
    def shift(self) -> float:
        return round(self.offset, 6)


def combine(recording: str, sources: Sequence[Source]) -> Score:
    tiers = _tiers(recording, sources)
    tables: dict[str, list[pl.DataFrame]] = {what: [] for what in SCHEMAS}
    first_event = 0
    for source in sources:
        for what in SCHEMAS:
            tables[what].append(_moved(getattr(source.score, what), source, first_event))
        last = source.score.events["event"].max()
        first_event += last + 1 if isinstance(last, int) else 0
    stacked: dict[str, Any] = {
        what: pl.concat(each, how="diagonal_relaxed") for what, each in tables.items()
    }
    return Score(
        recording,
        tiers,
        **stacked,
        curves={name: curve for source in sources for name, curve in _curves(source).items()},
        metadata=_metadata(recording, sources),
        provenance=_provenance(sources),
        inputs=tuple(path for source in sources for path in source.score.inputs),
    )


def _tiers(recording: str, sources: Sequence[Source]) -> dict[str, Tier]:
    """An imported file that does not say when its recording ends is observed to the common end."""
    last = max(source.score.duration + source.shift for source in sources)
    tiers: dict[str, Tier] = {}
    owners: dict[str, int] = {}
    for source in sources:
        score, shift = source.score, source.shift
        stated = _states_its_span(score)
        for tier in score.tiers.values():
            name = source.lead + tier.name
            if owners.setdefault(name, source.number) != source.number:
                raise FacialScoreError(
                    f"Sources {owners[name]} and {source.number} both give {recording} a tier "
                    f"{name!r}. Give each source its own prefix, as in --prefix a --prefix b."
                )
            subject = tier.subject or score.metadata.get("subject")
            tiers[name] = evolve(
                tier,
                name=name,
                begin=tier.begin + shift,
                end=tier.end + shift if stated else last,
                offset=round(tier.offset + shift, 6),
                subject=None if subject is None else str(subject),
            )
    return tiers


def _states_its_span(score: Score) -> bool:
    tracked = any(tier.tracked for tier in score.tiers.values())
    return tracked or score.provenance.get("observed") == "stated"


def _moved(table: pl.DataFrame, source: Source, first_event: int) -> pl.DataFrame:
    times = [name for name in TIMES if table.schema.get(name) == pl.Float64]
    table = table.with_columns(
        (source.lead + pl.col("tier")).alias("tier"), pl.col(times) + source.shift
    )
    return table.with_columns(pl.col("event") + first_event) if "event" in table else table


def _curves(source: Source) -> dict[str, Curve]:
    curves = source.score.curves
    clocks = {
        c.clock: evolve(c.clock, origin=c.clock.origin + source.shift) for c in curves.values()
    }
    return {source.lead + name: evolve(c, clock=clocks[c.clock]) for name, c in curves.items()}


def _metadata(recording: str, sources: Sequence[Source]) -> dict[str, Any]:
    """What the sources agree on keeps its name. What they do not takes their prefixes."""
    merged: dict[str, Any] = {}
    for key in dict.fromkeys(key for source in sources for key in source.score.metadata):
        holders = [source for source in sources if key in source.score.metadata]
        values = [source.score.metadata[key] for source in holders]
        if all(value == values[0] for value in values):
            merged[key] = values[0]
            continue
        for source, value in zip(holders, values, strict=True):
            name = source.lead + key
            if merged.setdefault(name, value) != value:
                merged[f"{name}_{source.number}"] = value
                warn(
                    f"The sources disagree on the {key} of {recording}. It is {merged[name]!r}; "
                    f"{value!r} is kept as {name}_{source.number}."
                )
    return merged


def _provenance(sources: Sequence[Source]) -> dict[str, Any]:
    """`media` lists every source's recordings, each with the score's time at which it starts."""
    media: dict[str, float] = {}
    for source in sources:
        provenance = source.score.provenance
        video = provenance.get("video") or {}
        for each in provenance.get("media") or ([video] if video.get("path") else []):
            media.setdefault(each["path"], round(each.get("offset", 0) + source.shift, 6))
    merged: dict[str, Any] = {
        "sources": [
            {"recording": s.score.recording, "prefix": s.prefix, "offset": s.shift}
            | {"provenance": s.score.provenance}
            for s in sources
        ]
    }
    if any(_states_its_span(source.score) for source in sources):
        merged["observed"] = "stated"
    if media:
        merged["media"] = [{"path": path, "offset": offset} for path, offset in media.items()]
    return merged
