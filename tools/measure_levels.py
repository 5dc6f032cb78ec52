"""Measures what the full pose model's maps hold on real footage, for `pose_estimation.detection.litert.int8`.

    python tools/measure_levels.py VIDEO...

The file in the package comes from the public clips caliscope, temugeb-bodypose3d, single-cam and
pose2sim-multi, none of which is scored. After a new one, raise the recipe in `mediapipe/prepared.py`.
"""

import sys
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from pose_capture.sources import SourceSettings, open_source
from pose_core.arrays import Bytes
from pose_estimation.detection.litert.graph import Graph, Kind
from pose_estimation.detection.litert.runtime import Network
from pose_estimation.detection.mediapipe.body import SIDE, BodyNetwork
from pose_estimation.detection.mediapipe.detector import Detector
from pose_estimation.detection.mediapipe.models import load_pose_model
from pose_estimation.detection.mediapipe.prepared import LEVELS, last_map
from pose_estimation.tracking2d.search import PersonSearch

INTERVAL = 0.5
"""Seconds between the frames that are used."""
MOST = 12
"""Crops from one video."""


def crops(video: str) -> Iterator[Bytes]:
    finder, due, count = PersonSearch(Detector(), BodyNetwork("full")), 0.0, 0
    for frame in open_source(video, SourceSettings()).frames():
        if frame.stamp >= due:
            due += INTERVAL
            for reading in finder.anywhere(frame):
                assert reading.picture_from_crop is not None
                count += 1
                yield frame.picture.crop(reading.picture_from_crop, (SIDE, SIDE), extend=True)
        if count >= MOST:
            return


def varied(crop: Bytes, random: np.random.Generator) -> Bytes:
    """Mirrored, sharper and in other colours, since these few rooms and clothes must stand for all."""
    sharp = cv2.addWeighted(crop, 1.5, cv2.GaussianBlur(crop, (0, 0), 2), -0.5, 0)
    return sharp[:, ::-1, random.permutation(3)]


def stretch(graph: Graph) -> list[int]:
    """The maps to put into int8. Earlier ones, or the heatmap's, would add as much error as all these."""
    regressed = [tensor for tensor in graph.outputs if len(graph.shape(tensor)) == 2]
    last, first = last_map(graph, regressed, 8), last_map(graph, regressed, 64, 24)
    between = graph.ancestors([last], [first])
    return [
        op.outputs[0]
        for op in graph.operators
        if op.outputs[0] in between and graph.kind(op) not in (Kind.DEQUANTIZE, Kind.PAD)
    ]


def main(videos: list[str]) -> None:
    graph, random = Graph(load_pose_model("full")), np.random.default_rng(0)
    maps = stretch(graph)
    network = Network(graph.cut(graph.inputs, maps, fp16=False))
    seen = [
        [(np.abs(values).max((0, 1)), values.mean((0, 1))) for values in network(picture, scale=1 / 255)]
        for video in videos
        for crop in crops(video)
        for picture in (crop, varied(crop, random))
    ]
    levels: dict[str, Any] = {}
    for tensor, figures in zip(maps, zip(*seen, strict=True), strict=True):
        greatest, means = np.swapaxes(figures, 0, 1)
        levels[str(tensor)] = np.array([greatest.max(0), means.mean(0)], np.float16)
    np.savez_compressed(LEVELS, **levels)
    print(f"Wrote {LEVELS}, from {len(seen)} crops.")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
