"""The pose of a person or an avatar, and of everybody at one moment."""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from pose_core.arrays import Flags, Floats, Ints
from pose_core.doubt import NO_DOUBT, Doubt
from pose_core.face import Face
from pose_core.geometry import quaternions
from pose_core.humanoid import parent_indices

PROVISIONAL_WORLD = -1
"""The `Poses.world` of a node's poses until it has a rig. The world of that rig will replace this one."""

_WORLD = np.eye(4)


@cache
def _leaps(bones: tuple[str, ...]) -> list[Ints]:
    """Each bone's parent, then its second ancestor, its fourth, ... Each leap doubles the chains joined."""
    leaps = [np.array([*parent_indices(bones), -1])]
    while (further := leaps[-1][leaps[-1]]).max() >= 0:
        leaps.append(further)
    return leaps


def world_from_bones(bones: tuple[str, ...], translations: Floats, rotations: Floats) -> Floats:
    """Forward kinematics. Returns (..., n, 4, 4) from a `Pose`'s fields, which may have leading axes."""
    count = len(bones)
    transforms = np.empty((*rotations.shape[:-2], count + 1, 4, 4))
    transforms[:] = _WORLD  # the last stays so, and index -1 is the hips' parent
    transforms[..., :count, :3, :3] = quaternions.to_matrix(rotations)
    transforms[..., :count, :3, 3] = translations
    for ancestors in _leaps(bones):
        transforms = transforms.take(ancestors, -3) @ transforms
    return transforms[..., :count, :, :]


@dataclass(frozen=True, eq=False)
class Pose:
    """Each bone's transform relative to its parent; the hips' is relative to the world.

    With every rotation the identity, the figure stands in a T-pose, palms down, and every bone's axes are
    X forward, Y left and Z up. So a rotation means the same on any skeleton, and the translations are the
    figure's own proportions.
    """

    person: int
    bones: tuple[str, ...]
    """Humanoid names, hips first and parents before children. Optional bones may be missing."""
    translations: Floats
    """(n, 3) metres."""
    rotations: Floats
    """(n, 4) xyzw."""
    seen: Flags
    """(n,) false where the bone is guessed."""
    planted: Flags
    """(n,) true for a foot that rests on the floor."""
    epoch: int = 0
    """Changes whenever this person's fit starts again. A difference between two epochs is no motion."""
    face: Face | None = None
    """Only where the face is tracked."""
    doubt: Doubt = NO_DOUBT
    """Why the fit does not trust this pose, if it does not."""

    @classmethod
    def t_pose(cls, bones: tuple[str, ...], translations: Floats, person: int = 0) -> "Pose":
        count = len(bones)
        rotations = np.tile(quaternions.IDENTITY, (count, 1))
        return cls(person, bones, translations, rotations, np.ones(count, bool), np.zeros(count, bool))

    @cached_property
    def world_from_bone(self) -> Floats:
        """(n, 4, 4)."""
        return world_from_bones(self.bones, self.translations, self.rotations)

    def position(self, bone: str) -> Floats:
        """(3,) where the bone starts, in the world."""
        return self.world_from_bone[self.bones.index(bone), :3, 3]

    def heading(self, bone: str = "hips") -> float:
        """Radians to the left of +X that the bone faces, told by its Y axis, which stays level in a bow."""
        x, y = self.world_from_bone[self.bones.index(bone), :2, 1].tolist()
        return math.atan2(-x, y)

    def towards(self, other: "Pose", fraction: float) -> "Pose":
        """The pose part of the way to `other`, which has the same bones and gives the marks."""
        return replace(
            other,
            translations=self.translations + fraction * (other.translations - self.translations),
            rotations=quaternions.slerp(self.rotations, other.rotations, fraction),
            face=self.face.towards(other.face, fraction) if self.face and other.face else other.face,
        )


@dataclass(frozen=True, eq=False)
class TrackedHand:
    """What the fit knows of a hand beyond the bones in its person's `Pose`."""

    person: int
    side: str
    keypoints: Floats
    """(21, 3) in the world, in the order of `pose_core.hand.KEYPOINTS`."""
    angles: dict[str, float]
    """Radians for each of `FINGER_ANGLES` and, if it is on an arm, for the wrist's three."""
    seen: bool
    """False while it is guessed."""
    alone: bool
    """Whether no body is tracked. Its person's `Pose` is then a stand-in that only carries the hands."""


@dataclass(frozen=True, eq=False)
class Poses:
    """Everybody at one capture time: people from the fit, or their avatars from retargeting."""

    stamp: float
    people: tuple[Pose, ...]
    """Empty when nobody is tracked."""
    hands: tuple[TrackedHand, ...] = ()
    """Only from the fit, and only where hands are asked for."""
    world: int = 0
    """Changes whenever the world's origin does, as when cameras are calibrated. See `WorldAnchor`."""

    @property
    def stand_ins(self) -> set[int]:
        """The people with no tracked body, whose poses only carry hands or a face."""
        faces = {pose.person for pose in self.people if pose.face and pose.face.alone}
        return faces | {hand.person for hand in self.hands if hand.alone}
