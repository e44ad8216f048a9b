"""Cuts the attention mesh in two around its custom operators, which LiteRT cannot run."""

import json
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

# Tensors and operators by number, in the one file whose hash is checked.
_IMAGE, _MESH, _FACE_FLAG, _FEATURES = 0, 186, 710, 35
_REGION_OPERATORS = (192, 193, 194)  # lips, right eye, left eye
_PATCHES = [199, 200, 201]
_REFINED = [684, 687, 693, 690, 696]  # lips, right eye, left eye, right iris, left iris


def trunk(model: bytes) -> bytes:
    return _between(model, [_IMAGE], [_MESH, _FACE_FLAG, _FEATURES])


def heads(model: bytes) -> bytes:
    return _between(model, _PATCHES, _REFINED)


def regions(model: bytes) -> bytes:
    """The options of the operators that place each region, as JSON."""
    graph = schema.Model.GetRootAs(model).Subgraphs(0)
    options = [graph.Operators(number).CustomOptionsAsNumpy() for number in _REGION_OPERATORS]
    return json.dumps([flexbuffers.Loads(bytes(each)) for each in options]).encode()


def _between(content: bytes, inputs: list[int], outputs: list[int]) -> bytes:
    """A model with only what it takes to get from some tensors to others."""
    model = schema.ModelT.InitFromPackedBuf(content)
    graph = model.subgraphs[0]
    needed, operators = set(outputs), list[Any]()
    for operator in reversed(graph.operators):
        if operator.outputs[0] in needed and operator.outputs[0] not in inputs:
            operators.insert(0, operator)
            needed.update(operator.inputs)

    _widen_slopes(model, operators)

    tensors, codes = sorted(needed), sorted({each.opcodeIndex for each in operators})
    for operator in operators:
        operator.opcodeIndex = codes.index(operator.opcodeIndex)
    graph.operators, graph.inputs, graph.outputs = operators, inputs, outputs
    for each in (graph, *operators):
        each.inputs = [tensors.index(tensor) for tensor in each.inputs]
        each.outputs = [tensors.index(tensor) for tensor in each.outputs]
    graph.tensors = [graph.tensors[tensor] for tensor in tensors]
    model.operatorCodes = [model.operatorCodes[code] for code in codes]
    used = {tensor.buffer for tensor in graph.tensors}
    model.buffers = [b if n in used else schema.BufferT() for n, b in enumerate(model.buffers)]
    model.metadata = None

    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def _widen_slopes(model: Any, operators: list[Any]) -> None:
    """Repeat each PReLU's slopes along a row. The result is the same, in far fewer inner loops."""
    tensors = model.subgraphs[0].tensors
    sources = {operator.outputs[0]: operator.inputs[0] for operator in operators}
    for operator in operators:
        if model.operatorCodes[operator.opcodeIndex].builtinCode == schema.BuiltinOperator.PRELU:
            image, slopes = operator.inputs
            halves = tensors[sources[slopes]]  # stored as float16
            *_, width, channels = tensors[image].shape
            model.buffers[halves.buffer].data = np.tile(model.buffers[halves.buffer].data, width)
            tensors[slopes].shape = halves.shape = [1, width, channels]
