"""Contacts for every part: what touches the floor lies on it, what rests stays put, and nothing sinks."""

import math

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.geometry.vectors import centroid, dots
from pose_core.person import BONES
from pose_core.solver import NormalEquations
from pose_estimation.fit.model import POINTS, PRIOR_POINTS
from pose_estimation.fit.residuals.prior import PriorResiduals
from pose_estimation.fit.residuals.rays import OUTLIER
from pose_estimation.prior import body_points
from pose_estimation.prior.body_points import RADII, SOLES

PARTS = PRIOR_POINTS[body_points.PARTS]
"""Indices into `POINTS`."""
CLEARANCES = np.zeros(len(POINTS))
CLEARANCES[PARTS] = 0.5 * RADII
"""The least height of each point. Flesh gives way, and thin people are thinner than `RADII`."""

FLOOR_NOISE = 0.012 + 0.4 * RADII
"""Metres by which a part that touches the floor usually misses its height. Thick parts vary more."""
TOUCH = 0.05
"""Metres above the floor up to which a part may well be on it: twice the noise of a sole."""
SINKING = 0.01
"""Metres by which a point may sink."""
STEP, STEP_PER_METRE = 0.1, 0.08
"""Soles this far above a known floor stand on a step, which is seldom lower than 0.15 m.

The floor is less sure away from where they last stood, by what a camera's tilt may be off: 4.5 degrees.
"""
KNOWN_AFTER = 0.5
"""Seconds for which soles must have stood on the floor before it is known: one step of a walk."""
STRIDE = 0.25
"""One steps onto a step. After so many seconds on neither foot, soles that hover are an error again."""

CREEP, CREEP_MEASURED = 0.003, 0.07
"""Metres that a resting part wanders in a second, as one camera sees it, and as several measure it.

Several cameras need no help, and a firm hold would only delay a foot that lifts slowly.
"""
DOUBT = 150.0
"""The creep grows by this times the squared odds against resting. It doubles where resting is 92% likely."""
GAIT = 0.17
"""The hips' speed in metres a second at which the creep doubles, for contacts that yield to a walk.

The filter takes the last place for exact, so strides that it judges short would push the camera away.
"""
RELEASE = 1.5
"""The square distance from its rays, in variances, at which a part's creep doubles. So a part can slide."""
TRAVEL_MEMORY = 2.0
"""Seconds for which an error in the predicted velocity persists.

These six were chosen on opencap, pose2sim and rendered walks together.
"""

_FEET = np.array([BONES.index("leftFoot"), BONES.index("rightFoot")])


def add_floor(
    equations: NormalEquations, heights: Floats, jacobian: Floats, touching: Floats, step: float, alone: bool
) -> Floats:
    """Add residuals on the points' heights (points,), with their Jacobian (points, coordinates).

    `touching` (parts,) is each one's probability. Soles more than `step` metres up are left there, by Tukey's
    loss. Unless one camera is `alone`, the rays overrule a floor that a rig has in the wrong place.
    Returns (parts,) how far each touching part hovers, squared and in variances.
    """
    depths = np.maximum(CLEARANCES - heights, 0)
    if not alone:
        if np.count_nonzero(depths):
            equations.add_rows(jacobian, depths, (depths > 0) / (SINKING**2 + depths * depths))
        return np.zeros(len(PARTS))
    gaps, contact = heights[PARTS] - RADII, (touching / FLOOR_NOISE) ** 2
    if step < np.inf:
        contact[SOLES] *= np.maximum(1 - (np.maximum(gaps[SOLES], 0) / step) ** 2, 0) ** 2
    contact /= np.hypot(1, gaps / TOUCH)  # a pseudo-Huber loss
    weights, pulls = np.sign(depths) / SINKING**2, contact * gaps
    rhs = weights * depths
    weights[PARTS] += contact
    rhs[PARTS] -= pulls
    equations.add_rows(jacobian, rhs / (weights + 1e-12), weights)
    return pulls * gaps


def motion_residuals(
    prior: PriorResiduals,
    moves: Floats,
    misses: Floats,
    velocity: Floats,
    seconds: float,
    alone: bool,
    yields: bool,
) -> tuple[Floats, Floats]:
    """The errors (parts + 1, 3) and weights (parts + 1,) of the parts' `moves` and, last, the hips'.

    A part that rests should not move, and the hips should move at the predicted `velocity` (3,).
    `misses` (parts,) are as `RELEASE` is.
    """
    errors = -moves
    errors[-1] += velocity * seconds
    creep = CREEP if alone else CREEP_MEASURED
    least = 1 + (math.hypot(velocity[0], velocity[1]) / GAIT) ** 4 * yields
    growth = least + DOUBT * (1 / (prior.resting + 1e-9) - 1) ** 2 + (misses / RELEASE) ** 2
    variances = dots(errors, errors) / OUTLIER**2
    variances[:-1] += creep**2 * seconds * growth * growth
    variances[-1] += prior.velocity_deviation**2 * TRAVEL_MEMORY * seconds
    return errors, 1 / variances


class Footing:
    """Remembers where one person last stood on the floor, which tells a step from an error."""

    def __init__(self) -> None:
        self._seconds, self._unsupported, self._place = 0.0, 0.0, np.zeros(2)
        self.step = np.inf
        """Metres above the floor from which soles stand on something else."""

    def update(self, parts: Floats, prior: PriorResiduals, seconds: float, camera_moves: bool) -> None:
        """Take the parts' fitted positions (parts, 3)."""
        place = centroid(parts[SOLES, :2])
        self._unsupported = (self._unsupported + seconds) * (max(prior.resting[SOLES].tolist()) < 0.5)
        if camera_moves or self._unsupported > STRIDE:
            self._seconds = 0.0
        elif ((parts[SOLES, 2] < RADII[SOLES] + TOUCH) & (prior.touching[SOLES] > 0.5)).any():
            self._seconds, self._place = self._seconds + seconds, place
        away = math.dist(place.tolist(), self._place.tolist())
        self.step = STEP + STEP_PER_METRE * away if self._seconds > KNOWN_AFTER else np.inf


def planted_bones(parts: Floats, prior: PriorResiduals) -> Flags:
    """`Pose.planted`: the feet whose heel or toes rest on the floor."""
    down = (prior.resting[SOLES] > 0.5) & (parts[SOLES, 2] < RADII[SOLES] + STEP)
    planted = np.zeros(len(BONES), bool)
    planted[_FEET] = down[:2] | down[2:]
    return planted
