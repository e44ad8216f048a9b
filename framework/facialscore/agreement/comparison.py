"""One side's codes against the other's, label by label, over all recordings at once."""

import math
from typing import Any

import numpy as np
import polars as pl

from ..arrays import Floats, Ints
from . import measures
from .sides import DETAILS, Renaming, Side

ALL = "(all)"
_USUAL_FPS = 25.0
_FRAMES_APART = 1e10


class Clock:
    """Lays the recordings end to end, with room between them, and knows what both sides saw."""

    def __init__(self, a: Side, b: Side, room: float, fps: float | None, all_coded: bool) -> None:
        rows = []
        self.left_out: list[str] = []  # the recordings that one side, or both, never worked on
        for scores in zip(a.study.headers, b.study.headers, strict=True):
            tiers = [tier for score in scores for tier in score.tiers.values()]
            first = min((tier.begin for tier in tiers), default=0)
            last = max(score.duration for score in scores)
            seen_a, seen_b = a.span(scores[0], all_coded), b.span(scores[1], all_coded)
            if seen_a and seen_b:
                since, until = max(first, seen_a[0], seen_b[0]), min(last, seen_a[1], seen_b[1])
            else:
                since = until = first
                self.left_out.append(scores[0].recording)
            rate = fps or min((tier.fps for tier in tiers if tier.fps), default=_USUAL_FPS)
            rows.append((first, last, since, max(since, until), rate))
        first, last, begin, end, self._rates = np.array(rows).T
        self._shifts = np.ceil(np.cumsum(last - first + room + 2) - last)
        whole = pl.DataFrame({"recording": np.arange(len(rows)), "begin": begin, "end": end})
        unknown = pl.concat([a.unknown, b.unknown])
        self._seen = _without(self.seconds(whole), self.seconds(unknown))
        self.observed = _without(self.frames(whole), self.frames(unknown))

    def seconds(self, rows: pl.DataFrame) -> Floats:
        return (_spans(rows) + self._shifts[rows["recording"].to_numpy(), None]).round(6)

    def frames(self, rows: pl.DataFrame) -> Floats:
        numbers = rows["recording"].to_numpy()[:, None]
        return measures.frames(_spans(rows), self._rates[numbers]) + numbers * _FRAMES_APART

    def seen(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows whose middle both sides saw."""
        middles = self.seconds(rows).mean(axis=1)
        begins = np.append(self._seen[:, 0], np.inf)
        return rows.filter(begins[np.searchsorted(self._seen[:, 1], middles)] <= middles)


def prepared(side: Side, clock: Clock, renaming: Renaming, pooled: bool) -> pl.DataFrame:
    """A side's codes under their new labels. Pooling makes one blink of the two eyes' blinks."""
    names = pl.DataFrame(
        [(old, new) for old, news in renaming.items() for new in news],
        {"label": str, "new": str},
        orient="row",
    )
    codes = side.codes.join(names, on="label", how="left", maintain_order="left")
    codes = codes.with_columns(label=pl.coalesce("new", "label")).drop("new", "tier")
    if not pooled or codes.is_empty():
        return codes
    numbered = pl.concat(
        each.with_columns(stretch=measures.stretches(clock.seconds(each)))
        for each in codes.partition_by("label")
    )
    return numbered.group_by("recording", "label", "stretch", maintain_order=True).agg(
        pl.min("begin"),
        pl.max("end"),
        pl.col("exact_begin", "exact_end").all(),
        *(pl.when(pl.col(name).n_unique() == 1).then(pl.first(name)) for name in DETAILS),
    )


def compare(
    a: pl.DataFrame, b: pl.DataFrame, clock: Clock, tolerance: float
) -> tuple[list[dict[str, Any]], pl.DataFrame]:
    """A row of measures for each label and one for them all, and the disagreements."""
    labels = sorted({*a["label"].unique(), *b["label"].unique()})
    frames = zip(*(_split(each, labels, clock.frames(each)) for each in (a, b)), strict=True)
    counts = np.reshape(
        [measures.frame_counts(x, y, clock.observed) for x, y in frames], (-1, 2, 2)
    )
    a, b = clock.seen(a), clock.seen(b)
    close, loose = _paired(a, b, clock, tolerance), _paired(a, b, clock, None)
    errors = _errors(a[loose[:, 0]], b[loose[:, 1]])
    kinds = a, b, a[close[:, 0]], a[loose[:, 0]]
    sizes = np.array([list(map(len, _split(each, labels, _spans(each)))) for each in kinds], int).T
    rows = list(map(_measures, labels, sizes, _split(kinds[-1], labels, errors), counts))
    ratio = measures.facs_ratio(
        clock.seconds(a), a["label"].to_list(), clock.seconds(b), b["label"].to_list()
    )
    whole = _measures(ALL, sizes.sum(axis=0), errors, counts.sum(axis=0)) | {"facs_ratio": ratio}
    return [*rows, whole] if rows else [], _disputes(a, b, close, clock)


def _split(rows: pl.DataFrame, labels: list[str], values: Any) -> list[Any]:
    """An array with a value for each row, as one array for each label."""
    numbers = rows["label"].cast(pl.Enum(labels)).to_physical().to_numpy()
    ends = np.bincount(numbers, minlength=len(labels)).cumsum()
    return np.split(values[numbers.argsort(kind="stable")], ends)[:-1]


def _paired(a: pl.DataFrame, b: pl.DataFrame, clock: Clock, tolerance: float | None) -> Ints:
    """`match_events` within each label."""
    labels = sorted({*a["label"].unique(), *b["label"].unique()})
    spans_a, spans_b = clock.seconds(a), clock.seconds(b)
    found = [np.empty((0, 2), int)]
    for i, j in zip(*(_split(x, labels, np.arange(len(x))) for x in (a, b)), strict=True):
        pairs = measures.match_events(spans_a[i], spans_b[j], tolerance)
        found.append(np.column_stack([i[pairs[:, 0]], j[pairs[:, 1]]]))
    return np.vstack(found)


def _errors(a: pl.DataFrame, b: pl.DataFrame) -> Floats:
    """How much later each end of `b` is than that of its partner. NaN unless both are exact."""
    exact_a, exact_b = (each.select("exact_begin", "exact_end").to_numpy() for each in (a, b))
    return np.where(exact_a & exact_b, (_spans(b) - _spans(a)).round(6), np.nan)


def _measures(label: str, sizes: Floats, errors: Floats, counts: Floats) -> dict[str, Any]:
    in_a, in_b, close, loose = sizes.tolist()
    row = {"label": label, "a": in_a, "b": in_b, "matched": close}
    for name, pairs in (("f1", close), ("f1_overlap", loose)):
        row[name] = 2 * pairs / (in_a + in_b) if in_a + in_b else math.nan
    for name, column in zip(("begin", "end"), errors.T, strict=True):
        known = column[~np.isnan(column)]
        row[f"{name}_error"] = abs(known).mean().round(6) if len(known) else math.nan
        row[f"{name}_bias"] = known.mean().round(6) if len(known) else math.nan
    return row | {"kappa": measures.kappa(counts), "facs_ratio": math.nan}


def _disputes(a: pl.DataFrame, b: pl.DataFrame, close: Ints, clock: Clock) -> pl.DataFrame:
    """Each code without a partner, and each pair that differs in timing, side or intensity."""

    def rest(rows: pl.DataFrame, used: Ints) -> pl.DataFrame:
        return rows[np.setdiff1d(np.arange(len(rows)), used)]

    def both(a: pl.DataFrame, b: pl.DataFrame, pairs: Ints) -> pl.DataFrame:
        other = b[pairs[:, 1]].select(pl.all().name.prefix("b_"))
        hull = pl.min_horizontal("begin", "b_begin"), pl.max_horizontal("end", "b_end")
        return a[pairs[:, 0]].hstack(other).with_columns(*hull)

    matched = both(a, b, close)
    a, b = rest(a, close[:, 0]), rest(b, close[:, 1])
    loose = _paired(a, b, clock, None)
    kinds = {
        "only_a": rest(a, loose[:, 0]),
        "only_b": rest(b, loose[:, 1]),
        "timing": both(a, b, loose),
        **{name: matched.filter(pl.col(name) != pl.col(f"b_{name}")) for name in DETAILS},
    }
    return pl.concat(
        rows.select("recording", "begin", "end", code="label").with_columns(label=pl.lit(kind))
        for kind, rows in kinds.items()
    )


def _spans(rows: pl.DataFrame) -> Floats:
    return rows.select("begin", "end").to_numpy()


def _without(spans: Floats, holes: Floats) -> Floats:
    """What is left of spans that are in order and apart, once the holes are taken out."""
    gaps = np.concatenate([[-np.inf], spans.ravel(), [np.inf]]).reshape(-1, 2)
    return measures.union(np.vstack([gaps, holes])).ravel()[1:-1].reshape(-1, 2)
