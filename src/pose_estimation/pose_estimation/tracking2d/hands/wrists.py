"""What a body's landmarks in one view say of its hands: where to look, and whose a hand is."""

import math
from typing import TYPE_CHECKING

import numpy as np

from pose_core.arrays import Floats
from pose_core.humanoid import SIDES
from pose_core.landmarks import JOINTS, Sighting
from pose_estimation.detection.region import Region

if TYPE_CHECKING:  # the fit uses this module too, and loads no network
    from pose_estimation.detection.mediapipe.hand import HandDetection

HAND_LENGTH = 0.19
SMALLEST = 22
"""Pixels from wrist to fingertip, under which the network finds next to nothing."""
SHOWN = 0.2
"""The wrist's confidence from which its hand is looked for."""
_REACH = 0.8  # hand lengths between the two networks' ideas of one hand
_TRUNK_SHOWN = 0.95  # real shoulders both score 0.99
_CLOSE_UP = 0.2  # of the picture's shorter side
_GIANT = 3.0  # times the size that the body's own hand would have

_ROWS = {side: [JOINTS.index(f"{side}_{n}") for n in ("elbow", "wrist", "pinky", "index")] for side in SIDES}
_SHOULDERS = [JOINTS.index(f"{side}_shoulder") for side in SIDES]


def hand_pixels(pixels: Floats, metric: Floats, weights: Floats | None = None) -> float:
    """How long a hand would look among landmarks (n, 2), whose 3D estimate is (n, 3)."""
    seen, real = (np.cov(points.T, aweights=weights).trace() for points in (pixels, metric[:, :2]))
    return HAND_LENGTH * math.sqrt(seen / (real + 1e-12))


class Wrists:
    def __init__(self, body: Sighting, size: tuple[int, int]) -> None:
        self._body, self._size = body, size
        self.length = hand_pixels(body.pixels, body.metric, body.confidence + 1e-6)
        """Of this body's hands, in pixels."""
        self.has_trunk = bool(body.confidence[_SHOULDERS].min() > _TRUNK_SHOWN)

    def region(self, side: str, zoom: float) -> Region | None:
        """`zoom` hand lengths around that hand; None if it is hidden, out of the picture or too small."""
        elbow, wrist, pinky, index = self._body.pixels[_ROWS[side]]
        knuckles = (pinky + 2 * index) / 3
        if self.length < SMALLEST or self._body.confidence[_ROWS[side][1]] < SHOWN:
            return None
        if (knuckles < 0).any() or (knuckles > self._size).any():
            return None
        along = knuckles - wrist + 0.1 * (wrist - elbow)
        radius = max(zoom * self.length, 1.5 * math.dist(knuckles, wrist))
        return Region(knuckles, along * radius / (np.linalg.norm(along) + 1e-9))

    def gap(self, side: str, hand: "HandDetection") -> float:
        """How far a hand lies from that side's own; over 1, it is not that one."""
        _, wrist, pinky, index = self._body.pixels[_ROWS[side]]
        apart = (math.dist(wrist, hand.pixels[0]) + math.dist((pinky + index) / 2, hand.pixels[9])) / 2
        length = hand_pixels(hand.pixels, hand.metric)
        return apart / (_REACH * max(self.length, length)) if length < _GIANT * self.length else math.inf

    def is_close_up(self, hand: "HandDetection") -> bool:
        return hand_pixels(hand.pixels, hand.metric) > _CLOSE_UP * min(self._size)

    def lies_in(self, hand: "HandDetection") -> bool:
        """Whether the body is a doll's beside this hand, and lies on it."""
        length = hand_pixels(hand.pixels, hand.metric)
        neck = self._body.pixels[_SHOULDERS].mean(0)
        return length >= _GIANT * self.length and math.dist(neck, hand.region.centre) < length
