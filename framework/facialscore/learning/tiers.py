"""Which tiers a classifier sees. Annotations may give the labels away, and new scores lack them."""

from collections.abc import Collection, Sequence

import polars as pl
from attrs import evolve

from ..errors import warn
from ..labelling import Labels
from ..mining.parts import named_tiers, usual_tiers
from ..model.tables import SCHEMAS
from .contract import Sample


def shown_tiers(labels: Labels, names: str | None) -> list[str]:
    """Those named, or else the usual ones without any annotation that states the classes."""
    if names:
        return named_tiers(labels.study, names)
    tiers = usual_tiers(labels.study)
    if any(tier.tracked for each in labels.study.headers for tier in each.tiers.values()):
        return tiers
    stating = [name for name in _stating(labels) if name in tiers]
    for name in stating:
        warn(f"The tier {name!r} states the labels, so the classifier is not shown it.")
    return [name for name in tiers if name not in stating]


def _stating(labels: Labels) -> list[str]:
    """The tiers in which most recordings of some class have an interval of that class's name."""
    word = pl.col("label").str.strip_chars().str.to_lowercase()
    given = labels.table.select("recording", word).unique().with_columns(of=pl.len().over("label"))
    written = labels.study.intervals.select("recording", "tier", word).unique()
    both = given.join(written, ["recording", "label"])
    return sorted(set(both.filter(2 * pl.len().over("tier", "label") > pl.col("of"))["tier"]))


def showing(samples: Sequence[Sample], tiers: Collection[str]) -> list[Sample]:
    """The same samples, of scores that have these tiers alone."""
    scores = {sample.score: sample.score for sample in samples}
    for score in scores:
        if hidden := [name for name in score.tiers if name not in tiers]:
            kept = ~pl.col("tier").is_in(hidden)
            scores[score] = evolve(
                score,
                tiers={name: tier for name, tier in score.tiers.items() if name in tiers},
                curves={
                    name: curve
                    for name, curve in score.curves.items()
                    if (name if name in score.tiers else name.rpartition(".")[0]) not in hidden
                },
                **{what: getattr(score, what).filter(kept) for what in SCHEMAS},
            )
    return [evolve(sample, score=scores[sample.score]) for sample in samples]
