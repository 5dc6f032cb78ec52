"""The skeleton that is fitted, the landmarks that pull on it, and what is usual for each coordinate."""

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.humanoid import SIDES
from pose_core.landmarks import JOINTS
from pose_core.model.skeleton import Link, Skeleton
from pose_core.person import HEIGHT, person_links
from pose_estimation.fit.ray_residuals import KeypointNoiseModel

CAMERA = ("camera_pitch", "camera_roll", "camera_height", "network_lean")
"""What is learned of a lone uncalibrated camera. With a rig these stay at zero."""

DISPLACED = {
    "shoulder": (0.008, -0.006, 0.021),
    "wrist": (0.001, 0.01, 0.0),
    "hip": (0.015, -0.003, 0.015),
    "knee": (-0.001, 0.0, 0.018),
    "ankle": (0.005, -0.004, 0.005),
}
"""Where the network puts each landmark in a T-pose: metres forward, outward and up from the joint's centre.

`make bench ARGS=landmarks` learns these from renders, and the shares below. Two differ from what it prints.
The elbow's are left out: they do harm on real footage and with straight arms. Rigs disagree by 25 mm on how
far forward the hip is, real footage does not mind, and so that lies nearer to the default avatar's.
"""
DRAWN = {"shoulder": ("elbow", 0.04), "hip": ("knee", 0.099), "knee": ("ankle", 0.056)}
"""The network cuts corners: it draws each of these towards the next joint, by this share of the way."""


def _links() -> list[Link]:
    links = {link.name: link for link in person_links()}
    for side, outwards in zip(SIDES, (1, -1), strict=True):
        for joint, (x, y, z) in DISPLACED.items():
            bone = links[links[f"{side}_{joint}"].parent or ""]
            offset = bone.offset[0] + x, bone.offset[1] + outwards * y, bone.offset[2] + z
            links[f"{side}_{joint}"] = Link(f"{side}_{joint}", bone.parent, offset, sizes=bone.sizes)
    return list(links.values())


SKELETON = Skeleton(_links(), extra=CAMERA)

_PARTS = {
    "head": ("eye", "ear"),
    "arms": ("shoulder", "elbow", "wrist", "pinky", "index"),
    "legs": ("hip", "knee", "ankle", "heel", "foot_index"),
}
POINTS = ("nose", *(f"{side}_{name}" for names in _PARTS.values() for name in names for side in SIDES))
"""The landmarks that the fit uses. The others lie so near to these that they add only cost."""


def points(*names: str) -> Ints:
    """Indices into `POINTS`; a name without a side means left, then right."""
    return np.array(
        [i for name in names for i, point in enumerate(POINTS) if name in (point, _unsided(point))]
    )


def _unsided(name: str) -> str:
    return name.removeprefix("left_").removeprefix("right_")


LANDMARKS = np.array([JOINTS.index(point) for point in POINTS])
LINKS = np.array([SKELETON.link_index[point] for point in POINTS])
OTHER_SIDE = np.array([0, *(np.arange(len(POINTS) - 1) ^ 1) + 1])
PART = np.array([0, *(part for part, names in enumerate(_PARTS.values()) for _ in names * 2)])
"""Head, arms or legs: a view may exchange left and right in each by itself."""
TRUNK = points("shoulder", "hip")


def _drawing() -> Floats:
    mix = np.eye(len(POINTS))
    for joint, (towards, share) in DRAWN.items():
        mix[points(joint), points(joint)] -= share
        mix[points(joint), points(towards)] += share
    return mix


UNDRAWN = np.linalg.inv(_drawing())
"""(points, points): takes the network's landmarks to the skeleton's."""

_SEGMENTS = [
    *(points(name) for name in ("shoulder", "hip", "ear")),
    *(
        points(f"{side}_{a}", f"{side}_{b}")
        for side in SIDES
        for a, b in (
            ("hip", "shoulder"),
            ("shoulder", "ear"),
            ("shoulder", "elbow"),
            ("elbow", "wrist"),
            ("wrist", "index"),
            ("hip", "knee"),
            ("knee", "ankle"),
            ("heel", "foot_index"),
        )
    ),
]


def by_name(names: tuple[str, ...], table: dict[str, float], default: float) -> Floats:
    """A value for each name, from the first key that begins it, its side left aside."""
    return np.array(
        [
            next((value for key, value in table.items() if _unsided(name).startswith(key)), default)
            for name in names
        ]
    )


_STATURE = SKELETON.coordinates({"size": 1, "thigh": 0.24, "shank": 0.23, "trunk": 0.31, "neck": 0.06})


def height_of(x: Floats) -> float:
    """Metres from sole to crown."""
    return HEIGHT * float(np.exp(_STATURE @ x))


NOISE = by_name(POINTS, {"hip": 0.028, "pinky": 0.035, "index": 0.035, "heel": 0.035, "foot": 0.035}, 0.018)
"""How far from the skeleton's own point a landmark usually lies, in metres."""
SLOPE_NOISE = by_name(
    tuple(POINTS[end] for _, end in _SEGMENTS), {"elbow": 0.25, "knee": 0.2, "ankle": 0.2}, 0.3
)
"""How far off the network's slope is, for the segment that ends at each of these."""
MARKS = KeypointNoiseModel(
    NOISE, np.array(_SEGMENTS), SLOPE_NOISE, slope_floor=0.015, lean=SKELETON.index["network_lean"]
)

REST = by_name(SKELETON.names, {"shoulder_elevation": -1.4, "elbow": 0.2, "hip_twist": 0.1, "knee": 0.05}, 0)
"""Standing at ease."""

SPREAD = by_name(
    SKELETON.names,
    {
        "hips_yaw": np.inf,
        "hips": 0.5,
        "spine": 0.25,
        "neck_": 0.4,
        "collar": 0.12,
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
        "camera_roll": 0.05,
        "network_lean": 0.2,
        **dict.fromkeys(SKELETON.sizes[1:], 0.08),
    },
    np.inf,
)
"""How far from `REST` each coordinate usually strays."""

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
"""How much each coordinate's speed changes in a second of calm motion, in its own units a second."""

DRIFT = SKELETON.coordinates(
    {"camera_pitch": 2e-3, "camera_roll": 1e-3, "camera_height": 4e-3, "network_lean": 1e-2}
)
"""How far each coordinate that has no speed wanders in a second."""
