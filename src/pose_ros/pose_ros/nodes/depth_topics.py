"""Subscribes to the aligned depth image that a driver publishes beside its colour image."""

import logging
from collections.abc import Callable
from functools import partial

from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import Image

from pose_core.frame import Frame
from pose_core.live.depth_pairing import DepthPairing
from pose_ros.codecs.depth import decode_depth, depth_topics, is_aligned
from pose_ros.codecs.messages import Message, seconds
from pose_ros.nodes.stage_node import STEADY_CLOCK, StageNode

_POLL_PERIOD = 1.0
_QUEUE = 4
"""A busy node skips colour frames, so the depth of the one that it takes may not be the newest."""

log = logging.getLogger(__name__)


class DepthSubscriber:
    """Stands between an `ImageSubscriber` and its callback, and gives each frame its depth."""

    def __init__(self, node: StageNode, image_topic: str, callback: Callable[[Frame, Message], None]) -> None:
        self._node, self._image_topic, self._callback = node, node.resolve_topic_name(image_topic), callback
        self._pairing: DepthPairing[Message] = DepthPairing()
        self._header: Message | None = None
        self._subscription: Subscription | None = None
        self._aligned: dict[str, bool] = {}
        """What each topic's first message showed."""
        node.create_timer(_POLL_PERIOD, self._update_subscription, clock=STEADY_CLOCK)

    def __call__(self, frame: Frame, header: Message) -> None:
        self._header = header
        self._pass_on(self._pairing.add_frame(frame, header))

    def _update_subscription(self) -> None:
        """Drivers start late and are replaced, so this polls the graph."""
        node, topic = self._node, self._find_topic() if self._header else None
        if self._subscription and self._subscription.topic_name != topic:
            node.destroy_subscription(self._subscription)
            self._subscription = None
        if topic and not self._subscription:
            offered = {each.qos_profile.reliability for each in node.get_publishers_info_by_topic(topic)}
            reliability = offered.pop() if len(offered) == 1 else ReliabilityPolicy.BEST_EFFORT
            qos = QoSProfile(depth=_QUEUE, reliability=reliability)
            self._subscription = node.create_subscription(Image, topic, partial(self._on_depth, topic), qos)

    def _find_topic(self) -> str | None:
        images = (
            name for name, kinds in self._node.get_topic_names_and_types() if "sensor_msgs/msg/Image" in kinds
        )
        for topic in depth_topics(self._image_topic, images):
            if self._aligned.get(topic, True) and self._node.count_publishers(topic):
                return topic
        return None

    def _on_depth(self, topic: str, message: Message) -> None:
        if topic not in self._aligned:
            self._aligned[topic] = False  # A message that cannot be decoded leaves it so.
            decode_depth(message)
            self._aligned[topic] = is_aligned(topic, message.header, self._image_topic, self._header)
            said = "is used" if self._aligned[topic] else "is not aligned with the colour, so it is not used"
            log.info("The depth on %s %s.", topic, said)
        if self._aligned[topic]:
            self._pass_on(self._pairing.add_depth(seconds(message.header), decode_depth(message)))

    def _pass_on(self, ready: list[tuple[Frame, Message]]) -> None:
        if ready:
            self._callback(*ready[-1])
