"""The retargeting stage: it maps people's poses onto an avatar by inverse kinematics (IK)."""

from avatar_retarget.ik.avatar_ik import AvatarIk
from avatar_retarget.ik.body_geometry import BodyGeometry, measure_geometry
from avatar_retarget.ik.floor_contact import FloorContact
from avatar_retarget.ik.hand_contact import HandContact
from avatar_retarget.ik.person_retargeter import PersonRetargeter
from pose_core.pose import Pose, Poses

TIMEOUT = 0.5
"""Seconds without a person after which their foot locks are dropped. Time that runs back drops them too."""


class Retargeter:
    """Keeps a `PersonRetargeter` for each tracked person. They share one IK model."""

    def __init__(self, rest: Pose, geometry: BodyGeometry | None = None) -> None:
        """`rest` is the avatar's T-pose, standing on the floor. With no `geometry`, it has no flesh."""
        geometry = geometry or measure_geometry(rest)
        self._ik = AvatarIk(rest, geometry)
        self._hands = HandContact(self._ik.kinematics, geometry)
        self._floor = FloorContact(self._ik, rest, geometry)
        self._people: dict[int, tuple[PersonRetargeter, float]] = {}

    def __call__(self, bodies: Poses) -> Poses:
        now = bodies.stamp
        self._people = {id_: entry for id_, entry in self._people.items() if 0 <= now - entry[1] < TIMEOUT}
        avatars = []
        for body in bodies.people:
            retargeter, before = self._people.get(body.person) or (
                PersonRetargeter(self._ik, self._hands, self._floor, body),
                now,
            )
            self._people[body.person] = retargeter, now
            avatars.append(retargeter.follow(body, now - before))
        return Poses(now, tuple(avatars))
