"""A study as a list of tasks, one for each input, and what becomes of each."""

import os
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from attrs import evolve, field, frozen

from ..errors import FacialScoreError, suggest
from ..files import SCORE_SUFFIX, StrPath
from ..pipeline.recipe import Recipe, parse_span
from .inputs import Input, find_inputs
from .metadata import describe, plain_facts, read_rows

if TYPE_CHECKING:
    from ..model.score import Score


@frozen
class Task:
    """`lender` is the recording that gives its neutral, and it `lends` if it gives another's."""

    input: Input
    recipe: Recipe
    metadata: dict[str, Any] = field(factory=dict)
    lender: str | None = None
    lends: bool = False
    folder: Path | None = None  # where its score and its track are kept
    again: bool = False

    def file(self, suffix: str) -> Path | None:
        return self.folder and self.folder / f"{self.input.name}{suffix}"


class Outcome(NamedTuple):
    """A `kept` result was up to date, and a `stray` is no recording. A failure's `value` is why."""

    status: Literal["done", "kept", "stray", "failed"]
    value: Any = None
    neutral: "Score | None" = None
    warnings: tuple[str, ...] = ()


class Plan(NamedTuple):
    tasks: list[Task]
    strays: list[Path]
    files: list[Path]  # all that is read, which no output may replace


def plan(
    sources: Iterable[StrPath],
    recipe: Recipe,
    metadata: Any = None,
    folder: Path | None = None,
    again: bool = False,
    whole_study: bool = True,
) -> Plan:
    """`metadata` is a table with a row for each recording, or a mapping that holds for all."""
    table = Path(metadata) if isinstance(metadata, str | os.PathLike) else None
    others = [*recipe.files, *([table] if table else [])]
    inputs, strays = find_inputs(sources, recipe, others, folder)
    if metadata is None or isinstance(metadata, Mapping) or not inputs:
        tasks = [Task(each, recipe, plain_facts(metadata)) for each in inputs]
    else:
        rows = describe(read_rows(table or metadata), inputs, whole_study)
        names, beside = {each.name for each in inputs}, table.parent if table else Path()
        tasks = [Task(each, recipe, rows.get(each.name, {}), folder=folder) for each in inputs]
        tasks = [_with_neutral(task, names, beside) for task in tasks]
    lenders = {task.input.name: [task.lender] for task in tasks if task.lender}
    try:
        TopologicalSorter(lenders).prepare()
    except CycleError as error:
        raise FacialScoreError(
            f"Recordings take their neutrals from each other: {', '.join(error.args[1][1:])}. "
            "Let one of them name itself, or a span."
        ) from None
    lending = {task.lender for task in tasks}
    tasks = [evolve(t, lends=t.input.name in lending, folder=folder, again=again) for t in tasks]
    return Plan(tasks, strays, [*others, *(each.path for each in inputs)])


def _with_neutral(task: Task, names: set[str], beside: Path) -> Task:
    """Its row's `neutral` is an input, a span, a score `beside` the table, or one made before."""
    name = task.input.name
    neutral = task.metadata.pop("neutral", name)
    if neutral in names:
        return evolve(task, lender=None if neutral == name else neutral)
    if (span := parse_span(neutral)) and span[0] < span[1]:
        return evolve(task, recipe=evolve(task.recipe, neutral=span))
    for file in (beside / neutral, task.folder and task.folder / f"{neutral}{SCORE_SUFFIX}"):
        if file and file.suffix == ".json" and file.is_file():
            return evolve(task, recipe=evolve(task.recipe, neutral=file))
    raise FacialScoreError(
        f"The neutral of {name} is {neutral!r}, which is not among the inputs, and is no "
        f"score file and no span of seconds such as 0-1.5. {suggest(neutral, names)}"
    )
