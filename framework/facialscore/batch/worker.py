"""A worker process: tasks come in on standard input, and their outcomes go out."""

import gc
import io
import os
import pickle
import queue
import signal
import sys
import threading
import warnings
from typing import IO

from ..errors import FacialScoreError, FacialScoreWarning
from ..plugin.registry import installed
from . import steps
from .tasks import Outcome, Task


class _NoTerminal(io.TextIOWrapper):
    """So that only the parent draws progress bars."""

    def isatty(self) -> bool:
        return False


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a plugin prints must not mix with the answers
    sys.stderr = _NoTerminal(io.FileIO(2, "w", closefd=False), errors="replace", write_through=True)
    sys.stdout = sys.stderr
    requests: queue.SimpleQueue[tuple[str, Task]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, requests), daemon=True).start()
    with warnings.catch_warnings(action="ignore"):  # the parent has named any broken plugin
        installed()
    gc.freeze()
    gc.set_threshold(100_000)
    while True:
        pickle.dump(_attempt(*requests.get()), answers)
        answers.flush()


def _listen(pipe: IO[bytes], requests: "queue.SimpleQueue[tuple[str, Task]]") -> None:
    """The pipe closes when the parent ends, however it does, and this process goes with it."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _attempt(step: str, task: Task) -> Outcome:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", FacialScoreWarning)
        warnings.simplefilter("ignore", FutureWarning)  # a library's word to us, not to the user
        try:
            outcome = getattr(steps, step)(task)
        except FacialScoreError as error:
            outcome = Outcome("failed", str(error))
        except Exception as error:
            outcome = Outcome("failed", f"It met an unforeseen fault: {error!r}.")
    return outcome._replace(warnings=tuple(dict.fromkeys(str(each.message) for each in caught)))
