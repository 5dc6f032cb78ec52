"""Random access to the avatar's poses of a take, although retargeting needs the frames in their order."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from avatar_retarget.avatar import Avatar
from avatar_retarget.retargeter import Retargeter
from pose_core.pose import Poses

PRE_ROLL = 15
"""Frames before a jump's target that are retargeted too, so that the feet are locked when it is shown."""
CATCH_UP = 120
"""The most frames ahead that are reached by retargeting all those between, and not by a jump."""
KEPT = 1200
"""Frames that stay at hand for steps back."""


class RetargetedTake:
    def __init__(self, take: Sequence[Poses], avatar: Avatar) -> None:
        self._take, self._avatar = take, avatar
        self._restart(0)

    def __getitem__(self, frame: int) -> Poses:
        if not self._next - len(self._kept) <= frame < self._next + CATCH_UP:
            self._restart(max(frame - PRE_ROLL, 0))
        while self._next <= frame:
            bodies = self._take[self._next]
            # Copies, since the matrices that a pose caches would take more memory than the take.
            self._kept.append(self._retarget(replace(bodies, people=tuple(map(replace, bodies.people)))))
            self._next += 1
        return self._kept[frame - self._next]

    def _restart(self, frame: int) -> None:
        self._retarget, self._next = Retargeter(self._avatar.rest, self._avatar.geometry), frame
        self._kept: deque[Poses] = deque(maxlen=KEPT)
