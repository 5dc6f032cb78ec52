"""Whether an expression can be read. The mesh network draws a whole face even where it sees little of one."""

import math
from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_core.face_mesh import rows
from pose_core.frame import Picture, grey_crop
from pose_core.hand import KEYPOINT_BONES
from pose_core.humanoid import SIDES
from pose_core.landmarks import JOINTS, SEEN, Sighting
from pose_estimation.detection.face_detection import EYES_APART, READABLE, FaceDetection
from pose_estimation.detection.hand_detection import HAND_LENGTH, HandDetection

DOUBTFUL = 6.0
"""The mesh's logit under which something hides the face. Clear faces gave 10 to 22."""
FINGER = 0.012
"""Metres from a finger's bone within which it covers a feature: a little over half its width."""
IN_FRONT = 0.75
"""A hand under this share of its size at the face is behind the head, or was imagined in a smile."""
PROFILE = math.radians(50)
"""A face that is turned further from the camera shows too little of its far side."""
SMALL = 24
"""Pixels between the outer corners of the eyes, under which the lids of rendered faces fluttered."""
DARK = 0.35
"""The lids' brightness over that of the nose and lips, under which the eyes are behind dark glasses.

Bare eyes gave 0.4 in shadow and otherwise 0.6 or more, and painted glasses 0.15 to 0.33.
"""

_FEATURES = rows(468, 473, 1, 13)  # the pupils, the tip of the nose and the middle of the mouth
_LIDS, _SKIN = rows(159, 145, 33, 133, 386, 374, 263, 362), rows(10, 195, 4, 0, 17, 152)
_PATCH = 32
_PADDLES = [[JOINTS.index(f"{side}_{n}") for n in ("wrist", "pinky", "index", "thumb")] for side in SIDES]


def readability(
    picture: Picture, face: FaceDetection, hands: Sequence[HandDetection], bodies: Sequence[Sighting]
) -> float:
    """From 0 to 1, and `READABLE` where the worst of the cues is at its limit."""
    features, scale = face.pixels[_FEATURES], face.span / EYES_APART
    bones = _hand_bones([hand for hand in hands if hand.length > IN_FRONT * HAND_LENGTH * scale], bodies)
    finger = FINGER * scale
    margins = (
        face.logit / DOUBTFUL,
        _clearance(features, bones) / finger,
        np.minimum(features, picture.size - features).min() / finger,
        _lids_brightness(picture, face) / DARK,
        math.cos(face.turn) / math.cos(PROFILE),
        face.span / SMALL,
    )
    return float(np.clip(READABLE * min(margins), 0, 1))


def _hand_bones(hands: Sequence[HandDetection], bodies: Sequence[Sighting]) -> Floats:
    """(n, 2, 2) the ends in pixels of the bones of `hands`, and of the bodies' own hands."""
    bones = [hand.pixels[np.array(KEYPOINT_BONES)] for hand in hands]
    for body in bodies:
        for wrist, *knuckles in _PADDLES:
            bones += [body.pixels[None, [wrist, end]] for end in knuckles if body.confidence[end] > SEEN]
    return np.concatenate([np.zeros((0, 2, 2)), *bones])


def _clearance(points: Floats, bones: Floats) -> float:
    """The least distance between points (m, 2) and line segments (n, 2, 2)."""
    offsets, along = points[:, None] - bones[:, 0], bones[:, 1] - bones[:, 0]
    shares = ((offsets * along).sum(2) / ((along * along).sum(1) + 1e-9)).clip(0, 1)
    return float(np.linalg.norm(offsets - shares[..., None] * along, axis=2).min(initial=np.inf))


def _lids_brightness(picture: Picture, face: FaceDetection) -> float:
    """That of the brighter lids, as a share of the skin's down the middle of the face."""
    picture_from_patch = face.region.picture_from_crop(_PATCH)
    patch = grey_crop(picture, picture_from_patch, (_PATCH, _PATCH))
    places = np.linalg.solve(picture_from_patch[:, :2], (face.pixels - picture_from_patch[:, 2]).T)
    x, y = np.rint(places).astype(int).clip(0, _PATCH - 1)
    levels = patch[y, x]
    return float(np.sort(levels[_LIDS])[-2] / (np.median(levels[_SKIN]) + 1))
