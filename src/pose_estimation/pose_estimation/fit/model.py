"""The skeleton that is fitted, the points that pull on it, and what is usual for each coordinate."""

from dataclasses import replace

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.body import X
from pose_core.humanoid import SIDES
from pose_core.landmarks import JOINTS
from pose_core.model.skeleton import Angle, Link, Skeleton
from pose_core.person import HEIGHT, person_links
from pose_estimation.detection.keypoint_model import mirror_order, unsided
from pose_estimation.prior import body_points

CAMERA = tuple(
    f"camera_{name}" for name in ("travel_x", "travel_y", "pitch", "roll", "x", "y", "z", "zoom", "lean")
)
"""What is learned of a lone uncalibrated camera: see `LoneCamera`. With a rig these stay at zero."""

_HIPS, *_OTHERS = person_links()
# Three angles lock like a gimbal when the body is upside down. A fourth, which rests at zero, frees them.
_TUMBLE = Link("tumble", None, (0, 0, 0), (Angle("hips_tumble", X),))
SKELETON = Skeleton([replace(_HIPS, parent=_TUMBLE.name), *_OTHERS, _TUMBLE], extra=CAMERA)
SIZE = SKELETON.index["size"]
SIZES = np.isin(SKELETON.names, SKELETON.sizes)

_PARTS = {
    "head": ("eye", "ear"),
    "arms": ("shoulder", "elbow", "wrist", "pinky", "index"),
    "legs": ("hip", "knee", "ankle", "heel", "foot_index"),
}
POINTS = ("nose", *(f"{side}_{name}" for names in _PARTS.values() for name in names for side in SIDES))
"""The keypoints that the fit uses. The others lie so near to these that they add only cost."""


def points(*names: str) -> Ints:
    """Indices into `POINTS`; a name without a side means left, then right."""
    return np.array(
        [i for name in names for i, point in enumerate(POINTS) if name in (point, unsided(point))]
    )


LANDMARKS = np.array([JOINTS.index(point) for point in POINTS])
LINKS = np.array([SKELETON.link_index[point] for point in POINTS])
OTHER_SIDE = mirror_order(POINTS)
PART = np.array([0, *(part for part, names in enumerate(_PARTS.values()) for _ in names * 2)])
"""Head, arms or legs: a view may exchange left and right in each by itself."""
TRUNK = points("shoulder", "hip")
PRIOR_POINTS = points(*body_points.POINTS)


def by_name(names: tuple[str, ...], table: dict[str, float], default: float) -> Floats:
    """A value for each name, from the first key that begins it, its side left aside."""
    return np.array(
        [
            next((value for key, value in table.items() if unsided(name).startswith(key)), default)
            for name in names
        ]
    )


# Each measurement's share of a typical adult's height.
STATURE = SKELETON.coordinates({"size": 1, "thigh": 0.24, "shank": 0.23, "trunk": 0.31, "neck": 0.06})


def height_of(x: Floats) -> float:
    """Metres from sole to crown."""
    return HEIGHT * float(np.exp(STATURE @ x))


REST = by_name(SKELETON.names, {"shoulder_elevation": -1.4, "elbow": 0.2, "hip_twist": 0.1, "knee": 0.05}, 0)
REST += SKELETON.coordinates(
    {"shoulders": 0.12, "trunk": 0.05, "upper_arm": 0.06, "thigh": -0.033, "shank": -0.033}
)
"""Standing at ease, with a marker model's proportions: OpenSim's shoulders are 0.38 m apart on an adult."""

SPREAD = by_name(
    SKELETON.names,
    {
        "hips_tumble": 1.0,
        "hips": np.inf,
        "spine": 0.25,
        "neck_": 0.4,
        "collar": 0.2,
        "shoulder_twist": 1.0,
        "shoulder_": 1.5,
        "elbow": 1.5,
        "forearm_": 0.7,
        "wrist": 0.3,
        "hip_flexion": 1.0,
        "hip_abduction": 0.5,
        "hip_twist": 0.3,
        "knee": 1.5,
        "ankle_flexion": 0.35,
        "ankle": 0.15,
        "size": 0.3,
        "camera_pitch": 0.5,
        "camera_roll": 0.1,
        "camera_zoom": 0.2,
        "camera_lean": 0.05,
        **dict.fromkeys(SKELETON.sizes[1:], 0.035),
    },
    np.inf,
)
"""The standard deviation of each coordinate about `REST`. A joint's is about a third of its range.

Among adults of one height, a bone's length varies by about 3.5%.
"""

PROCESS_NOISE = by_name(
    SKELETON.names,
    {
        **dict.fromkeys("xyz", 0.6),
        "hips": 1.3,
        "spine": 1.3,
        "neck_": 3.0,
        "collar": 1.0,
        "shoulder_": 6.0,
        "elbow": 7.0,
        "forearm_": 6.0,
        "wrist": 4.0,
        "hip_": 6.0,
        "knee": 10.0,
        "ankle": 4.0,
    },
    0,
)
"""How much each coordinate's speed changes in a second of calm motion, in its own units a second.

They trade jitter against lag, and were chosen on pose2sim, opencap and renders together.
"""

COASTING = by_name(SKELETON.names, dict.fromkeys("xy", 3.0), 0.25)
"""Seconds in which each unobserved speed falls to 1/e. A limb soon turns back, but a walk goes on."""
