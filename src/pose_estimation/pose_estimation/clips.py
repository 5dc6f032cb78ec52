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
ALONE, MEASURING = 0.05, 4.0
"""Where one clip begins alone for over a frame or so, the person is first measured for so many seconds."""


def fuse_clips(fusion: Fusion, views: Iterable[Landmarks], smooth: bool = False) -> Iterator[Poses]:
    """Take the landmarks of all clips, merged in the order of their stamps.

    Unless they are to be `smooth`, a pose uses no later frame. Only the search for late, mirrored, moved and
    turned cameras reads ahead, so that what it finds holds from the first frame on.
    """
    views = iter(views)
    frames: Iterator[tuple[list[CameraObservation], float]]
    opening = []
    if len(fusion.health) < 2:
        rotation = fusion.cameras.rotation
        while not (fusion.cameras.rig or rotation.settled) and (view := next(views, None)):
            opening.append(view)
            rotation.add(view)
            if view.stamp > opening[0].stamp + WINDOW:
                break
        rotation.conclude()
        frames = (([each], each.stamp) for view in chain(opening, views) for each in fusion.observe([view]))
    else:
        views = (view for view in views if view.stamp > -LONGEST - WINDOW)
        starts: dict[str, float] = {}
        for view in views:
            opening.append(view)
            starts.setdefault(view.camera, view.stamp)
            if len(starts) == len(fusion.health) and view.stamp > max(starts.values()) + WINDOW:
                break
        together = max(starts.values(), default=0) - LONGEST
        shared = [view for view in opening if view.stamp >= together]
        fusion.survey(shared)
        begun = sorted(max(start - fusion.health[name].delay, 0) for name, start in starts.items())
        if len(begun) > 1 and begun[1] > begun[0] + ALONE:
            fusion.measure_height(
                _frames(fusion, (view for view in shared if view.stamp < together + MEASURING))
            )
        frames = _frames(fusion, chain(opening, views))
    if smooth:
        from pose_estimation.smoothing import smoothed  # SciPy is slow to load

        yield from map(fusion.anchor, smoothed(fusion, frames))
    else:
        yield from starmap(fusion.fit, frames)
    fusion.check_scale()


def _frames(fusion: Fusion, views: Iterator[Landmarks]) -> Iterator[tuple[list[CameraObservation], float]]:
    """Each frame time of the first clip, with what came since the last. Others lead where it has none."""
    waiting: dict[str, deque[CameraObservation]] = {name: deque() for name in fusion.health}
    last = -float("inf")

    def release(until: float) -> Iterator[tuple[list[CameraObservation], float]]:
        nonlocal last
        while heads := [observations[0].stamp for observations in waiting.values() if observations]:
            if min(heads) > until:
                return
            stamp = next(head for head in heads if head < min(heads) + LEADS)
            due = {}
            for name, observations in waiting.items():
                while observations and observations[0].stamp <= stamp + SAME_MOMENT:
                    due[name] = observations.popleft()
            if stamp > last and stamp >= 0:
                last = stamp
                yield list(due.values()), stamp

    for view in views:
        for each in fusion.observe([view]):
            waiting[each.camera].append(each)
        yield from release(view.stamp - LONGEST - LEADS)
    yield from release(float("inf"))
