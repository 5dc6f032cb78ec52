"""Finds people in a picture, by their faces and trunks."""

import threading

import numpy as np

from pose_core.arrays import Floats
from pose_core.frame import Picture
from pose_estimation.detection.litert.runtime import CORES, Network
from pose_estimation.detection.mediapipe.boxes import anchors, merged
from pose_estimation.detection.mediapipe.models import load_model
from pose_estimation.detection.region import Region

SIDE = 224
_ANCHORS = anchors(SIDE, {8: 2, 16: 2, 32: 6})
_turns = threading.Semaphore(max(CORES // 2, 1))
"""All cameras search at the start. Waiting for a turn is quicker than loading the network once more."""


class Detector:
    def __init__(self) -> None:
        self._network = Network(load_model("pose_detection"))

    def __call__(self, picture: Picture, centre: Floats, width: float, angle: float = 0.0) -> list[Region]:
        """Everybody who is more likely than not in a square of the picture, given in pixels and radians."""
        linear = Region(centre, np.array([0, -1.0])).turned(angle).rotation * (width / SIDE)
        origin = centre - linear.sum(1) * SIDE / 2
        crop = picture.crop(np.column_stack([linear, origin]), (SIDE, SIDE))
        # Unlike the pose network, the detector goes blind in a dim room unless the picture is brightened.
        white = min(max(float(crop[::4, ::4].max()), 80), 255)
        with _turns:
            boxes, logits = self._network(crop, scale=2 / white, offset=-1)
        people = [box[2:4] @ linear.T + origin for box in merged(boxes, logits, _ANCHORS)]
        return [Region(hips, rim - hips) for hips, rim in people]
