"""The retargeting stage: people's poses in, their avatars' poses out."""

from avatar_retarget.ik.avatar_ik import AvatarIk
from avatar_retarget.ik.body_geometry import BodyGeometry, measure_bulk
from avatar_retarget.ik.hand_contact import HandContact
from avatar_retarget.ik.person_retargeter import PersonRetargeter
from pose_core.pose import Pose, Poses

FORGOTTEN = 0.5
"""After so many seconds without a person, or when time runs backwards, their footholds mean nothing."""


class Retargeter:
    def __init__(self, rest: Pose, bulk: BodyGeometry | None = None) -> None:
        """`rest` is the avatar's T-pose, standing on the floor. Without its `bulk`, hands may enter it."""
        bulk = bulk or measure_bulk(rest)
        self._marionette = AvatarIk(rest, bulk)
        self._hands = HandContact(self._marionette.kinematics, bulk)
        self._puppets: dict[int, tuple[PersonRetargeter, float]] = {}

    def __call__(self, bodies: Poses) -> Poses:
        now = bodies.stamp
        self._puppets = {
            id_: entry for id_, entry in self._puppets.items() if 0 <= now - entry[1] < FORGOTTEN
        }
        avatars = []
        for body in bodies.people:
            puppet, before = self._puppets.get(body.person) or (
                PersonRetargeter(self._marionette, self._hands, body),
                now,
            )
            self._puppets[body.person] = puppet, now
            avatars.append(puppet.follow(body, now - before))
        return Poses(now, tuple(avatars))
