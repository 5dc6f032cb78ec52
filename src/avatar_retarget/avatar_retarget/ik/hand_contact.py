"""Self-contact of the hands: they meet each other and the face as the person's do, and stay outside the body.

Limbs that only point where the person's do would miss: wide shoulders keep the hands apart, and a big belly
contains them. So after IK has posed the arms, the wrists bend and move as little as they must.
"""

from collections.abc import Callable
from math import dist
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from avatar_retarget.ik.body_geometry import BodyGeometry
from avatar_retarget.ik.face_contact import REACH, FaceContact, FaceTouch
from avatar_retarget.ik.hulls import Hulls, exit_directions
from avatar_retarget.ik.limbs import bent_arms, limb_indices
from avatar_retarget.ik.person_frames import PersonFrames
from avatar_retarget.ik.solved_frames import Links, SolvedFrames
from pose_core.arrays import Flags, Floats, Ints
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import lengths
from pose_core.humanoid import SIDES
from pose_core.model.kinematics import Kinematics

T = TypeVar("T")

PERSONS_HAND = 0.185
"""Metres from the wrist to the fingertips, on a person of size 1."""
TOUCHING, APART = 0.45, 1.1
"""Hand lengths between the person's hands: under one their gap is copied wholly, over the other not."""
THICKNESS = 0.11
"""Hand lengths of flesh around each of a hand's points."""
MAX_BEND = np.radians(28)
"""Fingers leave the body by bending the wrist, twice up to this far, since that moves no limb."""
CLOSE_ENOUGH, ROUNDS = 0.003, 3
"""Metres that are not worth another round of IK, and the most rounds."""
AT_ONCE = 0.03
"""A shift of under so many metres is met in one round."""
PROJECTIONS = 6
"""The most times that one round goes through its constraints."""

# A relaxed left hand, in hand lengths from the wrist.
_AXIS = np.array([(0, 0, 0), (0, 0.45, 0), (0, 0.92, -0.15)])
_EDGES = np.array([(0.17, 0.8, -0.2), (-0.2, 0.75, -0.15)])
_BOTH = np.array([[(1, 1, 1)], [(1, -1, 1)]])
_AXES = np.dstack([_AXIS * _BOTH, np.ones((2, 3))]).swapaxes(1, 2)
_WRIST_SIGNS = np.array([(1.0, -1), (-1, 1)])
_PAIRS = np.hstack([np.eye(3).repeat(3, 0), -np.tile(np.eye(3), (3, 1))])
"""(9, 6) takes a point on the right hand's axis from one on the left hand's, for each such pair."""
_HALVES = np.array([[0.5], [-0.5]])


class _HandGap(NamedTuple):
    nearness: Floats
    """(frames, 1, 1) from 0, where the gap is left alone, to 1."""
    shares: Floats
    """(frames, 1, 6) weights that sum the points on the hands' axes to their gap."""
    gap: Floats
    """(frames, 1, 3) what that should be."""

    def errors(self, points: Floats) -> Floats:
        """(frames, 1, 3) what is missing from the gap between the hands' points (frames, 2, p, 3)."""
        now = self.shares @ points[:, :, : len(_AXIS)].reshape(len(points), -1, 3)
        return (self.gap - now) * (self.nearness > 0)

    def eased(self, points: Floats) -> "_HandGap":
        """With a gap that lies between that of these points and its own, as far along as `nearness` says."""
        return _HandGap(self.nearness, self.shares, self.gap - (1 - self.nearness) * self.errors(points))


class _Contacts(NamedTuple):
    """The frames whose hands are still to be corrected, and what is asked of those hands."""

    frames: Ints
    directions: Floats
    """(frames, 2, 2, 3) as `exit_directions` gives them."""
    meeting: _HandGap | None
    touch: FaceTouch | None


class HandContact:
    def __init__(self, kinematics: Kinematics, geometry: BodyGeometry) -> None:
        self._kinematics, self._length = kinematics, geometry.hand
        self._arms = limb_indices(tuple(kinematics.skeleton.link_index))[0]
        self._hands = self._arms[:, 2].copy()
        self._arm_lengths = lengths(kinematics.offsets[self._arms[:, 1:]]).sum(1)
        self._points = np.vstack([_AXIS * geometry.hand, _EDGES * geometry.hand, geometry.thumb]) * _BOTH
        self._near_face = REACH + float(lengths(self._points).max()) * PERSONS_HAND / geometry.hand
        index = kinematics.skeleton.index
        self._wrists = np.array(
            [[index[f"{side}_wrist_{way}"] for way in ("extension", "deviation")] for side in SIDES]
        )
        self._hulls = Hulls(kinematics.skeleton, geometry.hulls, THICKNESS * geometry.hand)
        head = geometry.hulls.get("head")
        self._face = (
            None if head is None else FaceContact(kinematics.skeleton, head + THICKNESS * geometry.hand)
        )

    def solve(self, solved: SolvedFrames, person: PersonFrames, reach: Callable[[int, Floats], None]) -> None:
        """Corrects those of the `solved` frames whose hands need it. No frame depends on another.

        `reach(frame, arms)` solves one frame again, for these elbows and wrists (4, 3).
        """
        frames = np.arange(len(solved.x))
        points = self._posed(links := solved.links(frames))
        hands, head = person.world_from_bone.take(person.limbs[0, :, 2], 1), person.transforms("head")
        inside = self._hulls.contain(links, points)
        touch, meeting = None, None
        # Wrists that are far from the head, or from each other, need no closer look.
        places = list(
            zip(hands[..., :3, 3].tolist(), head[:, :3, 3].tolist(), person.sizes.tolist(), strict=True)
        )
        if any(dist(at, wrist) <= self._near_face * size for wrists, at, size in places for wrist in wrists):
            touch = self._touch(head, hands, person.sizes, links, points)
        if any(dist(*wrists) <= (APART + 2) * PERSONS_HAND * size for wrists, _, size in places):
            meeting = self._meeting(hands, person.sizes)
        if not (meeting or touch or np.count_nonzero(inside)):
            return
        hips = person.world_from_bone[:, :1, :3, 3]
        directions = exit_directions(hips, head[:, None, :3, 3], hands[..., :3, 3])
        if touch:
            directions[:, 1] += touch.nearness * (touch.normals - directions[:, 1])
        contacts = _Contacts(frames, directions, meeting, touch)
        for _ in range(2):
            if np.count_nonzero(inside):
                self._bend_wrists(solved, *_chosen(inside, (contacts, links, points)))
                points = self._posed(links := solved.links(frames))
                inside[inside.nonzero()] = self._hulls.contain(*_chosen(inside, (links, points)))
        wanted = inside
        if touch:
            wanted = wanted | touch.nearness.any((1, 2))
        if meeting:
            wanted = wanted | (meeting.nearness[:, 0, 0] > 0)
            contacts = _Contacts(frames, directions, meeting.eased(points), touch)
        if np.count_nonzero(wanted):
            self._move_arms(solved, reach, *_chosen(wanted, (contacts, links, points)))

    def _move_arms(
        self,
        solved: SolvedFrames,
        reach: Callable[[int, Floats], None],
        contacts: _Contacts,
        links: Links,
        points: Floats,
    ) -> None:
        for left in reversed(range(ROUNDS)):
            shifts = contacts.touch.errors(points) if contacts.touch else np.zeros((len(points), 2, 3))
            shifts = self._projected(contacts, links, points, shifts, PROJECTIONS)
            sizes = np.abs(shifts).max((1, 2))
            if not np.count_nonzero(far := sizes >= CLOSE_ENOUGH):
                return
            contacts, links, shifts, sizes = _chosen(far, (contacts, links, shifts, sizes))
            arms = links.positions.take(self._arms, 1)
            backs = -links.orientations.take(self._arms[:, 0], 1)[..., 0]
            targets = bent_arms(arms, arms[:, :, 2] + shifts, backs).reshape(-1, 4, 3)
            for row, frame in enumerate(contacts.frames.tolist()):
                reach(frame, targets[row])
            if not left:
                return
            points = self._posed(links := solved.links(contacts.frames))
            if not np.count_nonzero(again := (sizes >= AT_ONCE) | self._hulls.contain(links, points)):
                return
            contacts, links, points = _chosen(again, (contacts, links, points))

    def _touch(
        self, head: Floats, hands: Floats, sizes: Floats, links: Links, points: Floats
    ) -> FaceTouch | None:
        if not self._face:
            return None
        turned = self._points @ hands[..., :3, :3].swapaxes(2, 3)
        theirs = (
            turned * (PERSONS_HAND / self._length * sizes)[:, None, None, None] + hands[:, :, None, :3, 3]
        )
        return self._face.touch(head, theirs, sizes, links, points)

    def _bend_wrists(self, solved: SolvedFrames, contacts: _Contacts, links: Links, points: Floats) -> None:
        """Rotates each hand towards its exit direction."""
        kinematics, x = self._kinematics, solved.x.take(contacts.frames, 0)
        levers = points[:, :, 2] - points[:, :, 0]
        of_wrists = self._hulls.separations(links, points[:, :, :1], contacts.directions)
        separations = self._hulls.separations(links, points, contacts.directions) - of_wrists
        # The lever is shortened, since not only the tips go in.
        turns = quaternions.cross(levers, separations) / (0.6 * lengths(levers) ** 2)
        turns /= np.maximum(lengths(turns) / MAX_BEND, 1)
        if contacts.touch:  # a hand on the face keeps its angle, and is moved whole
            turns *= 1 - contacts.touch.nearness
        on_forearms = (turns[:, :, None] @ links.orientations.take(self._arms[:, 1], 1))[:, :, 0]
        x[:, self._wrists] += on_forearms[..., ::2] * _WRIST_SIGNS
        x = x.clip(kinematics.skeleton.lower, kinematics.skeleton.upper)
        for row, frame in enumerate(contacts.frames.tolist()):
            kinematics.move(x[row])
            solved.keep(frame, x[row])

    def _posed(self, links: Links) -> Floats:
        """Returns the hands' collision points (frames, 2, 6, 3) in the world."""
        turned = self._points @ links.orientations.take(self._hands, 1).swapaxes(2, 3)
        return turned + links.positions.take(self._hands, 1)[:, :, None]

    def _meeting(self, hands: Floats, sizes: Floats) -> _HandGap | None:
        """Returns the gap of the person's hands at the avatar's size. None if they never come near."""
        scaled = hands[:, :, :3].copy()
        scaled[..., 3] /= PERSONS_HAND * sizes[:, None, None]
        axes = (scaled @ _AXES).swapaxes(2, 3)
        gaps = (axes[:, 0, :, None] - axes[:, 1, None]).reshape(len(hands), -1, 3)
        squares = (gaps * gaps).sum(2)[:, None]
        least = squares.min(2, keepdims=True)
        if not np.count_nonzero(least < APART**2):
            return None
        nearness = ((APART - np.sqrt(least)) / (APART - TOUCHING)).clip(0, 1)
        weights = np.exp((least - squares) / 0.1)  # the parts that are nearest count most
        weights /= weights.sum(2, keepdims=True)
        return _HandGap(nearness, weights @ _PAIRS, self._length * weights @ gaps)

    def _projected(
        self, contacts: _Contacts, links: Links, points: Floats, shifts: Floats, times: int
    ) -> Floats:
        """Alternating projections of the wrists' `shifts` (frames, 2, 3) onto gap, reach and hulls."""
        arms = links.positions.take(self._arms, 1)
        if contacts.meeting:
            shifts = shifts + _HALVES * contacts.meeting.errors(points + shifts[:, :, None])
        spans = arms[:, :, 2] - arms[:, :, 0] + shifts
        excess = np.maximum((span := lengths(spans)) - self._arm_lengths, 0)
        if np.count_nonzero(excess):
            shifts = shifts - (along := spans / span) * excess
            # An arm that is too short to get out that way swings aside instead, as past a huge head.
            aside = arms[:, :, 0] - arms[:, ::-1, 0]
            aside -= along * (aside * along).sum(2, keepdims=True)
            directions = np.where(excess[:, None] > CLOSE_ENOUGH, aside[:, None], contacts.directions)
            contacts = _Contacts(contacts.frames, directions, contacts.meeting, contacts.touch)
        separations = self._hulls.separations(links, points + shifts[:, :, None], contacts.directions)
        shifts = shifts + separations
        again = np.abs(separations).max((1, 2)) + excess.max((1, 2)) >= CLOSE_ENOUGH
        if times > 1 and np.count_nonzero(again):
            shifts[again] = self._projected(*_chosen(again, (contacts, links, points, shifts)), times - 1)
        return shifts


def _chosen(frames: Flags, arrays: T) -> T:
    """Keeps the marked frames of every array in a nest of tuples."""
    if np.count_nonzero(frames) == len(frames):
        return arrays

    def kept(item: Any) -> Any:
        if isinstance(item, tuple):
            return getattr(item, "_make", tuple)(map(kept, item))
        return None if item is None else item[frames]

    return cast(T, kept(arrays))
