"""Collision of a walker with the hedge, the net and the furniture. A position on the ground is x + iy."""

import cmath
import math
from itertools import pairwise

from avatar_world.layout import GOAL_DEPTH, GOAL_LINE, GOAL_WIDTH, OBSTACLES, POST, YARD

GIRTH, TRUNK = 0.3, 0.15
"""Metres that a walker's centre keeps from obstacles, and the least to which real steps can bring it."""
HEAD_ON = math.radians(40)

Circle = tuple[complex, float]
PILLARS: list[Circle] = [(complex(x, y), radius) for x, y, radius in OBSTACLES.tolist()]

_NET = [
    complex(GOAL_LINE + x * GOAL_DEPTH, y * GOAL_WIDTH / 2) for x, y in ((0, 1), (1, 1), (1, -1), (0, -1))
]
_LOW, _HIGH = complex(*(YARD[0] + GIRTH)), complex(*(YARD[1] - GIRTH))


def around(place: complex) -> list[Circle]:
    """Returns the obstacles as circles. A wall of the net counts as its point nearest to `place`."""
    walls = [a + (b - a) * min(max(((place - a) / (b - a)).real, 0), 1) for a, b in pairwise(_NET)]
    return PILLARS + [(point, POST) for point in walls]


def crosses_net(start: complex, end: complex) -> bool:
    for a, b in pairwise(_NET):
        p, q = (start - a) / (b - a), (end - a) / (b - a)  # the wall now runs from 0 to 1
        if p.imag * q.imag < 0 and 0 <= (p + (q - p) * p.imag / (p.imag - q.imag)).real <= 1:
            return True
    return False


def to_hedge(place: complex) -> float:
    """Returns the metres that a walker could still go towards the hedge. It is negative beyond that."""
    return min(length for way in (place - _LOW, _HIGH - place) for length in (way.real, way.imag))


def freed(place: complex) -> complex:
    """Returns the nearest position at which the walker's trunk is inside no obstacle."""
    for centre, radius in around(place):
        if abs(place - centre) < radius + TRUNK:
            place = centre + cmath.rect(radius + TRUNK, cmath.phase(place - centre))
    return _in_yard(place)


def stepped(start: complex, step: complex) -> complex:
    """Returns where a step ends. It slides past an obstacle, but stops at one that is straight ahead."""
    if abs(step) > TRUNK:  # or it could leap the net
        return stepped(stepped(start, step / 2), step / 2)
    place = start + step
    for centre, radius in around(place):
        distance, way = cmath.polar(place - centre)
        if distance < radius + GIRTH:
            if abs(cmath.phase(-step / cmath.rect(1, way))) < HEAD_ON:
                return start
            place = centre + cmath.rect(min(radius + GIRTH, distance + abs(step)), way)
    return _in_yard(place)


def _in_yard(place: complex) -> complex:
    return complex(min(max(place.real, _LOW.real), _HIGH.real), min(max(place.imag, _LOW.imag), _HIGH.imag))
