"""Finds the views that different cameras had of one moment."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import compress

import numpy as np

from pose_estimation.fit.view import View

JUDGED_SPAN = 1.5
"""Seconds over which a camera's place is judged."""
MAX_SKEW = 0.06
"""Seconds, under two frames at 30 Hz. Views farther apart, as under overload, make a camera look moved."""


def same_moments(clips: Sequence[tuple[Sequence[View], float]], opening: bool) -> list[list[View]]:
    """From clips with their delays, each one's views of the same few moments; none if they share too few."""
    start = max(views[0].stamp - delay for views, delay in clips)
    end = min(views[-1].stamp - delay for views, delay in clips)
    if end - start < JUDGED_SPAN / 3:
        return []
    times = np.linspace(0, min(JUDGED_SPAN, end - start), 15)
    times = start + times if opening else end - times
    chosen = [[nearest(views, time + delay) for time in times] for views, delay in clips]
    stamps = np.array([[view.stamp for view in views] for views in chosen]) - [[delay] for _, delay in clips]
    together = np.ptp(stamps, axis=0) < MAX_SKEW
    return [list(compress(views, together)) for views in chosen] if together.mean() > 1 / 3 else []


def nearest(views: Sequence[View], stamp: float) -> View:
    after = bisect_left(views, stamp, key=lambda view: view.stamp)
    return min(views[max(after - 1, 0) : after + 1], key=lambda view: abs(view.stamp - stamp))
