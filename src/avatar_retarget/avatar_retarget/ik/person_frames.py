"""Consecutive poses of one person, stacked into arrays whose first axis is the frame."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from avatar_retarget.ik.limbs import limb_indices
from pose_core.arrays import Floats, Ints
from pose_core.geometry.vectors import lengths
from pose_core.humanoid import FINGERS
from pose_core.person import size_of
from pose_core.pose import Pose, world_from_bones


class PersonFrames:
    def __init__(self, poses: Sequence[Pose]) -> None:
        """All the `poses` have the same bones."""
        self.poses, self.bones = poses, poses[0].bones
        self.rotations = np.array([pose.rotations for pose in poses])
        self.seen = np.array([pose.seen for pose in poses])
        """(frames, n) for all the `bones`, as are the `rotations`."""
        self.body, self.in_bones, self.limbs, self.trunk = _body(self.bones)
        """The bones without the fingers, which IK does not need, and their indices in `bones`.

        Then come indices in that `body`: its `limb_indices`, and those of chest and hips.
        """
        self.planted = np.array([pose.planted for pose in poses]).take(self.in_bones, 1)
        translations = np.array([pose.translations for pose in poses]).take(self.in_bones, 1)
        self.body_rotations = self.rotations.take(self.in_bones, 1)
        self.world_from_bone = world_from_bones(self.body, translations, self.body_rotations)
        """(frames, m, 4, 4) for the `body`, as are `planted` and `body_rotations`."""
        self.sizes = np.array([size_of(pose) for pose in poses])
        thigh_and_shank = lengths(translations.take(self.limbs[1, 0, 1:], 1))
        self.legs = thigh_and_shank[:, 0] + thigh_and_shank[:, 1]
        """(frames, 1) metres from hip to ankle."""

    def transforms(self, bone: str) -> Floats:
        """(frames, 4, 4) world from this bone."""
        return self.world_from_bone[:, self.body.index(bone)]


@cache
def _body(bones: tuple[str, ...]) -> tuple[tuple[str, ...], Ints, Ints, Ints]:
    body = tuple(bone for bone in bones if not any(finger in bone for finger in FINGERS))
    in_bones = np.array([bones.index(bone) for bone in body])
    return body, in_bones, limb_indices(body), np.array([body.index("chest"), 0])
