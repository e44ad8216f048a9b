"""Worker processes on this machine.

They are plain child processes, not `multiprocessing`'s: they never import the user's script, and
the death of one costs only the task in its hands.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..threads import cores
from .tasks import Outcome, Task

_Process = subprocess.Popen[bytes]
_THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
SCHEDULER_LOST = "The scheduler stopped answering. What was finished is kept: run this again."


class Crew(NamedTuple):
    """How to hand out a task, and how many may be out at once."""

    submit: Callable[[Task], Future[Outcome]]
    capacity: int


class Workers:
    """A process for each thread that calls `attempt`, working in `folder` with `threads`."""

    def __init__(self, folder: Path, threads: int) -> None:
        self._folder = folder
        self._environment = (
            dict.fromkeys(_THREADS, "1")
            | {"POLARS_MAX_THREADS": str(threads)}
            | os.environ
            | {"PYTHONPATH": os.pathsep.join(str(Path(each).absolute()) for each in sys.path)}
        )
        self._processes: dict[int, _Process] = {}
        self._lock = threading.Lock()
        self._closed = False

    def attempt(self, step: str, task: Task) -> Outcome:
        """A task gets a second process if the first dies, since that may not be its fault."""
        status = None
        for _ in range(2):
            if (process := self._own()) is None:
                break
            assert process.stdin and process.stdout
            try:
                process.stdin.write(pickle.dumps((step, task)))
                process.stdin.flush()
                return pickle.load(process.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                status = _end(process)
        return Outcome(
            "failed",
            f"Its worker died twice (status {status}). The file may be damaged; or, if memory ran "
            "out, try fewer --jobs.",
        )

    def _own(self) -> _Process | None:
        with self._lock:
            process = self._processes.get(threading.get_ident())
            if self._closed or (process and process.returncode is None):
                return None if self._closed else process
            process = self._processes[threading.get_ident()] = subprocess.Popen(
                [sys.executable, "-Pc", f"from {__package__}.worker import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=self._folder,
                env=self._environment,
                start_new_session=True,  # Ctrl-C is for the parent
            )
            return process

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._processes.values():
            _end(process)


def _end(process: _Process) -> int:
    process.kill()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
    return process.wait()


@contextmanager
def local_crew(step: str, jobs: int) -> Iterator[Crew]:
    workers = Workers(Path.cwd(), max(1, cores() // jobs))
    with ThreadPoolExecutor(jobs) as threads:
        try:
            yield Crew(lambda task: threads.submit(workers.attempt, step, task), 2 * jobs)
        finally:
            workers.close()
