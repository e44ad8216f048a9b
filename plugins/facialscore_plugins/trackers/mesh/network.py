"""A network on LiteRT that any thread may call."""

import threading
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from facialscore import Floats

from ...silence import silence


class Network(threading.local):
    """Each thread gets an interpreter of its own, which uses one core."""

    def __init__(self, model: bytes) -> None:
        with silence():  # LiteRT greets, and has no setting against it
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
