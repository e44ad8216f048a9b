"""Carries out a plan: extends partial matches one variable at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...arrays import Bools, Floats, Ints
from ..data.sorting import sorting
from ..language import syntax as s
from .choices import Chooser
from .evaluator import Evaluator, Truth
from .linear import Limit
from .matches import Matches
from .planner import Step, plan
from .setting import Setting, in_blocks
from .sweep import Index, Window


class Search:
    """The plan of one query and of each `exists` in it, and the means to run them."""

    def __init__(self, query: s.Checked, setting: Setting) -> None:
        self.query, self.setting = query, setting
        self.evaluator = Evaluator(setting, self._exists)
        self.steps = plan(query.variables, query.conditions, setting)
        self.subplans = {
            node: plan(node.variables, node.conditions, setting, _outer(node))
            for node in query.walk()
            if isinstance(node, s.Exists)
        }
        self._chosen: dict[Step, Ints] = {}
        self._indexes: dict[Step, tuple[Index, Bools | None]] = {}

    def run(self) -> tuple[Matches, int]:
        """The matches, in order of each variable in turn, and how many rows were lost to doubt."""
        for steps in reversed(self.subplans.values()):
            for step in steps:
                self._prepare(step, unseen=True)
        first, *rest = self.steps
        for step in rest:
            self._prepare(step, unseen=step.variable.optional)

        def start(block: slice) -> Matches:
            entries = np.arange(block.start, block.stop)
            rows = Matches(first.variable.selection.recording[block], {first.variable: entries})
            return self._kept(rows, first.conditions)[1]

        def match(block: slice) -> tuple[list[Matches], int]:
            lost: list[int] = []
            found = list(self._extend(start(block), rest, lost))
            return found, sum(lost)

        size = 0 if first.impossible else first.variable.selection.size
        if rest and rest[0] in self._indexes and not rest[0].window:  # refuse it before it is begun
            index, _ = self._indexes[rest[0]]
            self.setting.check_pairs(index.count(start(slice(0, size)).recording))
        blocks = in_blocks(match, size)
        matches = Matches.joined(
            [part for found, _ in blocks for part in found], self.query.variables
        )
        return _ordered(matches), sum(lost for _, lost in blocks)

    def _prepare(self, step: Step, unseen: bool) -> None:
        """With `unseen`, the step also finds the unknown stretches that could hide an interval."""
        variable, selection = step.variable, step.variable.selection
        if (choice := variable.choice) and isinstance(choice.anchor, s.Variable):
            chooser = Chooser(choice, choice.anchor.selection, selection, self.setting)
            self._chosen[step] = chooser.choose()
            return
        size = selection.anything if unseen else selection.size
        kept = sure = None
        if step.narrowing or size > selection.size:
            rows = Matches.of(variable, np.arange(size))
            truth = self.evaluator.truth(s.And(step.narrowing), rows)
            sure, kept = (np.pad(each, (0, selection.anything - size)) for each in truth)
            sure[selection.size :] = False
        by_end = any(
            limit.terms.get(s.Point(variable, "end", kind=s.Kind.TIME)) for limit in step.window
        )
        self._indexes[step] = Index.of(selection, kept, by_end), sure

    def _extend(self, rows: Matches, steps: Sequence[Step], lost: list[int]) -> Iterator[Matches]:
        if not steps or steps[0].variable.optional:
            rows = _without(rows, rows.sure, lost)
        if not len(rows):
            return
        if not steps:
            self.setting.count_rows(len(rows))
            yield rows
            return
        step = steps[0]
        if step.variable.optional:
            for part in self._optionally(rows, step, lost):
                yield from self._extend(self._kept(part, step.afterwards)[1], steps[1:], lost)
            return
        for _, part in self._pairs(rows, step):
            if step.variable.choice:
                part = _without(part, ~part.stand_ins(step.variable), lost)
            yield from self._extend(part, steps[1:], lost)

    def _optionally(self, rows: Matches, step: Step, lost: list[int]) -> Iterator[Matches]:
        """A row is said to have found nothing only if nothing can have been missed."""
        seen, possible = np.zeros((2, len(rows)), bool)
        for owners, part in self._pairs(rows, step):
            real = ~part.stand_ins(step.variable)
            possible[owners], seen[owners[real]] = True, True
            part = part.take(np.flatnonzero(real))
            yield _without(part, part.sure, lost)
        lost.append(int((possible & ~seen).sum()))
        alone = rows.take(np.flatnonzero(~possible))
        yield alone.binding(step.variable, np.full(len(alone), step.variable.selection.nothing))

    def _exists(self, node: s.Exists, rows: Matches) -> Truth:
        outer = Matches(rows.recording, {each: rows.bound[each] for each in s.variables_in(node)})
        return self._any(outer, self.subplans[node])

    def _any(self, rows: Matches, steps: Sequence[Step]) -> Truth:
        if not steps:
            return Truth(rows.certain, np.ones(len(rows), bool))
        sure, possible = np.zeros((2, len(rows)), bool)
        for owners, part in self._pairs(rows, steps[0], sure):
            found = self._any(part, steps[1:])
            sure[owners[found.sure]] = possible[owners[found.possible]] = True
        return Truth(sure, possible)

    def _pairs(
        self, rows: Matches, step: Step, settled: Bools | None = None
    ) -> Iterator[tuple[Ints, Matches]]:
        """Chunks of rows with one more variable bound, and which of `rows` each came from."""
        if step.impossible:
            return
        variable, selection = step.variable, step.variable.selection
        if (choice := variable.choice) and isinstance(choice.anchor, s.Variable):
            chosen = self._chosen[step].take(rows.bound[choice.anchor])
            found = np.flatnonzero(chosen != selection.nothing)
            chunks: Iterator[tuple[Ints, Ints]] = iter([(found, chosen[found])])
            sure = None
        else:
            index, sure = self._indexes[step]
            chunks = index.pairs(
                rows.recording, _window(step, rows, self.evaluator), self.setting, settled
            )
        for owners, entries in chunks:
            for rival in step.rivals:
                other = ~selection.same(entries, rival.selection, rows.bound[rival].take(owners))
                owners, entries = owners[other], entries[other]
            part = rows.take(owners).binding(variable, entries)
            part.doubt_unless(entries < selection.size if sure is None else sure.take(entries))
            kept, part = self._kept(part, step.conditions)
            yield owners[kept], part

    def _kept(self, rows: Matches, conditions: Sequence[s.Node]) -> tuple[Ints, Matches]:
        """The rows where all conditions may hold, and their numbers. `exists` is tested last."""
        numbers = np.arange(len(rows))
        for condition in sorted(conditions, key=lambda each: each.has(s.Exists)):
            sure, possible = self.evaluator.truth(condition, rows)
            if sure is not possible:
                rows.doubt_unless(sure | ~possible)
            if not possible.all():
                kept = np.flatnonzero(possible)
                numbers, rows = numbers.take(kept), rows.take(kept)
        return numbers, rows


def _outer(node: s.Exists) -> list[s.Variable]:
    return sorted(s.variables_in(node), key=lambda each: each.name)


def _without(rows: Matches, sure: Bools | None, lost: list[int]) -> Matches:
    """Take out the rows that are not sure, and count them."""
    if sure is None or sure.all():
        return rows
    lost.append(len(rows) - int(sure.sum()))
    return rows.take(np.flatnonzero(sure))


def _window(step: Step, rows: Matches, evaluator: Evaluator) -> Window:
    sides: dict[str, Floats] = {}
    for limit in step.window:
        side, time = _side(limit, step.variable, rows, evaluator)
        tighter = np.minimum if side == "latest_begin" else np.maximum
        sides[side] = tighter(sides[side], time) if side in sides else time
    return Window(**sides)


def _side(
    limit: Limit, variable: s.Variable, rows: Matches, evaluator: Evaluator
) -> tuple[str, Floats]:
    """Solve a limit for the variable's end, taking the other ends at their most lenient."""
    own, scale = next(each for each in limit.terms.items() if each[0].variable == variable)
    time: Any = limit.most / scale
    for point, factor in limit.terms.items():
        if point != own:
            amount = evaluator.amount(point, rows)
            lenient = amount.low if factor > 0 else amount.high
            time = time + (lenient if factor == -scale else lenient * (-factor / scale))
    time = time if np.ndim(time) else np.full(len(rows), time)
    if any(point.variable.optional for point in limit.terms if point != own):
        time[np.isnan(time)] = -np.inf * scale  # nothing stands in a relation to nothing
    return "latest_begin" if scale > 0 else f"earliest_{own.name}", time


def _ordered(matches: Matches) -> Matches:
    tied = np.ones(max(len(matches) - 1, 0), bool)
    for entries in matches.bound.values():
        if (tied & (entries[1:] < entries[:-1])).any():
            return matches.take(sorting(list(matches.bound.values())))
        tied &= entries[1:] == entries[:-1]
    return matches
