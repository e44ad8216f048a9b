"""Which tiers of a study are worked on, and what is done in them."""

from collections.abc import Collection

import polars as pl

from ..errors import unknown_name
from ..model.study import Study

_COLUMNS = ("recording", "tier", "begin", "end", "label", "begin_status", "end_status")


def named_tiers(study: Study, names: str) -> list[str]:
    """From a list with commas, or from one name that holds a comma."""
    known = {name for header in study.headers for name in header.tiers}
    chosen = [names] if names in known else [each.strip() for each in names.split(",")]
    for name in chosen:
        if name not in known:
            raise unknown_name("tier", name, known)
    return list(dict.fromkeys(chosen))


def usual_tiers(study: Study) -> list[str]:
    """The tracked tiers, or else all that no miner made."""
    own = [
        tier
        for header in study.headers
        for tier in header.tiers.values()
        if tier.name not in header.provenance.get("miners", {})
    ]
    return list(dict.fromkeys([t.name for t in own if t.tracked] or [t.name for t in own]))


def actions_in(study: Study, tiers: Collection[str] | None = None) -> pl.DataFrame:
    """The tiers' events; where a tier has none, its intervals that are not at rest."""
    chosen = pl.lit(True) if tiers is None else pl.col("tier").is_in(tiers)
    events = study.events.filter(chosen).select(_COLUMNS)
    active = pl.col("phase").is_in(["rest", "unknown"]).not_().fill_null(True)
    others = study.intervals.filter(chosen, active).select(_COLUMNS)
    others = others.join(events, on=["recording", "tier"], how="anti", maintain_order="left")
    return pl.concat([events, others])
