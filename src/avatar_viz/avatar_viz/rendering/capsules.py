"""Approximates a figure by capsules around its bones, for its shadow and for collisions."""

from functools import cache

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.humanoid import SIGNS
from pose_core.pose import Pose

# Each end is a bone and an offset in its axes; offsets and radii are for hips 1 m above the floor.
_CAPSULES = (
    ("head", (0, 0, -0.03), "head", (0.02, 0, 0.09), 0.085),
    *(
        capsule
        for side, y in SIGNS.items()
        for capsule in (
            (f"{side}UpperLeg", (0, -0.05 * y, 0), f"{side}UpperArm", (0, -0.12 * y, -0.04), 0.115),
            (f"{side}UpperArm", (0, 0, 0), f"{side}LowerArm", (0, 0, 0), 0.05),
            (f"{side}LowerArm", (0, 0, 0), f"{side}Hand", (0, 0.13 * y, 0), 0.04),
            (f"{side}UpperLeg", (0, 0, 0), f"{side}LowerLeg", (0, 0, 0), 0.075),
            (f"{side}LowerLeg", (0, 0, 0), f"{side}Foot", (0, 0, 0), 0.055),
            (f"{side}Foot", (-0.02, 0, -0.06), f"{side}Foot", (0.16, 0, -0.07), 0.05),
        )
    ),
)
BONES = tuple((capsule[0], capsule[2]) for capsule in _CAPSULES)
"""The bones at the two ends of each capsule."""
RADII = np.array([capsule[4] for capsule in _CAPSULES])
_OFFSETS = np.array([(capsule[1], capsule[3]) for capsule in _CAPSULES], float)


@cache
def bone_indices(bones: tuple[str, ...]) -> Ints:
    """(capsules, 2) where `BONES` stand in `bones`."""
    return np.array([[bones.index(bone) for bone in ends] for ends in BONES])


def capsule_ends(pose: Pose, scale: float) -> Floats:
    """(capsules, 2, 3) in the world. `scale` is the height of the figure's hips at rest, in metres."""
    frames = pose.world_from_bone.take(bone_indices(pose.bones), 0)
    return frames[..., :3, 3] + (frames[..., :3, :3] @ (scale * _OFFSETS)[..., None])[..., 0]
