"""Writes the hands that the hand network finds in a close-up into their body's own landmarks.

The body's fit then puts each arm there, whether or not the fingers are fitted too.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.geometry.vectors import lengths
from pose_core.hand import KEYPOINT_BONES
from pose_core.humanoid import SIDES
from pose_core.landmarks import JOINTS, Sighting
from pose_estimation.detection.hand_detection import HandDetection, pixels_per_metre
from pose_estimation.tracking2d.hands.arms import Arms

FACE_SPREAD = 0.0603
"""The root mean square distance in metres of the face's landmarks from their mean, on the fit's skeleton."""
FACE_AHEAD, ON_FACE, HEAD_RADIUS = 0.08, 0.11, 0.13
"""Metres from between the ears to that mean, to a finger on the mouth, and to the chin."""
HAND_BONES = 0.72
"""Metres of all the hand's bones together, as the network draws them.

That is a sixth less than on the hand model. It was measured beside the faces of five people at desks.
"""
SIZE_ERROR = 0.12
"""The share by which the sizes misjudge a hand's distance: 6% each for the network and for the person."""
NEAREST, FARTHEST = -0.55, -0.14
"""Metres behind the ears, between which a hand is taken to be: from a stretched arm to the chest."""

_FACE, _EARS = slice(JOINTS.index("left_shoulder")), [JOINTS.index(f"{side}_ear") for side in SIDES]
_ROWS = {side: [JOINTS.index(f"{side}_{n}") for n in ("wrist", "pinky", "index", "thumb")] for side in SIDES}
_DIGITS = np.eye(21)[[range(17, 21), range(5, 9), range(1, 5)]].mean(1)
"""(3, 21) takes a hand's landmarks to the middles of the little finger, the index finger and the thumb."""
_KNUCKLES = np.array(
    [[0.084], [0.092], [0.064]]
)  # metres from the wrist to those three on the fit's skeleton
_STARTS, _ENDS = np.transpose(KEYPOINT_BONES)


def with_hands(arms: Arms, hands: Mapping[str, HandDetection], lens: Camera) -> Sighting:
    """The body with these hands, by side, at the ends of its arms. Only a close-up changes."""
    body = arms.body
    if not (hands and arms.is_close_up):
        return body
    pixels, confidence, metric = body.pixels.copy(), body.confidence.copy(), body.metric.copy()
    face = body.metric[_FACE]
    scale = pixels_per_metre(body.pixels[_FACE], face) * np.sqrt(face.var(0).sum()) / FACE_SPREAD
    for side, rows in _ROWS.items():
        if hand := hands.get(side):
            points = _from_head(hand, body.pixels[_EARS].mean(0), scale, lens.matrix[0, 0])
            mix = _as_paddle(points)
            pixels[rows], confidence[rows] = mix @ hand.pixels, hand.presence
            metric[rows] = body.metric[_EARS].mean(0) + mix @ points
        elif side in arms.unseen and any(arms.overlap(side, other) > 0 for other in hands.values()):
            confidence[rows] = 0  # the pose network often puts both wrists on the one hand that shows
    return replace(body, pixels=pixels, confidence=confidence, metric=metric, placed_hands=tuple(hands))


def _as_paddle(points: Floats) -> Floats:
    """(4, 21) weights that take a hand's points (21, 3) to the body's wrist, pinky, index and thumb.

    The body's hand is rigid, so it aims at the fingers. They show better than a palm at the picture's edge.
    """
    wrist = np.eye(1, len(points))
    shares = _KNUCKLES / np.maximum(lengths((_DIGITS - wrist) @ points), _KNUCKLES)
    return np.vstack([wrist, wrist + shares * (_DIGITS - wrist)])


def _from_head(hand: HandDetection, head: Floats, face_scale: float, focal_length: float) -> Floats:
    """(21, 3) metres from the head, whose pixel is `head`, to the hand's landmarks. Z points away.

    The hand's scale beside the face's, in pixels a metre, gives its depth. A hand that covers the head is in
    front of it, and is taken to touch it unless its size clearly says otherwise.
    """
    shape = hand.metric * HAND_BONES / lengths(hand.metric[_ENDS] - hand.metric[_STARTS]).sum()
    distance = focal_length / face_scale
    depth = focal_length / pixels_per_metre(hand.pixels, shape) - distance - FACE_AHEAD
    across = (hand.pixels - head) / face_scale
    depth = np.clip(depth, NEAREST, FARTHEST)
    if (covering := np.hypot(*across.T) < HEAD_RADIUS).any():
        touching = -ON_FACE - shape[covering, 2].max()
        gap = touching - depth
        depth = touching - np.clip(2 * (gap - SIZE_ERROR * distance), 0, max(gap, 0))
    return np.column_stack([across * (1 + (depth + FACE_AHEAD) / distance), depth + shape[:, 2]])
