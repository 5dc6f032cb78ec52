"""Keeps the companion out of the yard's furniture and the player. Places on the floor are x + iy."""

import cmath
import math

from avatar_world import layout

GIRTH, ELBOW_ROOM = 0.3, 0.6
"""Metres that its middle keeps from things, and from the player's."""

_THINGS = [
    (complex(x, y), radius + GIRTH)
    for x, y, radius in [*layout.OBSTACLES.tolist(), (*layout.STACK, 1.6 * layout.BOX)]
]


def roominess(at: complex) -> float:
    """Metres by which it clears the hedge and the furniture there, up to what its arms need."""
    (left, bottom), (right, top) = layout.YARD.tolist()
    to_hedge = min(at.real - left, right - at.real, at.imag - bottom, top - at.imag) - GIRTH
    return min(ELBOW_ROOM, to_hedge, *(abs(at - centre) - radius for centre, radius in _THINGS))


def detour(start: complex, goal: complex, player: complex | None) -> complex:
    """The way from `start` to `goal`, turned so that it passes the nearest of what it would lead through."""
    way = goal - start
    for centre, radius in sorted(_circles(player), key=lambda circle: abs(circle[0] - start)):
        if 0 < (distance := abs(centre - start)) < abs(way):
            clear, off = math.asin(min(1.25 * radius / distance, 1)), cmath.phase(way / (centre - start))
            if abs(off) < clear:
                return way * cmath.rect(1, math.copysign(clear, off) - off)
    return way


def kept_clear(start: complex, end: complex, goal: complex, player: complex | None) -> complex:
    """The `end` of a step, pushed out of whatever it is in: gradually, and never off its goal."""
    for centre, radius in _circles(player):
        room = min(radius, abs(goal - centre), abs(start - centre) + GIRTH)
        if abs(end - centre) < room:
            end = centre + cmath.rect(room, cmath.phase(end - centre))
    return end


def _circles(player: complex | None) -> list[tuple[complex, float]]:
    return _THINGS if player is None else [*_THINGS, (player, ELBOW_ROOM)]
