"""Measures what the networks' maps hold on real footage, for `pose_estimation.detection.litert.int8`.

    python tools/measure_levels.py VIDEO...

The files in the package come from the public clips single-cam, pose2sim-multi and caliscope's cameras 0, 2
and 3, none of which is scored against a truth. After new ones, raise the recipe in `mediapipe/prepared.py`.
"""

import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import cv2
import numpy as np

from pose_capture.sources import SourceSettings, open_source
from pose_core.arrays import Bytes
from pose_core.frame import Frame
from pose_estimation.detection.hand_detection import HandDetection
from pose_estimation.detection.litert.graph import Graph, Kind
from pose_estimation.detection.litert.runtime import Network
from pose_estimation.detection.mediapipe import body, hand
from pose_estimation.detection.mediapipe.models import load_model
from pose_estimation.detection.mediapipe.prepared import LEVELS, last_map
from pose_estimation.detection.region import Region
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import LandmarkSettings

STRIDE, MOST = 12, 30
"""One frame in so many is used, and at most so many frames of a video."""
USUAL = 0.9
"""The share of crops that a map with no activation must hold whole. Finer steps are worth the clipping."""

HIPS, SHOULDERS = [23, 24], [11, 12]


def crops(video: str) -> Iterator[tuple[str, Bytes]]:
    """Each body and each hand, upright as its network takes it."""
    find = make_landmarker(LandmarkSettings(people=2, hands=True))
    frames = islice(open_source(video, SourceSettings()).frames(), STRIDE * MOST)
    for index, frame in enumerate(frames):
        view = find(frame)
        for person in view.people if index % STRIDE == 0 else ():
            hips, neck = person.pixels[HIPS].mean(0), person.pixels[SHOULDERS].mean(0)
            reach = np.linalg.norm(person.pixels - hips, axis=1).max()
            region = Region(hips, (neck - hips) * reach / np.linalg.norm(neck - hips))
            yield "pose", _cropped(frame, region, body.SIDE)
        for each in view.hands if index % STRIDE == 0 else ():
            yield "hand", _cropped(frame, HandDetection(each.pixels, each.metric, 1, 1).region, hand.SIDE)


def _cropped(frame: Frame, region: Region, side: int) -> Bytes:
    return frame.picture.crop(region.picture_from_crop(side), (side, side), extend=True)


def varied(crop: Bytes, random: np.random.Generator) -> Bytes:
    """Mirrored, sharper and in other colours, since these few rooms and clothes must stand for all."""
    sharp = cv2.addWeighted(crop, 1.5, cv2.GaussianBlur(crop, (0, 0), 2), -0.5, 0)
    return sharp[:, ::-1, random.permutation(3)]


def stretch(graph: Graph, is_body: bool) -> list[Any]:
    """The operators to put into int8, which end at a 32nd of the crop's side.

    A hand's start at the first with no activation. The body's start later: its earlier maps save no time
    where there is fp16, and add half as much error again. The heatmap's would add as much as all these.
    """
    regressed = [tensor for tensor in graph.outputs if len(graph.shape(tensor)) == 2]
    last = last_map(graph, regressed, graph.shape(graph.inputs[0])[1] // 32)
    computing = [op for op in graph.operators if graph.kind(op) not in (Kind.DEQUANTIZE, Kind.PAD)]
    linear = next(op.outputs[0] for op in computing if not op.builtinOptions.fusedActivationFunction)
    between = graph.ancestors([last], [last_map(graph, regressed, 64, 24) if is_body else linear])
    return [op for op in computing if op.outputs[0] in between]


def measure(name: str, pictures: Sequence[Bytes]) -> None:
    graph = Graph(load_model(name))
    operators = stretch(graph, is_body=name.startswith("pose"))
    network = Network(graph.cut(graph.inputs, [op.outputs[0] for op in operators], fp16=False))
    seen = [
        [(np.abs(values).max((0, 1)), values.mean((0, 1))) for values in network(picture, scale=1 / 255)]
        for picture in pictures
    ]
    levels: dict[str, Any] = {}
    for op, figures in zip(operators, zip(*seen, strict=True), strict=True):
        greatest, means = np.swapaxes(figures, 0, 1)
        reach = np.quantile(greatest, 1 if op.builtinOptions.fusedActivationFunction else USUAL, axis=0)
        levels[str(op.outputs[0])] = np.array([reach, means.mean(0)], np.float16)
    np.savez_compressed(LEVELS / f"{name}.npz", **levels)
    print(f"Wrote the levels of {name}, from {len(seen)} crops.")


def main(videos: list[str]) -> None:
    random, found = np.random.default_rng(0), [each for video in videos for each in crops(video)]
    for name in ("pose_landmark_full", "hand_landmark_lite", "hand_landmark_full"):
        own = [crop for kind, crop in found if name.startswith(kind)]
        measure(name, own + [varied(crop, random) for crop in own])


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
