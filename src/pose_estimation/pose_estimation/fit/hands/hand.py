"""One hand, fitted frame by frame to the rays of all views, with the body's Kalman filter and residuals.

The constants were tuned on renders and on the five real clips of `bench/hands.py`.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import centroid, lengths
from pose_core.solver import NormalEquations, Solver
from pose_estimation.fit.camera_rays import place
from pose_estimation.fit.hands.bone_lengths import BoneLengths
from pose_estimation.fit.hands.model import (
    LINKS,
    NOISE,
    PALM,
    POSTURE_PRIOR,
    PROCESS_NOISE,
    REST,
    SEGMENTS,
    SIZES,
    SLOPE_NOISE,
    TURN,
)
from pose_estimation.fit.hands.view import HandView
from pose_estimation.fit.kalman_filter import KalmanFilter
from pose_estimation.fit.residuals.directions import SlopeResiduals
from pose_estimation.fit.residuals.rays import RayResiduals

STEPS, SMALL, FIRST_DAMPINGS = 3, 0.1, (30, 10, 3, 1, 1)
"""As for the body, with one more step, since fingers move further in a frame."""
SHARED_MISS = 0.008
"""Metres from which a miss that all of a view's landmarks share is blamed on its calibration or its clock."""
ONE_VIEW, SEVERAL_VIEWS = (0.4, 1.0), (1.0, 0.15)
"""What rays and the network's depths count for. A lone view's rays would bend fingers to explain any miss."""
WRIST_NOISE = 0.03
"""Metres by which the body's wrist usually misses the hand's."""

_EYE, _PALM_LINK = np.eye(3), np.array([0])


class HandFit:
    """The palm's three angles say only how it has turned since the last frame, so it can point anywhere."""

    def __init__(
        self,
        solver: Solver,
        bones: BoneLengths,
        views: Sequence[HandView],
        best: HandView,
        wrist: Floats | None,
    ) -> None:
        """Start from the `best`'s own 3D estimate. `wrist` (3,) is the body's, if this hand is on one."""
        self._solver, self._bones = solver, bones
        self.stamp = max(view.stamp for view in views)
        self.rotation: Floats = np.eye(3)
        """(3, 3) the views' frame from the palm's."""
        x = self._initial_guess(best)
        x[:3] += place(self._locate(x), views)
        for damping in FIRST_DAMPINGS:
            x = self._solve(x, views, len(views), wrist, partial(self._damped, x, damping), 0 * x)
        self._filter = KalmanFilter(x, self._information, PROCESS_NOISE)
        self._remember()

    @property
    def coordinates(self) -> Floats:
        return self._filter.x

    def miss(self, view: HandView) -> float:
        """The mean distance in metres from the view's rays to the landmarks, less the part that all share."""
        misses = view.across(self.landmarks)
        return float(lengths(misses - centroid(misses)).sum()) / len(misses)

    def update(self, views: Sequence[HandView], cameras: int, wrist: Floats | None, stamp: float) -> None:
        """`cameras` have the hand in view just now, though not all may have a new picture."""
        seconds, self.stamp = max(stamp - self.stamp, 1e-3), stamp
        kalman = self._filter
        kalman.predict(seconds)
        x = self._solve(kalman.x, views, cameras, wrist, kalman.prior, kalman.speeds)
        kalman.correct(x, self._information)
        self._bones.learn(x, self._free, seconds)
        self._remember()

    def _initial_guess(self, view: HandView) -> Floats:
        """The coordinates nearest to the network's 3D estimate."""
        x = REST.copy()
        x[SIZES] = self._bones.sizes
        self._solver.kinematics.move(x)
        own, theirs = (p[PALM] - p[PALM].mean(0) for p in (self._locate(x), view.shape))
        self.rotation = quaternions.to_matrix(quaternions.from_matrix(theirs.T @ own))
        targets = (
            (view.shape - view.shape[0])
            @ self.rotation
            * np.sqrt((own**2).sum() / ((theirs**2).sum() + 1e-9))
        )
        stiffness = np.full(len(x), 1e-3)
        stiffness[SIZES] = 1e6
        for _ in range(3):
            x = self._solver.reach(x, stiffness, LINKS, targets, np.ones(len(LINKS)), steps=1)
        return x

    def _damped(self, anchor: Floats, damping: float, x: Floats) -> NormalEquations:
        equations = NormalEquations(np.eye(len(x)) * damping, damping * (anchor - x))
        targets, stiffness = self._bones.recalled()
        equations.add_prior(targets - x, stiffness)
        return equations

    def _solve(
        self,
        first: Floats,
        views: Sequence[HandView],
        cameras: int,
        wrist: Floats | None,
        prior: Callable[[Floats], NormalEquations],
        speeds: Floats,
    ) -> Floats:
        trust = np.array([view.confidence * (view.agreement + 0.01) for view in views])
        in_rays, in_depth = ONE_VIEW if cameras == 1 else SEVERAL_VIEWS
        sharpness = np.array([[view.sharpness] for view in views])
        rays = RayResiduals(views, self.stamp, NOISE, in_rays * sharpness * trust)
        slopes = SlopeResiduals(views, SEGMENTS, SLOPE_NOISE, in_depth * trust)
        self._free = self._bones.free(cameras > 1 or wrist is not None, sharpness.max())
        kinematics = self._solver.kinematics
        kinematics.move(first)
        # A hand soon moves further than the robust loss reaches, so it is first carried onto the rays whole.
        positions, first = self._locate(first), first.copy()
        shift = place(positions, views) if len(views) > 1 else -centroid(views[0].across(positions))
        first[:3] += shift
        for origin, view in zip(rays.origins, views, strict=True):
            shared = centroid(view.across(positions + (shift + (view.stamp - self.stamp) * speeds[:3])))
            origin += shared * (1 - SHARED_MISS**2 / (shared @ shared + SHARED_MISS**2))
        targets, stiffness = self._bones.springs(self._free)
        if wrist is not None:
            targets[:3], stiffness[:3] = wrist, 1 / WRIST_NOISE**2

        def linearise(x: Floats) -> NormalEquations:
            positions, jacobian = self._locate(x), self.rotation @ kinematics.jacobian(LINKS)
            jacobian[..., :3] = _EYE
            jacobian[..., SIZES] *= self._free
            equations = prior(x)
            equations.hessian += POSTURE_PRIOR
            equations.rhs += POSTURE_PRIOR @ (REST - x)
            equations.add_prior(targets - x, stiffness)
            rays.add(equations, positions, jacobian, speeds)
            slopes.add(equations, positions, jacobian)
            self._information = equations.hessian
            return equations

        return self._solver.solve(first, linearise, STEPS, SMALL)

    def _locate(self, x: Floats) -> Floats:
        """The landmarks of the skeleton as it now stands, in the frame of the views."""
        return x[:3] + (self._solver.kinematics.positions.take(LINKS, 0) - x[:3]) @ self.rotation.T

    def _remember(self) -> None:
        """Copy the result out of the solver, and take the palm's turn out of the coordinates."""
        x = self._filter.x
        self.landmarks = self._locate(x)
        self.rotation = self.rotation @ self._solver.kinematics.orientations(_PALM_LINK)[0]
        x[TURN] = 0
