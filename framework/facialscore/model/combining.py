"""Several sources of the same recordings, made one."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from attrs import evolve, field, frozen

from ..errors import FacialScoreError, warn
from .curves import Curve
from .score import Score
from .stack import Stack
from .study import NO_ROWS, Study
from .tables import SCHEMAS, TIMES
from .tiers import Tier, microseconds


@frozen
class Source:
    """Scores, their place among the sources from 1, their tiers' prefix and their offset."""

    study: Study
    number: int
    prefix: str = ""
    offset: float = field(default=0.0, converter=microseconds)

    @property
    def lead(self) -> str:
        return f"{self.prefix.removesuffix('_')}_" if self.prefix else ""


Parts = Sequence[tuple[Source, Score]]  # one recording's header in each source that has it


def combine(sources: Sequence[Source]) -> Study:
    """The first source's recordings, with the tiers of their namesakes in the others."""
    names = sources[0].study.recordings
    headers = [_header(name, sources) for name in names]
    tables: dict[str, list[pl.DataFrame]] = {what: [] for what in SCHEMAS}
    free_events = dict.fromkeys(names, 0)
    for source in sources:
        moved = {what: _moved(what, source, free_events) for what in SCHEMAS}
        free_events |= moved["events"].group_by("recording").agg(pl.max("event") + 1).rows()
        for what, table in moved.items():
            tables[what].append(table)
    stacks = {
        what: Stack.grouped(pl.concat(tables[what], how="diagonal_relaxed"), names, schema)
        for what, schema in SCHEMAS.items()
    }
    return Study(headers, stacks)


def _moved(what: str, source: Source, free_events: dict[str, int]) -> pl.DataFrame:
    """A source's table, with its events numbered on from each recording's first free number."""
    table = getattr(source.study, what).filter(pl.col("recording").is_in(list(free_events)))
    times = [name for name in TIMES if table.schema.get(name) == pl.Float64]
    changes = [
        (source.lead + pl.col("tier")).alias("tier"),
        (pl.col(times) + source.offset).round(6),
    ]
    if "event" in SCHEMAS[what]:
        first = pl.col("recording").replace_strict(free_events, return_dtype=pl.Int64)
        changes.append(pl.col("event") + first)
    return table.with_columns(changes)


def _header(recording: str, sources: Sequence[Source]) -> Score:
    parts = [
        (source, source.study.headers[source.study.numbers[recording]])
        for source in sources
        if recording in source.study.numbers
    ]
    return Score(
        recording,
        _tiers(recording, parts),
        **NO_ROWS,
        curves={name: curve for part in parts for name, curve in _curves(*part).items()},
        metadata=_metadata(recording, parts),
        provenance=_provenance(parts),
        inputs=tuple(path for _, score in parts for path in score.inputs),
    )


def _tiers(recording: str, parts: Parts) -> dict[str, Tier]:
    """An imported file that does not say when its recording ends is observed to the common end."""
    last = max(score.duration + source.offset for source, score in parts)
    tiers: dict[str, Tier] = {}
    owners: dict[str, int] = {}
    for source, score in parts:
        knows_its_end = score.knows_its_end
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
                begin=tier.begin + source.offset,
                end=tier.end + source.offset if knows_its_end else last,
                offset=microseconds(tier.offset + source.offset),
                subject=None if subject is None else str(subject),
            )
    return tiers


def _curves(source: Source, score: Score) -> dict[str, Curve]:
    clocks = {curve.clock for curve in score.curves.values()}
    moved = {clock: evolve(clock, origin=clock.origin + source.offset) for clock in clocks}
    return {
        source.lead + name: Curve(curve.unit, moved[curve.clock], curve.samples)
        for name, curve in score.curves.items()
    }


def _metadata(recording: str, parts: Parts) -> dict[str, Any]:
    """What the sources agree on keeps its name. What they do not takes their prefixes."""
    merged: dict[str, Any] = {}
    for key in dict.fromkeys(key for _, score in parts for key in score.metadata):
        held = [(source, score.metadata[key]) for source, score in parts if key in score.metadata]
        if all(value == held[0][1] for _, value in held):
            merged[key] = held[0][1]
            continue
        for source, value in held:
            name = source.lead + key
            if merged.setdefault(name, value) != value:
                merged[f"{name}_{source.number}"] = value
                warn(
                    f"The sources disagree on the {key} of {recording}. It is {merged[name]!r}; "
                    f"{value!r} is kept as {name}_{source.number}."
                )
    return merged


def _provenance(parts: Parts) -> dict[str, Any]:
    media: dict[str, float] = {}
    for source, score in parts:
        for path, start in score.media.items():
            media.setdefault(path, microseconds(start + source.offset))
    merged: dict[str, Any] = {
        "sources": [
            {"recording": score.recording, "prefix": source.prefix, "offset": source.offset}
            | {"provenance": score.provenance}
            for source, score in parts
        ]
    }
    if any(score.knows_its_end for _, score in parts):
        merged["observed"] = "stated"
    if media:
        merged["media"] = [{"path": path, "offset": offset} for path, offset in media.items()]
    return merged
