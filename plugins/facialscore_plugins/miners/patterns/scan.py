"""Finds the tightest window of lags between each two kinds of point, and tests it.

A window is chosen to look good, so the whole search is repeated on circularly shifted tiers, and
a window competes with the best that chance gave.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from facialscore import Bools, FacialScoreError, Floats, Ints, progress

from . import PatternOptions
from .clock import Clock

_MOST_LAGS = 20_000_000
_BLUR = 0.03  # seconds added to each window's width: no end is known better than a frame
_TICKS = 1e4  # a second


class Points(NamedTuple):
    """Begins and ends in order of time, each with the number of its kind, piece and tier."""

    time: Floats
    kind: Ints
    piece: Ints
    tier: Ints


class Link(NamedTuple):
    """Points of the `target` kind follow those of the `source` kind by `low` to `high` seconds.

    `score` is the log likelihood ratio of the `pairs` in that window against those by `chance`.
    """

    source: int
    target: int
    low: float
    high: float
    pairs: float
    chance: float
    score: float
    q: float


class Scan:
    """`allowed` is (source kinds, target kinds): the links to look at."""

    def __init__(
        self,
        sources: Points,
        targets: Points,
        allowed: Bools,
        clock: Clock,
        options: PatternOptions,
    ) -> None:
        self.sources, self.targets, self.clock, self.options = sources, targets, clock, options
        self.reach = options.reach
        self.source, self.target = np.nonzero(allowed)
        self.stride = int(2 * self.reach * _TICKS) + 2
        numbers = np.where(allowed, np.cumsum(allowed).reshape(allowed.shape) - 1, -1)
        narrow = allowed.sum() * self.stride < 2**31  # such keys are sorted twice as fast
        self.bases = (numbers * self.stride).astype(np.int32 if narrow else np.int64)
        counts = [np.zeros((len(clock.lengths), kinds)) for kinds in allowed.shape]
        for table, points in zip(counts, (sources, targets), strict=True):
            np.add.at(table, (points.piece, points.kind), 1)
        # Pairs by chance in a second of lags. Two kinds that share no piece still meet at its edge.
        overall = np.outer(counts[0].sum(0), counts[1].sum(0)) / clock.lengths.sum()
        self.rates = np.maximum(counts[0].T / clock.lengths @ counts[1], overall)[allowed]

    def links(self) -> list[Link]:
        """Those that pass Benjamini and Hochberg's rule, and that beat their own shifts too."""
        observed = self._lags(self.targets.time)
        scores = self._scores(observed)
        tested = np.flatnonzero(scores)
        if not len(tested):
            return []
        order = tested[np.argsort(-scores[tested], kind="stable")]
        fdr = self.options.fdr
        shifts, rng = round(2 / fdr) - 1, np.random.default_rng(0)
        pooled, own = np.ones(len(order)), np.ones(len(order))
        with progress("Shifting tiers", shifts) as advance:
            for _ in range(shifts):
                chance = self._scores(self._lags(self._shifted(rng)))
                own += chance[order] >= scores[order]
                pooled += np.searchsorted(np.sort(-chance[chance > 0]), -scores[order], "right")
                advance(1)
        false_share = np.minimum.accumulate((pooled / np.arange(1, len(order) + 1))[::-1])[::-1]
        q = np.maximum(false_share, own) / (shifts + 1)
        passed = zip(order[q <= fdr], q[q <= fdr], strict=True)
        return [self._link(number, observed, q) for number, q in passed]

    def _shifted(self, rng: np.random.Generator) -> Floats:
        """Each tier of each piece turns by an amount of its own."""
        time, _, piece, tier = self.targets
        start, length = self.clock.starts[piece], self.clock.lengths[piece]
        turns = rng.random((len(self.clock.starts), tier.max() + 1))[piece, tier]
        return start + (time - start + turns * length) % length

    def _lags(self, times: Floats) -> Ints:
        """A key for each pair within reach, in order: link * `stride` + lag in ticks."""
        order = np.argsort(times)
        times, kinds, origins = times[order], self.targets.kind[order], self.sources.time
        first = np.searchsorted(times, origins - self.reach)
        counts = np.searchsorted(times, origins + self.reach) - first
        if counts.sum() > _MOST_LAGS:
            raise FacialScoreError(
                f"More than {_MOST_LAGS:,} lags lie within reach. Search fewer recordings, or "
                "set the options `tiers` or `reach`."
            )
        near = np.arange(counts.sum()) + np.repeat(first - np.cumsum(counts) + counts, counts)
        rows = np.repeat(self.sources.kind * self.bases.shape[1], counts)
        keys = self.bases.take(rows + kinds.take(near))
        lags = times.take(near) - np.repeat(origins - self.reach, counts)
        keys += (lags * _TICKS).astype(keys.dtype)
        return np.sort(keys.compress(keys >= 0))

    def _scores(self, keys: Ints) -> Floats:
        """Each link's best score, over windows of a ladder of sizes."""
        best, size = np.zeros(len(self.rates)), self.options.fewest
        bounds = keys.searchsorted(np.arange(len(best) + 1, dtype=keys.dtype) * self.stride)
        links, totals = np.arange(len(best)), np.diff(bounds)
        hopeful, widths = totals >= size, np.empty_like(keys)
        while hopeful.any():
            if 2 * totals[hopeful].sum() < len(keys):
                keys = keys[hopeful.repeat(totals)]
                links, totals, hopeful = links[hopeful], totals[hopeful], hopeful[hopeful]
            np.subtract(keys[size - 1 :], keys[: 1 - size], out=widths[: len(keys) + 1 - size])
            ends = np.cumsum(totals)[hopeful]
            spans = np.column_stack([ends - totals[hopeful], ends + 1 - size]).ravel()
            least = np.minimum.reduceat(widths[: spans[-1]], spans[:-1])[::2] / _TICKS
            own = links[hopeful]
            best[own] = np.maximum(best[own], self._score(own, size, least))
            size = max(size + 1, round(1.4 * size))
            hopeful[hopeful] = (least <= self.options.widest) & (totals[hopeful] >= size)
        return best

    def _link(self, number: int, keys: Ints, q: float) -> Link:
        """The best window of any size."""
        own = keys[
            slice(*keys.searchsorted(self.stride * np.array([number, number + 1], keys.dtype)))
        ]
        lags = own % self.stride / _TICKS - self.reach
        sizes = np.unique(np.geomspace(self.options.fewest, len(lags), 300).round().astype(int))
        firsts = np.array([np.argmin(lags[size - 1 :] - lags[: 1 - size]) for size in sizes])
        lows, highs = lags[firsts], lags[firsts + sizes - 1]
        chances = self.rates[number] * (highs - lows + _BLUR)
        scores = self._score(number, sizes, highs - lows)
        found = np.stack([lows, highs, sizes, chances, scores])[:, scores.argmax()]
        return Link._make([int(self.source[number]), int(self.target[number]), *found.tolist(), q])

    def _score(self, links: int | Ints, count: int | Ints, width: Floats) -> Floats:
        """Poisson's log likelihood ratio; zero if too wide, or under twice what chance gives."""
        chance = self.rates[links] * (width + _BLUR)
        tight = (count >= 2 * chance) & (width <= self.options.widest)
        return np.where(tight, count * np.log(count / chance) - count + chance, 0)


def points(ends: pl.DataFrame, clock: Clock) -> Points:
    """Of intervals with `number` and `tier_number`. Begins have kind 2 * number, ends the next."""
    owners, tiers = np.tile(clock.owners(ends["recording"]), 2), np.tile(ends["tier_number"], 2)
    sides = [
        ends.select(pl.when(pl.col(f"{end}_status") == "measured").then(end)).to_numpy()[:, 0]
        for end in ("begin", "end")
    ]
    times = clock.read(owners, np.concatenate(sides))
    kinds = np.concatenate([2 * ends["number"].to_numpy() + side for side in (0, 1)])
    order = np.argsort(times)[: np.isfinite(times).sum()]
    pieces = np.searchsorted(clock.starts, times[order] + 1e-6).clip(1) - 1
    return Points(times[order], kinds[order].astype(np.int64), pieces, tiers[order])
