"""Estimates the floor's height and the foot contacts of a recorded motion. BVH states neither."""

import numpy as np

from avatar_retarget.ik.floor_contact import FREE, clearances
from pose_core.arrays import Flags, Floats
from pose_core.geometry import quaternions
from pose_core.humanoid import SIDES
from pose_core.person import ANKLE_HEIGHT, size_of
from pose_core.pose import Pose

NEAR, STILL = 0.06, 0.25
"""Metres above the floor and metres a second, under which a heel or a ball is planted."""
SPEED_WINDOW = 0.04
"""Seconds before and after a frame over which speed is measured, to see past a capture's jitter."""

_SOLE = np.array([[-0.04, 0, -ANKLE_HEIGHT], [0.12, 0, -ANKLE_HEIGHT]])


def floor_and_steps(
    bones: tuple[str, ...], positions: Floats, rotations: Floats, frame_time: float, leg: float
) -> tuple[float, Flags]:
    """The floor's height, and (frames, n) `Pose.planted`, from the bones' transforms in the world."""
    feet = [bones.index(f"{side}Foot") for side in SIDES]
    size = size_of(Pose.t_pose(("leftToes",), positions[:1, bones.index("leftToes")] - positions[0, feet[0]]))
    soles = positions[:, feet, None] + quaternions.rotate(rotations[:, feet, None], _SOLE * size)

    frames, reach = np.arange(len(soles)), max(round(SPEED_WINDOW / frame_time), 1)
    before, after = (frames - reach).clip(0), (frames + reach).clip(max=frames[-1])
    limits = STILL * frame_time * (after - before)[:, None, None]
    still = np.linalg.norm(soles[after] - soles[before], axis=-1) <= limits
    # Feet tell the floor best. Only a person who never stands on them is measured by the other parts.
    heights = soles[..., 2].min((1, 2))
    others = clearances(bones, positions[..., 2], leg).min(1)
    standing = others > heights + FREE
    heights = heights[standing] if standing.mean() > 0.05 else np.minimum(heights, others)
    # The floor is where that often is, but no more than a capture's noise above the lowest that it gets.
    lowest, usual = np.percentile(heights, (2, 30))
    floor = float(min(usual, lowest + 0.02))
    planted = np.zeros(positions.shape[:2], bool)
    planted[:, feet] = (still & (soles[..., 2] < floor + NEAR)).any(-1)
    return floor, planted
