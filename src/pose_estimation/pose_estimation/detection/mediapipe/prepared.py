"""The models as they are run, and their cache. The pose model loses its segmentation branch and is split."""

import hashlib
import io
import struct
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pose_core.errors import PoseError
from pose_estimation.detection.mediapipe.models import (
    SHA256,
    cache_folder,
    load_model,
    load_pose_model,
    store,
)

if TYPE_CHECKING:  # the schema is slow to load, and needed only on a model's first use
    from pose_estimation.detection.litert.graph import Graph

LEVELS = Path(__file__).with_name("levels")
"""For each model that runs in int8, what its maps hold on real footage, from `tools/measure_levels.py`."""

_RECIPE = 6  # raise it whenever the parts change, so that caches are rebuilt
_INPUT, _POINTS, _PRESENCE, _HEATMAP, _METRIC = (1, 256, 256, 3), (1, 195), (1, 1), (1, 64, 64, 39), (1, 117)


class Parts(NamedTuple):
    backbone: bytes
    """From the crop to (features, heatmap)."""
    head: bytes
    """From the features to (points, presence, metric)."""
    upside_down: bool
    """Whether all that the backbone takes and gives is turned by half a turn."""


def prepared_parts(choice: str) -> Parts:
    """`split` of the model lite, full, heavy or a file, from the cache if it holds an undamaged copy."""
    model = load_pose_model(choice)
    digest = hashlib.sha256(model).hexdigest()
    tuned = digest == SHA256["pose_landmark_full"]
    try:
        backbone, head = prepared(digest, lambda: split(model, tuned)[:2])
    except (LookupError, ValueError, TypeError, struct.error):
        raise PoseError(
            f"{choice} is not a MediaPipe pose landmark model. Choose lite, full, heavy or a .tflite file "
            "with their inputs and outputs; from a .task bundle, unzip pose_landmarks_detector.tflite."
        ) from None
    return Parts(backbone, head, tuned)


def in_half_precision(name: str) -> bytes:
    """A model that `SHA256` names, at twice the speed where the processor has fp16."""
    return prepared(SHA256[name], lambda: [halved(load_model(name))])[0]


def in_int8(name: str) -> bytes:
    """A model that has `LEVELS`. It is mostly in int8, and the rest is in fp16."""
    return prepared(SHA256[name], lambda: [halved(load_model(name), levels=name)])[0]


def halved(model: bytes, levels: str = "") -> bytes:
    from pose_estimation.detection.litert.graph import Graph

    graph = Graph(model)
    if levels:
        _quantise(graph, levels)
    return graph.cut(graph.inputs, graph.outputs, fp16=True)


def _quantise(graph: "Graph", name: str) -> None:
    from pose_estimation.detection.litert.int8 import to_int8

    with np.load(LEVELS / f"{name}.npz") as levels:
        to_int8(graph, {int(tensor): values.astype(np.float32) for tensor, values in levels.items()})


def prepared(digest: str, make: Callable[[], Sequence[bytes]]) -> Sequence[bytes]:
    """The graphs that `make` gives for the model with this SHA-256, from the cache unless it is damaged."""
    path = cache_folder() / f"prepared-{_RECIPE}-{digest[:16]}.zip"
    # Damage shows as a failed CRC, or as almost any error of the archive's reader.
    with suppress(Exception), zipfile.ZipFile(path) as archive:
        return [archive.read(f"{index}.tflite") for index in range(int(archive.comment))]
    parts, packed = make(), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.comment = b"%d" % len(parts)
        for index, part in enumerate(parts):
            archive.writestr(zipfile.ZipInfo(f"{index}.tflite"), part)
    with suppress(OSError, PoseError):  # a read-only cache only makes each start slower
        store(path, packed.getvalue())
    return parts


def split(model: bytes, tuned: bool = False) -> Parts:
    """A backbone in fp16 and a head in fp32. The full model can be `tuned`: unpadded, and mostly in int8.

    The last blocks work on tiny maps. They cost almost nothing, and in fp16 put 3D landmarks 12 cm off.
    """
    from pose_estimation.detection.litert.graph import Graph
    from pose_estimation.detection.mediapipe.upside_down import turn_upside_down

    if model[4:8] != b"TFL3":
        raise ValueError("not a TFLite file")
    graph = Graph(model)
    ends = {graph.shape(tensor): tensor for tensor in (*graph.inputs, *graph.outputs)}
    regressed = [ends[_POINTS], ends[_PRESENCE], ends[_METRIC]]
    # Blocks after the last 8x8 map pad in such a way that they cannot be turned.
    features = last_map(graph, regressed, 8 if tuned else 4)
    if ends[_INPUT] in graph.ancestors(regressed, [features]):
        raise ValueError("the graph has no waist")
    maps = [features, ends[_HEATMAP]]
    if tuned:
        turn_upside_down(graph, maps)
        _quantise(graph, "pose_landmark_full")
    return Parts(
        graph.cut([ends[_INPUT]], maps, fp16=True), graph.cut([features], regressed, fp16=False), tuned
    )


def last_map(graph: "Graph", outputs: list[int], *shape: int) -> int:
    """On the way to `outputs`, the last square map of this side and, if given, so many channels."""
    start = (1, shape[0], *shape)
    on_the_way = [t for t in graph.ancestors(outputs) if graph.shape(t)[: len(start)] == start]
    return max(on_the_way, key=lambda tensor: len(graph.ancestors([tensor])))
