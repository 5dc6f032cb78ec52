"""Intra-process communication: the nodes of one container hand messages over without serialising them.

Their publishers and subscriptions still exist in DDS, so the graph looks the same. While another process
subscribes to a topic, all of its messages go through DDS, so that no subscriber gets one twice.
"""

import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy
from rclpy.subscription import Subscription

from pose_ros.codecs.messages import Message

Job = Callable[[], object]


@dataclass(frozen=True)
class Membership:
    """What a container gives a node, in place of a process of its own."""

    arguments: Sequence[str]
    environment: Mapping[str, str]
    submit: Callable[[Job], None]
    """Runs a job on the node's thread, between its other callbacks."""


MEMBERSHIP: ContextVar[Membership | None] = ContextVar("membership", default=None)
"""That of the node which is being made."""


class Inbox:
    """The queue of one subscription, which keeps the newest messages, as its QoS asks."""

    def __init__(
        self,
        subscription: Subscription,
        submit: Callable[[Job], None],
        callback: Callable[[Message], None],
        on_drop: Job,
    ) -> None:
        self._key = subscription.topic_name, subscription.msg_type
        self._messages: deque[Message] = deque(maxlen=subscription.qos_profile.depth)
        self._submit, self._callback, self._on_drop = submit, callback, on_drop
        self.last_put = 0
        """When, in nanoseconds since 1970, as DDS stamps what it sends."""
        _INBOXES[self._key] = (*_INBOXES.get(self._key, ()), self)

    def close(self) -> None:
        _INBOXES[self._key] = tuple(inbox for inbox in _INBOXES[self._key] if inbox is not self)
        self._messages.clear()

    def put(self, message: Message) -> None:
        if len(self._messages) == self._messages.maxlen:
            self._on_drop()
        self.last_put = time.time_ns()
        self._messages.append(message)
        self._submit(self._deliver)

    def _deliver(self) -> None:
        if self._messages:
            self._callback(self._messages.popleft())


_INBOXES: dict[tuple[str, type], tuple[Inbox, ...]] = {}


def is_volatile(endpoint: Publisher | Subscription) -> bool:
    """What is latched is left to DDS, which keeps it for late subscribers."""
    return endpoint.qos_profile.durability == DurabilityPolicy.VOLATILE


def hand_over(publisher: Publisher, message: object) -> bool:
    """Delivers the object itself, if every subscriber is in this container. Returns whether it did."""
    inboxes = _INBOXES.get((publisher.topic_name, publisher.msg_type), ())
    if not inboxes or publisher.get_subscription_count() > len(inboxes):
        return False
    for inbox in inboxes:
        inbox.put(message)
    return True


def prefer_handing_over(publisher: Publisher) -> None:
    """Makes its `publish` try `hand_over` first."""
    through_dds = publisher.publish

    def publish(message: Any) -> None:
        if isinstance(message, bytes) or not hand_over(publisher, message):
            through_dds(message)

    publisher.publish = publish
