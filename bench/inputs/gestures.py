"""A tracked person who holds their hands together, or against their own body."""

from dataclasses import replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.humanoid import SIDES
from pose_core.model.skeleton import Link, Skeleton
from pose_core.person import BONES, person_links
from pose_core.pose import Pose
from pose_core.solver import Solver

# Where the left wrist and the middle of the left hand go; the right hand is their mirror image.
MEETING = {
    "clap": ((0.3, 0.025, 1.2), (0.37, 0.015, 1.24)),
    "pray": ((0.19, 0.03, 1.2), (0.21, 0.015, 1.28)),
    "low clasp": ((0.16, 0.05, 0.99), (0.2, 0.015, 0.93)),
    "reach out": ((0.46, 0.03, 1.38), (0.54, 0.015, 1.38)),
}
TOUCHING = {
    "on the belly": ((0.13, 0.17, 1.05), (0.14, 0.09, 1.05)),
    "on the hips": ((0.0, 0.2, 1.04), (0.05, 0.16, 0.99)),
    "on the cheeks": ((0.14, 0.07, 1.45), (0.11, 0.08, 1.53)),
    "on the head": ((0.02, 0.16, 1.69), (0.02, 0.08, 1.73)),
}

_MIRROR = np.array([1, -1, 1])
_PALMS = [
    Link(f"{side}Palm", f"{side}Hand", (0, y, 0)) for side, y in zip(SIDES, (0.083, -0.083), strict=True)
]
_SKELETON = Skeleton(person_links()[: len(BONES)] + _PALMS)
_SOLVER = Solver(_SKELETON)


def gesture(name: str, frames: int = 10) -> list[Pose]:
    """From arms hanging to the gesture, which the last frame holds."""
    hanging, bent = (
        _arms(shoulder_elevation=-1.35, elbow_flexion=0.2),
        _arms(shoulder_elevation=-0.9, elbow_flexion=1.5),
    )
    left = np.array((MEETING | TOUCHING)[name])
    links = np.array([_SKELETON.link_index[side + part] for side in SIDES for part in ("Hand", "Palm")])
    stiffness = np.where(
        [any(j in n for j in ("_shoulder_", "_elbow_", "_wrist_")) for n in _SKELETON.names], 1e-4, 1e3
    )
    x = bent
    for damping in (100, 30, 10, 3, 1):
        x = _SOLVER.reach(x, stiffness * damping, links, np.vstack([left, left * _MIRROR]), np.ones(4), 10)
    return [_person(hanging + share * (x - hanging)) for share in np.linspace(0, 1, frames)]


def _arms(**angles: float) -> Floats:
    both = {f"{side}_{name}": angle for side in SIDES for name, angle in angles.items()}
    return _SKELETON.coordinates({"z": 0.895} | both)


def _person(x: Floats) -> Pose:
    _SOLVER.kinematics.move(x)
    pose = Pose.t_pose(BONES, np.array([x[:3], *_SOLVER.kinematics.offsets[1 : len(BONES)]]))
    return replace(pose, rotations=_SOLVER.kinematics.rotations()[: len(BONES)])
