"""One person's skeleton, fitted frame by frame with an iterated Kalman filter."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.cameras.camera import Camera
from pose_core.geometry.vectors import centroid
from pose_core.person import BONES
from pose_core.pose import Pose
from pose_core.solver import NormalEquations
from pose_estimation.detection.keypoint_model import KeypointModel
from pose_estimation.fit import initial_guess, lone_camera, placed_hands
from pose_estimation.fit.context import FitContext
from pose_estimation.fit.doubts import DoubtEstimator
from pose_estimation.fit.faces.head_residuals import HeadResiduals
from pose_estimation.fit.kalman_filter import KalmanFilter
from pose_estimation.fit.left_right import LeftRightResolver, part_misses
from pose_estimation.fit.limb_reinitializer import LimbReinitializer
from pose_estimation.fit.limb_visibility import LimbVisibility
from pose_estimation.fit.model import COASTING, LANDMARKS, PROCESS_NOISE, SIZES, height_of
from pose_estimation.fit.residuals.contacts import Footing, planted_bones
from pose_estimation.fit.residuals.directions import SlopeResiduals
from pose_estimation.fit.residuals.frame import HAND_SLOPE_NOISE, HANDS, FrameResiduals
from pose_estimation.fit.residuals.prior import PriorResiduals
from pose_estimation.fit.residuals.ranges import RangeResiduals
from pose_estimation.fit.residuals.rays import RayResiduals
from pose_estimation.fit.view import View
from pose_estimation.prior.history import History, Sample
from pose_estimation.prior.network import predict

STEPS, SMALL = 2, 0.15
"""The prediction is usually so near that one step, of under `SMALL` radians, is enough."""
FIRST_DAMPINGS = (30, 5, 1, 1)
"""The first fit has no prediction to lean on, so it starts with cautious steps."""
USUAL_MISFIT, MISFIT_MEMORY = 4.0, 0.15
"""The mean square residual of rays, in variances, on hard footage, and the seconds over which it is measured.

Where several cameras' rays meet better than that, the priors count for less, so exact keypoints stay exact.
"""
PRIOR_VIEWS, LOYALTY = 2, 1.25
"""The prior reads only so many of the clearest views, since their errors are alike.

A change of view would shake the pose, so another takes over only when it is this much clearer.
"""
MEASURED = 0.1
"""What the usual proportions count for where several cameras measure the bones."""
KNOWN = 1e6
"""The stiffness that holds a coordinate which needs no fitting."""
INHERITED = 1e4
"""The stiffness with which a new fit keeps a lone camera where the last fit had it: about a centimetre."""


class PersonFit:
    def __init__(self, context: FitContext, views: Sequence[View], leader: View) -> None:
        """Start from the `leader`'s own 3D estimate, and fit it to all the views."""
        self._context = context
        self.stamp = max(view.stamp for view in views)
        self.seen_whole = 0.0
        """Seconds for which two cameras or more have seen the whole body."""
        self.sides, self._limbs = LeftRightResolver(), LimbReinitializer()
        self._visibility = LimbVisibility(seats=context.has_floor and not context.lone_camera)
        self._footing, self._history, self.doubts = Footing(), History(), DoubtEstimator()
        self._misfit = USUAL_MISFIT
        self._lens: Camera | None = None
        self._information: Floats
        self._exchanged = np.zeros(0, bool)
        self._read: set[str] = set()
        """The cameras that the prior read when it last had to choose."""

        camera, (x, _) = context.lone_camera, context.known
        if camera:
            camera.cast_zoom = lone_camera.zoom_of(leader.lens)
        self._visibility.observe(views, np.inf)
        _, prior = self._predict([leader], np.ones(1, bool))
        x = initial_guess.guess(context, leader, views, self._visibility.heeded, prior)
        held = np.zeros(len(x))
        held[lone_camera.COORDINATES if camera and camera.latest is not None else lone_camera.TRAVEL] = (
            INHERITED
        )
        for damping in FIRST_DAMPINGS:
            context.solver.kinematics.move(x)
            self._observe(views, x, part_misses(views, context.locate(x)[None]), np.inf)
            x = self._solve(x, partial(_damped, x, damping + held), np.zeros(len(x)), np.inf)
        self._filter = KalmanFilter(x, self._information, PROCESS_NOISE, COASTING)
        self._remember(x, 0.0)

    @property
    def height(self) -> float:
        return height_of(self._filter.x)

    @property
    def coordinates(self) -> Floats:
        return self._filter.x

    def misses(self, views: Sequence[View], either_side: bool = True) -> list[float]:
        """The mean distance in metres from each view's rays to where the points should be at its time."""
        if not views:
            return []
        kept, other = self._part_misses(views)
        sums = (np.minimum(kept, other) if either_side else kept).sum(1).tolist()
        return [each / float(view.confidence.sum()) for each, view in zip(sums, views, strict=True)]

    def update(self, views: Sequence[View], stamp: float) -> None:
        misses = self._part_misses(views)
        seconds, self.stamp = max(stamp - self.stamp, 1e-3), stamp
        kalman = self._filter
        self._visibility.observe(views, seconds)
        self.seen_whole += seconds * self._visibility.whole
        freed = self._limbs.freed(kalman.x, self._views, self._located, self._visibility.heeded, seconds)
        if freed is not None:
            kalman.jump(self._context.solver.limit(freed))
        if (reaching := placed_hands.reaching(kalman.x, views[0], self._located)) is not None:
            kalman.jump(self._context.solver.limit(reaching))
        self._observe(views, kalman.x, misses, seconds)
        kalman.predict(seconds, self.residuals.drift)
        x = self._solve(kalman.x, kalman.prior, kalman.speeds, seconds)
        kalman.correct(x, self._information)
        self._remember(x, seconds)

    def pose(self, person: int, epoch: int) -> Pose:
        seen = self._visibility.seen_bones
        return Pose(person, BONES, *self._bones, seen, self._planted, epoch, doubt=self._doubt)

    def _part_misses(self, views: Sequence[View]) -> Floats:
        leads = np.array([min(view.stamp - self.stamp, 0.1) for view in views])
        return part_misses(views, self._located + self._velocities * leads[:, None, None])

    def _predict(self, views: Sequence[View], with_depth: Flags) -> tuple[list[Sample], PriorResiduals]:
        """Run the learned prior on the last second of the clearest views."""
        chosen, heeded = list(zip(views, with_depth.tolist(), strict=True)), self._visibility.heeded
        if len(chosen) > PRIOR_VIEWS:
            chosen = sorted(chosen, key=lambda each: -self._clarity(each[0]))[:PRIOR_VIEWS]
            self._read = {view.camera for view, _ in chosen}
        samples = [view.sample(view.confidence * heeded, self._context.down(view), d) for view, d in chosen]
        self._history.add(samples)
        return samples, PriorResiduals.of(predict(self._history.windows(samples)), samples)

    def _clarity(self, view: View) -> float:
        return float(view.confidence.sum()) * (LOYALTY if view.camera in self._read else 1)

    def _observe(self, views: Sequence[View], last: Floats, misses: Floats, seconds: float) -> None:
        """Make the residuals of new views, which have these `part_misses`. The skeleton was at `last`."""
        context, visibility, camera = self._context, self._visibility, self._context.lone_camera
        cast_zoom = 0.0
        if camera:
            cast_zoom = camera.cast_zoom = lone_camera.zoom_of(views[0].lens)
        self._views, exchanged = self.sides.resolve(views, misses, seconds)
        # With the arms exchanged the network has front and back wrong too, so its depths mean nothing.
        if seconds < np.inf or not np.array_equal(exchanged, self._exchanged):  # the first fit comes again
            self._prediction, self._exchanged = self._predict(self._views, ~exchanged[:, 1]), exchanged
        samples, prior = self._prediction
        visibility.update(prior, last, seconds)

        values, known = context.known
        targets = np.where(known, values, visibility.targets)
        alone = visibility.cameras == 1
        prior_weight = 1.0 if alone else min(self._misfit / USUAL_MISFIT, 1)
        stiffness = visibility.stiffness.copy()
        if not alone:
            stiffness[SIZES] *= MEASURED * prior_weight
        stiffness[known] = KNOWN
        if camera and views[0].motion.focal_length:
            targets[lone_camera.ZOOM], stiffness[lone_camera.ZOOM] = cast_zoom, INHERITED
        trust = np.array([view.confidence for view in self._views]) * visibility.heeded
        noise, displacements = _keypoint_tables(tuple(view.model for view in views))
        if has_placed := any(view.sighting.placed_hands for view in views):
            placed = np.array([view.placed for view in self._views])
            noise = np.where(placed, placed_hands.RAY_NOISE, noise)
            displacements = displacements * ~placed[..., None]
        self.residuals = FrameResiduals(
            context,
            self.stamp,
            RayResiduals(self._views, self.stamp, noise, trust),
            displacements,
            cast_zoom,
            samples,
            prior,
            prior_weight,
            SlopeResiduals(self._views, HANDS, HAND_SLOPE_NOISE, trust),
            HeadResiduals.of([view.face for view in views]),
            targets,
            stiffness,
            camera.drift(views[0], self._lens, visibility.legless) if camera else np.zeros(len(last)),
            alone,
            visibility.legless,
            self._footing.step,
            placed_hands.HandDepths(self._views[0]) if alone and has_placed else None,
            RangeResiduals(self._views, trust) if any(view.has_ranges for view in views) else None,
        )
        """What the newest views say, for fitting it again."""

    def _solve(
        self, first: Floats, prior: Callable[[Floats], NormalEquations], speeds: Floats, seconds: float
    ) -> Floats:
        residuals = self.residuals

        def linearise(x: Floats) -> NormalEquations:
            equations = prior(x)
            now = residuals.linearise(equations, x, speeds)
            if seconds < np.inf:
                yields = not residuals.samples[0].translating  # or only the contacts would show the travel
                rows, errors, weights = residuals.motion(x, now, self._moving, seconds, yields)
                equations.add_rows(now.jacobian.take(rows, 0), errors, weights)
            self._information, self._last = equations.hessian, now
            return equations

        x = self._context.solver.solve(first, linearise, STEPS, SMALL)
        self._velocities = self._last.seen_jacobian @ speeds
        return x

    def _remember(self, x: Floats, seconds: float) -> None:
        """Copy the result out of the solver, which others share."""
        context, residuals = self._context, self.residuals
        self._located, self._moving = context.locate(x), residuals.moving_points()
        self._bones, self._lens = context.bones(x), self._views[0].lens
        self._misfit += min(seconds / MISFIT_MEMORY, 1) * (float(centroid(self._last.misses)) - self._misfit)
        self._planted = planted_bones(self._moving, residuals.prior) & context.has_floor
        covariance = self._filter.covariance
        self._doubt = self.doubts(self._views, residuals, self._last, covariance, self._located, seconds)
        self._footing.update(
            self._moving, residuals.prior, seconds, residuals.legless or residuals.samples[0].translating
        )


@lru_cache
def _keypoint_tables(models: tuple[KeypointModel, ...]) -> tuple[Floats, Floats]:
    """The noise (views, points) and the displacements (views, points, 3) of views from these networks."""
    return (
        np.array([model.deviations[LANDMARKS] for model in models]),
        np.array([model.displacements[LANDMARKS] for model in models]),
    )


def _damped(anchor: Floats, damping: Floats, x: Floats) -> NormalEquations:
    return NormalEquations(np.diag(damping), damping * (anchor - x))
