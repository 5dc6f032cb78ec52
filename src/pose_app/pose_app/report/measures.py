"""What the report shows of each person: points, joint angles and contacts at an even rate, and the gait."""

from dataclasses import dataclass

import numpy as np

from avatar_retarget.motion_files.recording import Part, Recording
from avatar_retarget.motion_files.trc_writer import markers
from pose_app.biomechanics.gait import Gait, find_gait
from pose_app.biomechanics.sampling import even_times, resampled
from pose_core.angles import joint_angles
from pose_core.arrays import Flags, Floats
from pose_core.humanoid import SIDES
from pose_core.pose import Pose, Poses

ANGLES = {
    "hip_flexion": "UpperLeg",
    "knee_flexion": "LowerLeg",
    "ankle_flexion": "Foot",
    "hip_abduction": "UpperLeg",
    "shoulder_elevation": "UpperArm",
    "shoulder_flexion": "UpperArm",
    "elbow_flexion": "LowerArm",
}
"""Each with the bone that it turns."""


@dataclass(frozen=True, slots=True)
class Sample:
    """One person in one frame."""

    points: Floats
    """The TRC's markers."""
    table: Floats
    """(2 * angles + 1, sides): each angle in degrees, whether each was seen, and whether the foot is down."""


def samples(bodies: Poses) -> dict[int, Sample]:
    points = markers(bodies)
    return {p.person: Sample(points[p.person].astype(np.float32), _table(p)) for p in bodies.people}


def _table(pose: Pose) -> Floats:
    radians, index = joint_angles(pose), pose.bones.index
    rows = [[np.degrees(radians[f"{side}_{name}"]) for side in SIDES] for name in ANGLES]
    rows += [[pose.seen[index(side + bone)] for side in SIDES] for bone in ANGLES.values()]
    rows += [[pose.planted[index(f"{side}Foot")] for side in SIDES]]
    return np.array(rows, np.float32)


@dataclass(frozen=True, eq=False)
class Measures:
    """Of one person, or of several who were never there together. Numbers are NaN where nobody is."""

    people: list[int]
    points: Floats
    """(frames, markers, 3)."""
    angles: Floats
    """(frames, angles, sides) in degrees."""
    seen: Flags
    """(frames, angles, sides)."""
    planted: Flags
    """(frames, sides)."""
    gait: Gait

    @classmethod
    def of(cls, take: Recording[Sample], part: Part[Sample]) -> "Measures":
        points = resampled(take, part, [item.points for item in part.items])
        table = resampled(take, part, [item.table for item in part.items])
        table[np.isnan(points[:, 0, 0])] = np.nan  # the body that carries a lone hand is only a stand-in
        angles, flags = table[:, : len(ANGLES)], table[:, len(ANGLES) :] > 0.5
        gait = find_gait(take.skipped + even_times(take), points)
        return cls(part.people, points, angles, flags[:, :-1], flags[:, -1], gait)

    def ranges(self) -> Floats:
        """(angles, sides, 2) the least and the greatest degrees while the limb was seen, or NaN."""
        seen = np.where(self.seen, self.angles, np.nan)
        return np.stack([np.fmin.reduce(seen), np.fmax.reduce(seen)], -1)
