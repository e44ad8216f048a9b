"""A network on LiteRT that any thread may call."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ai_edge_litert.interpreter import Interpreter

from facialscore import Floats

_starting = threading.Lock()


class Network(threading.local):
    """Each thread gets an interpreter of its own, which uses one core."""

    def __init__(self, model: bytes) -> None:
        with _starting, _silence():
            self._interpreter = Interpreter(model_content=model, num_threads=1)
            self._interpreter.allocate_tensors()
        self._inputs = [each["index"] for each in self._interpreter.get_input_details()]
        self._outputs = [each["index"] for each in self._interpreter.get_output_details()]

    def __call__(self, *inputs: Floats) -> list[Floats]:
        """Inputs and outputs are without the batch axis."""
        for index, values in zip(self._inputs, inputs, strict=True):
            self._interpreter.set_tensor(index, values[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


@contextmanager
def _silence() -> Iterator[None]:
    """LiteRT greets on the process's standard error, and has no setting against it."""
    with ExitStack() as stack:
        with suppress(OSError):  # a program may have no standard error
            saved = os.dup(2)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, 2)
            os.dup2(stack.enter_context(Path(os.devnull).open("wb")).fileno(), 2)
        yield
