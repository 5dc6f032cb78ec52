"""A limb's angles read straight off the network's 3D estimate, to start from or to escape a dead end.

Small steps cannot free an arm that is wound against its limits, or that points towards a lone camera where it
should point away.
"""

from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.geometry import quaternions
from pose_core.humanoid import SIDES
from pose_estimation.fit.camera_rays import ray_distances, stacked
from pose_estimation.fit.model import SKELETON, TRUNK, points
from pose_estimation.fit.view import View

ACROSS, IN_DEPTH, STUCK_FOR = 0.08, 0.3, 0.1
"""A limb is stuck if it misses even its best view by so many metres either way, for so many seconds."""
CHECKS = 0.045
"""Seconds between looks."""

# Left arm, right arm, left leg, right leg.
_JOINTS = np.concatenate(
    [points(*names).reshape(3, 2).T for names in (("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle"))]
)
_ENDS = _JOINTS[:, 1:].copy()
_UPPER, _LOWER = (
    [SKELETON.link_index[f"{side}{level}{limb}"] for limb in ("Arm", "Leg") for side in SIDES]
    for level in ("Upper", "Lower")
)
_ALONG = np.array([(0, 1, 0), (0, -1, 0), (0, 0, -1), (0, 0, -1)], float)
_BENDS_TO = np.array([(1, 0, 0), (1, 0, 0), (-1, 0, 0), (-1, 0, 0)], float)
_HINGES = np.cross(_ALONG, _BENDS_TO)
_ANGLES = np.array(
    [
        [name.startswith((f"{side}_{ball}_", f"{side}_{hinge}_")) for name in SKELETON.names]
        for ball, hinge in (("shoulder", "elbow"), ("hip", "knee"))
        for side in SIDES
    ]
)


def trunk_axes(shape: Floats, left: Floats) -> Floats:
    """(..., 3, 3) rows forward, left and up, of a shape (points, 3) with the line `left` (..., 3)."""
    forward = quaternions.cross(left, np.array([1, 1, -1, -1]) @ shape[TRUNK])
    axes = np.stack([forward, left, quaternions.cross(forward, left)], -2)
    return axes / (np.linalg.norm(axes, axis=-1, keepdims=True) + 1e-9)


def posed_like(x: Floats, shape: Floats, limbs: Flags) -> Floats:
    """`x` with some of the four limbs posed as they are in a shape (points, 3)."""
    joints = shape[_JOINTS]
    axes = trunk_axes(shape, joints[::2, 0] - joints[1::2, 0]).repeat(2, 0)
    bones = np.diff(joints, axis=1) @ axes.swapaxes(1, 2)
    upper, lower = (bones / (np.linalg.norm(bones, axis=2, keepdims=True) + 1e-9)).swapaxes(0, 1)
    swings = quaternions.between(_ALONG, upper + 1e-6)
    forwards, sideways = ((quaternions.rotate(swings, axis) * lower).sum(1) for axis in (_BENDS_TO, _HINGES))
    twists = np.arctan2(sideways, forwards + 0.2)  # a straight limb shows no twist, and gets none
    bends = np.arccos((upper * lower).sum(1).clip(-1, 1))
    rotations = np.tile(quaternions.IDENTITY, (len(SKELETON.links), 1))
    rotations[_UPPER] = quaternions.multiply(swings, quaternions.from_vector(_ALONG * twists[:, None]))
    rotations[_LOWER] = quaternions.from_vector(_HINGES * bends[:, None])
    return np.where(_ANGLES[limbs].any(0), SKELETON.measure(rotations), x)


def shown(trust: Floats) -> Flags:
    """(4,) the limbs whose middle joint has any trust (points,)."""
    return trust[_JOINTS[:, 1]] > 0


class LimbReinitializer:
    def __init__(self) -> None:
        self._seconds = np.zeros(len(_JOINTS))
        self._unchecked = 0.0

    def freed(
        self, x: Floats, views: Sequence[View], positions: Floats, heeded: Floats, seconds: float
    ) -> Floats | None:
        """`x` with stuck limbs posed afresh, if any are. Positions (points, 3) are those of `x`.

        A limb that is not `heeded` (points,) misses its landmarks on purpose.
        """
        self._unchecked += seconds
        if self._unchecked < CHECKS or not views[0].has_depth:
            return None
        seconds, self._unchecked = self._unchecked, 0.0
        misses, sure = _misses(views, positions)
        least = np.where((sure > 0.7) & shown(heeded), misses, np.inf).min(0)
        self._seconds = (self._seconds + seconds) * ((least > 1) & (least < np.inf))
        stuck = self._seconds > STUCK_FOR
        if not stuck.any():
            return None
        self._seconds[stuck] = -STUCK_FOR
        return posed_like(x, views[int(sure[:, stuck].sum(1).argmax())].shape, stuck)


def _misses(views: Sequence[View], positions: Floats) -> tuple[Floats, Floats]:
    """(views, 4) how far each limb misses each view, where 1 is stuck, and that view's confidence in it."""
    origins, rays = stacked(views)
    misses = ray_distances(positions - origins, rays).take(_ENDS, 1) / ACROSS
    if len(views) == 1:  # a second view knows the depth better than the network does
        depths = (positions - views[0].shape) @ views[0].axes[2]
        misses = np.maximum(misses, np.abs(depths[_ENDS] - depths[_JOINTS[:, :1]]) / IN_DEPTH)
    return misses.max(2), np.array([view.confidence for view in views]).take(_ENDS, 1).min(2)
