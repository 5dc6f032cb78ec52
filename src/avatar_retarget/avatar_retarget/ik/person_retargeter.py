"""Retargets one person in three passes of IK: the limbs with foot locking, the hands, and the floor."""

from math import hypot

import numpy as np

from avatar_retarget.ik.avatar_ik import AvatarIk
from avatar_retarget.ik.floor_contact import HANDS, FloorContact, RestingParts
from avatar_retarget.ik.foot_contacts import FootContacts
from avatar_retarget.ik.foot_locking import FootLocking
from avatar_retarget.ik.hand_contact import HandContact
from avatar_retarget.ik.limbs import limb_indices, limb_targets
from pose_core.arrays import Floats
from pose_core.person import ANKLE_HEIGHT, size_of
from pose_core.pose import Pose


class PersonRetargeter:
    def __init__(self, ik: AvatarIk, hands: HandContact, floor: FloorContact, first: Pose) -> None:
        self._ik, self._hands, self._floor = ik, hands, floor
        self._limbs = limb_indices(first.bones)
        self._trunk = np.array([first.bones.index("chest"), 0])
        self._origin = first.translations[0, :2].tolist()
        self._locks = [FootLocking(foot) for foot in ik.feet]
        self._contacts = FootContacts(self._locks)
        self._correction = self._floor_correction = np.zeros(len(ik.skeleton.names))
        """What each IK pass changed in the last frame, which is where it starts in the next."""
        self._resting = RestingParts()

    def follow(self, person: Pose, seconds: float) -> Pose:
        """Returns the avatar's pose, `seconds` after its last one."""
        leg = sum(hypot(*bone) for bone in person.translations[self._limbs[1, 0, 1:]].tolist())
        person = self._resting.update(person, leg, seconds)
        ik, size = self._ik, size_of(person)
        frames = person.world_from_bone.take(self._limbs, 0)
        posture = ik.posture(person)
        posture[:3] = self._hips(person, frames[1, :, 0, :3, 3], size, leg)
        limbs = ik.limbs_at(posture)
        targets = limb_targets(
            frames[..., :3, 3], limbs, person.world_from_bone.take(self._trunk, 0)[:, :3, 2]
        )

        soles = self._place_feet(person, frames[1, :, 2, :3, :3], posture, limbs[1, :, 0], targets, seconds)

        knees = targets[1, :, 0]
        x = ik.reach(posture, posture + self._correction, targets[0], knees, soles)
        self._correction = x - posture
        x = self._hands.solve(
            x, lambda x, arms: ik.reach(x, x, arms, knees, soles), person, frames[0, :, 2], size
        )
        return self._meet_floor(x, person)

    def _meet_floor(self, x: Floats, person: Pose) -> Pose:
        rests = self._resting.shares
        pose = self._ik.pose(person, self._locks, rests[HANDS])
        if not self._floor.is_near(rests):
            self._floor_correction = np.zeros(len(x))
            return pose
        planted = np.array([lock.held for lock in self._locks])
        self._floor_correction = self._floor.solve(x, x + self._floor_correction, pose, rests, planted) - x
        return self._floor.lifted(self._ik.pose(person, self._locks, rests[HANDS]))

    def _hips(self, person: Pose, thighs: Floats, size: float, leg: float) -> Floats:
        """Returns the hips' position (3,), scaled by leg length so that the feet neither slide nor float."""
        ik = self._ik
        middle = (thighs[0] + thighs[1]) / 2 - (*self._origin, ANKLE_HEIGHT * size)
        scaled = ik.leg_length / leg * middle + (*self._origin, ik.ankle_height)
        return scaled - person.world_from_bone[0, :3, :3] @ ik.hip_line

    def _place_feet(
        self, person: Pose, turns: Floats, posture: Floats, thighs: Floats, targets: Floats, seconds: float
    ) -> list[Floats]:
        """Returns each foot's IK targets, and shifts `posture` and `targets` with the whole figure.

        The figure rises if a foot would sink, and drops if a locked foot would be out of reach.
        """
        locks = self._locks
        feet = [locks[side].foot.measure(targets[1, side, 1], turns[side]) for side in (0, 1)]
        lift = max(0, -feet[0][2], -feet[1][2])
        for foot in feet:
            foot[2] += lift
        ankles = self._limbs[1, :, 2]
        standing = person.seen[ankles] & self._contacts.standing(feet, seconds)  # guessed feet hold nobody
        planted = (person.planted[ankles] | standing).tolist()
        drift, hover = self._contacts.drift(feet, seconds), self._contacts.hover(planted, seconds)
        soles, lift, drop = [], lift - hover, 0.0
        for side, (lock, (x, y, height, *angles)) in enumerate(zip(locks, feet, strict=True)):
            soles.append(
                lock([x + drift.real, y + drift.imag, height - hover, *angles], planted[side], seconds)
            )
            if lock.held:
                dx, dy, dz = (thighs[side] - soles[side][0]).tolist()
                room = lock.foot.leg_length**2 - abs(complex(dx, dy) + drift) ** 2
                drop = max(drop, dz + lift - max(room, 0) ** 0.5)
        shift = np.array([drift.real, drift.imag, lift - drop])
        posture[:3] += shift
        targets += shift
        return soles
