"""Inverse kinematics by damped least squares, within the joint limits and the clearance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import mujoco
import numpy as np

from pose_core.arrays import Flags, Floats, Ints
from pose_core.model.kinematics import Mechanism
from pose_core.solver import SMALL, BoundedSolver, NormalEquations
from robot_teleop.description.clearance import Clearance
from robot_teleop.description.model import RobotModel

STEPS = 4
STIFFNESS = 2e-5
"""The weight of the posture prior, which decides what the targets leave open."""
DAMPING = 0.5
"""Steps shrink as the squared error grows, or a target out of reach would shake the robot (Sugihara)."""
PINNED = 1e-9
"""The range of a coordinate that is held, since the solver needs bounds that differ."""

# From a rotation matrix to its axis, times the sine of its angle.
_SINE_AXIS = -0.5 * np.cross(np.eye(3)[:, None], np.eye(3)).reshape(9, 3)


@dataclass(frozen=True, eq=False)
class Targets:
    """Where some links belong, in the frame of the robot's root."""

    links: Ints
    positions: Floats
    """(n, 3)."""
    orientations: Floats
    """(n, 3, 3)."""
    weights: Floats
    """(n, 6) of the squared errors in metres and in radians."""
    pairs: Sequence[tuple[int, int, Floats, float]] = ()
    """Two rows of `links`, the vector (3,) from the first to the second, and its weight."""

    def errors(self, kinematics: Mechanism, limbs: Flags) -> Floats:
        """(limbs,) the weighted squared error of the links that each limb moves."""
        shifts = self.positions - kinematics.positions[self.links]
        turns = self.orientations - kinematics.orientations(self.links)
        errors = self.weights[:, 0] * (shifts**2).sum(1) + self.weights[:, 3] * (turns**2).sum((1, 2)) / 2
        for first, second, vector, weight in self.pairs:
            miss = vector - kinematics.positions[self.links[second]] + kinematics.positions[self.links[first]]
            errors[[first, second]] += weight * (miss @ miss) / 2
        return (limbs @ kinematics.moves[self.links].T) @ errors


class Ik:
    def __init__(self, robot: RobotModel, clearance: Clearance | None, damping: float = 0.0) -> None:
        """`damping` is added to that of every step."""
        self._least_damping = STIFFNESS + damping
        self._kinematics, self._clearance = robot.kinematics, clearance
        self._limits = robot.lower, robot.upper
        self._solver = BoundedSolver(robot.kinematics, robot.lower - PINNED, robot.upper + PINNED)
        self._hessian = np.zeros((len(robot.names), len(robot.names)))
        self._diagonal = self._hessian.reshape(-1)[:: len(robot.names) + 1]

    def confine(self, position: Floats, room: Floats) -> None:
        """From now on, each coordinate stays within its room of here, and others make up for it."""
        self._solver.lower = np.maximum(self._limits[0], position - room) - PINNED
        self._solver.upper = np.minimum(self._limits[1], position + room) + PINNED

    def __call__(self, targets: Targets, start: Floats, posture: Floats) -> Floats:
        """Solves for the coordinates that bring the links nearest to their targets."""
        return self._solver.solve(start, partial(self.linearise, targets, posture), STEPS, SMALL)

    def linearise(self, targets: Targets, posture: Floats, x: Floats) -> NormalEquations:
        """The equations of a step from `x`, where the kinematics must be."""
        kinematics, links, weights = self._kinematics, targets.links, targets.weights.ravel()
        turns = targets.orientations @ kinematics.orientations(links).transpose(0, 2, 1)
        positions = kinematics.positions.take(links, 0)
        shifts = targets.positions - positions
        errors = np.concatenate([shifts, turns.reshape(-1, 9).dot(_SINE_AXIS)], 1).ravel()
        jacobian = kinematics.frame_jacobian(links)
        for first, second, vector, weight in targets.pairs:
            jacobian = np.vstack([jacobian, jacobian[6 * second :][:3] - jacobian[6 * first :][:3]])
            errors = np.append(errors, vector - positions[second] + positions[first])
            weights = np.append(weights, [weight] * 3)
        weighted = weights * errors
        mujoco.mju_sqrMatTD(self._hessian, jacobian, weights)  # which skips the many zeros
        self._diagonal += self._least_damping + DAMPING * weighted.dot(errors)
        inequalities = self._clearance.inequalities() if self._clearance else None
        rhs = weighted.dot(jacobian) + STIFFNESS * (posture - x)
        return NormalEquations(self._hessian, rhs, inequalities)
