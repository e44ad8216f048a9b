"""`facialscore.agree`: how far two coders agree, or a coder and the machine."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
from attrs import evolve, frozen

from ..agreement.comparison import ALL, Clock, compare, prepared
from ..agreement.sides import Renaming, Side, against_machine, named_sides, usual_sides
from ..errors import FacialScoreError, unknown_name, warn
from ..files import StrPath
from ..model.combining import Source, combine
from ..model.score import Score
from ..model.study import Study
from ..model.tables import INTERVALS, conform
from ..model.tiers import Tier
from ..queries.results import formats
from ..queries.results.tiers import save_scores
from .loading import Scores, as_study

TIER = "disagreements"


@frozen(eq=False, repr=False)
class Agreement:
    """`table` has a row for each label, and a row `(all)` for each pair of tiers."""

    table: pl.DataFrame
    disagreements: pl.DataFrame
    notes: list[str]
    _a: Study
    _b: Side  # what must be copied from B to see it beside A

    @cached_property
    def study(self) -> Study:
        """A's scores with the tier `disagreements`, and B's tiers as `b_NAME` if A lacks them."""
        rows = conform(self.disagreements.with_columns(tier=pl.lit(TIER)), INTERVALS)
        own = rows.partition_by("recording", as_dict=True, include_key=False)
        scores = []
        for a, b in zip(self._a, self._b.study, strict=True):
            score = _beside(a, b, self._b.tiers) if self._b.tiers else a
            if TIER in score.tiers:
                score = _only(score, set(score.tiers) - {TIER})
            begin = min((tier.begin for tier in score.tiers.values()), default=0)
            tiers = score.tiers | {TIER: Tier(TIER, begin, score.duration)}
            tables = [score.intervals, own.get((score.recording,), rows.drop("recording").clear())]
            scores.append(
                evolve(score, tiers=tiers, intervals=pl.concat(tables, how="diagonal_relaxed"))
            )
        return Study(scores)

    def save(self, path: StrPath) -> None:
        """Write the scores of `study`, to a score file or a folder."""
        save_scores(self.study, Path(path))

    def __repr__(self) -> str:
        return "\n".join([formats.aligned(self.table), *self.notes])


def agree(
    a: Scores,
    b: Scores | None = None,
    output: StrPath | None = None,
    *,
    tiers: str | Iterable[str] = (),
    tolerance: float = 0.5,
    rename: Mapping[str, str] | None = None,
    ignore_labels: bool = False,
    fps: float | None = None,
) -> Agreement:
    """Compare two codings, or without `b` two that are in one score.

    `tiers` are pairs such as "anna=ben". `tolerance` is in seconds. `rename` maps labels, as in
    {"raise": "AU1+AU2"}. `output` is a score file or a folder, for the disagreements as a tier.
    """
    if not 0 <= tolerance < 1e6:
        raise FacialScoreError(f"--tolerance takes a time from 0 up, not {tolerance:g}.")
    if fps is not None and not 0 < fps <= 10_000:
        raise FacialScoreError(f"--fps takes a rate above 0 and up to 10,000, not {fps:g}.")
    first, second = _studies(a, b)
    texts = [tiers] if isinstance(tiers, str) else tiers
    pairs = [named_sides(first, second, text) for text in texts] or usual_sides(first, second)
    renaming = _renaming(rename or {}, [side for pair in pairs for side in pair])
    rows: list[dict[str, Any]] = []
    disputes: list[pl.DataFrame] = []
    notes = [f"Events match if both ends are within {tolerance:g} s. Times are seconds."]
    for pair in pairs:
        (left, right), names, shared = _terms(pair, renaming, ignore_labels, notes)
        clock = Clock(left, right, tolerance, fps)
        pooled = len(left.tiers) + len(right.tiers) > 2
        codes = [prepared(side, clock, names, pooled) for side in (left, right)]
        if shared is not None:
            if others := {label for each in codes for label in each["label"].unique()} - shared:
                notes.append(f"Not compared, as one side does not code them: {_listed(others)}.")
            codes = [each.filter(pl.col("label").is_in(shared)) for each in codes]
        name = left.name if left.name == right.name else f"{left.name}={right.name}"
        if unseen := sum(len(each) - len(clock.seen(each)) for each in codes):
            notes.append(f"{name}: left out {unseen:,} in time that one side did not observe.")
        for side, others_codes in zip((left, right), codes[::-1], strict=True):
            if uncoded := side.uncoded(others_codes):
                notes.append(
                    f"{side.name} has no tier in {_listed(uncoded)}, which counts as not observed. "
                    "If they saw those and found nothing, these figures are too high."
                )
        measured, found = compare(codes[0], codes[1], clock, tolerance)
        rows += [{"tiers": name} | row for row in measured[-1 if ignore_labels else 0 :]]
        disputes.append(found.with_columns(why=pl.format("{} in {}", "code", pl.lit(name))))
    if not rows:
        raise FacialScoreError("The tiers hold nothing to compare. Name others with --tiers.")
    found_in = pl.concat(disputes).sort("recording", "begin", "end", "code", "label")
    recordings = pl.Series("recording", first.recordings).gather(found_in["recording"])
    copied = () if first is second else {name: None for _, side in pairs for name in side.tiers}
    agreement = Agreement(
        pl.DataFrame(rows, infer_schema_length=None).fill_nan(None),
        found_in.select(recordings, "begin", "end", "label", "code", "why"),
        notes,
        first,
        Side(second, tuple(copied)),
    )
    if output:
        agreement.save(output)
    return agreement


def _studies(a: Scores, b: Scores | None) -> tuple[Study, Study]:
    """The recordings that both have, in one order. Two single ones pair by any names."""
    first = as_study(a)
    second = first if b is None or b is a or b == a else as_study(b)
    if first is second or len(first) == len(second) == 1:
        return first, second
    places = {name: number for number, name in enumerate(second.recordings)}
    shared = {n: places[name] for n, name in enumerate(first.recordings) if name in places}
    if not shared:
        raise FacialScoreError(
            f"No recording is in both: A has {first.recordings[0]!r} and B "
            f"{second.recordings[0]!r}, for instance. Give them the same names."
        )
    if alone := len(first) + len(second) - 2 * len(shared):
        warn(f"Left out the recordings that only one side has: {alone:,}.")
    return first.only(list(shared)), second.only(list(shared.values()))


def _renaming(rename: Mapping[str, str], sides: list[Side]) -> Renaming:
    known = set().union(*(side.vocabulary(side.tiers) for side in sides if rename))
    for old in rename.keys() - known:
        raise unknown_name("label", old, known)
    return {old: [new] if new in known else new.split("+") for old, new in rename.items()}


def _terms(
    pair: tuple[Side, Side], renaming: Renaming, ignore_labels: bool, notes: list[str]
) -> tuple[tuple[Side, Side], Renaming, set[str] | None]:
    """The sides to compare, their labels' new names, and the labels that count if not all do."""
    left, right = pair
    if left.study is right.study and left.tiers == right.tiers:
        raise FacialScoreError(
            f"{left.name} would be compared with itself. Name two tiers, as A=B."
        )
    if ignore_labels:
        return pair, {old: [ALL] for side in pair for old in side.vocabulary(side.tiers)}, None
    if left.tracked == right.tracked:
        return pair, renaming, None
    coder, machine = pair if right.tracked else pair[::-1]
    names, shared, machine = against_machine(coder, machine, renaming)
    if guessed := [f"{old}={'+'.join(names[old])}" for old in names.keys() - renaming.keys()]:
        notes.append(f"Taken as the same, unless --map says otherwise: {_listed(guessed)}.")
    return (coder, machine) if right.tracked else (machine, coder), names, shared


def _listed(names: Iterable[str]) -> str:
    shown = [name if name.isprintable() else repr(name) for name in sorted(names)]
    return ", ".join(shown[:30]) + f" and {len(shown) - 30:,} more" * (len(shown) > 30)


def _only(score: Score, names: Iterable[str]) -> Score:
    kept = set(names)
    wanted = pl.col("tier").is_in(kept)
    return evolve(
        score,
        tiers=[tier for tier in score.tiers.values() if tier.name in kept],
        intervals=score.intervals.filter(wanted),
        events=score.events.filter(wanted),
        mode_runs=score.mode_runs.filter(wanted),
    )


def _beside(a: Score, b: Score, tiers: Iterable[str]) -> Score:
    """The provenance stays that of the side which knows the video."""
    copied = evolve(_only(b, tiers), curves={}, metadata={})
    both = combine(a.recording, [Source(a, 1), Source(copied, 2, "b")])
    return evolve(both, provenance=(b if b.curves and not a.curves else a).provenance)
