"""Approximate-time synchronisation: groups the live views of one moment, so that they are fitted once."""

from collections.abc import Sequence

from pose_core.landmarks import Landmarks

MAX_WAIT = 0.02
"""Seconds that a view waits for the others. It is just over half a frame at 30 Hz, so that cameras with no
shared shutter settle into the nearer of their two possible pairings."""

STALL_TIME = 0.2
"""Seconds of silence after which no view waits for a camera. It is one frame of a slow camera, at 5 Hz."""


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
            self.due = now + MAX_WAIT
        awaited = {camera for camera, heard in self._heard.items() if now - heard < STALL_TIME}
        return self.flush() if now >= self.due or awaited <= self._waiting.keys() else []

    def flush(self) -> list[Landmarks]:
        """Whatever is waiting, oldest first."""
        views, self._waiting, self.due = self._waiting, {}, None
        return sorted(views.values(), key=lambda view: view.stamp)
