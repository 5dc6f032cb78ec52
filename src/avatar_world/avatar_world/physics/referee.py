"""Counts goals, and says when props that are lost or knocked over go back to their places."""

import numpy as np

from avatar_world.layout import (
    BAG,
    BALL,
    BOXES,
    GOAL_DEPTH,
    GOAL_HEIGHT,
    GOAL_LINE,
    GOAL_WIDTH,
    HOMES,
    KINDS,
    YARD,
)
from pose_core.arrays import Flags, Floats

LOST, ABANDONED = 2.5, 8.0
"""Seconds that a prop stays in the goal or beyond the hedge, and that it lies still with nobody near."""
NEAR = 1.5
"""Metres."""


class Referee:
    def __init__(self) -> None:
        self.goals = 0
        self._since_goal = np.inf
        self._lost, self._forsaken = np.zeros((2, len(HOMES)))

    def __call__(self, states: Floats, held: Flags, people: Floats, seconds: float) -> Flags:
        """Which props (n,) go home now, given their `states` (n, 13) and where `people` (k, 2) stand."""
        places = states[:, :3]
        lost = ~((places[:, :2] > YARD[0]) & (places[:, :2] < YARD[1])).all(1) | (places[:, 2] < -0.5)
        self._since_goal += seconds
        if in_goal(places[BALL]) and not held[BALL]:
            self.goals += self._since_goal > 1  # a ball that rolls about on the line is one goal
            self._since_goal, lost[BALL] = 0.0, True
        astray = np.abs(places - HOMES).max(1) > 0.15
        lost |= self._lost > 0  # even if it rolls out again
        self._lost = (self._lost + seconds) * (lost & astray & ~held)

        astray[BAG], astray[BOXES] = False, astray[BOXES].any()
        undisturbed = (np.abs(states[:, 7:10]).max(1) < 0.2) & ~held & _clear(places, people)
        undisturbed[BOXES] = undisturbed[BOXES].all() and _clear(HOMES[BOXES], people).all()
        self._forsaken = (self._forsaken + seconds) * (astray & undisturbed)

        going = (self._lost > LOST) | (self._forsaken > ABANDONED)
        going[BOXES] = self._forsaken[BOXES] > ABANDONED  # they only go back as a stack
        return going

    def adopt(self, goals: int) -> None:
        """The count of the machine that has the ball. Either may see a goal just before the other."""
        if goals > self.goals:
            self.goals, self._since_goal = goals, 0.0
        elif self._since_goal > 1:
            self.goals = goals


def in_goal(ball: Floats) -> bool:
    """Whether a ball with this centre (3,) is wholly over the line."""
    x, y, z = ball.tolist()
    return bool(
        KINDS[BALL].radius < x - GOAL_LINE < GOAL_DEPTH and abs(y) < GOAL_WIDTH / 2 and z < GOAL_HEIGHT
    )


def _clear(places: Floats, people: Floats) -> Flags:
    return (((places[:, None, :2] - people) ** 2).sum(2) > NEAR**2).all(1)
