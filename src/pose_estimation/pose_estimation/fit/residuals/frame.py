"""All that one frame says of one person. The Kalman filter and the batch smoother both linearise it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.solver import NormalEquations
from pose_estimation.fit import lone_camera
from pose_estimation.fit.context import FitContext
from pose_estimation.fit.faces.head_residuals import HeadResiduals
from pose_estimation.fit.model import LINKS, POINTS, SIZE, SKELETON, STATURE, points
from pose_estimation.fit.placed_hands import HandDepths
from pose_estimation.fit.residuals.contacts import PARTS, add_floor, motion_residuals
from pose_estimation.fit.residuals.directions import SlopeResiduals, differences
from pose_estimation.fit.residuals.prior import PriorResiduals
from pose_estimation.fit.residuals.ranges import RangeResiduals
from pose_estimation.fit.residuals.rays import RayResiduals
from pose_estimation.prior.body_points import SOLES
from pose_estimation.prior.history import Sample

HANDS = differences(points("wrist", "index").reshape(2, 2).T, len(POINTS))
"""The prior ends at the wrists, so the hands take their slopes in depth from the keypoint network."""
HAND_SLOPE_NOISE = np.full(2, 0.45)
"""That of the other segments on renders, and 15 mm over a hand's length."""

_LINKS = np.append(LINKS, SKELETON.link_index["hips"])
_MOVING = np.append(PARTS, -1)
_MOVING_LINKS = _LINKS[_MOVING]
_PROPORTIONS = STATURE - SKELETON.coordinates({"size": 1})
_PROPORTIONS_SQUARED = np.outer(_PROPORTIONS, _PROPORTIONS)
_KNOWN_HEIGHT = 1e5  # holds the bones' sum to a few millimetres
_NEGLIGIBLE = 0.01  # the weight of an error of 10 m, which most parts have while they do not rest
_STANDING = np.zeros(len(PARTS))
_STANDING[SOLES] = 1
_UP = np.array([0, 0, 1.0])


@dataclass(frozen=True, eq=False)
class Linearisation:
    """What the residuals between two frames need of each."""

    points: Floats
    """(parts + 1, 3) the `moving_points`."""
    jacobian: Floats
    """Theirs, with a row for each number."""
    misses: Floats
    """(parts,) each one's square distance from its rays and from a floor that it touches, in variances."""
    seen_jacobian: Floats
    """(points, 3, coordinates) of all points, in the views' frame."""


@dataclass(frozen=True, eq=False)
class FrameResiduals:
    context: FitContext
    stamp: float
    rays: RayResiduals
    displacements: Floats
    """(views, points, 3) where each view's network has its keypoints, on the bones."""
    cast_zoom: float
    """Of the lens through which a lone camera's rays were cast."""
    samples: Sequence[Sample]
    prior: PriorResiduals
    prior_weight: float
    hand_slopes: SlopeResiduals
    head: HeadResiduals | None
    targets: Floats
    """(coordinates,) where springs pull the skeleton: to rest, or to what is known."""
    stiffness: Floats
    drift: Floats
    """(coordinates,) since the last frame: see `KalmanFilter.predict`."""
    alone: bool
    """Whether only one camera has the person in view."""
    legless: bool
    """Whether the legs rest out of sight, as at a desk."""
    step: float
    """See `Footing`."""
    hand_depths: HandDepths | None
    ranges: RangeResiduals | None

    def moving_points(self) -> Floats:
        """(parts + 1, 3) the parts that can rest, and the hips, in the world."""
        return self.context.solver.kinematics.positions.take(_MOVING_LINKS, 0)

    def linearise(self, equations: NormalEquations, x: Floats, speeds: Floats) -> Linearisation:
        """Add the residuals at `x`, to which the solver's kinematics have been moved."""
        context, kinematics, size = self.context, self.context.solver.kinematics, math.exp(x[SIZE])
        positions, jacobian = kinematics.positions.take(_LINKS, 0), kinematics.jacobian(_LINKS)
        if self.alone and not self.ranges:
            jacobian[..., SIZE] = 0  # one view cannot tell a small person from a distant one
        moving = jacobian.take(_MOVING, 0)
        equations.add_prior(self.targets - x, self.stiffness)
        if context.height:
            equations.hessian += _KNOWN_HEIGHT * _PROPORTIONS_SQUARED
            equations.rhs -= _KNOWN_HEIGHT * (_PROPORTIONS @ x) * _PROPORTIONS
        hovering = np.zeros(len(PARTS))
        if context.has_floor and (context.lone_camera or not self.legless):
            touching = _STANDING if self.legless else self.prior.touching
            hovering = add_floor(
                equations, positions[:-1, 2] / size, jacobian[:-1, 2] / size, touching, self.step, self.alone
            )

        # The offsets are a centimetre or two, so their own Jacobian is left out.
        offsets = (kinematics.orientations(LINKS) @ self.displacements[..., None])[..., 0] * size
        # The hips' row now shows which way is up.
        positions[-1], jacobian[-1] = positions[0] + _UP, jacobian[0]
        if context.lone_camera:
            positions = lone_camera.turned(x, positions)
            jacobian = lone_camera.turned_jacobian(x, positions, jacobian)
            seen = lone_camera.placed(x, positions[:-1] + offsets @ lone_camera.rotation(x), self.cast_zoom)
            seen_jacobian = lone_camera.placed_jacobian(x, positions[:-1], jacobian[:-1], self.cast_zoom)
        else:
            seen, seen_jacobian = positions[:-1] + offsets, jacobian[:-1]
        self.prior.add(equations, x, positions, jacobian, self.prior_weight, bool(context.lone_camera))
        if self.hand_depths:
            self.hand_depths.add(equations, positions[:-1], jacobian[:-1])
        self.hand_slopes.add(equations, positions[:-1], jacobian[:-1])
        if self.head:
            self.head.add(equations, positions, jacobian)
        if self.ranges:
            self.ranges.add(equations, x, seen, seen_jacobian, self.cast_zoom)
        misses = self.rays.add(equations, seen, seen_jacobian, speeds)
        return Linearisation(
            self.moving_points(), moving.reshape(-1, len(x)), misses[PARTS] + hovering, seen_jacobian
        )

    def motion(
        self, x: Floats, now: Linearisation, before: Floats, seconds: float, yields: bool = False
    ) -> tuple[Ints, Floats, Floats]:
        """How `moving_points` have moved since `before`: rows of their Jacobian, with errors and weights."""
        velocity = self.prior.velocity * math.exp(x[SIZE])
        if self.context.lone_camera:
            velocity = lone_camera.rotation(x) @ velocity
        errors, weights = motion_residuals(
            self.prior,
            now.points - before,
            now.misses,
            velocity,
            seconds,
            self.alone,
            yields,
        )
        if self.legless:
            weights[:-1] = 0
        weights = weights.repeat(3)
        (rows,) = (weights > _NEGLIGIBLE).nonzero()
        return rows, errors.take(rows), weights[rows]
