"""The base of every node: topics with the right QoS, bad messages dropped, and the stage's log in ROS's."""

import logging
import math
import os
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription
from rclpy.timer import Timer
from std_srvs.srv import Trigger

from pose_core.errors import PoseError
from pose_ros.codecs.messages import BadMessage, Message
from pose_ros.dds.loopback import tie_if_closed
from pose_ros.nodes.parameters import last_word, typed
from pose_ros.nodes.process import cause_of
from pose_ros.nodes.types import message_class

STREAM = QoSProfile(depth=2, reliability=ReliabilityPolicy.RELIABLE)
"""For what we publish: reliable, since a reliable subscriber hears nothing from a best-effort publisher."""

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For what we hear: from any publisher, and with a queue of one, so that delay never builds up."""

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""For what is said once, and must reach those who come later."""

WARNING_PERIOD = 5.0

log = logging.getLogger(__name__)


class StageNode(Node):
    def __init__(self, name: str, **options: Any) -> None:
        try:
            super().__init__(name, cli_args=last_word(sys.argv), **options)
        except RuntimeError as error:
            remedy = "Check the peers, your DDS profile and ROS_SECURITY_*"
            raise PoseError(f"DDS cannot start. {remedy}: {cause_of(error)}") from None
        tie_if_closed()
        self.resources = ExitStack()
        """Closed when the node ends."""
        self.finished = False
        """Set it to end the process."""
        self.dropped: int | str = 0
        """How many messages of the topics that it follows never got their turn; "unknown" on some RMWs."""
        self.transit = 0.0
        """Of the message that it follows now: its arrival by our clock, less its sending by the sender's."""
        self.add_pre_set_parameters_callback(lambda given: [typed(self, each) for each in given])
        logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[_RosLog(self)], force=True)

    @property
    def camera(self) -> str:
        """For a node that serves one camera, that camera's name: the last part of the namespace."""
        return self.get_namespace().rpartition("/")[2] or "camera"

    def give_way(self) -> None:
        """Let the nodes that track go first when the processor is short. Call it before making threads."""
        if hasattr(os, "nice"):
            os.nice(5)

    def now(self) -> float:
        """Seconds on the stamps' clock."""
        return self.get_clock().now().nanoseconds / 1e9

    def elapsed(self) -> float:
        """Seconds to measure waits by: steady ones, or simulated ones, so that a slow replay waits longer."""
        return self.now() if self.get_clock().ros_time_is_active else time.monotonic()

    def every(self, period: float, callback: Callable[[], object]) -> Timer:
        """A timer on real time, which goes on while simulated time is paused."""
        return self.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def alarm(self, delay: float, callback: Callable[[], None]) -> Timer:
        """A timer that rings once, `delay` seconds of `elapsed` time after each `reset`."""

        def ring() -> None:
            timer.cancel()
            callback()

        timer = (self.create_timer if self.get_clock().ros_time_is_active else self.every)(delay, ring)
        timer.cancel()
        return timer

    def offer(self, kind: str, topic: str, qos: QoSProfile = STREAM) -> Publisher:
        # Each event handler is one more thing for rclpy to go through, in Python, on every message.
        events = PublisherEventCallbacks(use_default_callbacks=False)
        return self.create_publisher(message_class(kind), topic, qos, event_callbacks=events)

    def trigger(self, name: str, action: Callable[[], str]) -> None:
        """Offer the service `<node>/<name>`, which answers with what `action` returns."""
        self.create_service(
            Trigger, f"~/{name}", lambda _request, _response: Trigger.Response(success=True, message=action())
        )

    def listen(
        self, kind: str, topic: str, callback: Callable[[Message], None], qos: QoSProfile = NEWEST
    ) -> Subscription:
        """Subscribe. If `callback` raises `BadMessage`, the message is dropped with a throttled warning."""
        guarded = dropping_bad(callback, self.resolve_topic_name(topic))
        return self._subscribe(kind, topic, guarded, qos, raw=False)

    def follow(
        self,
        kind: str,
        topic: str,
        callback: Callable[[Message], None],
        qos: QoSProfile = NEWEST,
        wanted: Callable[[], bool] | None = None,
    ) -> Subscription:
        """Listen to the stage's input: count its drops, and unpack no message that is not `wanted`."""
        guarded = dropping_bad(callback, self.resolve_topic_name(topic))
        message_type, expected = message_class(kind), math.inf

        def receive(data: bytes | Message, info: dict[str, Any]) -> None:
            nonlocal expected
            if (number := info.get("publication_sequence_number")) is None:
                self.dropped = "unknown"
            elif isinstance(self.dropped, int):
                self.dropped += int(max(0, number - expected))
                expected = number + 1
            if wanted is None or wanted():
                received, sent = info["received_timestamp"] or time.time_ns(), info["source_timestamp"]
                self.transit = (received - sent) / 1e9 if sent else 0.0
                guarded(deserialize_message(data, message_type) if wanted else data)

        # Taking the bytes first costs two more copies, which would double the cost of a picture.
        return self._subscribe(kind, topic, receive, qos, raw=wanted is not None)

    def _subscribe(
        self, kind: str, topic: str, callback: Callable[..., None], qos: QoSProfile, raw: bool
    ) -> Subscription:
        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        return self.create_subscription(
            message_class(kind), topic, callback, qos, event_callbacks=events, raw=raw
        )


def dropping_bad(callback: Callable[[Message], None], topic: str) -> Callable[[Message], None]:
    """`callback`, with a throttled warning in place of each `BadMessage`."""
    quiet_until = 0.0

    def guarded(message: Message) -> None:
        nonlocal quiet_until
        try:
            callback(message)
        except BadMessage as error:
            if time.monotonic() >= quiet_until:
                quiet_until = time.monotonic() + WARNING_PERIOD
                log.warning("Dropped a message on %s. %s", topic, error)

    return guarded


def heard(*publishers: Publisher) -> bool:
    """Whether anybody listens to any of them."""
    return any(publisher.get_subscription_count() for publisher in publishers)


class _RosLog(logging.Handler):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._log = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy ties each line of code to one severity.
        if record.levelno >= logging.ERROR:
            self._log.error(self.format(record))
        elif record.levelno >= logging.WARNING:
            self._log.warning(self.format(record))
        else:
            self._log.info(self.format(record))
