"""The fusion stage: every view's landmarks in, a fitted skeleton for each person out."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.landmarks import Landmarks, Sighting
from pose_core.person import HEIGHT
from pose_core.pose import Poses
from pose_core.rig import Rig
from pose_core.solver import Solver
from pose_estimation.association.multi_view import MultiViewAssociation
from pose_estimation.camera_monitor.monitor import CameraMonitor, ViewHealth
from pose_estimation.camera_monitor.scale import ScaleCheck
from pose_estimation.fit.context import FitContext
from pose_estimation.fit.lone_camera import LoneCamera
from pose_estimation.fit.model import SKELETON
from pose_estimation.fit.person import PersonFit
from pose_estimation.fit.view import View
from pose_estimation.hands.everybody import Claim, EverybodysHands
from pose_estimation.hands.view import HandView
from pose_estimation.settings import NO_DEPTH, FusionSettings
from pose_estimation.sync.delay_buffer import CameraObservation, DelayBuffer

INSPECTION = 2.0
"""Seconds between checks of the cameras' health."""
REWOUND = 0.5
"""A camera whose stamps go back by more than this has begun again, as a bag does when it loops."""
_AT_A_DESK = SKELETON.coordinates({"camera_height": 1.2})
"""Where a lone camera is taken to be until a body tells."""

log = logging.getLogger(__name__)


class Fusion:
    """With no rig it uses the first camera that it hears, and learns that camera's tilt and height."""

    def __init__(self, settings: FusionSettings, rig: Rig | None = None, hands: bool = False) -> None:
        """Poses have fingers from the first hand that is seen or, with `hands`, from the start."""
        self._settings = settings
        self._hands = EverybodysHands(settings) if hands else None
        self._solver = Solver(SKELETON)
        self._told_of_depth = False
        self._lenses: dict[tuple[str, tuple[int, int]], Camera] = {}
        self._crowd = MultiViewAssociation(self._furnish(rig), settings.people, settings.first_person)
        self.set_rig(rig)

    def configure(self, settings: FusionSettings) -> None:
        """Go on with another height or other mirrored cameras. Everybody is measured anew."""
        self._settings = settings
        self.set_rig(self._rig)

    def set_lens(self, lens: Camera) -> None:
        """With no rig: a camera's true lens, in place of a typical webcam's."""
        self._lenses[lens.name, lens.size] = lens
        self.reset()

    def set_rig(self, rig: Rig | None) -> None:
        if rig:
            self._settings.check_mirror(rig.names)
        mirrored = {*self._settings.mirror, *(rig.mirrored if rig else ())}
        cameras = rig.cameras if rig else ()
        self._rig, self._room = rig, self._furnish(rig)
        health = {c.name: ViewHealth(c.delay, c.name in mirrored) for c in cameras}
        self._inspector = CameraMonitor(health, self._room.has_floor)
        self._scale = ScaleCheck(self._settings.height)
        self.reset()

    def reset(self) -> None:
        """Forget the motion and the bodies' measurements."""
        self._crowd.restart(self._room)
        self._inspector.forget()
        self._queue = DelayBuffer()
        self._cameras: dict[tuple[str, tuple[int, int]], Camera] = {}
        self._surveyed: dict[tuple[Sighting, str, float, bool], View] = {}
        """Views that need not be made again, by what they were made from."""
        self._stamps: dict[str, float] = {}
        self._inspection: float | None = None
        self._poses: Poses | None = None
        if self._hands:
            self._hands.reset()

    @property
    def health(self) -> dict[str, ViewHealth]:
        return self._inspector.health

    @property
    def misses(self) -> dict[str, float]:
        """For each camera, how far its last sighting lay from the nearest fit, in metres."""
        each = [follower.misses for follower in self._crowd.tracked or self._crowd.followers]
        return {name: min(own.get(name, np.inf) for own in each) for misses in each for name in misses}

    @property
    def fits(self) -> dict[int, PersonFit]:
        """By id, those of the people in the last poses. A fit that starts again is another object."""
        return {follower.person: follower.fit for follower in self._crowd.tracked if follower.fit}

    @property
    def chosen(self) -> dict[int, list[View]]:
        """By id, the views that the last call fitted. There are none where only other cameras had news."""
        return {follower.person: follower.chosen for follower in self._crowd.tracked}

    @property
    def camera(self) -> Camera | None:
        """With no rig: the lone camera, where the first person shows it to be."""
        fit = next(iter(self.fits.values()), self._crowd.followers[0].fit)
        if not (self._room.lone_camera and fit and self._cameras):
            return None
        lens = next(reversed(self._cameras.values()))
        return replace(lens, world_from_camera=self._world_from_views(fit.coordinates))

    def __call__(self, views: Sequence[Landmarks]) -> Poses:
        """Take the new views of any cameras, each with its own stamp."""
        if any(view.stamp < self._stamps.get(view.camera, view.stamp) - REWOUND for view in views):
            self.reset()
        shots = self.observe(views)
        if due := shots and self._queue(shots):
            return self.fit(due, max(shot.stamp for shot in due))
        return self._poses or Poses(max(view.stamp for view in views), ())

    def observe(self, views: Sequence[Landmarks]) -> list[CameraObservation]:
        """The first half of a call: turn landmarks into rays, at their corrected times."""
        shots = []
        for landmarks in views:
            if self._rig or next(iter(self._stamps), landmarks.camera) == landmarks.camera:
                self._stamps[landmarks.camera] = landmarks.stamp
                shots.append(self._shot(landmarks))
        return shots

    def fit(self, shots: Sequence[CameraObservation], stamp: float) -> Poses:
        """The second half of a call: fit the skeletons at `stamp` to shots from about then."""
        return self.add_hands(*self.fit_bodies(shots, stamp))

    def fit_bodies(self, shots: Sequence[CameraObservation], stamp: float) -> tuple[Poses, list[Claim]]:
        """The bodies alone, and the hands that `add_hands` puts on them, now or later."""
        stamp = max(stamp, self._poses.stamp) if self._poses else stamp
        if self._inspection is None or stamp > self._inspection:
            if self._inspection is not None:
                self._inspector.inspect(self.misses)
                self.check_scale()
            self._inspection = stamp + INSPECTION
        left_out = {name for name, health in self.health.items() if health.bumped}
        views = [view for shot in shots if shot.camera not in left_out for view in shot.views]
        self._crowd(views, [shot.camera for shot in shots], stamp)
        self._poses = Poses(stamp, tuple(fit.pose(person) for person, fit in self.fits.items()))
        shots = [shot for shot in shots if shot.camera not in left_out]
        return self._poses, [Claim.of(follower, shots) for follower in self._crowd.followers if self._hands]

    def add_hands(self, bodies: Poses, claims: Sequence[Claim]) -> Poses:
        if self._hands and claims:
            self._poses = bodies = self._hands(bodies, claims, self._world_from_views)
        return bodies

    def survey(self, views: Sequence[Landmarks]) -> None:
        """Find late, mirrored and misplaced cameras, and measure hands, in views that are fused later."""
        surveyed = [view for shot in self.observe(views) for view in shot.views]
        self._inspector.inspect({}, opening=True)
        shots = self.observe(views) if self._hands else []
        self.reset()
        self._surveyed = {(v.sighting, v.camera, v.stamp, v.mirrored): v for v in surveyed}
        if self._hands:
            self._hands.measure(shots)

    def check_scale(self) -> None:
        if not self._room.height:
            self._scale.check([follower.fit for follower in self._crowd.followers if follower.fit])

    def _world_from_views(self, coordinates: Floats | None) -> Floats:
        if lone_camera := self._room.lone_camera:
            return lone_camera.world_from_camera(_AT_A_DESK if coordinates is None else coordinates)
        return np.eye(4)

    def _furnish(self, rig: Rig | None) -> FitContext:
        measures = rig is not None and len(rig.cameras) > 1
        height = 0 if measures else self._settings.height or HEIGHT
        return FitContext(self._solver, None if rig else LoneCamera(), rig is None or rig.has_floor, height)

    def _shot(self, landmarks: Landmarks) -> CameraObservation:
        name, size = key = landmarks.camera, landmarks.size
        if key not in self._cameras:
            lens = self._lenses.get(key) or Camera.ideal(name, size)
            self._cameras[key] = self._rig.camera(name, size) if self._rig else lens
        health = self.health.get(name) or ViewHealth(mirrored=name in self._settings.mirror)
        views = []
        for sighting in landmarks.people:
            made = self._surveyed.pop((sighting, name, landmarks.stamp, health.mirrored), None)
            views.append(made or View.of(sighting, self._cameras[key], landmarks.stamp, health.mirrored))
        views = [view for view in views if view.usable]
        if len(self.health) < 2 and not self._told_of_depth and any(not view.has_depth for view in views):
            self._told_of_depth = True
            log.warning(NO_DEPTH)
        if views and len(self.health) > 1:
            self._inspector.add(views)
        stamp = landmarks.stamp - health.delay
        views = [replace(view, stamp=stamp) for view in views] if health.delay else views
        hands = [HandView.of(hand, self._cameras[key], stamp, health.mirrored) for hand in landmarks.hands]
        if hands and not self._hands:
            self._hands = EverybodysHands(self._settings)
        return CameraObservation(name, stamp, tuple(views), tuple(hand for hand in hands if hand.usable))
