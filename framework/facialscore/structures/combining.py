"""Intervals combined across parts by equation 3, and the differences between their ends."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl
from attrs import evolve, frozen

from ..arrays import Bools, Floats
from ..errors import FacialScoreError, unknown_name
from ..model.queryable import Queryable
from ..queries import QueryError, parse

SMILE = ("mouth.smile.onset", "nose.onset", "left_eye.narrow.onset", "right_eye.narrow.onset")
MOST_PARTS = 12
ENDS = ("begin", "end")
_KEYS = ["recording", "begin", "end", "event"]


class Difference(NamedTuple):
    """How long after an end of the `first` part's interval comes an end of the `second`'s."""

    first: str
    second: str
    first_end: str = "begin"
    second_end: str = "begin"

    @property
    def name(self) -> str:
        return f"{self.second}.{self.second_end} - {self.first}.{self.first_end}"


@frozen(eq=False)
class Structure:
    """Each anchor with its partners. `parts` maps names to selectors, the anchor's first.

    `anchors` has `recording`, `begin`, `end` and `event`. `times` is (anchors, parts, 2): each
    begin and end in seconds, or NaN if it was not measured. `absent` is (anchors, parts): true
    where the part was seen, and had no such interval near.
    """

    parts: dict[str, str]
    anchors: pl.DataFrame
    times: Floats
    absent: Bools

    @cached_property
    def differences(self) -> list[Difference]:
        """The first-order structure: four differences for each pair of parts."""
        ends = [("begin", "begin"), ("end", "end"), ("end", "begin"), ("begin", "end")]
        return [Difference(*pair, *each) for pair in combinations(self.parts, 2) for each in ends]

    def named(self, name: str) -> Difference:
        """The difference spelled as `nose.begin - mouth.begin`, or the other way round."""
        turned = [Difference(b, a, b_end, a_end) for a, b, a_end, b_end in self.differences]
        for each in self.differences + turned:
            if each.name.replace(" ", "") == name.replace(" ", ""):
                return each
        raise unknown_name("difference", name, (each.name for each in self.differences))

    def lags(self, differences: Sequence[Difference]) -> Floats:
        """(anchors, differences), in seconds: a sample of the distribution H(r1, r2, ...)."""

        def time(part: str, end: str) -> Floats:
            return self.times[:, list(self.parts).index(part), ENDS.index(end)]

        lags = [time(b, b_end) - time(a, a_end) for a, b, a_end, b_end in differences]
        return np.column_stack(lags).round(6)

    def wide(self, differences: Sequence[Difference]) -> pl.DataFrame:
        """`anchors`, with a column for each difference."""
        columns = zip(differences, self.lags(differences).T, strict=True)
        named = {each.name: pl.Series(lags, nan_to_null=True) for each, lags in columns}
        return self.anchors.with_columns(**named)

    def tidy(self) -> pl.DataFrame:
        """A row for each anchor and difference, whose `lag` is empty if it was not measured."""
        kinds = pl.DataFrame([(*each, each.name) for each in self.differences], orient="row")
        kinds.columns = [*Difference._fields, "difference"]
        rows = self.anchors.join(kinds, how="cross", maintain_order="left_right")
        return rows.with_columns(lag=pl.Series(self.lags(self.differences).ravel()).fill_nan(None))

    def only(self, anchors: pl.DataFrame) -> "Structure":
        """Some of the anchors, with any further columns. Their `row` says which they are."""
        rows = anchors["row"].to_numpy()
        times, absent = self.times[rows], self.absent[rows]
        return evolve(self, anchors=anchors.drop("row"), times=times, absent=absent)


def differences(
    scores: Queryable, parts: Sequence[str] = SMILE, within: float = 1.0
) -> pl.DataFrame:
    """The paper's differences around each interval of the first part, as a tidy table.

    Its columns: the anchor's `recording`, `begin`, `end` and `event`; `first`, `second`,
    `first_end`, `second_end`; `difference`, such as `nose.begin - mouth.begin`; and `lag`.
    """
    return combine(scores, parts, within).tidy()


def combine(scores: Queryable, parts: Sequence[str] = SMILE, within: float = 1.0) -> Structure:
    """Give each interval of the first selector the nearest of each other, by equation 3.

    There is none where the least distance is more than `within` seconds.
    """
    if not 2 <= len(parts) <= MOST_PARTS or len(set(parts)) < len(parts):
        raise FacialScoreError(
            f"Name from 2 to {MOST_PARTS} different parts, such as mouth.smile and head.nod."
        )
    if not 0 < within <= 3600:
        raise FacialScoreError(f"`within` lies above 0 and up to 3600 seconds, not {within}.")
    names, find = _names(parts), f"find a = {parts[0]}"
    own = _matches(scores, find).unique(_KEYS, keep="first", maintain_order=True)
    anchors, times, absent = own.select(_KEYS), [_measured(own)], [np.zeros(len(own), bool)]
    # One query for each partner, so that a part that was not seen costs the others nothing.
    for part in parts[1:]:
        choice = f"optional b = {part} nearest a within {within:f}s"
        found = _matches(scores, f"{find}, {choice}")
        decided = found.filter(variable="a").select("match", *_KEYS)
        decided = decided.unique(_KEYS, keep="first")
        matched = anchors.join(decided, _KEYS, "left", nulls_equal=True, maintain_order="left")
        partners = matched.select("match").join(
            found.filter(variable="b"), "match", "left", maintain_order="left"
        )
        times.append(_measured(partners))
        absent.append((partners["match"].is_not_null() & partners["begin"].is_null()).to_numpy())
    return Structure(
        dict(zip(names, parts, strict=True)), anchors, np.stack(times, 1), np.stack(absent, 1)
    )


def _matches(scores: Queryable, query: str) -> pl.DataFrame:
    try:
        return scores.ask(query).matches()
    except QueryError as error:  # without the query, which the user did not write
        raise FacialScoreError(error.reason) from None


def _measured(intervals: pl.DataFrame) -> Floats:
    ends = (
        pl.when(pl.col(f"{end}_status").fill_null("measured") == "measured").then(end)
        for end in ENDS
    )
    return intervals.select(ends).to_numpy()


def _names(parts: Sequence[str]) -> list[str]:
    """A part is called by its tier, or in full where two share one."""
    selectors = []
    for part in parts:
        try:
            query = parse(f"find a = {part}\n, b = x")
        except QueryError:
            query = None
        if not query or len(query.bindings) != 2 or query.bindings[0].choice:
            raise FacialScoreError(
                f"{part!r} names no intervals. Write TIER, TIER.LABEL or TIER.LABEL.PHASE, with "
                'quotes around any name that is not one word: "eye brows".raised.'
            )
        selectors.append([word.value for word in query.bindings[0].selector])
    tiers = [each[0] for each in selectors]
    return [each[0] if tiers.count(each[0]) == 1 else ".".join(each) for each in selectors]
