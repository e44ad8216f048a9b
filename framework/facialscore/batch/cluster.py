"""The same worker processes, one under each thread of a Dask cluster's workers."""

import logging
import uuid
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import FacialScoreError, warn
from .tasks import Outcome, Task
from .workers import SCHEDULER_LOST, Crew, Workers

_AT_ONCE = 4096  # tasks that the scheduler holds
_PATIENCE = 10  # seconds

_running: dict[str, Workers] = {}  # on a Dask worker, by run


@contextmanager
def cluster_crew(step: str, address: str) -> Iterator[Crew]:
    try:
        from distributed import Client
    except ImportError:
        raise FacialScoreError(
            "--scheduler needs Dask. Install facialscore with its extra: pip install '.[cluster]'."
        ) from None
    try:
        client: Any = Client(address, timeout=_PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise FacialScoreError(
            f"No Dask scheduler answers at {address}. Check that it runs, and write its address "
            "as in tcp://HOST:8786."
        ) from error
    run, folder = uuid.uuid4().hex, Path.cwd()
    executor = client.get_executor(pure=False)

    def submit(task: Task) -> Future[Outcome]:
        if client.status != "running":
            raise FacialScoreError(SCHEDULER_LOST)
        return executor.submit(_attempt, run, folder, step, task)

    with _quiet(logging.getLogger("distributed.client")), client:
        if not client.nthreads():
            warn(f"The scheduler at {address} has no workers yet. The work begins when one joins.")
        try:
            yield Crew(submit, _AT_ONCE)
        finally:
            if client.status == "running":
                executor.shutdown(wait=False)
                with suppress(OSError):
                    client.run(_close, run, on_error="ignore")


@contextmanager
def _quiet(logger: logging.Logger) -> Iterator[None]:
    """Dask logs a traceback for what we put in one sentence."""
    was, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was


def _attempt(run: str, folder: Path, step: str, task: Task) -> Outcome:
    if not (folder.is_dir() and (folder / task.input.path).exists()):
        return Outcome("failed", "A worker cannot see it. Work in a folder that all nodes share.")
    return _running.setdefault(run, Workers(folder, threads=1)).attempt(step, task)


def _close(run: str) -> None:
    if workers := _running.pop(run, None):
        workers.close()
