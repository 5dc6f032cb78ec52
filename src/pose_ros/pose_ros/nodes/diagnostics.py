"""Publishes each stage's and camera's status on /diagnostics, where the calibrator learns of bumps."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.qos import QoSProfile

from pose_ros.codecs.messages import header
from pose_ros.meter import Meter
from pose_ros.names import namespace
from pose_ros.nodes.stage_node import STEADY_CLOCK, STREAM, StageNode, has_subscribers
from pose_ros.nodes.types import TYPES

BUMPED = "Bumped: left out of the fit"
_SHARED_BY_MANY = QoSProfile(depth=20)


@dataclass(frozen=True)
class Status:
    """The status of the stage itself, or of one camera as the stage sees it."""

    figures: Mapping[str, object] = field(default_factory=dict)
    trouble: str = ""
    camera: str = ""


class Diagnostics:
    """Publishes once a second of real time, while the topic has a subscriber."""

    def __init__(
        self,
        node: StageNode,
        *,
        wanted: Callable[[], bool] = lambda: True,
        own: Callable[[], Status] = Status,
        cameras: Callable[[], Iterable[Status]] = tuple,
    ) -> None:
        """A stage whose output is not `wanted` may rest. `own` and `cameras` add what only it knows."""
        self._node, self._wanted, self._own, self._cameras = node, wanted, own, cameras
        self._meter = Meter(time.monotonic())
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", STREAM)
        node.create_timer(1.0, self._publish, clock=STEADY_CLOCK)

    def count(self, stamp: float) -> None:
        """Note a result for the image with this stamp. Any thread may."""
        self._meter.count(self._node.now() - stamp, time.monotonic())

    def _publish(self) -> None:
        if not has_subscribers(self._publisher):
            return
        own, figures = self._own(), self._meter.figures(time.monotonic())
        resting = not self._wanted()
        trouble = own.trouble or ("" if figures["rate_hz"] or resting else "No input")
        stage = Status({**figures, "dropped": self._node.dropped, **own.figures}, trouble)
        statuses = [self._encode(stage, "Resting" if resting else "OK"), *map(self._encode, self._cameras())]
        self._publisher.publish(DiagnosticArray(header=header(TYPES, self._node.now(), ""), status=statuses))

    def _encode(self, status: Status, if_well: str = "OK") -> DiagnosticStatus:
        name, camera = self._node.get_fully_qualified_name(), status.camera
        return DiagnosticStatus(
            level=DiagnosticStatus.WARN if status.trouble else DiagnosticStatus.OK,
            name=f"{name}: {camera}" if camera else name,
            message=status.trouble or if_well,
            hardware_id=_hardware(self._node, camera) if camera else self._node.get_namespace(),
            values=[
                KeyValue(key=key, value=str(round(value, 3) if isinstance(value, float) else value))
                for key, value in status.figures.items()
            ],
        )


def subscribe_to_bumps(node: StageNode, cameras: Sequence[str], callback: Callable[[str], None]) -> None:
    """Call back with a camera's name, for as long as it is reported as bumped."""
    names = {_hardware(node, camera): camera for camera in cameras}

    def receive(message: DiagnosticArray) -> None:
        for status in message.status:
            if status.message == BUMPED and status.hardware_id in names:
                callback(names[status.hardware_id])

    node.create_subscription(DiagnosticArray, "/diagnostics", receive, _SHARED_BY_MANY)


def _hardware(node: StageNode, camera: str) -> str:
    return node.resolve_topic_name(namespace(camera))
