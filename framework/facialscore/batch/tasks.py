"""A study as a list of tasks, one for each input, and what becomes of each."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from attrs import evolve, frozen

from ..errors import FacialScoreError, suggest
from ..files import SCORE_SUFFIX, StrPath, path_of
from ..pipeline.recipe import Recipe, parse_span
from .inputs import Input, find_inputs
from .metadata import Row, describe, plain_facts, read_rows

if TYPE_CHECKING:
    from ..model.score import Score


@frozen
class Task:
    """`lender` is the recording that gives its neutral, and it `lends` if it gives another's."""

    input: Input
    recipe: Recipe
    metadata: Row
    folder: Path | None  # where its score and its track are kept
    again: bool
    lender: str | None = None
    lends: bool = False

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
    undescribed: set[str]  # the recordings that a table of metadata leaves out


def plan(
    sources: Iterable[StrPath],
    recipe: Recipe,
    metadata: Any = None,
    folder: Path | None = None,
    *,
    facts: Row | None = None,
    again: bool = False,
    whole_study: bool = True,
) -> Plan:
    """`metadata` is a table with a row for each recording, or a mapping that holds for all.

    `facts` hold for all in either case.
    """
    table = path_of(metadata)
    others = recipe.files_with(table)
    inputs, strays = find_inputs(sources, recipe, others, folder)
    names, neutrals = {each.name for each in inputs}, dict[str, str]()
    if metadata is None or isinstance(metadata, Mapping) or not inputs:
        rows = dict.fromkeys(names, plain_facts(metadata) if inputs else {})
    else:
        rows, neutrals = describe(read_rows(table or metadata), inputs, whole_study)
    tasks = []
    for each in inputs:
        task = Task(each, recipe, rows.get(each.name, {}) | (facts or {}), folder, again)
        if neutral := neutrals.get(each.name):
            task = _with_neutral(task, neutral, names, table.parent if table else Path())
        tasks.append(task)
    read = [*others, *(each.path for each in inputs)]
    return Plan(_with_lenders_marked(tasks), strays, read, names - rows.keys())


def _with_neutral(task: Task, neutral: str, names: set[str], beside: Path) -> Task:
    """A `neutral` is an input, a span, a score `beside` the table, or one made before."""
    name = task.input.name
    if neutral in names:
        return evolve(task, lender=None if neutral == name else neutral)
    if (span := parse_span(neutral)) and span[0] < span[1]:
        return evolve(task, recipe=evolve(task.recipe, neutral=span))
    for file in (beside / neutral, task.folder and task.folder / f"{neutral}{SCORE_SUFFIX}"):
        if file and file.suffix == ".json" and file.is_file():
            return evolve(task, recipe=evolve(task.recipe, neutral=file))
    raise FacialScoreError(
        f"The neutral of {name} is {neutral!r}, which is not among the inputs or their scores, and "
        f"is no score file and no span of seconds such as 0-1.5. {suggest(neutral, names)}"
    )


def _with_lenders_marked(tasks: list[Task]) -> list[Task]:
    lenders = {task.input.name: [task.lender] for task in tasks if task.lender}
    try:
        TopologicalSorter(lenders).prepare()
    except CycleError as error:
        raise FacialScoreError(
            f"Recordings take their neutrals from each other: {', '.join(error.args[1][1:])}. "
            "Let one of them name itself, or a span."
        ) from None
    lending = {task.lender for task in tasks}
    return [evolve(task, lends=task.input.name in lending) for task in tasks]
