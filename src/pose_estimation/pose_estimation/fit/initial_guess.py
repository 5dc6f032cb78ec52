"""A first guess of the coordinates, from the network's own 3D estimate in one view."""

from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.solver import Solver
from pose_estimation.fit import lone_camera
from pose_estimation.fit.camera_rays import place
from pose_estimation.fit.context import FitContext
from pose_estimation.fit.limb_reinitializer import posed_like, shown, trunk_axes
from pose_estimation.fit.model import LINKS, REST, SIZE, SKELETON, SPREAD, TRUNK
from pose_estimation.fit.residuals.contacts import PARTS
from pose_estimation.fit.residuals.prior import PriorResiduals
from pose_estimation.fit.view import View
from pose_estimation.prior.body_points import RADII

_FIXED = SKELETON.coordinates(dict.fromkeys(SKELETON.sizes, 1e6))


def guess(
    context: FitContext, leader: View, views: Sequence[View], heeded: Floats, prior: PriorResiduals
) -> Floats:
    """Coordinates in the leader's pose, placed on the views' rays. `prior` is that of the leader alone."""
    solver, camera, (x, _) = context.solver, context.lone_camera, context.known
    rotation = np.eye(3)
    if camera:
        x = x + camera.first_guess(prior.up)
        rotation = lone_camera.rotation(x)
    x = _imitate(solver, x, leader.shape @ rotation.T * np.exp(x[SIZE]), leader.confidence * heeded)
    positions = solver.kinematics.positions[LINKS]
    shift = place(positions @ rotation, views)
    if camera:
        lift = (RADII * np.exp(x[SIZE]) - positions[PARTS, 2]).max()
        return camera.set_up(x, shift, lift)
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
