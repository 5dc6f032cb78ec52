"""The fusion node's subscription to one camera's landmarks."""

import time
from collections.abc import Callable
from dataclasses import replace

from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Float64

from pose_core.landmarks import Landmarks
from pose_estimation.camera_monitor.monitor import ViewHealth
from pose_estimation.sync.clock_offset import ClockOffsetEstimator
from pose_ros.codecs.landmarks import decode_landmarks
from pose_ros.codecs.messages import Message
from pose_ros.meter import Meter
from pose_ros.names import namespace
from pose_ros.nodes.diagnostics import BUMPED, Status
from pose_ros.nodes.stage_node import LATCHED, NEWEST, StageNode


class LandmarksSubscriber:
    """Calls back with each of the camera's views, on the shared time line, and with its header as it came."""

    def __init__(
        self,
        node: StageNode,
        camera: str,
        clocks: ClockOffsetEstimator,
        callback: Callable[[Landmarks, Message], None],
    ) -> None:
        self._node, self.camera, self._clocks, self._callback = node, camera, clocks, callback
        self._meter = Meter(time.monotonic())
        self._relayed_transit = 0.0
        """As `StageNode.transit`, but from the gateway, if the camera is on another host."""
        node.create_subscription(Float64, f"{namespace(camera)}/transit", self._on_transit, LATCHED)
        node.create_subscription(
            PointCloud2, f"{namespace(camera)}/landmarks", self._on_landmarks, NEWEST, count_drops=True
        )

    def status(self, health: ViewHealth, miss: float | None) -> Status:
        figures: dict[str, object] = {
            **self._meter.figures(time.monotonic()),
            "clock_correction_s": self._clocks.offset(self.camera),
            "late_ms": 1000 * health.delay,
            "mirrored": health.mirrored,
            "bumped": health.bumped,
        }
        if miss is not None:
            figures["miss_mm"] = 1000 * miss
        trouble = "No landmarks" if not figures["rate_hz"] else BUMPED if health.bumped else ""
        return Status(figures, trouble, self.camera)

    def _on_transit(self, message: Float64) -> None:
        self._relayed_transit = message.data

    def _on_landmarks(self, message: Message) -> None:
        node, steady = self._node, time.monotonic()
        view, now = decode_landmarks(message, self.camera), node.now()
        is_simulated = node.get_clock().ros_time_is_active  # Then all hosts share /clock.
        transit = 0.0 if is_simulated else self._relayed_transit or node.transit
        if (stamp := self._clocks(self.camera, view.stamp, transit, now, steady - node.queued)) is not None:
            self._meter.count(now - stamp, steady)
            self._callback(replace(view, stamp=stamp), message.header)
