"""The face's `PartFusion`: every view's face in, and one person's pose with its expression out."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.face import Face
from pose_core.geometry import quaternions
from pose_core.live.one_euro import OneEuroFilter
from pose_core.person import BONES
from pose_core.pose import Pose, Poses
from pose_estimation.association.faces import BestView, own_faces
from pose_estimation.association.track import WAIT
from pose_estimation.fit.faces.view import FaceView
from pose_estimation.fit.hands.stand_in import StandIn
from pose_estimation.sync.delay_buffer import CameraObservation

STEADYING = 1.0, 5.0, 3.0
"""Of the `OneEuroFilter` on a lone head's rotation vector."""

_FACING = np.array([(0, 0, -1), (1, 0, 0), (0, -1, 0)])
"""The world from a camera that looks back along its X axis."""
_NECK = [BONES.index("neck"), BONES.index("head")]


class FaceFusion:
    """The head's rotation is no job of this class while there is a body: it goes into the body's own fit."""

    def __init__(self, first_person: int) -> None:
        self._person = first_person
        self._stand_in = StandIn().at_rest
        self.reset()

    def reset(self) -> None:
        self._best, self._steadying = BestView(), OneEuroFilter(*STEADYING)
        self._carrier = replace(self._stand_in, person=self._person)
        """The body that carries a face by itself: the last that was tracked, so that an avatar stays put."""
        self._turn: Floats | None = None
        """(3,) the rotation vector of a lone head, from facing the camera."""
        self._shown_at = -math.inf

    def measure(self, observations: Sequence[CameraObservation]) -> None:
        """A face has no proportions to learn."""

    def __call__(
        self, observations: Sequence[CameraObservation], bodies: Poses, world_from_views: Floats
    ) -> Poses:
        pose = bodies.people[0] if bodies.people else None
        if pose and pose.person != self._person:
            self._person = pose.person
            self.reset()
        alone = pose is None or pose.person in bodies.stand_ins
        head = None
        if pose and not alone:
            head = (pose.position("head") - world_from_views[:3, 3]) @ world_from_views[:3, :3]
            self._carrier, self._turn = pose, None
        faces = [part for each in observations for part in each.parts if isinstance(part, FaceView)]
        views = own_faces(faces, head)
        shapes, seen = self._best(views, [each.camera for each in observations], bodies.stamp)
        if alone and views:
            self._follow(max(views, key=lambda view: view.quality))
        is_shown = alone and self._turn is not None and abs(bodies.stamp - self._shown_at) < WAIT
        if not (pose or is_shown):
            return bodies
        pose = pose or replace(self._carrier, seen=np.zeros_like(self._carrier.seen))
        if is_shown:
            pose = self._turned(pose, seen=bool(views))
        return replace(bodies, people=(replace(pose, face=Face(shapes, seen, alone)),))

    def _follow(self, view: FaceView) -> None:
        turn = quaternions.to_vector(quaternions.from_matrix(_FACING @ view.axes @ view.rotation))
        self._turn, self._shown_at = self._steadying(turn, view.stamp), view.stamp

    def _turned(self, pose: Pose, seen: bool) -> Pose:
        """The neck and the head share the turn, as they do in the fit."""
        assert self._turn is not None
        rotations, flags = pose.rotations.copy(), pose.seen.copy()
        rotations[_NECK], flags[_NECK] = quaternions.from_vector(self._turn / len(_NECK)), seen
        return replace(pose, rotations=rotations, seen=flags)
