"""Matches, whole or partial: for each row, the interval that each variable binds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import define, field

from ...arrays import Bools, Floats, Ints
from ..data.amounts import Amount
from ..language.syntax import Node, Variable


@define(eq=False)
class Matches:
    """`bound` holds entries of each variable's selection. A row that is not `sure` hangs on a
    cut end or an unknown stretch; None means that all are sure. `known` keeps evaluated nodes.
    """

    recording: Ints
    bound: dict[Variable, Ints] = field(factory=dict)
    sure: Bools | None = None
    known: dict[Node, Any] = field(factory=dict)

    @classmethod
    def of(cls, variable: Variable, rows: Ints) -> "Matches":
        return cls(variable.selection.recording[rows], {variable: rows})

    @classmethod
    def joined(cls, parts: Sequence["Matches"], variables: Sequence[Variable]) -> "Matches":
        def join(arrays: list[Ints]) -> Ints:
            return np.concatenate(arrays) if arrays else np.empty(0, int)

        bound = {each: join([part.bound[each] for part in parts]) for each in variables}
        return cls(join([part.recording for part in parts]), bound)

    def __len__(self) -> int:
        return len(self.recording)

    @property
    def certain(self) -> Bools:
        return np.ones(len(self), bool) if self.sure is None else self.sure

    def take(self, rows: Ints) -> "Matches":
        bound = {variable: each.take(rows) for variable, each in self.bound.items()}
        sure = None if self.sure is None else self.sure.take(rows)
        return Matches(self.recording.take(rows), bound, sure)

    def binding(self, variable: Variable, rows: Ints) -> "Matches":
        return Matches(self.recording, self.bound | {variable: rows}, self.sure)

    def doubt_unless(self, sure: Bools) -> None:
        if not sure.all():
            self.sure = self.certain & sure

    def each(self, by_recording: Floats) -> Any:
        """For each row its recording's value, or the one value that all recordings have."""
        if len(by_recording) and (by_recording == by_recording[0]).all():
            return by_recording[0]
        return by_recording.take(self.recording)

    def stand_ins(self, variable: Variable) -> Bools:
        """The rows where a variable stands for an interval that was not seen."""
        rows = self.bound[variable]
        return (rows >= variable.selection.size) & (rows != variable.selection.nothing)

    def point(self, variable: Variable, name: str) -> Amount:
        rows = self.bound[variable]
        amount = variable.selection.point(name).take(rows)
        if variable.choice and (free := rows == variable.selection.anything).any():
            unlimited = (np.nan, -np.inf, np.inf)
            return Amount(*(np.where(free, *each) for each in zip(unlimited, amount, strict=True)))
        return amount
