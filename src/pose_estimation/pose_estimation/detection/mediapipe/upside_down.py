"""Rids the pose model of its padding operators, by turning it upside down.

Before each halving, the model copies its map into a larger one to pad it above and on the left. LiteRT pads
at no cost, but below and on the right. So the same results come sooner if picture and kernels are turned.
"""

from collections.abc import Sequence

from ai_edge_litert.schema_py_generated import Padding

from pose_estimation.detection.litert.graph import CONVOLUTIONS, Graph, Kind


def turn_upside_down(graph: Graph, outputs: Sequence[int]) -> None:
    """Afterwards, the input turned by half a turn gives these maps turned by half a turn."""
    needed = graph.ancestors(outputs)
    padded = {op.outputs[0]: op.inputs[0] for op in graph.operators if graph.kind(op) == Kind.PAD}
    for op in graph.operators:
        if op.outputs[0] in needed and graph.kind(op) in CONVOLUTIONS:
            source, kernel, bias = op.inputs
            if source in padded:
                source, op.builtinOptions.padding = padded[source], Padding.SAME
            weights = graph.constant(kernel)
            weights[:] = weights[:, ::-1, ::-1]
            graph.connect(op, [source, kernel, bias], op.outputs[0])
