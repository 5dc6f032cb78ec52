"""Restarts the IK from the home posture for limbs that are caught in a local minimum.

An arm that circles winds its shoulder up to the limits, and a hand can be caught behind the body.
"""

import numpy as np

from pose_core.arrays import Flags, Floats
from robot_teleop.description.clearance import Clearance
from robot_teleop.description.model import RobotModel
from robot_teleop.retargeting.ik import Ik, Targets

PERIOD = 0.5
"""Seconds between checks."""
_POOR, _BETTER = 0.002, 0.4
"""A limb restarts above this weighted squared error, and keeps a result with at most this share of it."""


class IkRestart:
    def __init__(self, robot: RobotModel, clearance: Clearance, limbs: Flags) -> None:
        self._robot, self._clearance, self._limbs = robot, clearance, limbs
        self._passing_through, self._keeping_clear = Ik(robot, None), Ik(robot, clearance)
        self._waited = 0.0

    def __call__(self, targets: Targets, x: Floats, free: Flags, seconds: float) -> tuple[Flags, Floats]:
        """Gives the coordinates that do better from home, and the solution from there."""
        self._waited += seconds
        poor = np.zeros(len(self._limbs), bool)
        if self._waited >= PERIOD:
            self._waited, poor = 0.0, self._errors(targets, x) > _POOR
        if not poor.any():
            return poor @ self._limbs, x
        tried, home = (poor @ self._limbs) & free, self._robot.home
        # A limb that is only on its way would do as well from where it is.
        own = self._solved(targets, x, tried, [self._keeping_clear] * 2)
        other = self._solved(
            targets, np.where(tried, home, x), tried, [self._passing_through] * 3 + [self._keeping_clear]
        )
        is_clear = self._clearance.is_clear(note_refusal=False)
        is_better = self._errors(targets, other) < _BETTER * self._errors(targets, own)
        return (is_better @ self._limbs) & tried & is_clear, other

    def _solved(self, targets: Targets, x: Floats, tried: Flags, stages: list[Ik]) -> Floats:
        for ik in stages:
            ik.confine(x, np.where(tried, np.inf, 0))
            x = ik(targets, x, self._robot.home)
        return x

    def _errors(self, targets: Targets, x: Floats) -> Floats:
        self._robot.kinematics.move(x)
        return targets.errors(self._robot.kinematics, self._limbs)
