"""Obstacle avoidance for the companion, around the furniture and the player. A position is x + iy."""

import cmath
import math
from itertools import pairwise, permutations

from avatar_world import layout
from avatar_world.obstacles import GIRTH, PILLARS, Circle, around, crosses_net, to_hedge

MIN_DISTANCE = 0.6
"""Metres that its middle keeps from the player's."""

_STACK = complex(*layout.STACK), 1.6 * layout.BOX
_WAYPOINTS = [
    complex(layout.GOAL_LINE + x, side * (layout.GOAL_WIDTH / 2 + MIN_DISTANCE))
    for x in (-MIN_DISTANCE, layout.GOAL_DEPTH + MIN_DISTANCE)
    for side in (1, -1)
] + [complex(layout.GOAL_LINE - MIN_DISTANCE)]
"""Off the corners of the goal, and before its mouth."""
_OBSTACLES = [(centre, radius + GIRTH) for centre, radius in (*PILLARS, _STACK)]


def clearance(at: complex) -> float:
    """Returns the metres to the hedge and the furniture, up to what the companion's arms need."""
    gaps = (abs(at - centre) - radius - GIRTH for centre, radius in (*around(at), _STACK))
    return min(MIN_DISTANCE, to_hedge(at), *gaps)


def past_net(start: complex, goal: complex) -> complex:
    """The `goal` or, if the net is in between, the first place on the shortest way round it."""
    if not crosses_net(start, goal):
        return goal
    routes = (
        list(pairwise((start, *places, goal)))
        for count in (1, 2, 3)
        for places in permutations(_WAYPOINTS, count)
        if abs(places[0] - start) > GIRTH
    )
    clear = (legs for legs in routes if not any(crosses_net(*leg) for leg in legs))
    return min(clear, key=lambda legs: sum(abs(b - a) for a, b in legs), default=[(start, goal)])[0][1]


def detour(start: complex, goal: complex, player: complex | None) -> complex:
    """Returns the way from `start` to `goal`, turned to pass the nearest obstacle that lies on it."""
    way = goal - start
    for centre, radius in sorted(_circles(player), key=lambda circle: abs(circle[0] - start)):
        if 0 < (distance := abs(centre - start)) < abs(way):
            clear, off = math.asin(min(1.25 * radius / distance, 1)), cmath.phase(way / (centre - start))
            if abs(off) < clear:
                return way * cmath.rect(1, math.copysign(clear, off) - off)
    return way


def kept_clear(start: complex, end: complex, goal: complex, player: complex | None) -> complex:
    """Returns the `end` of a step, pushed gradually out of any obstacle, but never off its goal."""
    for centre, radius in _circles(player):
        room = min(radius, abs(goal - centre), abs(start - centre) + GIRTH)
        if abs(end - centre) < room:
            end = centre + cmath.rect(room, cmath.phase(end - centre))
    return end


def _circles(player: complex | None) -> list[Circle]:
    return _OBSTACLES if player is None else [*_OBSTACLES, (player, MIN_DISTANCE)]
