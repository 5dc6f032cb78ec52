"""Judges each fitted frame by the fit's own residuals and uncertainty.

Four measures are weighed into a score, which passes 1 where some limb joint is probably 15 cm off:

- the filter's standard deviation of the least sure joint about the hips, in metres;
- the learned prior's standard deviation of the segments' directions;
- how far the joints lie from their rays, in metres, whatever the network's confidence;
- how far the segments' directions lie from the prior's.
"""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np

from pose_core.arrays import Floats
from pose_core.doubt import NO_DOUBT, Doubt
from pose_core.geometry.vectors import unit
from pose_core.landmarks import SEEN
from pose_estimation.fit.camera_rays import ray_distances
from pose_estimation.fit.limb_visibility import STROLL
from pose_estimation.fit.model import PRIOR_POINTS, points
from pose_estimation.fit.residuals.contacts import PARTS
from pose_estimation.fit.residuals.frame import FrameResiduals, Linearisation
from pose_estimation.fit.view import View
from pose_estimation.prior import body_points
from pose_estimation.tracking2d.hands.arms import Arms

WEIGHTS = {"measured": np.array([7.9, 1.8, 6.6, 0.0]), "guessed": np.array([0.66, 3.8, 9.1, 3.6])}
"""Of the four measures, by how the depth is known. `python -m bench.verdict --fit` gives their ratios.

Each set is then scaled, by up to 6%, to mark 80% of the wrong frames and 10% of the right in those renders.
"""
MEMORY = 0.1
"""Seconds over which the measures are averaged. The rates are flat from 0.03 to 0.15."""
FAR = 0.5
"""Metres. A landmark that lies further from its joint is no more wrong."""
READ = 0.7
"""A network that reads a body is surer than this of some landmark. Optical flow alone never is."""
PANNING, PAN_MEMORY = 0.05, 0.5
"""A camera pans once it has turned by so many radians from its mean of so many seconds: 6 degrees a second.

One that is held still in the hand turns by less than half of that.
"""

_JOINTS = points("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
_PARTS = np.flatnonzero(np.isin(PARTS, (*_JOINTS, *points("heel"))))
_SEGMENTS = np.flatnonzero(np.isin(PRIOR_POINTS[body_points.SEGMENTS], _JOINTS).all(1))
_STARTS, _ENDS = PRIOR_POINTS[body_points.SEGMENTS[_SEGMENTS]].T
_LIMBS = {Doubt.HIDDEN_ARMS: points("elbow", "wrist"), Doubt.HIDDEN_LEGS: points("knee", "ankle")}
_WRISTS = points("wrist")


class DoubtEstimator:
    def __init__(self) -> None:
        self.measures = np.zeros(4)
        self._aim = np.zeros(3)

    def __call__(
        self,
        views: Sequence[View],
        residuals: FrameResiduals,
        last: Linearisation,
        covariance: Floats,
        located: Floats,
        seconds: float,
    ) -> Doubt:
        """Take a frame's fit, whose points are `located` (points, 3). `seconds` is 0 for the first."""
        share = 1 - math.exp(-seconds / MEMORY) if seconds else 1
        self.measures = self.measures + share * (
            _measures(residuals, last, covariance, located) - self.measures
        )
        confidence = reduce(np.maximum, [view.confidence for view in views])
        doubt = NO_DOUBT
        if confidence.max() < READ:
            doubt |= Doubt.UNREADABLE
        if residuals.legless:
            doubt |= Doubt.NO_LEGS
        if residuals.legless and residuals.alone and _has_unplaced_wrist(views[0]):
            doubt |= Doubt.CLOSE_UP
        if residuals.context.lone_camera and self._follows(views[0], residuals.prior.velocity, seconds):
            doubt |= Doubt.MOVING_CAMERA
        is_guessed = residuals.alone and not residuals.ranges
        if is_guessed and not (residuals.context.height or residuals.context.lone_camera):
            doubt |= Doubt.ONE_VIEW

        scores = (WEIGHTS["guessed" if is_guessed else "measured"] * self.measures).tolist()
        if sum(scores) > 1:
            doubt |= Doubt.DEPTH if sum(scores[:2]) > sum(scores[2:]) else Doubt.MISFIT
            for cause, limbs in _LIMBS.items():
                if confidence[limbs].min() < SEEN:
                    doubt |= cause
        return doubt

    def _follows(self, view: View, velocity: Floats, seconds: float) -> bool:
        """Whether the camera travels or pans while the person goes somewhere."""
        aim = view.lens.rotation[:, 2]
        self._aim += (1 - math.exp(-seconds / PAN_MEMORY) if seconds else 1) * (aim - self._aim)
        moves = view.motion.translating or math.dist(aim.tolist(), self._aim.tolist()) > PANNING
        return bool(moves and velocity @ velocity > STROLL**2)


def _measures(residuals: FrameResiduals, last: Linearisation, covariance: Floats, located: Floats) -> Floats:
    jacobians = last.jacobian.reshape(len(last.points), 3, -1)
    about_hips = (jacobians.take(_PARTS, 0) - jacobians[-1]).reshape(-1, len(covariance))
    variances = ((about_hips @ covariance) * about_hips).reshape(len(_PARTS), -1).sum(1)
    misses = np.minimum(ray_distances(located - residuals.rays.origins, residuals.rays.rays), FAR)[:, _JOINTS]
    prior = residuals.prior.directions
    fitted = unit(located.take(_ENDS, 0) - located.take(_STARTS, 0))
    turns = prior.directions.take(_SEGMENTS, 1) - fitted @ prior.axes.swapaxes(1, 2)
    squares = [
        np.vdot(each, each) / each.size for each in (prior.deviations.take(_SEGMENTS, 1), misses, turns)
    ]
    return np.sqrt([variances.max(), *squares])


def _has_unplaced_wrist(view: View) -> bool:
    """In a close-up, a wrist that only the body's network gave."""
    is_unplaced = (view.confidence[_WRISTS] >= SEEN) & ~view.placed[_WRISTS]
    return bool(is_unplaced.any()) and Arms(view.sighting, view.lens.size).is_close_up
