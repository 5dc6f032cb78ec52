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
from pose_estimation.fit.hands.stand_in import StandIn
from pose_estimation.fit.hands.view import HandView
from pose_estimation.fit.hands.wrist import WristSolver
from pose_estimation.sync.delay_buffer import CameraObservation

GONE = 0.05
"""The trust at which a lost hand with no body has relaxed, and is dropped: after three `EASING` times."""

_BONES = np.array([link for link, name in enumerate(KEYPOINTS) if link and not name.endswith("tip")])


class HandFusion:
    def __init__(self, first_person: int) -> None:
        self._person = first_person
        self._hands = {side: HandTrack3D(side) for side in SIDES}
        self._names = {side: _bone_names(hand) for side, hand in self._hands.items()}
        self._wrists, self._stand_in = {side: WristSolver(side) for side in SIDES}, StandIn()
        self.reset()

    def reset(self) -> None:
        self._last: tuple[Pose, float] | None = None
        """The last body, and its time."""
        self._stand_in.restart()
        for hand in self._hands.values():
            hand.restart(BoneLengths())

    def measure(self, observations: Sequence[CameraObservation]) -> None:
        """Learn the bones from observations that are fused later, so that they hold from the first frame."""
        frame: dict[str, CameraObservation] = {}
        everything = _hand_views(observations)
        to_scale = len({view.camera for view in everything}) > 1
        sharpest = max((view.sharpness for view in everything), default=0.0)
        for observation in sorted(observations, key=lambda each: each.stamp):
            if observation.camera in frame:
                learning = [s for s, hand in self._hands.items() if hand.bones.free(to_scale, sharpest).any()]
                if not learning:
                    break
                views = _hand_views(frame.values())
                for side, own in by_side([replace(v, track=None) for v in views], {}, self._hands).items():
                    if side in learning:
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
        if body or max(trusts.values()) < GONE:
            self._stand_in.restart()
            if not body:
                return bodies
            self._last = body, bodies.stamp
        elif self._last and bodies.stamp - self._last[1] < WAIT:  # so that an avatar stays where it is
            body = replace(self._last[0], seen=np.zeros_like(self._last[0].seen))
        pose = body or self._stand_in.pose(
            self._person,
            {
                side: world_from_views @ hand.views_from_hand()
                for side, hand in self._hands.items()
                if hand.fit
            },
            trusts,
            is_calibrated=np.array_equal(world_from_views, np.eye(4)),  # a rig's views are in the world
        )
        hands, alone = [], not bodies.people
        for side, hand in self._hands.items():
            pose, keypoints, angles = _with_fingers(pose, hand, self._names[side])
            solver, seen = self._wrists[side], bool(hand.views)
            if body:
                palm = rotation @ hand.fit.rotation if hand.fit and seen else None
                wrist = solver.solve(body, palm, hand.trust, bodies.stamp)
                pose.rotations[solver.bones] = wrist.rotations
                angles = angles if alone else wrist.angles | angles
            pose.seen[solver.bones[1]] |= seen and not (body and alone)  # a body that is gone places no wrist
            if hand.fit and (seen or alone):
                frame = world_from_views @ hand.views_from_hand()
            else:
                frame = pose.world_from_bone[solver.bones[1]]
            if not alone or hand.trust >= GONE:
                keypoints = keypoints @ frame[:3, :3].T + frame[:3, 3]
                hands.append(TrackedHand(pose.person, side, keypoints, angles, seen, alone))
        return Poses(bodies.stamp, (pose,), tuple(hands))


def _bone_names(hand: HandTrack3D) -> tuple[str, ...]:
    return tuple(hand.solver.skeleton.links[link].name for link in _BONES)


def _with_fingers(
    pose: Pose, hand: HandTrack3D, names: tuple[str, ...]
) -> tuple[Pose, Floats, dict[str, float]]:
    """A copy of `pose` with this hand's finger bones, keypoints (21, 3) from the wrist, and angles."""
    x, kinematics = hand.coordinates(), hand.solver.kinematics
    kinematics.move(x)
    pose = replace(
        pose,
        bones=pose.bones + names,
        translations=np.concatenate([pose.translations, kinematics.offsets.take(_BONES, 0)]),
        rotations=np.concatenate([pose.rotations, kinematics.rotations().take(_BONES, 0)]),
        seen=np.concatenate([pose.seen, np.full(len(_BONES), bool(hand.views))]),
        planted=np.concatenate([pose.planted, np.zeros(len(_BONES), bool)]),
    )
    return (
        pose,
        kinematics.positions[: len(KEYPOINTS)],
        dict(zip(FINGER_ANGLES, x[FINGERS].tolist(), strict=True)),
    )


def _hand_views(observations: Iterable[CameraObservation]) -> list[HandView]:
    return [part for each in observations for part in each.parts if isinstance(part, HandView)]
