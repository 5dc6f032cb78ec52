"""Places both feet of one avatar, frame after frame, and shifts the whole figure to stay over them.

Each frame depends on the one before, so this is plain Python: NumPy is slower on so few numbers.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from avatar_retarget.ik.foot_contacts import FootContacts
from avatar_retarget.ik.foot_locking import Foot, FootLocking
from pose_core.arrays import Flags, Floats


class PlacedFeet(NamedTuple):
    soles: Floats
    """(frames, 6, 3) the IK targets of both feet's handles."""
    shifts: Floats
    """(frames, 3) metres by which the whole figure moves."""
    toe_bends: Floats
    """(frames, 2) radians."""
    held: Flags
    """(frames, 2) whether each foot is locked."""


class FootPlacement:
    def __init__(self, feet: Sequence[Foot]) -> None:
        self._locks = [FootLocking(foot) for foot in feet]
        self._contacts = FootContacts(self._locks)

    def __call__(
        self, thighs: Floats, ankles: Floats, turns: Floats, seen: Flags, planted: Flags, seconds: list[float]
    ) -> PlacedFeet:
        """From the avatar's hip joints and ankles (frames, 2, 3) with no locking, and the person's feet.

        Of those it takes the rotations (frames, 2, 3, 3) and the marks (frames, 2).
        """
        places = thighs.tolist(), ankles.tolist(), turns.reshape(-1, 2, 9).tolist()
        steps = map(self._step, *places, seen.tolist(), planted.tolist(), map(float, seconds))
        rows = np.array(list(steps), float)
        return PlacedFeet(rows[:, :18].reshape(-1, 6, 3), rows[:, 22:], rows[:, 18:20], rows[:, 20:22] > 0)

    def _step(
        self,
        thighs: list[list[float]],
        ankles: list[list[float]],
        turns: list[list[float]],
        seen: list[bool],
        planted: list[bool],
        seconds: float,
    ) -> list[float]:
        """Returns one frame's soles, toe bends, locks and shift, in a row.

        The figure rises if a foot would sink, and drops if a locked foot would be out of reach.
        """
        (left, right), contacts = self._locks, self._contacts
        feet = [left.foot.measure(ankles[0], turns[0]), right.foot.measure(ankles[1], turns[1])]
        lift = max(0.0, -feet[0][2], -feet[1][2])
        feet[0][2] += lift
        feet[1][2] += lift
        standing = contacts.standing(feet, seconds)  # a guessed foot holds nobody, so it must be seen too
        planted = [planted[0] or (seen[0] and standing[0]), planted[1] or (seen[1] and standing[1])]
        drift, hover = contacts.drift(feet, seconds), contacts.hover(planted, seconds)
        row: list[float] = []
        lift, drop = lift - hover, 0.0
        for side, lock in enumerate(self._locks):
            foot = feet[side]
            foot[:3] = foot[0] + drift.real, foot[1] + drift.imag, foot[2] - hover
            row += (sole := lock(foot, planted[side], seconds))
            if lock.held:
                x, y, z = thighs[side]
                room = lock.foot.leg_length**2 - abs(complex(x - sole[0], y - sole[1]) + drift) ** 2
                drop = max(drop, z - sole[2] + lift - max(room, 0.0) ** 0.5)
        row += left.toe_bend, right.toe_bend, left.held, right.held, drift.real, drift.imag, lift - drop
        return row
