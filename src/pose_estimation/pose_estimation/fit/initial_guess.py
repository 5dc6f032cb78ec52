"""A first guess of the coordinates, from the network's own 3D estimate in one view."""

from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.solver import Solver
from pose_estimation.fit.camera_rays import place
from pose_estimation.fit.floor import SOLE_HEIGHT, SOLES
from pose_estimation.fit.limb_reinitializer import posed_like, shown, trunk_axes
from pose_estimation.fit.lone_camera import LoneCamera
from pose_estimation.fit.model import LINKS, REST, SKELETON, SPREAD, TRUNK
from pose_estimation.fit.view import View

_FIXED = SKELETON.coordinates(dict.fromkeys(SKELETON.sizes, 1e6))
_SIZE = SKELETON.index["size"]


def guess(
    solver: Solver,
    lone_camera: LoneCamera | None,
    leader: View,
    views: Sequence[View],
    heeded: Floats,
    x: Floats,
) -> Floats:
    """Coordinates in the leader's pose, placed on the views' rays. `x` gives what is known of the size."""
    rotation = lone_camera.world_from_camera(x)[:3, :3] if lone_camera else np.eye(3)
    x = _imitate(solver, x, leader.shape @ rotation.T * np.exp(x[_SIZE]), leader.confidence * heeded)
    positions = solver.kinematics.positions[LINKS]
    shift = place(positions @ rotation, views)
    if lone_camera:
        return lone_camera.set_up(x, rotation @ shift, SOLE_HEIGHT - positions[SOLES, 2].min())
    x[:3] += shift
    return x


def _imitate(solver: Solver, x: Floats, shape: Floats, trust: Floats) -> Floats:
    """The coordinates nearest to a shape (points, 3) that has the world's axes."""
    rotations = np.tile(quaternions.IDENTITY, (len(SKELETON.links), 1))
    rotations[0] = quaternions.from_matrix(trunk_axes(shape, np.array([1, -1, 1, -1]) @ shape[TRUNK]).T)
    x = posed_like(x + REST + SKELETON.measure(rotations), shape, shown(trust))
    for stiffness in (0.03, 0.01):
        x = solver.reach(x, stiffness * (1 + 0.3 / SPREAD**2) + _FIXED, LINKS, shape, trust + 1e-3, steps=1)
    return x
