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

    def __call__(self, picture: Picture, centre: Floats, width: float) -> list[Region]:
        """Everybody who is more likely than not in a square of the picture, given in pixels."""
        scale, origin = width / SIDE, centre - width / 2
        crop = picture.crop(np.column_stack([np.eye(2) * scale, origin]), (SIDE, SIDE))
        # Unlike the pose network, the detector goes blind in a dim room unless the picture is brightened.
        white = min(max(float(crop[::4, ::4].max()), 80), 255)
        with _turns:
            boxes, logits = self._network(crop, scale=2 / white, offset=-1)
        people = [box[2:4] * scale + origin for box in merged(boxes, logits, _ANCHORS)]
        return [Region(hips, rim - hips) for hips, rim in people]
