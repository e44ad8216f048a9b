"""`facialscore.agree`: how far two coders agree, or a coder and the machine."""

from collections.abc import Callable, Iterable, Mapping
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
from ..model.stack import Stack
from ..model.study import NO_ROWS, Study
from ..model.tables import INTERVALS, SCHEMAS, conform
from ..model.tiers import Tier
from ..queries.results import formats
from ..queries.results.tiers import save_scores
from .loading import Scores, as_study

TIER = "disagreements"
_MOST_LISTED = 30
_IF_ALL_CODED = "If they were viewed, and nothing was found, give --all-coded."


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
        a, b = self._a, self._b.study.renamed(self._a.recordings)
        sources = [Source(_only(a, lambda name: name != TIER), 1)]
        if self._b.tiers:
            copied = _only(b, lambda name: name in self._b.tiers, curves={}, metadata={})
            sources.append(Source(copied, 2, "b"))
        both = combine(sources)
        headers = [
            evolve(
                each,
                tiers=each.tiers | {TIER: Tier(TIER, each.begin, each.duration)},
                provenance=(other if other.curves and not own.curves else own).provenance,
                **NO_ROWS,
            )  # the provenance is that of the side which knows the video
            for each, own, other in zip(both.headers, a.headers, b.headers, strict=True)
        ]
        found = conform(self.disagreements.with_columns(tier=pl.lit(TIER)), INTERVALS)
        rows = pl.concat([both.intervals, found], how="diagonal_relaxed")
        stacks = {what: both.stack(what) for what in SCHEMAS}
        return Study(headers, stacks | {"intervals": Stack.grouped(rows, a.recordings, INTERVALS)})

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
    all_coded: bool = False,
) -> Agreement:
    """Compare two codings, or without `b` two that are in one score.

    `tiers` are pairs such as "anna=ben". `tolerance` is in seconds. `rename` maps labels, as in
    {"raise": "AU1+AU2"}. `output` is a score file or a folder, for the disagreements as a tier.
    With `all_coded`, a recording without a coder's codes is one in which they found nothing.
    """
    if not 0 <= tolerance < 1e6:
        raise FacialScoreError(f"--tolerance takes a time from 0 up, not {tolerance:g}.")
    if fps is not None and not 0 < fps <= 10_000:
        raise FacialScoreError(f"--fps takes a rate above 0 and up to 10,000, not {fps:g}.")
    first, second = _studies(a, b, all_coded)
    texts = [tiers] if isinstance(tiers, str) else tiers
    pairs = [named_sides(first, second, text) for text in texts] or usual_sides(first, second)
    renaming = _renaming(rename or {}, [side for pair in pairs for side in pair])
    rows: list[dict[str, Any]] = []
    disputes: list[pl.DataFrame] = []
    notes = [f"Events match if both ends are within {tolerance:g} s. Times are seconds."]
    for pair in pairs:
        (left, right), names, shared = _terms(pair, renaming, ignore_labels, notes)
        clock = Clock(left, right, tolerance, fps, all_coded)
        pooled = ignore_labels or len(left.tiers) + len(right.tiers) > 2
        codes = [prepared(side, clock, names, pooled) for side in (left, right)]
        if shared is not None:
            if others := {label for each in codes for label in each["label"].unique()} - shared:
                notes.append(f"Not compared, as one side does not code them: {_listed(others)}.")
            codes = [each.filter(pl.col("label").is_in(shared)) for each in codes]
        name = left.name if left.name == right.name else f"{left.name}={right.name}"
        if unseen := sum(len(each) - len(clock.seen(each)) for each in codes):
            notes.append(f"{name}: left out {unseen:,} in time that one side did not observe.")
        if clock.left_out:
            notes.append(
                f"{name}: left out {len(clock.left_out):,} of {len(first):,} recordings, which a "
                f"side has not coded: {_listed(clock.left_out)}. {_IF_ALL_CODED}"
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


def _studies(a: Scores, b: Scores | None, all_coded: bool) -> tuple[Study, Study]:
    """The same recordings of both, in one order. Two single ones pair by any names."""
    first = as_study(a)
    second = first if b is None or b is a or b == a else as_study(b)
    if first is second or len(first) == len(second) == 1:
        return first, second
    names = [name for name in first.recordings if name in second.numbers]
    if not names:
        raise FacialScoreError(
            f"No recording is in both: A has {first.recordings[0]!r} and B "
            f"{second.recordings[0]!r}, for instance. Give them the same names."
        )
    if all_coded:
        names = list(first.numbers | second.numbers)
    elif alone := first.numbers.keys() ^ second.numbers.keys():
        warn(f"Left out the recordings that only one side has: {_listed(alone)}. {_IF_ALL_CODED}")
    return _picked(first, names), _picked(second, names)


def _picked(study: Study, names: list[str]) -> Study:
    """These recordings, with an empty score for each that the study lacks."""
    if lacking := [Score(name, {}, **NO_ROWS) for name in names if name not in study.numbers]:
        study = Study.joined([study, Study(lacking)])
    return study.only([study.numbers[name] for name in names])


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
    more = f" and {len(shown) - _MOST_LISTED:,} more" if len(shown) > _MOST_LISTED else ""
    return ", ".join(shown[:_MOST_LISTED]) + more


def _only(study: Study, wanted: Callable[[str], bool], **changes: Any) -> Study:
    """Some of a study's tiers, with `changes` to each of its headers."""
    headers = [
        evolve(each, tiers=[t for t in each.tiers.values() if wanted(t.name)], **NO_ROWS, **changes)
        for each in study.headers
    ]
    kept = pl.col("tier").is_in({name for each in headers for name in each.tiers})
    stacks = {
        what: Stack.grouped(getattr(study, what).filter(kept), study.recordings, schema)
        for what, schema in SCHEMAS.items()
    }
    return Study(headers, stacks)
