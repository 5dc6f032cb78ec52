"""Fusion of recorded clips: every frame, in true order, with one pose for each frame of the first clip."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, starmap

from pose_core.landmarks import Landmarks
from pose_core.pose import Poses
from pose_estimation.camera_monitor.delay import LONGEST
from pose_estimation.camera_monitor.monitor import WINDOW
from pose_estimation.fusion import Fusion
from pose_estimation.sync.delay_buffer import CameraObservation

SAME_MOMENT = 0.004
"""Seconds by which another clip's frame may follow the first clip's and still count as simultaneous."""
LEADS = 0.2
"""A clip gives the times of the poses unless its next frame is more than so many seconds away."""


def fuse_clips(fusion: Fusion, views: Iterable[Landmarks], smooth: bool = False) -> Iterator[Poses]:
    """Take the landmarks of all clips, merged in the order of their stamps.

    Unless they are to be `smooth`, a pose uses no later frame. Only the search for late, mirrored and moved
    cameras reads ahead, so that what it finds holds from the first frame on.
    """
    views = iter(views)
    moments: Iterator[tuple[list[CameraObservation], float]]
    if len(fusion.health) < 2:
        moments = (([shot], shot.stamp) for view in views for shot in fusion.observe([view]))
    else:
        opening = []
        for view in views:
            opening.append(view)
            if view.stamp > opening[0].stamp + WINDOW:
                break
        fusion.survey(opening)
        moments = _moments(fusion, chain(opening, views))
    if smooth:
        from pose_estimation.smoothing import smoothed  # SciPy is slow to load

        yield from map(fusion.anchor, smoothed(fusion, moments))
    else:
        yield from starmap(fusion.fit, moments)
    fusion.check_scale()


def _moments(fusion: Fusion, views: Iterator[Landmarks]) -> Iterator[tuple[list[CameraObservation], float]]:
    """Each frame time of the first clip, with the shots since the last. Others lead where it has none."""
    waiting: dict[str, deque[CameraObservation]] = {name: deque() for name in fusion.health}
    last = -float("inf")

    def release(until: float) -> Iterator[tuple[list[CameraObservation], float]]:
        nonlocal last
        while heads := [shots[0].stamp for shots in waiting.values() if shots]:
            if min(heads) > until:
                return
            stamp = next(head for head in heads if head < min(heads) + LEADS)
            due = {}
            for name, shots in waiting.items():
                while shots and shots[0].stamp <= stamp + SAME_MOMENT:
                    due[name] = shots.popleft()
            if stamp > last and stamp >= 0:
                last = stamp
                yield list(due.values()), stamp

    for view in views:
        for shot in fusion.observe([view]):
            waiting[shot.camera].append(shot)
        yield from release(view.stamp - LONGEST - LEADS)
    yield from release(float("inf"))
