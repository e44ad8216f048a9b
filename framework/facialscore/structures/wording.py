"""Timing structures and their findings, in sentences."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from ..arrays import Floats
from .clusters import FEWEST
from .combining import Difference, Structure
from .contrasts import ALPHA, Contrasts

_MOST_PAIRS = 10
_MOST_NAMES = 8


def overview(structure: Structure) -> Iterator[str]:
    """How often each part joins the anchor, and how late it begins."""
    (anchor, selector), *others = structure.parts.items()
    events = structure.anchors
    places = count(events["recording"].n_unique(), "recording")
    if subjects := events["subject"].drop_nulls().n_unique():
        places += f" of {count(subjects, 'subject')}"
    yield f"{count(len(events), 'event')} of {selector} in {places}."
    for column, (part, _) in enumerate(others, 1):
        lags = structure.lags([Difference(anchor, part)])[:, 0]
        lags, absent = lags[np.isfinite(lags)], structure.absent[:, column].sum()
        line = f"  {words(part)}: a begin lag in {len(lags):,}"
        if len(lags) > 1:
            line += f" (mean {ms(lags.mean())}, SD {1000 * lags.std(ddof=1):.0f} ms)"
        line += f", no movement near in {absent:,}" * bool(absent)
        unseen = len(events) - len(lags) - absent
        yield line + f", cut or unseen in {unseen:,}" * bool(unseen) + "."


def contrasts(structure: Structure, found: Contrasts) -> Iterator[str]:
    tested = found.ranking["p"].count() > 0
    findings = found.ranking.drop_nulls("scope" if tested else "effect")
    pairs = findings.partition_by("first", "second", "a", "b")
    if not tested:
        yield (
            "There are too few subjects or recordings for a test, as the events of one recording "
            "count as one observation. Label more of them, or spans within a recording."
            + " These are the largest differences, which may be chance:"
            * bool(pairs)
        )
    elif pairs:
        yield "Pairs of parts whose timing separates the conditions, strongest first:"
    else:
        least = found.ranking.select(pl.min_horizontal("p", "p_personal").min()).item()
        yield (
            "No difference in timing was found between the conditions"
            + (f" (the least p is {least:.3f})." if least > ALPHA else " of 10 ms or more.")
        )
    for rank, own in enumerate(pairs[:_MOST_PAIRS], 1):
        first, second = own["first"][0], own["second"][0]
        yield f"\n{rank}. {words(first)} to {words(second)}"
        told = pl.col("difference").is_in([own["difference"][0], Difference(first, second).name])
        for row in own.filter(told).iter_rows(named=True):
            shifts = found.subjects.filter(**{key: row[key] for key in ("difference", "a", "b")})
            means = (f"{ms(row[f'mean_{k}'])} in {row[k]!r} (n = {row[f'n_{k}']:,})" for k in "ab")
            verdict = _verdict(row, shifts) if tested else f"d = {row['effect']:.2f}."
            yield f"   {span(structure.named(row['difference']))}: {' and '.join(means)}. {verdict}"
    if pairs[_MOST_PAIRS:]:
        yield f"\n{len(pairs) - _MOST_PAIRS} weaker ones are in the ranking (--format csv)."
    if tested:
        yield "\n" + " ".join(_method(found))


def clusters(structure: Structure) -> Iterator[str]:
    numbers, (anchor, *others) = structure.anchors["cluster"], structure.parts
    if len(numbers) < 2 * FEWEST:
        yield f"There are too few events to look for clusters, which takes {2 * FEWEST}."
        return
    if not numbers.count():
        yield "No clusters were found: no distribution of these lags has a clear valley."
        return
    yield f"The events fall into {numbers.drop_nulls().n_unique()} clusters:"
    for number in numbers.drop_nulls().unique().sort():
        rows = numbers.eq_missing(number).to_numpy()
        who = "subject" if structure.anchors["subject"].count() else "recording"
        seen = structure.anchors[who].filter(rows).n_unique()
        everyone = count(structure.anchors[who].n_unique(), who)
        yield f"\n{number}. {count(rows.sum(), 'event')}, in {seen:,} of {everyone}. On average:"
        for part in others:
            both = [Difference(anchor, part, end, end) for end in ("begin", "end")]
            means = [_mean(column) for column in structure.lags(both)[rows].T]
            yield f"   {words(part)} after {words(anchor)}: begin {means[0]}, end {means[1]}"


def _verdict(row: dict[str, Any], shifts: pl.DataFrame) -> str:
    if row["scope"] == "personal":
        shift, margin = pl.col("shift"), 2 * pl.col("standard_error")
        groups = {
            f"Later in {row['b']!r} for": shift > margin,
            f"Earlier in {row['b']!r} for": shift < -margin,
            "No clear difference for": shift.abs() <= margin,
        }
        told = [f"{k} {_who(own)}." for k, v in groups.items() if len(own := shifts.filter(v))]
        return " ".join([f"This is personal: subjects differ, {_p(row['p_personal'])}.", *told])
    size = (
        f"The difference{' within subjects' * (len(shifts) > 1)} is {ms(row['shift'])} (95% CI "
        f"{1000 * row['low']:.0f} to {1000 * row['high']:.0f}), d = {row['effect']:.2f}, "
        f"{_p(row['p'])}."
    )
    agreeing = int((shifts["shift"] * row["shift"] > 0).sum())
    tally = f": {agreeing} of {len(shifts)} subjects go this way" * (len(shifts) > 1)
    if row["scope"] == "sample":
        return f"{size} It holds here, but is not shown to hold across people{tally}."
    varies = (row["p_personal"] or 1) <= ALPHA
    return f"{size} It holds across people{tally}{', though by different amounts' * varies}."


def _method(found: Contrasts) -> Iterator[str]:
    *others, last = (f"{unit}s" for unit in found.units)
    units = f"{', '.join(others)} and {last}" if others else last
    tested = count(found.ranking["p"].count(), "difference")
    yield f"The tests compare whole {units}, and p is corrected for the search over {tested}."
    if found.rotated:
        yield "Where there are too few to permute, p assumes that their means are normal."
    if len(found.subjects) and not found.ranking["p_personal"].count():
        yield "To find personal habits, record two subjects or more twice in each condition."


def _who(shifts: pl.DataFrame) -> str:
    rows = shifts.sort(pl.col("shift").abs(), descending=True).select("subject", "shift").rows()
    names = ", ".join(f"{subject} ({ms(shift)})" for subject, shift in rows[:_MOST_NAMES])
    return names + f" and {len(rows) - _MOST_NAMES} more" * (len(rows) > _MOST_NAMES)


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _mean(lags: Floats) -> str:
    return ms(float(np.nanmean(lags))) if np.isfinite(lags).any() else "not measured"


def span(difference: Difference) -> str:
    first, second, first_end, second_end = difference
    return f"From the {first_end} of {words(first)} to the {second_end} of {words(second)}"


def words(part: str) -> str:
    return re.sub(r"^(left|right)_", r"\1 ", part)


def ms(seconds: float) -> str:
    return f"{round(1000 * seconds):+,} ms"


def count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * int(number != 1)}"
