"""Finds the limbs that do not follow the operator, and the active constraint that holds each."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np

from pose_core.arrays import Flags, Floats
from robot_teleop.description.clearance import Clearance
from robot_teleop.description.model import RobotModel
from robot_teleop.retargeting.ik import Ik, Targets
from robot_teleop.retargeting.task import Task

PERIOD = 0.5
"""Seconds between checks."""
PROGRESS = 0.1
"""A limb is on its way if a period has mended this share of its error."""
AT_LIMIT = 1e-3
"""A joint is at its limit within so many radians or metres of it."""

log = logging.getLogger(__name__)


class BlockingMonitor:
    """Logs each finding once after a start."""

    def __init__(self, robot: RobotModel, clearance: Clearance) -> None:
        self._robot, self._clearance, self._ik = robot, clearance, Ik(robot, None)
        self.start(robot.home)

    def start(self, position: Floats) -> None:
        self.blocked: dict[str, str] = {}
        """What held each limb at the last check, by the limb's name."""
        self.sentences: list[str] = []
        """The same in words, and what of the operator was not seen."""
        self._said: set[str] = set()
        self._before, self._waited = position, 0.0
        self._followed: set[Task] = set()

    def update(self, solved: Sequence[tuple[Task, Targets | None]], position: Floats, seconds: float) -> None:
        """`position` is the robot's. A task that sees nothing of the operator has no targets."""
        self._waited += seconds
        self._followed |= {task for task, targets in solved if targets}
        if self._waited < PERIOD - 1e-6:
            return
        self.blocked = {
            name: cause
            for task, targets in solved
            if targets
            for name, cause in self._find(task, targets, position)
        }
        unseen = [task for task, _ in solved if task not in self._followed]
        self.sentences = [f"The robot's {name} is held by {cause}." for name, cause in self.blocked.items()]
        self.sentences += [f"The robot waits to see {task.follows}." for task in unseen]
        self._before, self._waited, self._followed = position, 0.0, set()
        self._clearance.refusal = ""
        for finding in self.sentences:
            if finding not in self._said:
                self._said.add(finding)
                log.warning("%s", finding)

    def _find(self, task: Task, targets: Targets, position: Floats) -> Iterator[tuple[str, str]]:
        kinematics, errors = self._robot.kinematics, []
        for x in (self._before, position):
            kinematics.move(x)
            errors.append(np.sqrt(targets.errors(kinematics, task.limbs)))
        is_stuck = errors[1] > np.maximum(task.tolerance, (1 - PROGRESS) * errors[0])
        for row in np.flatnonzero(is_stuck):
            step, gain = self._free_step(targets, position, task.limbs[row])
            # A step that would cross a limit anywhere is refused for the whole robot.
            cause = " and by ".join(self._causes(targets, position, step)) or self._clearance.refusal
            is_beyond_reach = task.is_relative and gain < PROGRESS * errors[1][row] ** 2
            if cause or is_beyond_reach:
                yield task.names[row], cause or "its reach"

    def _free_step(self, targets: Targets, x: Floats, limb: Flags) -> tuple[Floats, float]:
        """The limb's IK step if there were no limits, and about how much of the squared error it mends."""
        equations, step = self._ik.linearise(targets, x, x), np.zeros(len(x))
        step[limb] = np.linalg.solve(equations.hessian[np.ix_(limb, limb)], equations.rhs[limb])
        return step, float(equations.rhs @ step)

    def _causes(self, targets: Targets, x: Floats, step: Floats) -> list[str]:
        """The limits that the step would cross, each weighed by the metres by which it would."""
        robot = self._robot
        at_limit = np.where(step > 0, robot.upper - x, x - robot.lower) < AT_LIMIT
        levers = np.linalg.norm(robot.kinematics.jacobian(targets.links), axis=1).max(0)
        crossed = {
            self._joint_limit(int(j), step[j] > 0): abs(step[j]) * levers[j] for j in np.flatnonzero(at_limit)
        }
        for cause, metres in self._clearance.pressed(step):
            crossed[cause] = max(crossed.get(cause, 0), metres)
        floor = max(max(crossed.values(), default=0) / 2, AT_LIMIT)
        return [cause for cause in sorted(crossed, key=lambda c: -crossed[c])[:2] if crossed[cause] > floor]

    def _joint_limit(self, coordinate: int, is_upper: bool) -> str:
        robot, model = self._robot, self._robot.kinematics.model
        body = model.joint(name := robot.names[coordinate]).bodyid[0]
        end, value = ("upper", robot.upper[coordinate]) if is_upper else ("lower", robot.lower[coordinate])
        links = robot.links[model.body_parentid[body] - 1], robot.links[body - 1]
        return f"the {end} limit {value:.3g} of joint {name}, between {links[0]} and {links[1]}"
