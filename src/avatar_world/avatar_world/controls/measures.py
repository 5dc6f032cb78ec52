"""One body, measured in its own lengths and along its own axes, so that one threshold suits everybody."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.humanoid import LIMBS, SIDES
from pose_core.pose import Pose

BONES = tuple(side + part for side in SIDES for part in (*LIMBS["arm"], *LIMBS["leg"]))
"""The bones that a body must have."""


@dataclass(frozen=True, eq=False)
class Side:
    """An arm and a leg. Vectors are (forward, outward, up), so the two sides read alike."""

    hand: Floats
    """(3,) the wrist from the shoulder, in arm lengths."""
    upper_arm: Floats
    """(3,) its direction."""
    forearm: Floats
    """(3,) its direction."""
    elbow: float
    """Radians of bend."""
    foot: Floats
    """(3,) the ankle from the hip, in leg lengths."""
    lift: float
    """How far the ankle is above the other one, in leg lengths."""
    thigh: float
    """Radians from hanging straight down."""
    knee: float
    """Radians of bend."""
    arm_seen: bool
    hand_seen: bool


@dataclass(frozen=True, eq=False)
class Measures:
    left: Side
    right: Side
    pitch: float
    """Radians by which the trunk leans forward."""
    lean: float
    """Radians by which it leans to the left."""
    tilt: float
    """Radians by which the line of the shoulders drops to the left."""
    heading: float
    """Radians to the left of the world's X that the body faces."""
    hips: Floats
    """(3,) in the world, in leg lengths."""
    hips_height: float
    """Above the lower ankle, in leg lengths: about 1 for somebody who stands."""
    balance: float
    """How far the middle of the trunk is ahead of the ankles, in leg lengths. On a chair it is behind."""
    legs_seen: bool

    @classmethod
    def of(cls, pose: Pose) -> "Measures":
        """The pose has all of `BONES`."""
        rows = [pose.bones.index(bone) for bone in BONES]
        world = pose.world_from_bone[rows, :3, 3].reshape(2, 6, 3)
        seen = pose.seen[rows].reshape(2, 6)
        shoulders = world[0, 0] - world[1, 0]
        across = shoulders + world[0, 3] - world[1, 3]
        heading = math.atan2(-across[0], across[1])
        cos, sin = math.cos(heading), math.sin(heading)
        joints = world @ np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        neck, _, _, hips, _, ankles = joints.mean(0)
        trunk = neck - hips
        joints[1, :, 1] *= -1
        limbs = np.diff(joints.reshape(2, 2, 3, 3), axis=2)  # side, arm or leg, upper or lower part
        lengths = np.linalg.norm(limbs, axis=3).clip(1e-6)
        directions = limbs / lengths[..., None]
        reaches = limbs.sum(2) / lengths.sum(2)[..., None]
        bends = np.arccos(directions.prod(2).sum(2).clip(-1, 1)).tolist()
        leg, heights = float(lengths[:, 1].sum()) / 2, joints[:, 5, 2].tolist()
        left, right = (
            Side(
                hand=reaches[i, 0],
                upper_arm=directions[i, 0, 0],
                forearm=directions[i, 0, 1],
                elbow=bends[i][0],
                foot=reaches[i, 1],
                lift=(heights[i] - heights[1 - i]) / leg,
                thigh=math.atan2(math.hypot(*limbs[i, 1, 0, :2]), -limbs[i, 1, 0, 2]),
                knee=bends[i][1],
                arm_seen=bool(seen[i, 0]),
                hand_seen=bool(seen[i, 2]),
            )
            for i in range(2)
        )
        return cls(
            left,
            right,
            pitch=math.atan2(trunk[0], trunk[2]),
            lean=math.atan2(trunk[1], math.hypot(trunk[0], trunk[2])),
            tilt=math.atan2(-shoulders[2], math.hypot(*shoulders[:2])),
            heading=heading,
            hips=world[:, 3].mean(0) / leg,
            hips_height=(hips[2] - min(heights)) / leg,
            balance=(hips[0] + trunk[0] / 2 - ankles[0]) / leg,
            legs_seen=bool(seen[:, 3].any() and seen[:, 5].any()),
        )

    def mirrored(self) -> "Measures":
        """With left and right exchanged. Its place and heading in the world stay."""
        return replace(self, left=self.right, right=self.left, lean=-self.lean, tilt=-self.tilt)
