"""Finds the breaks in a stream of views: time that runs back, and cuts in the footage."""

import math

from pose_core.landmarks import Landmarks

REWIND = 0.5
"""Seconds. A camera whose stamps go back by more has begun again, as a bag does when it loops. Messages that
overtake each other differ by only a few frames."""
LEFT_BEHIND = 5.0
"""Seconds. A view that is so much older than another camera's shows that time was set back while its own
camera was silent. It is ten times the longest delay that a camera may have."""


class DiscontinuityDetector:
    def __init__(self) -> None:
        self.stamps: dict[str, float] = {}
        """Each camera's last stamp, in the order in which the cameras were first heard."""
        self._shots: dict[str, int] = {}

    def runs_back(self, view: Landmarks) -> bool:
        """Whether this view is from before those that were added."""
        own, newest = self.stamps.get(view.camera, -math.inf), max(self.stamps.values(), default=-math.inf)
        return view.stamp < max(own - REWIND, newest - LEFT_BEHIND)

    def add(self, view: Landmarks) -> bool:
        """Returns whether there was a cut since this camera last showed somebody."""
        self.stamps[view.camera] = view.stamp
        if not view.shows_anybody:
            return False
        before, self._shots[view.camera] = self._shots.get(view.camera), view.camera_motion.shot
        return before not in (None, view.camera_motion.shot)
