"""Frees a finger that is caught under another, as under the thumb after a fist.

Its goal may be clear while the straight way there is not. So the fingers in its way open for a moment.
"""

import numpy as np

from pose_core.arrays import Flags, Floats
from robot_teleop.description.clearance import Clearance
from robot_teleop.description.model import RobotModel
from robot_teleop.retargeting.ik import Targets

FAR, SLOW = 0.25, 0.5
"""A finger is caught if a joint is so many radians from its goal, and none gains so many a second."""
PATIENCE, BACKING_OFF, LONGEST = 0.2, 0.2, 0.6
"""Seconds for which it must be caught, for which it backs off, and for which the others stay open at most."""
TRIES = 3
"""After so many, the hand waits for another posture, so that it does not keep twitching."""
CLOSED = 0.01
"""Metres within which a pinch holds something, and so must not open."""


class Unhooking:
    """For one hand, whose fingers are the `limbs` (fingers, coordinates)."""

    def __init__(self, robot: RobotModel, clearance: Clearance, limbs: Flags) -> None:
        self._robot, self._clearance, self._limbs = robot, clearance, limbs
        self._rest = self._tried = self._retreat = robot.home
        self._caught_for = np.zeros(len(limbs))
        self._opening = np.zeros(len(limbs), bool)
        self._caught, self._tries, self._time_left = 0, 0, 0.0

    def __call__(self, targets: Targets, goal: Floats, rest: Floats, seconds: float) -> Floats:
        """The goal to go to now. `rest` is where the commands would stop, so an object catches nothing."""
        distances, before = (np.abs(self._limbs * (goal - x)).max(1) for x in (rest, self._rest))
        self._rest, is_far = rest, distances > FAR
        self._caught_for = (self._caught_for + seconds) * (is_far & (before - distances < SLOW * seconds))
        self._time_left = (self._time_left - seconds) * is_far[self._caught]
        if not is_far.any() or np.abs(self._limbs * (goal - self._tried)).max() > 2 * FAR:
            self._tries, self._tried = 0, goal
        if self._time_left <= 0 and self._opening.any():
            self._opening[:], self._caught_for[:] = False, 0
        if not self._opening.any() and self._caught_for.max() >= PATIENCE and self._tries < TRIES:
            self._start_freeing(targets, goal, rest, distances)
        # The caught finger first backs off, or its push would keep the others from sliding out.
        if self._opening.any() and self._time_left > LONGEST - BACKING_OFF:
            goal = np.where(self._limbs[self._caught], self._retreat, goal)
        return np.where(self._opening @ self._limbs, self._robot.t_pose, goal)

    def _start_freeing(self, targets: Targets, goal: Floats, rest: Floats, distances: Floats) -> None:
        """Chooses a caught finger and those that open for it, unless one of them is only passing by."""
        self._robot.kinematics.move(rest)
        # Where two fingers hold each other, each gets its turn.
        caught = np.flatnonzero(self._caught_for >= PATIENCE)
        self._caught = caught[np.argsort(-distances[caught])][self._tries % len(caught)]
        in_the_way, is_passing = (
            self._in_the_way(goal - rest),
            (distances > FAR) & (self._caught_for < PATIENCE / 2),
        )
        if not (in_the_way & is_passing).any():
            self._opening = in_the_way & ~self._pinching(targets)
            self._tries, self._time_left, self._caught_for[:] = self._tries + 1, LONGEST, 0
            self._retreat = (rest - FAR * np.sign(goal - rest)).clip(self._robot.lower, self._robot.upper)

    def _in_the_way(self, step: Floats) -> Flags:
        links = self._clearance.pressed_links(step * self._limbs.any(0))
        return self._fingers_of(links) & (np.arange(len(self._limbs)) != self._caught)

    def _pinching(self, targets: Targets) -> Flags:
        tips = self._robot.kinematics.positions[targets.links]
        closed = [(a, b) for a, b, *_ in targets.pairs if np.linalg.norm(tips[a] - tips[b]) < CLOSED]
        return self._fingers_of([targets.links[row] for pair in closed for row in pair])

    def _fingers_of(self, links: list[int]) -> Flags:
        return self._limbs @ self._robot.kinematics.moves[links].any(0)
