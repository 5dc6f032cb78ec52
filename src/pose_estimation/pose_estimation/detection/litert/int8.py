"""Puts a stretch of a graph into 8-bit integers, with a step of its own for each channel of each map.

TFLite allows a map only one step, which would double the error. So each map is declared to have a step of
one, and the channels' true steps are multiplied into the weights on either side.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from ai_edge_litert.schema_py_generated import ActivationFunctionType

from pose_core.arrays import Floats
from pose_estimation.detection.litert.graph import CONVOLUTIONS, Graph, Kind

_HEADROOM = 1.1  # over the magnitude that was measured
_QUIET = 0.1  # of a map's range: the least that a channel gets, in case other pictures excite it
_RELU6 = 6.0


def to_int8(graph: Graph, levels: Mapping[int, Floats]) -> None:
    """`levels` has each map of the stretch, and (2, channels) the magnitudes that it reaches and its means.

    One map leads in; from it on there are only convolutions, sums and poolings. Any of them may be read from
    outside.
    """
    entry, *stretch = (op for op in graph.operators if op.outputs[0] in levels)
    rectified = {op.outputs[0] for op in stretch if op.builtinOptions.fusedActivationFunction}
    steps = _steps(graph, stretch, levels, rectified)
    narrow = {t: graph.add_tensor(graph.shape(t), "int8", [1], -128 * (t in rectified)) for t in levels}

    first = entry.outputs[0]
    scaled = graph.add_tensor(graph.shape(first), "float32")
    scaling = graph.add_operator(Kind.MUL, [first, graph.add_constant(1 / steps[first])], scaled, entry)
    graph.add_operator(Kind.QUANTIZE, [scaled], narrow[first], scaling)
    for op in stretch:
        source, made = op.inputs[0], op.outputs[0]
        if graph.kind(op) in CONVOLUTIONS:
            rest = _weights(graph, op, steps[source], steps[made], levels[source][1])
        else:
            rest = [narrow[other] for other in op.inputs[1:]]
        op.builtinOptions.fusedActivationFunction = ActivationFunctionType.NONE  # the integers' ends do it
        graph.connect(op, [narrow[source], *rest], narrow[made])
        # Cutting the graph drops these two again, unless something outside the stretch reads the map.
        counted = graph.add_tensor(graph.shape(made), "float32")
        widening = graph.add_operator(Kind.DEQUANTIZE, [narrow[made]], counted, op)
        graph.add_operator(Kind.MUL, [counted, graph.add_constant(steps[made])], made, widening)


def _steps(
    graph: Graph, stretch: list[Any], levels: Mapping[int, Floats], rectified: set[int]
) -> dict[int, Floats]:
    """For each map, (channels,) what one integer stands for."""
    steps = {}
    for tensor, (greatest, _) in levels.items():
        reach = _HEADROOM * greatest
        if tensor in rectified:
            steps[tensor] = reach.clip(_QUIET * _RELU6, _RELU6) / 255
        else:
            steps[tensor] = reach.clip(min=_QUIET * reach.max()) / 127
    # Maps that are added up or pooled need the same steps: carry the largest down each chain, and back up.
    sums = [[*op.inputs, *op.outputs] for op in stretch if graph.kind(op) not in CONVOLUTIONS]
    for tensors in sums + sums[::-1]:
        steps |= dict.fromkeys(tensors, np.max([steps[tensor] for tensor in tensors], axis=0))
    return steps


def _weights(graph: Graph, op: Any, steps_in: Floats, steps_out: Floats, mean_in: Floats) -> list[int]:
    """A convolution's kernel and bias, from integers to integers."""
    axis = 0 if graph.kind(op) == Kind.CONV_2D else 3  # that of the output's channels
    others = tuple({0, 1, 2, 3} - {axis})
    kernel = graph.constant(op.inputs[1]) * steps_in / np.expand_dims(steps_out, others)
    scale = np.abs(kernel).max(others, keepdims=True).clip(min=1e-4) / 127
    rounded = np.rint(kernel / scale)
    # Rounding the kernel shifts each channel's mean. Taking that off the bias halves the landmarks' error.
    shift = ((rounded * scale - kernel) * (mean_in / steps_in)).sum(others)
    bias = (graph.constant(op.inputs[2]) / steps_out - shift) / scale.ravel()
    return [
        graph.add_constant(rounded.astype(np.int8), scale.ravel(), axis),
        graph.add_constant(np.rint(bias).astype(np.int32), scale.ravel()),
    ]
