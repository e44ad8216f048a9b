"""The score that is about to be replaced, and the work in it that must go on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl
from attrs import evolve

from ..errors import FacialScoreError
from ..files import check_input, check_output, state_of
from ..model.pending import has_pending, pending_path
from ..model.provenance import lineage, origins, recorded
from ..model.score import Score
from ..model.storage import read_score
from ..model.tables import SCHEMAS
from .recipe import Recipe, digest

_SAME_LENGTH = 0.1  # seconds
_OF_ONE_SCORING = {"input", "track", "model", "reader", "tracker", "video", "face", "features"}


def read_existing(output: Path) -> Score | None:
    if not output.is_file() or not output.stat().st_size:
        return None
    try:
        return read_score(output)
    except FacialScoreError as error:
        raise FacialScoreError(
            f"{output} is not replaced, since it cannot be read as a score. Delete it, or choose "
            f"another output. ({error})"
        ) from error


def check_codes_kept(score: Score, output: Path) -> None:
    """Refuse to put a score in the place of one with codes that it lacks."""
    if not output.is_file() or not (has_pending(output) or b'"coder"' in output.read_bytes()):
        return
    if (earlier := read_existing(output)) and (lost := _codes(earlier) - _codes(score)):
        coders = ", ".join(sorted({str(code[0]) for code in lost}))
        raise FacialScoreError(
            f"{output} holds codes by {coders} that would be lost, so nothing is written. Choose "
            "another output, or delete this one if those codes are no longer wanted."
        )


def _codes(score: Score) -> set[tuple[Any, ...]]:
    """Those made in the review page, whose tiers are named after their coders."""
    rows = score.intervals
    if "coder" not in rows:
        return set()
    own = rows.filter(pl.col("tier").str.starts_with(pl.col("coder").cast(str)))
    names = ("coder", "tier", "begin", "end", "label", "side", "intensity")
    codes = own.select(pl.col(name) if name in own else pl.lit(None).alias(name) for name in names)
    return set(codes.rows())


def is_current(score: Score, source: Path, recipe: Recipe, metadata: Mapping[str, object]) -> bool:
    """Whether scoring the source again would change nothing."""
    made = _unmoved(score.provenance)
    if recorded(made, "input", "path") != str(source.absolute()):
        return False
    check_input(source)
    return (
        made.get("fingerprint") == recipe.provenance["fingerprint"]
        and all(score.metadata.get(key) == value for key, value in metadata.items())
        and recorded(made, "input", "sha256") == digest(source)
    )


def last_change(output: Path) -> object:
    """It differs once anyone has saved the score, or has coded it."""
    return state_of(output), state_of(pending_path(output))


def earlier_score(
    output: Path, source: Path | None, recipe: Recipe, in_study: bool = False
) -> Score | None:
    """The score at `output`, if it is of this source's face. Refuses one that must stay."""
    if (earlier := read_existing(output)) is None:
        return None
    if source:
        check_input(source)
    made, added = _unmoved(earlier.provenance), _added(earlier)
    holds_work = bool(added) or "sources" in earlier.provenance
    other = Path(recorded(made, "input", "path") or "")
    same_place = source is not None and other.is_file() and other.samefile(source)
    # A plain score stays its file's when that changes. Added tiers fit only the same content.
    same_input = (same_place and not holds_work) or (
        source is not None and digest(source) in origins(made, "sha256")
    )
    if same_input and _face_of(made) == recipe.face:
        return earlier
    if holds_work:
        raise FacialScoreError(
            f"{output} holds tiers that were made for another input or face, or for an earlier "
            f"state of this one: {', '.join((added or list(earlier.tiers))[:5])}. It is not "
            "replaced. Choose another output, or move it away."
        )
    if in_study and not same_input and other.is_file():
        raise FacialScoreError(
            f"{output} is the score of {other}, which has the same name. Choose another output "
            "folder, or score both inputs in one command."
        )
    check_output(output, recipe.neutral_files)
    return None


def _face_of(provenance: dict[str, Any]) -> object:
    return recipe.get("face") if isinstance(recipe := provenance.get("recipe"), dict) else None


def _unmoved(provenance: dict[str, Any]) -> dict[str, Any]:
    """The provenance of the tracked tiers. Empty if a merge has renamed, moved or mixed them."""
    if "input" in provenance:
        return provenance
    sources = [each for each in provenance.get("sources", ()) if _is_scored(each["provenance"])]
    if len(sources) != 1 or sources[0]["prefix"] or sources[0]["offset"]:
        return {}
    return _unmoved(sources[0]["provenance"])


def _is_scored(provenance: dict[str, Any]) -> bool:
    return any("segmenter" in each for each in lineage(provenance))


def _added(score: Score) -> list[str]:
    return [name for name, tier in score.tiers.items() if not tier.tracked]


def carry_over(earlier: Score, score: Score, output: Path) -> Score:
    """The new score, with the earlier one's metadata and every tier that scoring does not make."""
    score = evolve(score, metadata=score.metadata | earlier.metadata)
    if not (added := _added(earlier)):
        return score
    if clash := sorted(score.tiers.keys() & added):
        raise FacialScoreError(
            f"{output} has a tier {clash[0]!r} of its own, which a tracked one would replace. "
            "Choose another output, and join the two with `facialscore merge --prefix`."
        )
    tracked = (tier for tier in earlier.tiers.values() if tier.tracked)
    lasted = max((tier.end for tier in tracked), default=score.duration)
    if abs(score.duration - lasted) > _SAME_LENGTH:
        raise FacialScoreError(
            f"{output} holds tiers for a recording of {lasted:g} s, which now lasts "
            f"{score.duration:g} s: {', '.join(added[:5])}. It is not replaced. Give the same "
            "--fps as before, or choose another output."
        )
    events = earlier.events.filter(pl.col("tier").is_in(added))["event"]
    shift = max(0, len(score.events) - min(events, default=len(score.events)))
    tables: dict[str, Any] = {}
    for what in SCHEMAS:
        rows = getattr(earlier, what).filter(pl.col("tier").is_in(added))
        if "event" in rows:  # a link to a tracked event would now point at another
            own = pl.col("event").is_in(events.implode())
            rows = rows.with_columns(pl.when(own).then(pl.col("event") + shift))
        tables[what] = pl.concat([getattr(score, what), rows], how="diagonal_relaxed")
    curves = {k: c for k, c in earlier.curves.items() if {k, k.rpartition(".")[0]} & set(added)}
    history = {k: v for k, v in earlier.provenance.items() if k not in _OF_ONE_SCORING}
    return evolve(
        score,
        tiers=score.tiers | {name: earlier.tiers[name] for name in added},
        curves=score.curves | curves,
        provenance=history | score.provenance,
        **tables,
    )
