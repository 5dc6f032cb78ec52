"""A pose's joint angles, by name."""

from functools import cache

import numpy as np

from pose_core.arrays import Floats
from pose_core.body import body_links
from pose_core.model.skeleton import ROOT_POSITION, Skeleton
from pose_core.pose import Pose


@cache
def _skeleton(bones: tuple[str, ...]) -> Skeleton:
    return Skeleton(body_links(Pose.t_pose(bones, np.zeros((len(bones), 3)))))


def angle_names(bones: tuple[str, ...]) -> tuple[str, ...]:
    return _skeleton(bones).angles


def angle_values(pose: Pose) -> Floats:
    """Radians from the T-pose, in the order of `angle_names`."""
    return angles_of(pose.bones, pose.rotations)


def angles_of(bones: tuple[str, ...], rotations: Floats) -> Floats:
    """`angle_values` (..., angles) of many poses at once, from their rotations (..., n, 4)."""
    return _skeleton(bones).measure(rotations)[..., len(ROOT_POSITION) :]


def joint_angles(pose: Pose) -> dict[str, float]:
    """Radians from the T-pose; `pose_core.body` gives each angle's axis and range."""
    return dict(zip(angle_names(pose.bones), angle_values(pose).tolist(), strict=True))
