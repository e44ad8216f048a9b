"""Keeps a compiled library from writing to the process's standard error."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_TURN = threading.RLock()  # else one thread could restore another's silence


@contextmanager
def silence() -> Iterator[None]:
    with _TURN, ExitStack() as stack:
        with suppress(OSError):  # a program may have no standard error
            saved = os.dup(2)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, 2)
            os.dup2(stack.enter_context(Path(os.devnull).open("wb")).fileno(), 2)
        yield
