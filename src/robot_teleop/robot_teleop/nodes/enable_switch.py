"""The topics and the service by which a node that moves a robot is enabled."""

import logging
import time
from collections.abc import Callable

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from pose_core.errors import PoseError
from pose_ros.codecs.controls import GESTURES
from pose_ros.codecs.messages import Message
from pose_ros.nodes.stage_node import LATCHED, StageNode
from robot_teleop.safety.deadman import DeadMan

QUEUED = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For topics on which one message does not stand in for another: a release, or a second driver's joints."""

log = logging.getLogger(__name__)


class EnableSwitch:
    def __init__(
        self, node: StageNode, deadman: DeadMan, name: str, joy: str, on_input: Callable[[], None]
    ) -> None:
        """Serves `<name>/enable`, publishes `<name>/enabled` and subscribes to the topic `joy`."""
        self._deadman, self._on_input = deadman, on_input
        self._publisher = node.create_publisher(Bool, f"{name}/enabled", LATCHED)
        self.is_enabled = False
        self._publisher.publish(Bool(data=False))
        node.create_subscription(Joy, joy, self._on_joy, QUEUED)
        node.create_service(SetBool, f"{name}/enable", self._on_request)
        button = f"hold button {deadman.button} on {node.resolve_topic_name(joy)}, or "
        service = node.resolve_service_name(f"{name}/enable")
        log.info("To start the robot, %scall %s (std_srvs/SetBool).", button * (deadman.button >= 0), service)

    def publish(self, is_enabled: bool) -> None:
        if self.is_enabled != is_enabled:
            self.is_enabled = is_enabled
            self._publisher.publish(Bool(data=is_enabled))

    def _on_joy(self, message: Message) -> None:
        if message.header.frame_id != GESTURES:
            self._deadman.on_joy(message.buttons, time.monotonic())
            self._on_input()

    def _on_request(self, request: Message, response: Message) -> Message:
        try:
            self._deadman.request(request.data, time.monotonic())
            response.success = True
        except PoseError as error:
            response.message = str(error)
        self._on_input()
        return response
