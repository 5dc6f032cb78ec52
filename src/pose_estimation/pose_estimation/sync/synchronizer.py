"""Gathers the live views that belong together, so that each set of them is fitted once."""

import logging
from collections.abc import Callable, Sequence

from pose_core.landmarks import Landmarks

PATIENCE = 0.02
"""Seconds that a view waits for the others. Just over half a frame at 30 Hz, so that cameras with no shared
shutter settle into the nearer of their two possible pairings."""

STALLED = 0.2
"""Seconds of silence after which nobody waits for a camera."""

REPLACED = 2.0
"""Seconds of silence after which another camera takes over from the only one in use."""

log = logging.getLogger(__name__)


class ApproximateTimeSynchronizer:
    """`now` is the host's steady clock and not the stamps', so a camera that lags holds nobody up."""

    def __init__(self, cameras: Sequence[str] = ()) -> None:
        """The very first view waits for these `cameras`, though none has been heard yet."""
        self._cameras = cameras
        self._waiting: dict[str, Landmarks] = {}
        self._heard: dict[str, float] = {}
        self.due: float | None = None
        """When the host should call `flush`, unless another view comes first."""

    def add(self, view: Landmarks, now: float) -> list[Landmarks]:
        """The group, if this view completes it. A camera's newer view replaces its older one."""
        self._heard = self._heard or dict.fromkeys(self._cameras, now)
        self._waiting[view.camera], self._heard[view.camera] = view, now
        if self.due is None:
            self.due = now + PATIENCE
        awaited = {camera for camera, heard in self._heard.items() if now - heard < STALLED}
        return self.flush() if now >= self.due or awaited <= self._waiting.keys() else []

    def flush(self) -> list[Landmarks]:
        """Whatever is waiting, oldest first."""
        views, self._waiting, self.due = self._waiting, {}, None
        return sorted(views.values(), key=lambda view: view.stamp)


class OneCamera:
    """With no rig, cameras cannot be combined. This picks the first, or another while that one is silent."""

    def __init__(self, cameras: Sequence[str], on_change: Callable[[], None]) -> None:
        self._first = self._chosen = cameras[0]
        self._on_change = on_change
        self._heard: float | None = None

    def __call__(self, views: Sequence[Landmarks], now: float) -> list[Landmarks]:
        cameras = [view.camera for view in views]
        if self._heard is None or self._chosen in cameras:
            self._heard = now
        if self._chosen != self._first and self._first in cameras:
            self._change(self._first, now, "Tracking goes back from %s to %s.")
        elif cameras and now - self._heard > REPLACED:
            self._change(cameras[0], now, "%s gives no pictures, so tracking goes on with %s.")
        return [view for view in views if view.camera == self._chosen]

    def _change(self, camera: str, now: float, message: str) -> None:
        log.warning(message, self._chosen, camera)
        self._chosen, self._heard = camera, now
        self._on_change()
