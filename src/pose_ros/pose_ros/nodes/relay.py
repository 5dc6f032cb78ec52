"""Copies topics between two ROS graphs as serialised bytes. There is one `Relay` at each end of a pipe."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from rclpy.duration import Duration
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from pose_ros.nodes.exposed import Pipe
from pose_ros.nodes.stage_node import StageNode
from pose_ros.nodes.types import message_class

if TYPE_CHECKING:  # Lyrical has it in rclpy.endpoint_info.
    from rclpy.topic_endpoint_info import TopicEndpointInfo

POLL_PERIOD = 0.25
"""Seconds between looks at the graph, of whose changes rclpy tells nothing."""


@dataclass(frozen=True)
class Channel:
    """A topic that is published on one side, and may be copied to the other."""

    kind: str
    node: str
    """The full name of one node that publishes it."""
    reliable: bool
    latched: bool
    shared: bool = False
    """Whether it is latched by several publishers, as /tf_static may be, so that many messages are kept."""

    @classmethod
    def of(cls, publishers: Sequence["TopicEndpointInfo"], count: int) -> "Channel":
        """With the best QoS that all these publishers offer. The topic has `count` in all."""
        profiles = [publisher.qos_profile for publisher in publishers]
        reliable = all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in profiles)
        latched = all(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in profiles)
        return cls(
            publishers[0].topic_type, min(map(node_of, publishers)), reliable, latched, latched and count > 1
        )

    def qos(self, reliable: bool) -> QoSProfile:
        kept, queued = 100 if self.shared else 1, 2 if self.kind.endswith("Image") else 10
        return QoSProfile(
            depth=kept if self.latched else queued,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if self.latched else DurabilityPolicy.VOLATILE,
        )


@dataclass(frozen=True)
class Advertisement:
    """What one side tells the other, whenever it changes."""

    channels: Mapping[str, Channel] = field(default_factory=dict)
    wanted: frozenset[str] = frozenset()
    """Those of the other side's topics that have a subscriber on this side."""


@dataclass(frozen=True)
class Sample:
    topic: str
    data: bytes
    transit: float
    """As `StageNode.transit`."""


class Relay:
    """It subscribes to a topic only while the other side has a subscriber, so that unused nodes still rest.

    `update` and the subscriptions run in the executor's thread, and `receive` in the pipe's.
    """

    def __init__(
        self,
        node: StageNode,
        pipe: Pipe,
        publishing_node: Callable[[str], StageNode],
        passes: Callable[[Sample], bool] = lambda _: True,
    ) -> None:
        """`publishing_node` takes a `Channel.node`. Only the samples that `passes` allows are sent."""
        self._node, self._pipe, self._publishing_node, self._passes = node, pipe, publishing_node, passes
        self._local = self._remote = Advertisement()
        self._subscriptions: dict[tuple[str, Channel], Subscription] = {}
        self._publishers: dict[str, Publisher] = {}

    def update(self, channels: Mapping[str, Channel], accepting: bool = True) -> None:
        """Advertises these topics to the other side, and asks for its topics while `accepting`."""
        node, remote = self._node, self._remote
        local = Advertisement(
            channels, frozenset(t for t in remote.channels if accepting and node.count_subscribers(t))
        )
        if local != self._local:
            self._local = local
            self._pipe.send(local)
        needed = {(topic, each) for topic, each in channels.items() if each.latched or topic in remote.wanted}
        for key in self._subscriptions.keys() - needed:
            node.destroy_subscription(self._subscriptions.pop(key))
        for topic, channel in needed - self._subscriptions.keys():
            kind, qos = message_class(channel.kind), channel.qos(channel.reliable)
            self._subscriptions[topic, channel] = node.create_subscription(
                kind, topic, partial(self._send, topic), qos, count_drops=True, raw=True
            )

    def receive(self, item: Sample | Advertisement) -> None:
        if isinstance(item, Advertisement):
            for topic, channel in self._remote.channels.items() - item.channels.items():
                self._publishing_node(channel.node).destroy_publisher(self._publishers.pop(topic))
            for topic, channel in item.channels.items() - self._remote.channels.items():
                self._publishers[topic] = self._publishing_node(channel.node).create_publisher(
                    message_class(channel.kind), topic, channel.qos(reliable=True)
                )
            self._remote = item
        elif publisher := self._publishers.get(item.topic):
            publisher.publish(item.data)

    def flush(self) -> None:
        """Give the last messages, such as a robot's stop, the time to arrive."""
        for publisher in self._publishers.values():
            publisher.wait_for_all_acked(Duration(seconds=0.2))

    def _send(self, topic: str, data: bytes) -> None:
        if self._passes(sample := Sample(topic, data, self._node.transit)):
            self._pipe.send(sample)


def node_of(endpoint: "TopicEndpointInfo") -> str:
    return f"{endpoint.node_namespace.rstrip('/')}/{endpoint.node_name}"
