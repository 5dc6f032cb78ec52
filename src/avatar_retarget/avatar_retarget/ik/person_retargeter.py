"""Retargets one person in three passes of IK: the limbs with foot locking, the hands, and the floor.

Each pass takes many frames at once, and a live run gives it one. Only what depends on the frame before runs
in a loop, so the result is the same however the frames are grouped.
"""

from collections.abc import Sequence

import numpy as np

from avatar_retarget.ik.avatar_ik import AvatarIk
from avatar_retarget.ik.floor_contact import HANDS, FloorContact, RestingParts
from avatar_retarget.ik.foot_placement import FootPlacement, PlacedFeet
from avatar_retarget.ik.hand_contact import HandContact
from avatar_retarget.ik.limbs import limb_targets
from avatar_retarget.ik.person_frames import PersonFrames
from avatar_retarget.ik.solved_frames import SolvedFrames
from pose_core.arrays import Floats
from pose_core.person import ANKLE_HEIGHT
from pose_core.pose import Pose

_UP = np.array([0.0, 0.0, 1.0])


class PersonRetargeter:
    def __init__(self, ik: AvatarIk, hands: HandContact, floor: FloorContact, first: Pose) -> None:
        self._ik, self._hands, self._floor = ik, hands, floor
        self._origin = first.translations[0] * (1, 1, 0)
        self._avatars_origin = self._origin + ik.ankle_height * _UP
        self._feet = FootPlacement(ik.feet)
        self._correction = np.zeros(len(ik.skeleton.names))
        self._floor_correction: Floats | float = 0.0
        """What each IK pass changed in the last frame, which is where it starts in the next."""
        self._resting = RestingParts()

    def follow(self, poses: Sequence[Pose], seconds: list[float]) -> list[Pose]:
        """Returns the avatar's poses. The person's have the same bones, each `seconds` after the last."""
        ik, person = self._ik, PersonFrames(poses)
        rests = self._resting.update(person, seconds)
        postures, targets, feet = self._targets(person, seconds)
        solved = ik.unsolved(len(poses))
        for frame in range(len(poses)):
            posture = postures[frame]
            x = ik.reach(posture, posture + self._correction, targets[frame])
            self._correction = x - posture
            solved.keep(frame, x)

        def move_arms(frame: int, arms: Floats) -> None:
            targets[frame, :4], x = arms, solved.x[frame]
            solved.keep(frame, ik.reach(x, x, targets[frame]))

        self._hands.solve(solved, person, move_arms)
        return self._meet_floor(solved, person, feet, rests)

    def _targets(self, person: PersonFrames, seconds: list[float]) -> tuple[Floats, Floats, PlacedFeet]:
        """Returns the postures (frames, coordinates) and targets (frames, 12, 3) for `AvatarIk.reach`."""
        theirs = person.world_from_bone.take(person.limbs, 1)
        postures = self._ik.postures(person)
        postures[:, :3] = self._hips(person, theirs[:, 1, :, 0, :3, 3])
        ours = self._ik.limbs_at(postures)
        ups = person.world_from_bone.take(person.trunk, 1)[..., :3, 2]
        limbs = limb_targets(theirs[..., :3, 3], ours, ups)
        ankles = person.limbs[1, :, 2]
        feet = self._feet(
            ours[:, 1, :, 0],
            limbs[:, 1, :, 1],
            theirs[:, 1, :, 2, :3, :3],
            person.seen.take(person.in_bones.take(ankles), 1),
            person.planted.take(ankles, 1),
            seconds,
        )
        postures[:, :3] += feet.shifts
        targets = np.concatenate([limbs[:, 0, 0], limbs[:, 0, 1], limbs[:, 1, :, 0], feet.soles], 1)
        targets[:, :6] += feet.shifts[:, None]
        return postures, targets, feet

    def _hips(self, person: PersonFrames, thighs: Floats) -> Floats:
        """Returns their positions (frames, 3), scaled by leg length so that feet neither slide nor float."""
        middle = (thighs[:, 0] + thighs[:, 1]) / 2 - self._origin
        middle[:, 2] -= ANKLE_HEIGHT * person.sizes
        scaled = self._ik.leg_length / person.legs * middle + self._avatars_origin
        return scaled - person.world_from_bone[:, 0, :3, :3] @ self._ik.hip_line

    def _meet_floor(
        self, solved: SolvedFrames, person: PersonFrames, feet: PlacedFeet, rests: Floats
    ) -> list[Pose]:
        ik, floor, flat = self._ik, self._floor, rests.take(HANDS, 1)
        poses, near = ik.poses(solved, person, feet, flat), floor.is_near(solved, rests)
        if not any(near):
            self._floor_correction = 0.0
            return poses
        for frame, pose in enumerate(poses):
            if not near[frame]:
                self._floor_correction = 0.0
                continue
            x = solved.x[frame]
            result = floor.solve(x, x + self._floor_correction, pose, rests[frame], feet.held[frame])
            self._floor_correction = result - x
            solved.keep(frame, result)
        poses = ik.poses(solved, person, feet, flat)
        return [floor.lifted(pose) if low else pose for pose, low in zip(poses, near, strict=True)]
