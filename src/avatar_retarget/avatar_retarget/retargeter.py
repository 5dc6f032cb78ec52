"""The retargeting stage: it maps people's poses onto an avatar by inverse kinematics (IK)."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from avatar_retarget.ik.avatar_ik import AvatarIk
from avatar_retarget.ik.body_geometry import BodyGeometry, measure_geometry
from avatar_retarget.ik.floor_contact import FloorContact
from avatar_retarget.ik.hand_contact import HandContact
from avatar_retarget.ik.person_retargeter import PersonRetargeter
from pose_core.pose import Pose, Poses

TIMEOUT = 0.5
"""Seconds without a person after which their foot locks are dropped. Time that runs back drops them too."""
BATCH = 256
"""How many moments to give `Retargeter.batch`. More are no faster, since they outgrow the CPU's cache."""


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
        return self.batch((bodies,))[0]

    def batch(self, moments: Sequence[Poses]) -> list[Poses]:
        """Gives what a call for each of these moments in turn would give, in much less time."""
        tracks: dict[PersonRetargeter, list[tuple[Pose, float]]] = {}
        present: list[list[PersonRetargeter]] = []
        for bodies in moments:
            now = bodies.stamp
            self._people = {id_: was for id_, was in self._people.items() if 0 <= now - was[1] < TIMEOUT}
            present.append([])
            for body in bodies.people:
                retargeter, before = self._people.get(body.person) or (
                    PersonRetargeter(self._ik, self._hands, self._floor, body),
                    now,
                )
                self._people[body.person] = retargeter, now
                tracks.setdefault(retargeter, []).append((body, now - before))
                present[-1].append(retargeter)
        avatars = {retargeter: _followed(retargeter, track) for retargeter, track in tracks.items()}
        return [
            Poses(bodies.stamp, tuple([next(avatars[retargeter]) for retargeter in retargeters]))
            for bodies, retargeters in zip(moments, present, strict=True)
        ]


def _followed(retargeter: PersonRetargeter, track: list[tuple[Pose, float]]) -> Iterator[Pose]:
    """Fingers come and go, and only poses with the same bones can be stacked."""
    for _, frames in groupby(track, lambda frame: frame[0].bones):
        poses, seconds = zip(*frames, strict=True)
        yield from retargeter.follow(poses, list(seconds))
