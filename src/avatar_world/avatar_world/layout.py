"""Where everything stands, for physics and drawing alike. People start at the origin, facing +X."""

from dataclasses import dataclass

import numpy as np

from avatar_world.props import NAMES
from pose_core.model.skeleton import Vector

YARD = np.array([(-6.0, -7.0), (10.0, 7.0)])
"""Two corners of the lawn inside the hedge."""
HEDGE_HEIGHT, HEDGE_WIDTH = 0.9, 0.7
GOAL_LINE, GOAL_WIDTH, GOAL_HEIGHT, GOAL_DEPTH = 6.0, 4.0, 1.9, 1.2
POST = 0.05
"""The radius of the goal's frame."""
HOOK = (3.2, -3.4, 2.55)
"""Where the bag hangs from."""
GANTRY = (HOOK[0], HOOK[1] - 1.2)
STAND, STAND_HEIGHT, STAND_RADIUS = (2.2, 4.2), 0.95, 0.24
"""The handballs lie on it."""
STACK, BOX = (4.4, 4.3), 0.48
COMPANION_HOME = (3.6, 1.9)
OBSTACLES = np.array(
    [
        (*GANTRY, 0.1),
        (*HOOK[:2], 0.38),
        (*STAND, STAND_RADIUS),
        *((GOAL_LINE, side * GOAL_WIDTH / 2, POST) for side in (1, -1)),
    ]
)
"""(n, 3) the place and radius of what stands in the way of walking, besides the hedge and the net."""


@dataclass(frozen=True)
class Kind:
    """A prop's shape is all that lies within `radius` of a box: a ball's box is a point, the bag's a line."""

    half_sizes: Vector
    radius: float
    mass: float
    bounce: float
    """The share of its speed with which it leaves a limb."""
    damping: float
    """The share of its speed that it loses in a second."""
    portable: bool = True


_KINDS = {
    "ball": Kind((0, 0, 0), 0.12, 0.43, 0.6, 0.2),
    "bag": Kind((0, 0, 0.36), 0.19, 14.0, 0.1, 0.45, portable=False),
    "box": Kind((BOX / 2,) * 3, 0.0, 0.2, 0.2, 0.1),
    "handball": Kind((0, 0, 0), 0.065, 0.8, 0.4, 0.2),
}
KINDS = tuple(_KINDS[name.partition("_")[0]] for name in NAMES)
BALL, BAG = NAMES.index("ball"), NAMES.index("bag")
BOXES = [index for index, name in enumerate(NAMES) if name.startswith("box")]
HANDBALLS = [index for index, name in enumerate(NAMES) if name.startswith("handball")]
HOMES = np.array(
    [
        (0.48, -0.12, KINDS[BALL].radius),
        (*HOOK[:2], 1.35),
        *(
            (STACK[0], STACK[1] + 1.06 * BOX * (place - (2 - row) / 2), BOX * (row + 0.5))
            for row in range(3)
            for place in range(3 - row)
        ),
        *((STAND[0], STAND[1] + y, STAND_HEIGHT + _KINDS["handball"].radius) for y in (-0.11, 0.11)),
    ]
)
"""(n, 3) where each prop starts, and comes back to."""


def seat_place(seat: int) -> complex:
    """Where the people of one machine in a room start: in two rows, from the middle outwards."""
    row, place = divmod(seat, 9)
    return complex(-3.6 * row, 1.2 * ((place + 1) // 2) * (-1) ** place + 0.6 * row)


def hedges() -> list[tuple[Vector, Vector]]:
    """The centre and half sizes of each."""
    (x, y), (long, wide) = YARD.mean(0).tolist(), (np.ptp(YARD, axis=0) / 2).tolist()
    half, z = HEDGE_WIDTH / 2, HEDGE_HEIGHT / 2
    ends = [((x + side * (long + half), y, z), (half, wide + 2 * half, z)) for side in (1, -1)]
    return ends + [((x, y + side * (wide + half), z), (long, half, z)) for side in (1, -1)]
