"""The fusion stage: every view's landmarks in, a fitted skeleton for each person out."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.landmarks import Landmarks
from pose_core.live.world_anchor import WorldAnchor
from pose_core.person import HEIGHT
from pose_core.pose import Poses
from pose_core.rig import Rig
from pose_core.solver import Solver
from pose_estimation.association.multi_view import MultiViewAssociation
from pose_estimation.camera_monitor.monitor import ViewHealth
from pose_estimation.camera_monitor.scale import SETTLING_TIME, ScaleCheck
from pose_estimation.cameras import CameraSet
from pose_estimation.fit.context import FitContext
from pose_estimation.fit.lone_camera import LoneCamera
from pose_estimation.fit.model import SKELETON
from pose_estimation.fit.person import PersonFit
from pose_estimation.parts import KINDS, MultiPersonPartFusion, PersonParts
from pose_estimation.settings import FusionSettings
from pose_estimation.sync.delay_buffer import CameraObservation, DelayBuffer
from pose_estimation.sync.discontinuity import DiscontinuityDetector


class Fusion:
    """Fits a skeleton to each person in the views.

    With no rig it uses the first camera that it hears, and estimates that camera's tilt and height.
    """

    def __init__(
        self, settings: FusionSettings, rig: Rig | None = None, hands: bool = False, face: bool = False
    ) -> None:
        """Poses have fingers and a face from the first that is seen or, if asked for, from the start."""
        self.settings, self._solver = settings, Solver(SKELETON)
        self.parts = MultiPersonPartFusion(settings.people, settings.first_person)
        self.parts.include(hands=hands, faces=face)
        self._poses: Poses | None = None
        self._world = self._parts_world = 0
        self._measured_height, self._has_depth = 0.0, False
        self._epochs: dict[PersonFit | None, int] = {}
        """The epoch of each present fit. That of None is for parts with no body."""
        self._new_epochs = itertools.count(1)
        self.placement: tuple[Camera | None, dict[int, Floats]] = None, {}
        """What places a lone camera in the last poses: its lens, and by id the coordinates of each fit."""
        self.cameras, self.anchor = CameraSet(settings.quarter_turns), WorldAnchor()
        self._context = self._new_context(rig)
        self.association = MultiViewAssociation(self._context, settings.people, settings.first_person)
        self.set_rig(rig)

    def __call__(self, views: Sequence[Landmarks]) -> Poses:
        """Take the new views of any cameras, each with its own stamp."""
        observations = self.observe(views)
        if due := observations and self._delay_buffer(observations):
            return self.fit(due, max(each.stamp for each in due))
        return self._poses or Poses(max(view.stamp for view in views), ())

    def observe(self, views: Sequence[Landmarks]) -> list[CameraObservation]:
        """The first half of a call: turn landmarks into rays. A break in the views restarts the fit."""
        if not self.cameras.rig:
            camera = next(iter(self._breaks.stamps), views[0].camera)
            views = [view for view in views if view.camera == camera]
        if any(map(self._breaks.runs_back, views)):
            self.reset()
        if not self._has_depth and any(each.depths is not None for view in views for each in view.people):
            self._has_depth = True
            self.configure(self.settings)
        for view in views:
            if cut := self._breaks.add(view):
                self._epochs.clear()
            if not self.cameras.rig and (self.cameras.rotation.add(view) or cut):
                self._restart(new_world=True)
        self.parts.notice(views)
        return [self.cameras.observe(view) for view in views]

    def fit(self, observations: Sequence[CameraObservation], stamp: float) -> Poses:
        """The second half of a call: fit the skeletons at `stamp` to observations from about then."""
        self._poses = self.anchor(self.add_parts(*self.fit_bodies(observations, stamp)))
        return self._poses

    def fit_bodies(
        self, observations: Sequence[CameraObservation], stamp: float
    ) -> tuple[Poses, list[PersonParts]]:
        """The bodies alone, in the fit's own world, and the parts that `add_parts` puts on them."""
        stamp = max(stamp, self._poses.stamp) if self._poses else stamp
        if self.cameras.monitor.is_due(stamp):
            if self.cameras.monitor.inspect(self.misses):
                self._epochs.clear()
            self.check_scale()
        used = [each for each in observations if not self.cameras.health_of(each.camera).bumped]
        views = [view for each in used for view in each.views]
        self.association(views, [each.camera for each in observations], stamp)
        fits = self.fits
        self._epochs = {
            fit: self._epochs.get(fit) or next(self._new_epochs) for fit in (*fits.values(), None)
        }
        people = tuple(fit.pose(person, self._epochs[fit]) for person, fit in fits.items())
        self._poses = Poses(stamp, people, world=self._world)
        self.placement = self.cameras.latest, {person: fit.coordinates for person, fit in fits.items()}
        return self._poses, [
            PersonParts.of(track, used) for track in self.association.tracks if self.parts.kinds
        ]

    def add_parts(self, bodies: Poses, parts: Sequence[PersonParts], kinds: Collection[str] = KINDS) -> Poses:
        if not parts:
            return bodies
        if bodies.world != self._parts_world:  # A smoothed take comes here only after its last cut.
            self._parts_world = bodies.world
            self.parts.reset()
        poses = self.parts(bodies, parts, self.world_from_views, kinds)
        epochs = {pose.person: pose.epoch for pose in bodies.people}
        people = tuple(replace(p, epoch=epochs.get(p.person, self._epochs[None])) for p in poses.people)
        return replace(poses, people=people)

    def survey(self, views: Sequence[Landmarks]) -> None:
        """Find late, mirrored and moved cameras, and measure hands, in views that are fused later."""
        if observations := self.cameras.survey(views):
            self.parts.notice(views)
        self.reset()
        self.parts.measure(observations)

    def measure_height(self, frames: Iterable[tuple[Sequence[CameraObservation], float]]) -> None:
        """Hold a lone person's height as several cameras show it, for the time in which only one does."""
        trial = Fusion(self.settings, self.cameras.rig)
        for observations, stamp in frames:
            trial.fit_bodies([each for each in observations if not self.health[each.camera].bumped], stamp)
        fits = [fit for fit in trial.fits.values() if fit.seen_whole > SETTLING_TIME]
        if fits and self.settings.people == 1:
            trial.check_scale()
            self._measured_height = fits[0].height
            self._context = self._new_context(self.cameras.rig)
        self.reset()

    def check_scale(self) -> None:
        is_scaled_by_height = self.cameras.rig and self.cameras.rig.method.startswith("people")
        if not (self._context.height or is_scaled_by_height):
            self._scale.check([track.fit for track in self.association.tracks if track.fit])

    def configure(self, settings: FusionSettings) -> None:
        """Take another height or other mirrored cameras. The fit restarts only if it depends on them."""
        rig, before = self.cameras.rig, self._context.height
        self.settings, self._scale = settings, ScaleCheck(settings.height)
        if self.cameras.configure(rig, settings.mirror) or self._known_height(rig) != before:
            self._context = self._new_context(rig)
            self.reset(new_world=rig is None)
        self._epochs.clear()

    def set_lens(self, lens: Camera) -> None:
        """With no rig, use this camera's true intrinsics in place of a typical webcam's."""
        self.cameras.set_lens(lens)
        self.reset(new_world=True)

    def set_rig(self, rig: Rig | None, keep_world: bool = False) -> None:
        """Poses are in this rig's world from now on or, with `keep_world`, stay in the one that they had."""
        if rig:
            self.settings.check_mirror(rig.names)
        guess, new_world = self.camera, not self.cameras.shares_world_with(rig)
        self.cameras.configure(rig, self.settings.mirror)
        self._context, self._scale = self._new_context(rig), ScaleCheck(self.settings.height)
        if new_world and not keep_world:
            self.anchor = WorldAnchor()
        self.anchor.has_floor = self._context.has_floor
        if keep_world and guess and rig:
            self.anchor.align_camera(guess, rig.paired([guess.name]).cameras[0])
        self.reset(new_world)

    def reset(self, new_world: bool = False) -> None:
        """Forget the motion and the bodies' measurements. The cameras' health stays."""
        self._restart(new_world)
        self._breaks = DiscontinuityDetector()
        self.cameras.monitor.forget()
        self.anchor.blend()
        self.parts.reset()
        self._parts_world = self._world

    @property
    def health(self) -> dict[str, ViewHealth]:
        return self.cameras.monitor.health

    @property
    def misses(self) -> dict[str, float]:
        """For each camera, how far its last sighting lay from the nearest fit, in metres."""
        each = [track.misses for track in self.association.tracked or self.association.tracks]
        return {name: min(own.get(name, np.inf) for own in each) for misses in each for name in misses}

    @property
    def fits(self) -> dict[int, PersonFit]:
        """By id, those of the people in the last poses. A fit that starts again is another object."""
        return {track.person: track.fit for track in self.association.tracked if track.fit}

    @property
    def heights(self) -> dict[int, float]:
        """By id, those of the people whom several cameras have measured."""
        return {person: fit.height for person, fit in self.fits.items() if fit.seen_whole > SETTLING_TIME}

    @property
    def assumed_height(self) -> float:
        """The height that gives the world its scale, or 0 where the cameras do that."""
        return 0.0 if self._measured_height else self._context.height

    @property
    def camera(self) -> Camera | None:
        """With no rig: the lone camera in the poses' world, where the first person shows it to be."""
        fit = next(iter(self.fits.values()), self.association.tracks[0].fit)
        if self.cameras.rig or not (fit and self.cameras.latest):
            return None
        world_from_views = self.anchor.recording_from_fit @ self.world_from_views(fit.coordinates)
        return replace(
            self.cameras.latest, world_from_camera=world_from_views @ self.cameras.latest.world_from_camera
        )

    def _restart(self, new_world: bool) -> None:
        self._world += new_world
        if new_world:
            self._context = self._new_context(self.cameras.rig)
        self.association.restart(self._context)
        self._delay_buffer = DelayBuffer()
        self._poses, self._epochs = None, {}

    def world_from_views(self, coordinates: Floats | None) -> Floats:
        if lone_camera := self._context.lone_camera:
            return lone_camera.world_from_views(coordinates)
        return np.eye(4)

    def _known_height(self, rig: Rig | None) -> float:
        """Several cameras measure the height, and so does a depth camera whose lens is known."""
        if (rig and len(rig.cameras) > 1) or (self._has_depth and (rig or self.cameras.lenses)):
            return self._measured_height
        return self.settings.height or HEIGHT

    def _new_context(self, rig: Rig | None) -> FitContext:
        lone_camera, has_floor = None if rig else LoneCamera(), rig is None or rig.has_floor
        return FitContext(self._solver, lone_camera, has_floor, self._known_height(rig))
