"""What the recorders share: topics as serialised bytes, and the time at which to record them."""

import logging
from collections.abc import Callable, Mapping

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from pose_ros.nodes.stage_node import STEADY_CLOCK, StageNode
from pose_ros.nodes.types import message_class

QUEUE = 200
POLL_PERIOD = 0.25
_RELIABLE = ReliabilityPolicy.RELIABLE
_DURABILITIES = {DurabilityPolicy.VOLATILE, DurabilityPolicy.TRANSIENT_LOCAL}

log = logging.getLogger(__name__)


class RawSubscriptions:
    """Subscribes to each topic once it is published, with the best QoS that fits."""

    def __init__(
        self, node: StageNode, kinds: Mapping[str, str], callback: Callable[[str, str, bytes, bool], None]
    ) -> None:
        """`kinds` has each topic's type, or nothing where that is its publisher's.

        `callback` takes the resolved topic, its type, the message, and whether that is latched.
        """
        self._node, self._kinds, self._callback = node, dict(kinds), callback
        self._subscribed: dict[tuple[str, DurabilityPolicy], Subscription] = {}
        node.create_timer(POLL_PERIOD, self._update, clock=STEADY_CLOCK)

    def _update(self) -> None:
        """Latched publishers need a subscription of their own."""
        for name, kind in list(self._kinds.items()):
            publishers = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(name))
            profiles = [publisher.qos_profile for publisher in publishers]
            for durability in {profile.durability for profile in profiles} & _DURABILITIES:
                reliable = all(p.reliability == _RELIABLE for p in profiles if p.durability == durability)
                reliability = _RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
                if old := self._subscribed.get((name, durability)):
                    if reliable or old.qos_profile.reliability == reliability:
                        continue
                    self._node.destroy_subscription(old)
                qos = QoSProfile(depth=QUEUE, reliability=reliability, durability=durability)
                self._subscribe(name, kind or publishers[0].topic_type, qos)

    def _subscribe(self, name: str, kind: str, qos: QoSProfile) -> None:
        topic = self._node.resolve_topic_name(name)
        is_latched = qos.durability == DurabilityPolicy.TRANSIENT_LOCAL
        try:
            kind_class = message_class(kind)
        except (ImportError, AttributeError, ValueError):
            log.warning(
                "%s is not recorded: its type %s is not installed. Source its workspace.", topic, kind
            )
            self._kinds.pop(name, None)
            return
        self._subscribed[name, qos.durability] = self._node.create_subscription(
            kind_class, name, lambda data: self._callback(topic, kind, data, is_latched), qos, raw=True
        )


class RecordingClock:
    """The node's clock, but it never runs back. So a replay that loops makes one long bag."""

    def __init__(self, node: StageNode) -> None:
        self._clock, self._last, self._rewound = node.get_clock(), 0, 0

    def now(self) -> int:
        """Nanoseconds. Simulated time is zero until /clock is received."""
        now = self._clock.now().nanoseconds
        self._rewound += max(self._last - now, 0)
        self._last = now
        return now + self._rewound
