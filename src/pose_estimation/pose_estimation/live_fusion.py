"""The live policy: which views are fused together and when, and when nobody is there.

It has no thread, no clock and no ROS. The `pose` command and the fusion node only carry its messages.
"""

import logging
import math
from collections.abc import Sequence

from pose_core.landmarks import Landmarks
from pose_core.pose import Poses
from pose_estimation.fusion import Fusion
from pose_estimation.sync.discontinuity import REWIND
from pose_estimation.sync.synchronizer import ApproximateTimeSynchronizer

FALLBACK_AFTER = 2.0
"""Seconds of silence after which another camera stands in for the only one in use. A change of camera costs
accuracy, so a stream's short stalls are waited out."""
NOBODY_AFTER = 0.001
"""Seconds from the last pose to the stamp that says nobody. It is less than any frame interval, so time still
rises when a paused source goes on, and it is the smallest step that a CSV shows."""

log = logging.getLogger(__name__)


class LiveFusion:
    """Call `add` for each view, and `tick` when `due` has come. Publish whatever they return.

    `now` is in seconds on the host's steady or simulated clock. It is never compared with a stamp.
    With no rig, views cannot be combined. Then the first camera is used, or another while that one is silent.
    """

    def __init__(self, fusion: Fusion, cameras: Sequence[str], timeout: float) -> None:
        self.fusion = fusion
        self.timeout = timeout
        """Seconds with no view to fuse, after which nobody is tracked."""
        self._cameras, self._camera_in_use = cameras, cameras[0]
        self._synchronizer = ApproximateTimeSynchronizer(cameras)
        self._unused: dict[str, Landmarks] = {}
        """The first view of each other camera since the last view of the camera in use."""
        self._now = self._last_used = math.inf
        self._stamp = -math.inf
        self._is_silent = True

    @property
    def due(self) -> float | None:
        """When to call `tick`, unless a view comes first."""
        if self._synchronizer.due is not None:
            return self._synchronizer.due
        return None if self._is_silent else self._last_used + self.timeout

    def add(self, view: Landmarks, now: float) -> Poses | None:
        self._set_time(now)
        if self.fusion.cameras.rig:
            self._last_used = now
            return self._fuse(self._synchronizer.add(view, now))
        is_overdue = now - self._last_used > FALLBACK_AFTER
        if view.camera != self._camera_in_use and (view.camera == self._cameras[0] or is_overdue):
            self._change_camera(view.camera)
        if view.camera != self._camera_in_use:
            self._unused.setdefault(view.camera, view)
            return self.tick(now)
        self._last_used, self._unused = now, {}
        return self._fuse([view])

    def tick(self, now: float) -> Poses | None:
        """Fuse the views that have waited long enough, or say once that nobody is tracked."""
        self._set_time(now)
        if self.due is None or now < self.due:
            return None
        if self._synchronizer.due is not None:
            return self.flush()
        self._is_silent = True
        self._stamp += NOBODY_AFTER
        return Poses(self._stamp, ())

    def flush(self) -> Poses | None:
        """Fuse the views that are waiting, as at the end of a run."""
        return self._fuse(self._synchronizer.flush())

    def _set_time(self, now: float) -> None:
        if now < self._now:  # This is the first call, or simulated time has begun again.
            self._synchronizer, self._last_used = ApproximateTimeSynchronizer(self._cameras), now
        self._now = now

    def _fuse(self, views: Sequence[Landmarks]) -> Poses | None:
        if not views:
            return None
        poses = self.fusion(views)
        if 0 <= self._stamp - poses.stamp <= REWIND:  # A late camera informs the fit, but adds no moment.
            return None
        self._stamp, self._is_silent = poses.stamp, False
        return poses

    def _change_camera(self, camera: str) -> None:
        if camera == self._cameras[0]:
            log.warning("Tracking goes back from %s to %s.", self._camera_in_use, camera)
        else:
            log.warning("%s gives no pictures, so tracking goes on with %s.", self._camera_in_use, camera)
        self._camera_in_use = camera
        self.fusion.reset(new_world=True)
        # The two worlds are aligned at a moment that both cameras saw, since the person may have moved on.
        if camera in self._unused:
            self.fusion([self._unused[camera]])
