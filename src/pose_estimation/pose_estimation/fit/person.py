"""One person's skeleton, followed from moment to moment."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from pose_core.arrays import Floats
from pose_core.person import BONES
from pose_core.pose import Pose
from pose_core.solver import NormalEquations
from pose_estimation.fit import initial_guess
from pose_estimation.fit.context import FitContext
from pose_estimation.fit.floor import Feet
from pose_estimation.fit.frame_residuals import FrameResiduals
from pose_estimation.fit.kalman_filter import KalmanFilter
from pose_estimation.fit.left_right import LeftRightResolver, part_misses
from pose_estimation.fit.limb_reinitializer import LimbReinitializer
from pose_estimation.fit.limb_visibility import LimbVisibility
from pose_estimation.fit.model import DRIFT, LINKS, MARKS, PART, PROCESS_NOISE, SKELETON, height_of
from pose_estimation.fit.ray_residuals import RayResiduals
from pose_estimation.fit.view import View

STEPS, SMALL = 2, 0.15
"""The prediction is usually so near that one step, of under `SMALL` radians, is enough."""
FIRST_DAMPINGS = (30, 5, 1, 1)
"""The first fit has no prediction to lean on, so it starts with cautious steps."""
TANGLED = 0.6
"""What a part's landmarks count for when the network had its sides exchanged."""
KNOWN = 1e6
"""The stiffness that holds a coordinate which needs no fitting."""

_CAMERA_HEIGHT = SKELETON.index["camera_height"]


class PersonFit:
    def __init__(self, room: FitContext, views: Sequence[View], leader: View) -> None:
        """Start from the `leader`'s own 3D estimate, and fit it to all the views."""
        self._room = room
        self.stamp = max(view.stamp for view in views)
        self.seen_whole = 0.0
        """Seconds for which two cameras or more have seen the whole body."""
        self.sides, self._snags = LeftRightResolver(), LimbReinitializer()
        self._sight = LimbVisibility(seats=room.has_floor and not room.lone_camera)
        self._feet = Feet(room.has_floor, triangulated=not room.height)

        known, _ = room.known
        self._sight.update(views, known, np.inf)
        x = initial_guess.guess(room.solver, room.lone_camera, leader, views, self._sight.heeded, known)
        for damping in FIRST_DAMPINGS:
            rays = self._rays(x, views, 0.0)
            self._sight.update(views, x, np.inf)
            x = self._solve(x, rays, partial(_damped, x, damping), np.zeros(len(x)))
        self._motion = KalmanFilter(x, self._information, PROCESS_NOISE, DRIFT)
        self._remember(x, np.inf)

    @property
    def height(self) -> float:
        return height_of(self._motion.x)

    @property
    def coordinates(self) -> Floats:
        return self._motion.x

    def miss(self, view: View, either_side: bool = True) -> float:
        """The mean distance in metres from the view's rays to where the landmarks should be at its time."""
        kept, other = part_misses(view, self._located + self._velocities * min(view.stamp - self.stamp, 0.1))
        return float((np.minimum(kept, other) if either_side else kept).sum() / view.confidence.sum())

    def update(self, views: Sequence[View], stamp: float) -> None:
        seconds, self.stamp = max(stamp - self.stamp, 1e-3), stamp
        self._sight.update(views, self._motion.x, seconds)
        self.seen_whole += seconds * self._sight.whole
        self._feet.expect(seconds)
        if self._sight.legless:  # so the floor is only imagined, and stays under the feet
            self._motion.doubt(_CAMERA_HEIGHT, seconds)
        if (freed := self._snags.freed(self._motion.x, self._untangled, self._located, seconds)) is not None:
            self._motion.jump(self._room.solver.limit(freed))
        self._motion.predict(seconds)
        x = self._motion.x
        x = self._solve(x, self._rays(x, views, seconds), self._motion.prior, self._motion.speeds)
        self._motion.correct(x, self._information)
        self._remember(x, seconds)

    def pose(self, person: int) -> Pose:
        return Pose(
            person,
            BONES,
            self._translations,
            self._rotations,
            self._sight.seen_bones,
            self._feet.planted_bones,
        )

    def _rays(self, x: Floats, views: Sequence[View], seconds: float) -> RayResiduals:
        self._room.solver.kinematics.move(x)
        views, exchanged = self.sides.untangle(views, self._room.locate(x), seconds)
        self._untangled = views
        tangled = exchanged[:, PART]
        trust = np.array([view.confidence for view in views]) * self._sight.heeded
        # With the sides exchanged the network has front and back wrong too, so its depths mean nothing.
        return RayResiduals(MARKS, views, self.stamp, trust * np.where(tangled, TANGLED, 1), trust * ~tangled)

    def _solve(
        self, first: Floats, rays: RayResiduals, prior: Callable[[Floats], NormalEquations], speeds: Floats
    ) -> Floats:
        room, sight, (values, known) = self._room, self._sight, self._room.known
        springs = np.where(known, values, sight.targets), np.where(known, KNOWN, sight.stiffness)
        self.moment = FrameResiduals(
            room, self.stamp, rays, *springs, sight.cameras == 1, sight.legless, self._feet.aloft
        )
        """What the newest views say, for fitting it again."""

        def linearise(x: Floats) -> NormalEquations:
            equations = prior(x)
            positions, jacobian, self._velocities = self.moment.linearise(equations, x, speeds)
            self._feet.add(equations, positions, jacobian)
            self._information = equations.hessian
            return equations

        return room.solver.solve(first, linearise, STEPS, SMALL)

    def _remember(self, x: Floats, seconds: float) -> None:
        """Copy the result out of the solver, which others share."""
        self._located = self._room.locate(x)
        self._feet.update(self._room.solver.kinematics.positions.take(LINKS, 0), seconds)
        self._translations, self._rotations = self._room.bones(x)


def _damped(anchor: Floats, damping: float, x: Floats) -> NormalEquations:
    return NormalEquations(np.eye(len(x)) * damping, damping * (anchor - x))
