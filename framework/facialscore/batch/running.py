"""Hands out a study's tasks, and tells the user what becomes of them."""

from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from attrs import define, evolve, field

from ..errors import FacialScoreError, some, warn
from ..terminal import progress
from ..threads import cores
from .tasks import Outcome, Plan, Task
from .workers import SCHEDULER_LOST, Crew, local_crew

_OVERHEAD = 200_000  # bytes that take as long as a recording's fixed costs


@define
class Tally:
    """What became of a study's files. `values` has each recording that is done or was kept."""

    values: dict[str, Any] = field(factory=dict)
    kept: int = 0
    failed: dict[Path, str] = field(factory=dict)
    strays: list[Path] = field(factory=list)

    def summary(self, verb: str) -> str:
        done = len(self.values) - self.kept
        said = [f"{verb} {done:,} recording{'s' * (done != 1)}."]
        if self.kept:
            said.append(f"Kept {self.kept:,} that {'were' if self.kept > 1 else 'was'} up to date.")
        if count := len(self.strays):
            said.append(
                f"Passed over {count:,} other file{'s' * (count > 1)}: {some(self.strays)}."
            )
        if self.failed:
            said.append(f"{len(self.failed):,} failed: {some(self.failed)}.")
        return " ".join(said)


def run(plan: Plan, step: str, title: str, jobs: int | None, scheduler: str | None) -> Tally:
    """Do a step of `steps` for every task. Failures are warnings, unless nothing else is left."""
    tally, outcomes = Tally(strays=list(plan.strays)), {}
    sizes = {task.input.name: _size(task.input.path) for task in plan.tasks}
    tasks = sorted(plan.tasks, key=lambda task: (not task.lends, -sizes[task.input.name]))
    with (
        _crew(step, len(tasks), jobs, scheduler) as crew,
        progress(title, sum(sizes.values())) as bar,
    ):
        for task, outcome in _outcomes(tasks, crew):
            name, path, _ = task.input
            for message in outcome.warnings:
                warn(_about(path, message))
            if outcome.status == "failed":
                warn(f"Left out: {_about(path, outcome.value)}")
            outcomes[name] = outcome.status, outcome.value
            bar(sizes[name])
    for name, path, _ in sorted(task.input for task in tasks):
        status, value = outcomes[name]
        if status == "stray":
            tally.strays.append(path)
        elif status == "failed":
            tally.failed[path] = value
        else:
            tally.values[name] = value
            tally.kept += status == "kept"
    tally.strays.sort()
    _check(tally, plan)
    return tally


def _check(tally: Tally, plan: Plan) -> None:
    if tally.failed and not tally.values:
        path, why = next(iter(tally.failed.items()))
        raise FacialScoreError(f"Every input failed. The first: {_about(path, why)}")
    if not tally.values:
        found = f", only {some(tally.strays)}" if tally.strays else ""
        raise FacialScoreError(
            f"There are no videos, tracks or tables of landmarks or signals{found}. Check the "
            "folder, or name a table's columns with --signals."
        )
    if bare := [name for name in tally.values if name in plan.undescribed]:
        warn(f"The metadata says nothing of {some(bare)}.")


def _size(path: Path) -> int:
    return _OVERHEAD + (path.stat().st_size if path.is_file() else 0)


def _about(path: Path, message: str) -> str:
    return message if str(path) in message else f"{path}: {message}"


def _crew(
    step: str, count: int, jobs: int | None, scheduler: str | None
) -> AbstractContextManager[Crew]:
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise FacialScoreError(f"--jobs takes a number of workers, from 1, not {jobs!r}.")
    if not scheduler:
        return local_crew(step, max(1, min(jobs or cores(), count)))
    if jobs:
        raise FacialScoreError("A cluster's workers are its own. Give --jobs or --scheduler.")
    from .cluster import cluster_crew

    return cluster_crew(step, scheduler)


def _outcomes(tasks: list[Task], crew: Crew) -> Iterator[tuple[Task, Outcome]]:
    """In the order in which they end. A task waits for the one that gives it its neutral."""
    waiting: dict[str | None, list[Task]] = defaultdict(list)
    for task in tasks:
        waiting[task.lender].append(task)
    ready = deque(waiting.pop(None, ()))
    out: dict[Future[Outcome], Task] = {}
    ended: SimpleQueue[Future[Outcome]] = SimpleQueue()
    while ready or out:
        while ready and len(out) < crew.capacity:
            task = ready.popleft()
            future = _without_neutral(task) if task.lender else crew.submit(task)
            out[future] = task
            future.add_done_callback(ended.put)
        task, outcome = out.pop(future := ended.get()), _result(future)
        for each in waiting.pop(task.input.name, ()):
            lent = evolve(each.recipe, neutral=outcome.neutral)
            ready.append(evolve(each, recipe=lent, lender=None) if outcome.neutral else each)
        yield task, outcome


def _without_neutral(task: Task) -> Future[Outcome]:
    future: Future[Outcome] = Future()
    future.set_result(Outcome("failed", f"Its neutral is from {task.lender}, which has no score."))
    return future


def _result(future: Future[Outcome]) -> Outcome:
    if future.cancelled():
        raise FacialScoreError(SCHEDULER_LOST)
    try:
        return future.result()
    except Exception as error:
        return Outcome("failed", f"No worker could finish it: {error!r}.")
