"""An IK task turns a pose into targets for the links of one kind of robot: an arm, a body or a hand."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Flags, Floats, Ints
from pose_core.pose import Pose
from robot_teleop.retargeting.ik import Targets

MIRROR = np.diag([1.0, -1.0, 1.0])


class Task(ABC):
    tips: Ints
    """The link at the end of each limb."""
    limbs: Flags
    """(limbs, coordinates): the robot's parts, each of which follows or holds as one."""
    names: list[str]
    """Of the limbs, for messages."""
    tolerance: float
    """Metres by which a limb may miss its targets, before it counts as blocked."""
    is_relative = False
    """Whether its targets start from where the robot stands, so that there is nothing to blend."""
    damping = 0.0
    """Added to the damping of every IK step."""

    @property
    @abstractmethod
    def follows(self) -> str:
        """The part of the operator that it needs to see, such as "your right hand"."""

    @abstractmethod
    def seen(self, pose: Pose) -> Flags:
        """(limbs,) whether all that each limb follows is seen."""

    def anchor(self, pose: Pose) -> None:  # noqa: B027
        """Is called when a limb starts to follow, with the kinematics where the robot stands."""

    @abstractmethod
    def targets(self, pose: Pose, seen: Flags, x: Floats) -> Targets:
        """The links' targets, for a robot at `x`. Those of limbs that are not `seen` have no weight."""


def is_seen(pose: Pose, bones: Sequence[str]) -> bool:
    return all(bone in pose.bones and pose.seen[pose.bones.index(bone)] for bone in bones)


def chest_of(pose: Pose) -> str:
    """The name of the highest bone of the pose's trunk."""
    return next(bone for bone in ("upperChest", "chest", "spine", "hips") if bone in pose.bones)
