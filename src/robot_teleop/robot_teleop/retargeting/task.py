"""An IK task turns a pose into targets for the links of one kind of robot: an arm, a body or a hand."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Flags, Ints
from pose_core.pose import Pose
from robot_teleop.retargeting.ik import Targets

MIRROR = np.diag([1.0, -1.0, 1.0])


class Task(ABC):
    tips: Ints
    """The links whose speed and workspace are limited."""
    limbs: Flags
    """(limbs, coordinates): the robot's parts, each of which follows or holds as one."""
    is_relative = False
    """Whether its targets start from where the robot stands, so that there is nothing to blend."""
    damping = 0.0
    """Added to the damping of every IK step."""

    @abstractmethod
    def seen(self, pose: Pose) -> Flags:
        """(limbs,) whether all that each limb follows is seen."""

    def anchor(self, pose: Pose) -> None:  # noqa: B027
        """Is called when a limb starts to follow, with the kinematics where the robot stands."""

    @abstractmethod
    def targets(self, pose: Pose, seen: Flags) -> Targets:
        """The links' targets. Those of limbs that are not `seen` have no weight."""


def is_seen(pose: Pose, bones: Sequence[str]) -> bool:
    return all(bone in pose.bones and pose.seen[pose.bones.index(bone)] for bone in bones)


def chest_of(pose: Pose) -> str:
    """The name of the highest bone of the pose's trunk."""
    return next(bone for bone in ("upperChest", "chest", "spine", "hips") if bone in pose.bones)
