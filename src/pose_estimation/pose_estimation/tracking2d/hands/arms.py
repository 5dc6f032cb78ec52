"""What a body's landmarks in one view say of its hands: where to look, and whose a hand is."""

import math

import numpy as np

from pose_core.arrays import Floats
from pose_core.humanoid import SIDES
from pose_core.landmarks import JOINTS, Sighting
from pose_estimation.detection.hand_detection import HAND_LENGTH, HandDetection, pixels_per_metre
from pose_estimation.detection.region import Region

SMALLEST = 22
"""Pixels from wrist to fingertip, under which the network found next to nothing on renders."""
HINTED, SEEN = 0.2, 0.8
"""The confidences from which a wrist's hand is looked for, and from which a landmark is well seen."""
CLOSE_UP = 0.2
"""A hand's length as a share of the picture's shorter side. It is reached with the hips just out of view."""
_OVERLAP = 0.8  # hand lengths by which the two networks' ideas of one hand differ at most
_ARM = 4.5  # hand lengths from shoulder to wrist: three on an adult, and half more for perspective
_FOREARM, _SHOULDERS_APART = 1.3, 1.8  # hand lengths, on an adult
_DWARF, _GIANT = 0.75, 3.0  # times the body's own hand: no arm reaches so far back, or so near to the lens
_LOOKS = 0.3  # what looking like the other hand costs, so that it decides only between near wrists

_ROWS = {side: [JOINTS.index(f"{side}_{n}") for n in ("elbow", "wrist", "pinky", "index")] for side in SIDES}
SHOULDERS = [JOINTS.index(f"{side}_shoulder") for side in SIDES]


class Arms:
    """Both arms of one body, in a picture of that `size`."""

    def __init__(self, body: Sighting, size: tuple[int, int]) -> None:
        self.body, self._size = body, size
        self.length = HAND_LENGTH * pixels_per_metre(body.pixels, body.metric, body.confidence + 1e-6)
        """Of this body's hands, in pixels."""
        self.is_close_up = self.length > CLOSE_UP * min(size)
        shown = {side: body.confidence[_ROWS[side][:2]] >= SEEN for side in SIDES if self.is_close_up}
        self.cut_off = [side for side, (elbow, wrist) in shown.items() if not (elbow and wrist)]
        """The sides whose forearm a close-up does not show whole, so that the hand's depth is unknown."""
        self.unseen = [side for side, (_, wrist) in shown.items() if not wrist]
        """Those among them where the pose network may have missed the hand altogether."""

    def wrist(self, side: str) -> Floats:
        """(2,) pixels."""
        return self.body.pixels[_ROWS[side][1]]

    def region(self, side: str, zoom: float) -> Region | None:
        """`zoom` hand lengths around that hand; None if it is hidden, out of the picture or too small."""
        elbow, wrist, pinky, index = self.body.pixels[_ROWS[side]]
        knuckles = (pinky + 2 * index) / 3
        if self.length < SMALLEST or self.body.confidence[_ROWS[side][1]] < HINTED:
            return None
        if (knuckles < 0).any() or (knuckles > self._size).any():
            return None
        along = knuckles - wrist + 0.1 * (wrist - elbow)
        radius = max(zoom * self.length, 1.5 * math.dist(knuckles, wrist))
        return Region(knuckles, along * radius / (np.linalg.norm(along) + 1e-9))

    def overlap(self, side: str, hand: HandDetection) -> float:
        """1 where the pose network has that side's hand exactly on this one, and below 0 where it is off."""
        _, wrist, pinky, index = self.body.pixels[_ROWS[side]]
        apart = (math.dist(wrist, hand.pixels[0]) + math.dist((pinky + index) / 2, hand.pixels[9])) / 2
        return 1 - apart / (_OVERLAP * max(self.length, hand.length))

    def cost(self, side: str, hand: HandDetection, rightness: float) -> float:
        """Of giving the hand to that side, or infinity. `rightness` is the mean of its recent detections.

        Where the wrist is unseen, three cues count alike: what the hand looks like, on which side its
        elbow would lie, and whether the pose network has that wrist on it.
        """
        overlap, unlike = self.overlap(side, hand), abs(rightness - (side == "right"))
        if hand.length >= _GIANT * self.length:
            return math.inf
        if side not in self.unseen:
            return 1 - overlap + _LOOKS * unlike if overlap > 0 else math.inf
        shoulder, other = self.body.pixels[SHOULDERS][:: 1 if side == "left" else -1]
        wrist, confidence = hand.pixels[0], self.body.confidence[_ROWS[side][1]]
        if hand.length < _DWARF * self.length or math.dist(wrist, shoulder) > _ARM * hand.length:
            return math.inf
        elbow = wrist + _direction(hand.pixels[9], wrist) * _FOREARM * self.length
        outward = (elbow - (shoulder + other) / 2) @ (shoulder - other) / (_SHOULDERS_APART * self.length**2)
        return 2 + unlike + (1 - math.tanh(outward)) / 2 - math.copysign(confidence, overlap)

    def is_doll_in(self, hand: HandDetection) -> bool:
        """Whether the body is far too small for this hand, and lies on it."""
        neck = self.body.pixels[SHOULDERS].mean(0)
        return hand.length >= _GIANT * self.length and math.dist(neck, hand.region.centre) < hand.length


def _direction(start: Floats, end: Floats) -> Floats:
    return (end - start) / (math.dist(start, end) + 1e-9)
