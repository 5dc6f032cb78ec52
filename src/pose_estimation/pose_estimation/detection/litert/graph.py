"""A TFLite graph that can be read, added to, and cut into parts that each have their own precision."""

import copy
from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from pose_core.arrays import Floats

Kind = schema.BuiltinOperator
CONVOLUTIONS = (Kind.CONV_2D, Kind.DEPTHWISE_CONV_2D)
"""Their inputs are a map, a kernel (out, height, width, in) or (1, height, width, channels), and a bias."""

_PRECISION_KEY = b"reduced_precision_support"
_TYPES = {name: getattr(schema.TensorType, name.upper()) for name in ("float32", "float16", "int32", "int8")}


class Graph:
    """Tensors are known by their indices in the original model."""

    def __init__(self, model: bytes) -> None:
        self._model = schema.ModelT.InitFromPackedBuf(model)
        self._graph = self._model.subgraphs[0]
        self._makers = {int(tensor): op for op in self._graph.operators for tensor in op.outputs}
        self.inputs = [int(tensor) for tensor in self._graph.inputs]
        self.outputs = [int(tensor) for tensor in self._graph.outputs]

    @property
    def operators(self) -> list[Any]:
        """In the order in which they run. Changing one changes the graph."""
        return list(self._graph.operators)

    def kind(self, operator: Any) -> int:
        code = self._model.operatorCodes[operator.opcodeIndex]
        return int(max(code.builtinCode, code.deprecatedBuiltinCode))

    def shape(self, tensor: int) -> tuple[int, ...]:
        return tuple(map(int, self._graph.tensors[tensor].shape))

    def sources(self, tensor: int) -> list[int]:
        """What the operator that makes this tensor reads."""
        return [int(t) for t in self._makers[tensor].inputs if t >= 0] if tensor in self._makers else []

    def constant(self, tensor: int) -> Floats:
        """The weights that a tensor is made from, as a view: writing to it changes the graph."""
        stored = self._graph.tensors[self.sources(tensor)[0]]
        buffer = self._model.buffers[stored.buffer]
        buffer.data = np.require(buffer.data, requirements="W")
        return buffer.data.view(np.float16).reshape(stored.shape)

    def add_tensor(
        self, shape: Sequence[int], dtype: str, scale: Any = (), zero: int = 0, axis: int = 0
    ) -> int:
        """Integers stand for `(value - zero) * scale`, with one scale or one for each place along `axis`."""
        tensor = schema.TensorT()
        tensor.shape, tensor.type = list(shape), _TYPES[dtype]
        if len(scale):
            tensor.quantization = meaning = schema.QuantizationParametersT()
            meaning.scale, meaning.zeroPoint = np.float32(scale), [zero] * len(scale)
            meaning.quantizedDimension = axis
        self._graph.tensors.append(tensor)
        return len(self._graph.tensors) - 1

    def add_constant(self, values: np.ndarray, scale: Any = (), axis: int = 0) -> int:
        tensor = self.add_tensor(values.shape, values.dtype.name, scale, axis=axis)
        self._graph.tensors[tensor].buffer = _add_buffer(self._model, values.tobytes())
        return tensor

    def add_operator(self, kind: int, inputs: Sequence[int], output: int, after: Any) -> Any:
        """One that needs no options. It runs right `after` another."""
        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = code.deprecatedBuiltinCode = kind
        self._model.operatorCodes.append(code)
        operator.opcodeIndex = len(self._model.operatorCodes) - 1
        self._graph.operators.insert(self._graph.operators.index(after) + 1, operator)
        self.connect(operator, inputs, output)
        return operator

    def connect(self, operator: Any, inputs: Sequence[int], output: int) -> None:
        operator.inputs, operator.outputs = list(inputs), [output]
        self._makers[output] = operator

    def ancestors(self, outputs: Sequence[int], inputs: Sequence[int] = ()) -> set[int]:
        """The tensors that it takes to make `outputs` from `inputs`, both included."""
        found, pending = set(inputs), list(outputs)
        while pending:
            if (tensor := pending.pop()) not in found:
                found.add(tensor)
                pending += self.sources(tensor)
        return found

    def cut(self, inputs: Sequence[int], outputs: Sequence[int], fp16: bool) -> bytes:
        """A model that makes `outputs` from `inputs` and holds nothing else.

        With `fp16`, LiteRT computes it in half precision where the processor can, and elsewhere in fp32.
        """
        kept = sorted(self.ancestors(outputs, inputs))
        index = {-1: -1} | {old: new for new, old in enumerate(kept)}
        model, graph = schema.ModelT(), schema.SubGraphT()
        model.version, model.operatorCodes = self._model.version, self._model.operatorCodes
        model.subgraphs, model.buffers = [graph], [schema.BufferT()]
        graph.inputs, graph.outputs = [index[t] for t in inputs], [index[t] for t in outputs]

        graph.tensors = [copy.copy(self._graph.tensors[old]) for old in kept]
        for tensor in graph.tensors:
            tensor.buffer = _add_buffer(model, self._model.buffers[tensor.buffer].data)
        made = set(kept) - set(inputs)
        graph.operators = [copy.copy(op) for op in self._graph.operators if op.outputs[0] in made]
        for op in graph.operators:
            op.inputs, op.outputs = [index[t] for t in op.inputs], [index[t] for t in op.outputs]
        if fp16:
            model.metadata = [schema.MetadataT()]
            model.metadata[0].name = _PRECISION_KEY
            model.metadata[0].buffer = _add_buffer(model, b"fp16accfp16")
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())


def _add_buffer(model: Any, data: Any) -> int:
    model.buffers.append(schema.BufferT())
    model.buffers[-1].data = np.frombuffer(data, np.uint8) if isinstance(data, bytes) else data
    return len(model.buffers) - 1
