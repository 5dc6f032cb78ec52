"""The cameras of one fusion stage: each camera's landmarks in, its rays at the corrected time out."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from pose_core.cameras.camera import Camera
from pose_core.landmarks import Landmarks, Sighting
from pose_core.rig import Rig
from pose_estimation.camera_monitor.image_rotation import ImageRotation
from pose_estimation.camera_monitor.monitor import CameraMonitor, ViewHealth
from pose_estimation.camera_monitor.movement import CameraMovement
from pose_estimation.fit.faces.view import FaceView
from pose_estimation.fit.hands.view import HandView
from pose_estimation.fit.lone_camera import aimed
from pose_estimation.fit.view import STILL, View
from pose_estimation.settings import NO_DEPTH
from pose_estimation.sync.delay_buffer import CameraObservation

_UNWATCHED = ViewHealth(), ViewHealth(mirrored=True)

log = logging.getLogger(__name__)


class CameraSet:
    """Holds each camera's intrinsics, extrinsics and health, and back-projects its landmarks with them."""

    def __init__(self, quarter_turns: int | None = None) -> None:
        self.rotation = ImageRotation(quarter_turns)
        """Of a lone camera's images."""
        self.rig: Rig | None = None
        self.monitor = CameraMonitor({}, has_floor=True)
        self.latest: Camera | None = None
        """The camera that last showed somebody, in the frame of the views."""
        self._mirror: Sequence[str] = ()
        self._declared: Mapping[str, ViewHealth] = {}
        """What the rig and the settings say of each camera, before the monitor has found anything."""
        self.lenses: dict[tuple[str, tuple[int, int]], Camera] = {}
        """The known intrinsics, by name and image size."""
        self._cameras: dict[tuple[str, tuple[int, int]], Camera] = {}
        self._surveyed: dict[tuple[Sighting, str, float, bool], View] = {}
        """Views that need not be made again, by what they were made from."""
        self._movement = CameraMovement()
        self._warned_of_depth = False

    def configure(self, rig: Rig | None, mirror: Sequence[str]) -> bool:
        """Take a rig and the names of the mirrored cameras. Returns whether any camera's rays change.

        What the monitor has found stays, unless the rig or `mirror` says something new about it.
        """
        flipped = {*mirror, *(rig.mirrored if rig else ())}
        declared = {c.name: ViewHealth(c.delay, c.name in flipped) for c in (rig.cameras if rig else ())}
        health = dict(declared)
        for name in declared.keys() & self._declared.keys():
            new, old, found = declared[name], self._declared[name], self.monitor.health[name]
            mirrored = found.mirrored if new.mirrored == old.mirrored else new.mirrored
            bumped = found.bumped and rig is self.rig and mirrored == found.mirrored
            health[name] = ViewHealth(found.delay if new.delay == old.delay else new.delay, mirrored, bumped)
        changed = rig is not self.rig or (health != self.monitor.health if rig else mirror != self._mirror)
        self.rig, self._mirror, self._declared = rig, mirror, declared
        if changed:
            self.monitor, self._cameras = CameraMonitor(health, rig is None or rig.has_floor), {}
        return changed

    def shares_world_with(self, rig: Rig | None) -> bool:
        """Whether that rig is the present one with some cameras moved. A single camera has simply moved."""
        if not (self.rig and rig):
            return False
        pairs = product(self.rig.cameras, rig.cameras)
        stays = any(np.allclose(old.world_from_camera, new.world_from_camera) for old, new in pairs)
        return stays or len(rig.cameras) == 1

    def set_lens(self, lens: Camera) -> None:
        """With no rig, use this camera's true intrinsics in place of a typical webcam's."""
        self.lenses[lens.name, lens.size], self._cameras = lens, {}

    def survey(self, views: Sequence[Landmarks]) -> list[CameraObservation]:
        """Find late, mirrored and moved cameras in views that are observed again later.

        If any view has a hand, it returns their observations, without faces.
        """
        bodies = (replace(each, hands=(), faces=()) if each.hands or each.faces else each for each in views)
        surveyed = [view for landmarks in bodies for view in self.observe(landmarks).views]
        self.monitor.inspect({}, opening=True)
        made = {(v.sighting, v.camera, v.stamp, v.mirrored): v for v in surveyed}
        observations = []
        if any(each.hands for each in views):
            self._surveyed = dict(made)
            observations = [self.observe(replace(each, faces=())) for each in views]
        self._surveyed = made
        return observations

    def health_of(self, name: str) -> ViewHealth:
        """Also that of a lone camera, which no monitor watches."""
        return self.monitor.health.get(name) or _UNWATCHED[name in self._mirror]

    def observe(self, landmarks: Landmarks) -> CameraObservation:
        """Back-project one image's landmarks, and take the camera's delay off its stamp."""
        name, calibrated = landmarks.camera, self.monitor.health
        health = self.health_of(name)
        stamp = landmarks.stamp - health.delay
        if not landmarks.shows_anybody:
            if all(landmarks.size):  # A message that shows nobody has no image size.
                self._camera(name, landmarks.size)  # This refuses a size that the rig does not fit.
            return CameraObservation(name, stamp, ())
        camera, motion = self._camera(name, landmarks.size), STILL
        if not self.rig:
            motion = landmarks.camera_motion
            if (name, landmarks.size) in self.lenses:
                motion = replace(motion, focal_length=camera.matrix[0, 0])
            camera = aimed(camera, motion, self.rotation.quarter_turns, health.mirrored)
        elif landmarks.world_from_camera is not None:
            camera = replace(camera, world_from_camera=landmarks.world_from_camera)
            if self._movement.has_moved(landmarks):
                self.monitor.forget()  # It compares rays from cameras that stand still.
        self.latest = camera
        views = []
        for sighting in landmarks.people:
            made = self._surveyed.pop((sighting, name, landmarks.stamp, health.mirrored), None)
            views.append(made or View.of(sighting, camera, landmarks.stamp, health.mirrored, motion))
        views = [view for view in views if view.usable]
        if views and len(calibrated) > 1:
            self.monitor.add(views)
        elif not (self._warned_of_depth or all(view.has_depth for view in views)):
            self._warned_of_depth = True
            log.warning(NO_DEPTH)
        views = [replace(view, stamp=stamp) for view in views] if health.delay else views
        hands = [HandView.of(hand, camera, stamp, health.mirrored) for hand in landmarks.hands]
        faces = [FaceView.of(face, camera, stamp, health.mirrored) for face in landmarks.faces]
        hands, faces = [hand for hand in hands if hand.usable], [face for face in faces if face.usable]
        for face in faces:
            views = [replace(view, face=face) if view.track == face.track else view for view in views]
        return CameraObservation(name, stamp, tuple(views), (*hands, *faces))

    def _camera(self, name: str, size: tuple[int, int]) -> Camera:
        if (name, size) not in self._cameras:
            lens = self.lenses.get((name, size)) or Camera.ideal(name, size)
            self._cameras[name, size] = self.rig.camera(name, size) if self.rig else lens
        return self._cameras[name, size]
