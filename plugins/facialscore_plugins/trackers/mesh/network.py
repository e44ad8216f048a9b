"""A network on LiteRT that any thread may call."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from facialscore import Floats

_starting = threading.Lock()


class Network(threading.local):
    """Each thread gets an interpreter of its own, which uses one core."""

    def __init__(self, model: bytes) -> None:
        with _starting, _silence():
            self._interpreter = Interpreter(model_content=model, num_threads=1)
            self._interpreter.allocate_tensors()
        tensor = self._interpreter.tensor
        self._inputs = [tensor(each["index"]) for each in self._interpreter.get_input_details()]
        self._outputs = [tensor(each["index"]) for each in self._interpreter.get_output_details()]

    def __call__(self, *inputs: NDArray[Any], scale: float = 1) -> list[Floats]:
        """Inputs and outputs are without the batch axis. Inputs are multiplied by `scale`.

        The outputs are the interpreter's own memory: let go of them before the next call.
        """
        for tensor, values in zip(self._inputs, inputs, strict=True):
            np.multiply(values, np.float32(scale), out=tensor()[0])
        self._interpreter.invoke()
        return [tensor()[0] for tensor in self._outputs]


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
