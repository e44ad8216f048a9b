"""`nearest`, `next` and `previous`: the interval that each interval of an anchor chooses.

The distance for `nearest` is equation 3 of Nishiyama et al. (2005), |b - b'| + |e - e'|.
"""

from functools import reduce

import numpy as np
from attrs import evolve

from ...arrays import Bools, Floats, Ints
from ..data.amounts import Amount
from ..data.selection import Selection
from ..language.syntax import Choice
from .setting import Setting, in_blocks
from .sweep import Index, Window


class Chooser:
    def __init__(
        self, choice: Choice, anchors: Selection, own: Selection, setting: Setting
    ) -> None:
        self.choice, self.anchors, self.own, self.setting = choice, anchors, own, setting
        within = choice.within
        self.within = setting.reach(within) if within else np.full(len(setting.frame), np.inf)

    def choose(self) -> Ints:
        """For each entry of the anchors, the entry chosen: an interval, anything or nothing."""
        anchors, own = self.anchors, self.own
        chosen = np.full(anchors.nothing + 1, own.nothing)
        chosen[anchors.size : anchors.nothing] = own.anything
        if self.choice.one_to_one:
            self._pair_off(chosen)
        elif own.size:
            index = self._index(None)
            in_blocks(lambda block: self._closest(block, index, chosen), anchors.size)
        ends = (each.point(end) for each in (anchors, own) for end in self.choice.by)
        if not all(each.exact for each in ends):
            contested = self._contested(chosen) if self.choice.one_to_one else chosen[:0]
            self._doubt_all(chosen)
            chosen[contested] = own.anything
        return chosen

    def _contested(self, chosen: Ints) -> Ints:
        """The anchors whose partner another anchor, not measured, could have taken."""
        paired = np.flatnonzero(chosen < self.own.size)
        partners = np.full(self.own.nothing + 1, self.anchors.nothing)
        partners[chosen[paired]] = paired
        rule = {"next": "previous", "previous": "next"}.get(self.choice.rule, "nearest")
        Chooser(evolve(self.choice, rule=rule), self.own, self.anchors, self.setting)._doubt_all(
            partners
        )
        return paired[partners[chosen[paired]] == self.anchors.anything]

    def _doubt_all(self, chosen: Ints) -> None:
        index = self._index(np.ones(self.own.anything, bool))
        in_blocks(lambda block: self._doubt(block, index, chosen), self.anchors.size)

    def _index(self, kept: Bools | None) -> Index:
        return Index.of(self.own, kept, by_end=self.choice.by == ("end",))

    def _closest(self, block: slice, index: Index, chosen: Ints) -> None:
        """Any neighbour's distance limits how far off the closest can be."""
        anchors, own = np.arange(block.start, block.stop), self.own
        recording, begin = self.anchors.recording[block], self.anchors.stated("begin")[block]
        radius = self.within.take(recording)
        after = 2 if own.tier == self.anchors.tier else 1  # one may be the anchor itself
        for neighbour in index.neighbours(recording, begin + (self.choice.rule == "next"), after):
            distance = self._stated_distance(anchors, neighbour)
            np.fmin(radius, distance, out=radius, where=own.recording.take(neighbour) == recording)
        rows, entries, distances = self._near(anchors, radius, index)
        np.minimum.at(radius, rows, distances)
        best = distances == radius[rows]
        np.minimum.at(chosen[block], rows[best], entries[best])

    def _pair_off(self, chosen: Ints) -> None:
        """The closest pair first, then the closest of those left, over ever greater distances."""
        free = np.arange(self.own.anything) < self.own.size
        anchors = np.arange(self.anchors.size)
        times = [each.stated(end) for each in (self.anchors, self.own) for end in self.choice.by]
        farthest = 4 * max(np.fmax.reduce(np.abs(each), initial=0) for each in times)
        radius = 5e4
        while len(anchors):
            limit = self.within.take(self.anchors.recording[anchors])
            rows, entries, distances = self._near(
                anchors, limit.clip(None, radius), self._index(free)
            )
            order = np.lexsort((entries, rows, distances))
            pairs: dict[int, int] = {}
            taken = set()
            for anchor, entry in zip(
                anchors[rows[order]].tolist(), entries[order].tolist(), strict=True
            ):
                if anchor not in pairs and entry not in taken:
                    pairs[anchor] = entry
                    taken.add(entry)
            chosen[list(pairs)] = list(pairs.values())
            free[list(taken)] = False
            anchors = anchors[
                (chosen[anchors] == self.own.nothing) & (radius < limit.clip(None, farthest))
            ]
            radius *= 4

    def _near(self, anchors: Ints, radius: Floats, index: Index) -> tuple[Ints, Ints, Floats]:
        """Every (row of `anchors`, entry, distance) within that row's radius."""
        time = Amount.of(self.anchors.stated(self.choice.by[0])[anchors])
        found = [(anchors[:0], anchors[:0], radius[:0])]
        for rows, entries in index.pairs(
            self.anchors.recording[anchors], self._window(time, radius), self.setting
        ):
            distances = self._stated_distance(anchors[rows], entries)
            near = np.flatnonzero(distances <= radius[rows])
            found.append((rows[near], entries[near], distances[near]))
        rows, entries, distances = map(np.concatenate, zip(*found, strict=True))
        return rows, entries, distances

    def _doubt(self, block: slice, index: Index, chosen: Ints) -> None:
        """A choice is in doubt if what was not measured could have made it another."""
        anchors, picked = np.arange(block.start, block.stop), chosen[block]
        recording = self.anchors.recording[block]
        within, none = self.within.take(recording), picked == self.own.nothing
        distance = self._distance(anchors, picked)
        doubtful = (distance.high > within) | (self._directed & (distance.low <= 0))
        radius = np.where(none, within + 0.5, distance.high)
        loose, begin = distance.low < distance.high, self.own.point("begin")
        time = self.anchors.point(self.choice.by[0]).take(anchors)
        for rows, entries in index.pairs(
            recording, self._window(time, radius), self.setting, doubtful
        ):
            rival = self._distance(anchors[rows], entries)
            wins_tie = begin.low[entries] <= begin.high[picked[rows]]
            closer = (rival.low < radius[rows]) | ((rival.low == radius[rows]) & wins_tie)
            closer &= entries != picked[rows]
            closer &= (rival.high > 0) | (not self._directed)
            closer &= (rival.low < rival.high) | loose[rows] | (entries >= self.own.size)
            doubtful[rows[closer & ~self._same(anchors[rows], entries)]] = True
        picked[doubtful] = self.own.anything

    @property
    def _directed(self) -> bool:
        return self.choice.rule != "nearest"

    def _window(self, time: Amount, radius: Floats) -> Window:
        earliest = time.low - (0 if self.choice.rule == "next" else radius)
        latest = time.high + (0 if self.choice.rule == "previous" else radius)
        if self.choice.by == ("end",):
            return Window(None, latest, earliest)
        return Window(earliest, latest)

    def _distance(self, anchors: Ints, entries: Ints, stated: bool = False) -> Amount:
        def time(selection: Selection, end: str, rows: Ints) -> Amount:
            return (Amount.of(selection.stated(end)) if stated else selection.point(end)).take(rows)

        sides = (self.own, entries), (self.anchors, anchors)
        (later, late), (earlier, early) = sides[::-1] if self.choice.rule == "previous" else sides
        gaps = [time(later, end, late).minus(time(earlier, end, early)) for end in self.choice.by]
        return gaps[0] if self._directed else reduce(Amount.plus, map(Amount.absolute, gaps))

    def _stated_distance(self, anchors: Ints, entries: Ints) -> Floats:
        """NaN for an interval that cannot be chosen."""
        distances = self._distance(anchors, entries, stated=True).value
        distances[self._same(anchors, entries) | (self._directed & (distances <= 0))] = np.nan
        return distances

    def _same(self, anchors: Ints, entries: Ints) -> Bools:
        if self.own.tier != self.anchors.tier:
            return np.zeros(len(anchors), bool)
        return self.own.same(entries, self.anchors, anchors)
