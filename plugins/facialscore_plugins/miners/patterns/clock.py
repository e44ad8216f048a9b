"""The time in which movements could have been seen, around which tiers are shifted.

A stretch where the face was lost, or where nothing at all is annotated, is empty on every tier at
once. Shifting movements into it would make chance look rarer than it is.
"""

import numpy as np
import polars as pl

from facialscore import Floats, Ints, Study

_LONGEST_SILENCE = 2.0  # seconds, or the reach if that is longer
_PIECES = 8  # in a study, if it is long enough
_PIECE = 4, 40  # the least and greatest length of a piece, in reaches


class Clock:
    """Lays the recordings end to end, out of each other's reach, without their dead stretches.

    Long recordings are cut into pieces, with `starts` and `lengths`, that turn separately: one
    turn of the whole would only move a pattern to another lag, where it would rival itself.
    """

    def __init__(self, study: Study, movements: pl.DataFrame, reach: float) -> None:
        self._numbers = {name: number for number, name in enumerate(study.recordings)}
        tiers = [header.tiers.values() for header in study.headers]
        firsts = np.array([header.begin for header in study.headers])
        spans = np.array([header.duration for header in study.headers]) - firsts
        self._offsets = np.cumsum(spans + 1) - spans - firsts
        self._margins = 2 * reach * np.arange(len(study))

        edges = np.column_stack([firsts, firsts + spans]) + self._offsets[:, None]
        busy = self._spans(movements) + np.array([-0.5, 0.5]) * max(_LONGEST_SILENCE, reach)
        lost = self._spans(study.intervals.filter(phase="unknown"))
        busy = np.clip(busy, *edges[self.owners(movements["recording"])].T[..., None])
        self._knots = np.unique(np.concatenate([edges, busy, lost]))
        tracked = np.array([sum(each.tracked for each in own) for own in tiers])
        within = np.searchsorted(edges[:, 0], self._knots, "right").clip(1) - 1
        self._alive = (self._depth(busy) > 0) & (2 * self._depth(lost) <= tracked[within])
        self._elapsed = np.append(0, np.cumsum(np.diff(self._knots) * self._alive[:-1]))

        begins, ends = np.interp(edges, self._knots, self._elapsed).T
        usual = np.clip(self._elapsed[-1] / _PIECES, *np.multiply(_PIECE, reach))
        counts = ((ends - begins) / usual).round().clip(1).astype(int)
        self.lengths = np.repeat((ends - begins).clip(0.001) / counts, counts)
        earlier = np.concatenate([np.arange(count) for count in counts])
        self.starts = np.repeat(begins + self._margins, counts) + earlier * self.lengths

    def owners(self, recordings: pl.Series) -> Ints:
        return recordings.replace_strict(self._numbers, return_dtype=pl.Int64).to_numpy()

    def read(self, owners: Ints, times: Floats) -> Floats:
        """Times of these recordings on this clock; NaN inside a dead stretch."""
        laid = times + self._offsets[owners]
        sides = [np.searchsorted(self._knots, laid + nudge) - 1 for nudge in (-1e-6, 1e-6)]
        read = np.interp(laid, self._knots, self._elapsed) + self._margins[owners]
        return np.where(self._alive[sides].any(0), read, np.nan)

    def _spans(self, rows: pl.DataFrame) -> Floats:
        offsets = self._offsets[self.owners(rows["recording"])]
        return rows.select("begin", "end").to_numpy() + offsets[:, None]

    def _depth(self, spans: Floats) -> Ints:
        """How many spans cover the time after each knot."""
        begun, ended = (np.searchsorted(np.sort(each), self._knots, "right") for each in spans.T)
        return begun - ended
