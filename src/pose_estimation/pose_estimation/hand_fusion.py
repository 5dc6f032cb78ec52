"""The hands' `PartFusion`: every view's hands in, and one person's pose with its fingers out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.hand import FINGER_ANGLES, KEYPOINTS
from pose_core.humanoid import SIDES
from pose_core.pose import Pose, Poses, TrackedHand
from pose_estimation.association.hands.sides import by_side
from pose_estimation.association.hands.track import HandTrack3D
from pose_estimation.association.track import WAIT
from pose_estimation.fit.hands.bone_lengths import BoneLengths
from pose_estimation.fit.hands.model import FINGERS
from pose_estimation.fit.hands.view import HandView
from pose_estimation.fit.hands.wrist import StandIn, Wrist, WristSolver, held_up
from pose_estimation.sync.delay_buffer import CameraObservation

GONE = 0.05
"""The trust at which a lost hand with no body has relaxed, and is dropped: after three `EASING` times."""

_BONES = [link for link, name in enumerate(KEYPOINTS) if link and not name.endswith("tip")]


class HandFusion:
    def __init__(self, first_person: int) -> None:
        self._person = first_person
        self._hands = {side: HandTrack3D(side) for side in SIDES}
        self._wrists, self._stand_in = {side: WristSolver(side) for side in SIDES}, StandIn()
        self.reset()

    def reset(self) -> None:
        self._last: tuple[Pose, float] | None = None
        """The last body, and its time."""
        for hand in self._hands.values():
            hand.restart(BoneLengths())

    def measure(self, observations: Sequence[CameraObservation]) -> None:
        """Learn the bones from observations that are fused later, so that they hold from the first frame."""
        frame: dict[str, CameraObservation] = {}
        for observation in sorted(observations, key=lambda each: each.stamp):
            if observation.camera in frame:
                views = _hand_views(frame.values())
                for side, own in by_side([replace(v, track=None) for v in views], {}, self._hands).items():
                    if not self._hands[side].bones.held.all():
                        self._hands[side](own, list(frame), None, max(s.stamp for s in frame.values()))
                frame = {}
            frame[observation.camera] = observation
        for hand in self._hands.values():
            hand.bones.hold()
            hand.restart(hand.bones)

    def __call__(
        self, observations: Sequence[CameraObservation], bodies: Poses, world_from_views: Floats
    ) -> Poses:
        """`bodies` were fitted to the same observations. `world_from_views` is (4, 4)."""
        body = bodies.people[0] if bodies.people else None
        if body and body.person != self._person:
            self._person = body.person
            self.reset()
        rotation, origin = world_from_views[:3, :3], world_from_views[:3, 3]
        wrists = {side: (body.position(f"{side}Hand") - origin) @ rotation for side in SIDES} if body else {}
        cameras = [each.camera for each in observations]
        for side, views in by_side(_hand_views(observations), wrists, self._hands).items():
            on_body = not all(view.alone for view in views or self._hands[side].views.values())
            self._hands[side](views, cameras, wrists.get(side) if on_body else None, bodies.stamp)
        trusts = {side: hand.trust for side, hand in self._hands.items()}
        if not body and max(trusts.values()) < GONE:
            return bodies
        if body:
            self._last = body, bodies.stamp
        elif self._last and bodies.stamp - self._last[1] < WAIT:  # so that an avatar stays where it is
            body = replace(self._last[0], seen=np.zeros_like(self._last[0].seen))
        pose = bare = body or self._stand_in.pose(self._person, trusts)
        hands = []
        for side, hand in self._hands.items():
            palm = None
            if hand.fit and hand.views:
                axes = hand.views[min(hand.views)].axes
                palm = rotation @ hand.fit.rotation if body else held_up(side, hand.fit.rotation, axes)
            wrist = self._wrists[side].solve(bare, palm, hand.trust, bodies.stamp)
            pose, tracked = self._put_on(pose, hand, wrist, world_from_views, alone=not bodies.people)
            if bodies.people or hand.trust >= GONE:
                hands.append(tracked)
        return Poses(bodies.stamp, (pose,), tuple(hands))

    def _put_on(
        self, pose: Pose, hand: HandTrack3D, wrist: Wrist, world_from_views: Floats, alone: bool
    ) -> tuple[Pose, TrackedHand]:
        """`pose` with this hand's fingers and wrist, and what else is known of the hand."""
        side, fit, seen, solver = hand.side, hand.fit, bool(hand.views), self._wrists[hand.side]
        x, kinematics = hand.coordinates(), hand.solver.kinematics
        kinematics.move(x)
        pose = Pose(
            pose.person,
            (*pose.bones, *(hand.solver.skeleton.links[link].name for link in _BONES)),
            np.concatenate([pose.translations, kinematics.offsets[_BONES]]),
            np.concatenate([pose.rotations, kinematics.rotations()[_BONES]]),
            np.concatenate([pose.seen, np.full(len(_BONES), seen)]),
            np.concatenate([pose.planted, np.zeros(len(_BONES), bool)]),
        )
        pose.rotations[solver.bones] = wrist.rotations
        pose.seen[solver.bones[1]] |= seen
        points = kinematics.positions[: len(KEYPOINTS)]
        if fit and (seen or alone):
            points, frame = points @ fit.rotation.T + fit.coordinates[:3], world_from_views
        else:
            frame = pose.world_from_bone[solver.bones[1]]
        angles = ({} if alone else wrist.angles) | dict(zip(FINGER_ANGLES, x[FINGERS].tolist(), strict=True))
        return pose, TrackedHand(
            pose.person, side, points @ frame[:3, :3].T + frame[:3, 3], angles, seen, alone
        )


def _hand_views(observations: Iterable[CameraObservation]) -> list[HandView]:
    return [part for each in observations for part in each.parts if isinstance(part, HandView)]
