"""The one IK solver: Gauss-Newton steps within a mechanism's limits. Callers bring the residuals."""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt

import mujoco
import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.model.kinematics import Kinematics, Mechanism
from pose_core.model.skeleton import Skeleton

SMALL = 0.02
"""After a step under so many radians, what a linear model leaves undone is far under a millimetre."""
INEQUALITY_WEIGHT = 1e4
"""Against rows that weigh about 1, an inequality gives way by a ten-thousandth of their error."""


@dataclass
class NormalEquations:
    """The normal equations `hessian @ step = rhs` of a weighted least-squares problem."""

    hessian: Floats
    rhs: Floats
    inequalities: tuple[Floats, Floats] | None = None
    """Rows (m, coordinates) and their least values (m,): asks for `rows @ step >= least`."""

    def add_rows(self, jacobian: Floats, errors: Floats, weights: Floats | float) -> None:
        """Ask for `jacobian @ step = errors`, with shapes (m, coordinates) and (m,)."""
        weighted = jacobian.T * weights
        self.hessian += weighted.dot(jacobian)
        self.rhs += weighted.dot(errors)

    def add_points(self, jacobian: Floats, information: Floats, pulls: Floats) -> None:
        """Add points (n, 3, coordinates), each with the (3, 3) and (3,) sums of its own normal equations."""
        flat = jacobian.reshape(-1, len(self.rhs))
        self.hessian += flat.T.dot((information @ jacobian).reshape(flat.shape))
        self.rhs += pulls.ravel().dot(flat)

    def add_prior(self, errors: Floats, weights: Floats) -> None:
        """Ask each coordinate to change by its error."""
        self.hessian.flat[:: len(self.rhs) + 1] += weights
        self.rhs += weights * errors


class BoundedSolver:
    """For any mechanism whose coordinates each have a range, such as a robot."""

    def __init__(self, kinematics: Mechanism, lower: Floats, upper: Floats) -> None:
        self.kinematics, self.lower, self.upper = kinematics, lower, upper
        self._workspace = np.zeros((len(lower), len(lower) + 7))

    def solve(
        self, start: Floats, linearise: Callable[[Floats], NormalEquations], steps: int, small: float = 0.0
    ) -> Floats:
        """Take `steps` steps, or stop after one that changes no coordinate by more than `small`.

        `linearise(x)` may read `self.kinematics`, which ends at the result.
        """
        x = self.limit(start)
        for _ in range(steps):
            self.kinematics.move(x)
            ahead = self._advance(x, linearise(x))
            x, change = ahead, np.abs(ahead - x)
            if change[change.argmax()] < small:  # twice as fast as `max`
                break
        self.kinematics.move(x)
        return x

    def step(self, equations: NormalEquations, lower: Floats, upper: Floats) -> Floats:
        """The best step between these bounds, each `lower` below its `upper`, and within the inequalities."""
        step = np.zeros(len(lower))
        mujoco.mju_boxQP(step, self._workspace, None, equations.hessian, -equations.rhs, lower, upper)
        if equations.inequalities:
            rows, least = equations.inequalities
            if (crossed := rows @ step < least).any():
                equations.add_rows(rows[crossed], least[crossed], INEQUALITY_WEIGHT)
                equations.inequalities = rows[~crossed], least[~crossed]
                return self.step(equations, lower, upper)
        return step

    def limit(self, x: Floats) -> Floats:
        """A copy of `x` within every range."""
        return np.minimum(np.maximum(x, self.lower), self.upper)

    def _advance(self, x: Floats, equations: NormalEquations) -> Floats:
        return x + self.step(equations, self.lower - x, self.upper - x)


class Solver(BoundedSolver):
    """For a skeleton, whose ball joints also keep to their cones."""

    kinematics: Kinematics

    def __init__(self, skeleton: Skeleton) -> None:
        super().__init__(Kinematics(skeleton), skeleton.lower, skeleton.upper)
        self.skeleton = skeleton
        lower, upper = skeleton.lower[skeleton.cones], skeleton.upper[skeleton.cones]
        self._centres = np.zeros(len(skeleton.names))
        self._centres[skeleton.cones] = (upper + lower) / 2
        self._ellipses = np.zeros((len(skeleton.cones), len(skeleton.names)))
        """For each cone, the weights with which the squared swings from its centre sum to 1 on its edge."""
        np.put_along_axis(self._ellipses, skeleton.cones, (2 / (upper - lower)) ** 2, 1)
        self._pairs: list[list[int]] = skeleton.cones.tolist()

    def reach(
        self,
        posture: Floats,
        stiffness: Floats,
        links: Ints,
        targets: Floats,
        weights: Floats,
        steps: int,
        start: Floats | None = None,
    ) -> Floats:
        """Bring links to targets (n, 3), each with its weight, while springs hold `posture`."""
        row_weights = weights.repeat(3)

        def linearise(x: Floats) -> NormalEquations:
            equations = NormalEquations(np.diag(stiffness), stiffness * (posture - x))
            errors = targets - self.kinematics.positions.take(links, 0)
            equations.add_rows(
                self.kinematics.jacobian(links).reshape(errors.size, -1), errors.ravel(), row_weights
            )
            return equations

        return self.solve(posture if start is None else start, linearise, steps, SMALL)

    def limit(self, x: Floats) -> Floats:
        """A copy of `x` within every range and cone."""
        x = super().limit(x)
        for ball, radius in self._outside(x):
            for i in self._pairs[ball]:
                x[i] = self._centres[i] + (x[i] - self._centres[i]) / radius
        return x

    def _outside(self, x: Floats) -> list[tuple[int, float]]:
        """Each ball that is outside its cone, with its swing's length in units that make the cone's 1."""
        swings = x - self._centres
        squares = self._ellipses.dot(swings * swings).tolist()
        return [(ball, sqrt(square)) for ball, square in enumerate(squares) if square > 1]

    def _advance(self, x: Floats, equations: NormalEquations) -> Floats:
        lower, upper = self.lower - x, self.upper - x
        ahead = x + self.step(equations, lower, upper)
        if not (outside := self._outside(ahead)):
            return ahead
        for ball, radius in outside:
            self._add_cone(ball, radius, x, ahead, equations)
        return self.limit(x + self.step(equations, lower, upper))

    def _add_cone(
        self, ball: int, radius: float, x: Floats, ahead: Floats, equations: NormalEquations
    ) -> None:
        """Hold a ball that would leave its cone to its tangent, so that other joints make up for it.

        It is `add_rows` for one row that has only two entries, `a` and `b`.
        """
        (i, j), centres, hessian = self._pairs[ball], self._centres, equations.hessian
        a = (ahead[i] - centres[i]) * self._ellipses[ball, i] / radius
        b = (ahead[j] - centres[j]) * self._ellipses[ball, j] / radius
        room = 1 - a * (x[i] - centres[i]) - b * (x[j] - centres[j])
        weight = 100 * max(hessian[i, i], hessian[j, j])
        for row, weighted in ((i, weight * a), (j, weight * b)):
            hessian[row, i] += weighted * a
            hessian[row, j] += weighted * b
            equations.rhs[row] += weighted * room
