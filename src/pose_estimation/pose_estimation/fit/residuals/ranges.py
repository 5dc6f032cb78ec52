"""A depth camera's residuals: each point's range along its ray, under a loss that allows for occlusion."""

from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.solver import NormalEquations
from pose_estimation.fit import lone_camera
from pose_estimation.fit.model import POINTS, SIZE, by_name, points
from pose_estimation.fit.residuals.rays import OUTLIER
from pose_estimation.fit.view import View

BELOW_SKIN = by_name(
    POINTS,
    {"nose": 0.005, "eye": 0.015, "ear": 0.065, "shoulder": 0.07, "elbow": 0.05, "hip": 0.12, "knee": 0.07},
    0.04,
)
"""Metres from the visible surface to each point of a typical body, as renders from all sides show."""
NOISE = by_name(POINTS, {"ear": 0.05, "shoulder": 0.025, "hip": 0.035, "heel": 0.05}, 0.02)
"""How much that varies with the body, its clothes and the side that it is seen from."""
SENSOR_NOISE = 0.002
"""Metres at a range of one metre. A stereo sensor's grows with the square of the range."""
AGREEMENT, JUMP = 0.14, 2.0
"""Metres within which points agree on how far the whole body is, and by which the fit may be wrong on it."""
WEAKER = 0.25
"""A further mode is the body's, unless its density is below this share of the densest's."""
IN_FRONT, OCCLUDER = 0.12, 0.22
"""Metres by which another limb, and an unknown surface, must lie before a point to be taken to hide it."""
IMPLAUSIBLE = 0.5
"""The same, before where the keypoint network has the point. On renders, less harmed clear views."""
WEIGHT = 3.0
"""Against the prior's directions, whose errors do not average out over time. Chosen on renders."""

_LIMBS = {
    ("shoulder", "hip"): 0.125,
    ("shoulder", "elbow"): 0.085,
    ("elbow", "index"): 0.07,
    ("hip", "knee"): 0.11,
    ("knee", "ankle"): 0.085,
}
"""The radius of the flesh between two points, with a margin for the fit's error."""
_STEPS = np.linspace(0, 1, 5)[:, None, None]
_STARTS, _ENDS = (np.eye(len(POINTS))[points(*names)] for names in zip(*_LIMBS, strict=True))
_SPHERES = (_STARTS + _STEPS * (_ENDS - _STARTS)).reshape(-1, len(POINTS))
_RADII = np.tile(np.repeat(list(_LIMBS.values()), 2), len(_STEPS))


class RangeResiduals:
    """Of all views of one frame. Those with no depth image weigh nothing."""

    def __init__(self, views: Sequence[View], trust: Floats) -> None:
        """`trust` (views, points) is that of the rays."""
        self._origins = np.array([view.origin for view in views])[:, None]
        self._rays = np.array([view.rays for view in views])
        self._ranges = np.array([view.ranges for view in views])
        self._trust = trust * (self._ranges > 0)
        # The fit could lean onto an occluder and then agree with it, but the network's own depths cannot.
        shapes = np.array([view.shape for view in views])
        errors = self._ranges + BELOW_SKIN - (shapes * self._rays).sum(2)
        errors -= np.average(errors, 1, self._trust + 1e-12, keepdims=True)
        nearer = np.minimum(errors - _consensus(errors, self._trust), 0)
        self._trust = self._trust * np.exp(-((nearer / IMPLAUSIBLE) ** 4))
        self._variances = NOISE**2 + (SENSOR_NOISE * self._ranges**2) ** 2

    def add(
        self, equations: NormalEquations, x: Floats, positions: Floats, jacobian: Floats, cast_zoom: float
    ) -> None:
        """Add the residuals at positions (views, points, 3) among the rays, with their Jacobian.

        Something nearer may hide any point. So a point counts only as far as it agrees with most others
        on how far away the body is, by a Cauchy loss, and not at all if its surface is much nearer than that.
        """
        stretch = np.exp(x[lone_camera.ZOOM] - cast_zoom)  # a longer lens than the rays' puts all further
        ranges = stretch * ((positions - self._origins) * self._rays).sum(2)
        errors = self._ranges + BELOW_SKIN * np.exp(x[SIZE]) - ranges
        trust = self._trust * ~self._self_occluded(positions - self._origins, np.exp(x[SIZE]))
        scatter = errors - _consensus(errors, trust)
        trust = trust * np.exp(-((np.minimum(scatter, 0) / OCCLUDER) ** 2))
        weights = WEIGHT * trust / (self._variances + (scatter / OUTLIER) ** 2)
        rows = stretch * (self._rays[:, :, None] @ jacobian)[:, :, 0]
        rows[..., lone_camera.ZOOM] += ranges
        equations.add_rows(rows.reshape(-1, len(x)), errors.ravel(), weights.ravel())

    def _self_occluded(self, offsets: Floats, size: float) -> Flags:
        """(views, points) whose rays first meet another part of the body, at `offsets` from the cameras."""
        centres = _SPHERES @ offsets
        along = self._rays @ centres.swapaxes(1, 2)
        within = (centres * centres).sum(2)[:, None] - along**2 < (size * _RADII) ** 2
        return (within & (along < (offsets * self._rays).sum(2, keepdims=True) - IN_FRONT)).any(2)


def _consensus(errors: Floats, trust: Floats) -> Floats:
    """(views, 1) by mean shift, the furthest mode of each view's errors that is not a weak one.

    What hides a part of the body is always nearer than the body, and may cover more points than are seen.
    """

    def kernel(centres: Floats) -> Floats:
        return np.exp(-(((centres[:, :, None] - errors[:, None]) / AGREEMENT) ** 2)) * trust[:, None] + 1e-12

    density = kernel(errors).sum(2) / np.hypot(1, errors / JUMP)
    mode = np.where(density >= WEAKER * density.max(1, keepdims=True), errors, -np.inf).max(1, keepdims=True)
    for _ in range(3):
        mode = np.average(errors, 1, kernel(mode)[:, 0], keepdims=True)
    return mode
