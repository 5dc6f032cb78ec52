"""The base of every node: topics with the right QoS, bad messages dropped, and the stage's log in ROS's."""

import logging
import math
import os
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from contextvars import ContextVar
from functools import cached_property
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription
from rclpy.timer import Timer

from pose_core.errors import PoseError
from pose_ros.codecs.messages import BadMessage, Message
from pose_ros.network.loopback import bind_to_loopback_if_closed
from pose_ros.nodes.composition.intra_process import MEMBERSHIP, Inbox, is_volatile, prefer_handing_over
from pose_ros.nodes.parameters import command_line_overrides, typed
from pose_ros.nodes.process import cause_of

STREAM = QoSProfile(depth=2, reliability=ReliabilityPolicy.RELIABLE)
"""For publishers: reliable, since a reliable subscriber gets nothing from a best-effort publisher."""

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For subscriptions: from any publisher, and with a queue of one, so that delay never builds up."""

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""For what is published once, and must reach subscribers that start later."""

STEADY_CLOCK = Clock(clock_type=ClockType.STEADY_TIME)
"""For timers on real time, which go on while simulated time is paused."""

WARNING_PERIOD = 5.0

_LOGGER: ContextVar[Any] = ContextVar("logger")

log = logging.getLogger(__name__)


class StageNode(Node):
    def __init__(self, name: str, **options: Any) -> None:
        self._membership = member = MEMBERSHIP.get()
        self._inboxes: dict[Subscription, Inbox] = {}
        self.environment = member.environment if member else os.environ
        try:
            arguments = member.arguments if member else command_line_overrides(sys.argv)
            super().__init__(name, cli_args=arguments, **options)
        except RuntimeError as error:
            remedy = "Check the peers, your DDS profile and ROS_SECURITY_*"
            raise PoseError(f"DDS cannot start. {remedy}: {cause_of(error)}") from None
        bind_to_loopback_if_closed()
        self.resources = ExitStack()
        """Closed when the node ends."""
        self.finished = False
        """Set it to end the process."""
        self.dropped: int | str = 0
        """How many messages of its main input were never processed; "unknown" on some RMWs."""
        self.transit = 0.0
        """Seconds from the sending of its present input, by the sender's clock, to its arrival by ours."""
        self.queued = 0.0
        """Seconds for which that input has waited since it arrived."""
        self.add_pre_set_parameters_callback(lambda given: [typed(self, each) for each in given])
        _LOGGER.set(self.get_logger())
        logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[_RosLog()], force=True)

    @cached_property
    def _own_executor(self) -> SingleThreadedExecutor:
        executor = SingleThreadedExecutor()
        executor.add_node(self)
        return executor

    def spin_once(self, timeout: float) -> None:
        self._own_executor.spin_once(timeout_sec=timeout)

    @property
    def camera(self) -> str:
        """For a node that serves one camera, that camera's name: the last part of the namespace."""
        return self.get_namespace().rpartition("/")[2] or "camera"

    def lower_priority(self) -> None:
        """Let the nodes that track go first when the processor is short. Call it before making threads.

        In a container it does nothing: a slowed thread that holds Python's lock would stall all the others.
        """
        if hasattr(os, "nice") and not self._membership:
            os.nice(5)

    def now(self) -> float:
        """Seconds on the stamps' clock."""
        return self.get_clock().now().nanoseconds / 1e9

    def elapsed(self) -> float:
        """Seconds to measure waits by: steady ones, or simulated ones, so that a slow replay waits longer."""
        return self.now() if self.get_clock().ros_time_is_active else time.monotonic()

    def create_one_shot_timer(self, delay: float, callback: Callable[[], None]) -> Timer:
        """A timer that fires once, `delay` seconds of `elapsed` time after each `reset`."""

        def fire() -> None:
            timer.cancel()
            callback()

        clock = self.get_clock() if self.get_clock().ros_time_is_active else STEADY_CLOCK
        timer = self.create_timer(delay, fire, clock=clock)
        timer.cancel()
        return timer

    def create_publisher(
        self, msg_type: type, topic: str, qos_profile: QoSProfile, **options: Any
    ) -> Publisher:
        """As in rclpy, but with no default event handlers: the executor would poll each on every message."""
        options.setdefault("event_callbacks", PublisherEventCallbacks(use_default_callbacks=False))
        publisher = super().create_publisher(msg_type, topic, qos_profile, **options)
        if self._membership and is_volatile(publisher):
            prefer_handing_over(publisher)
        return publisher

    def create_subscription(
        self,
        msg_type: type,
        topic: str,
        callback: Callable[[Message], None],
        qos_profile: QoSProfile,
        *,
        count_drops: bool = False,
        only_if: Callable[[], bool] | None = None,
        **options: Any,
    ) -> Subscription:
        """As in rclpy, but a `BadMessage` from `callback` drops that message with a throttled warning.

        `count_drops` marks the stage's main input, which updates `dropped`, `transit` and `queued`.
        While `only_if` returns false, messages are discarded without being deserialised.
        """
        guarded = dropping_bad(callback, self.resolve_topic_name(topic))
        expected = math.inf
        inbox: Inbox | None = None

        def receive(data: bytes | Message, info: dict[str, Any]) -> None:
            nonlocal expected
            if count_drops and inbox and info["source_timestamp"] < inbox.last_put:
                return  # A newer message was handed over, and has overtaken this one.
            if count_drops:
                if (number := info.get("publication_sequence_number")) is None:
                    self.dropped = "unknown"
                elif isinstance(self.dropped, int):
                    self.dropped += int(max(0, number - expected))
                    expected = number + 1
                received, sent = info["received_timestamp"] or time.time_ns(), info["source_timestamp"]
                self.transit = (received - sent) / 1e9 if sent else 0.0
                self.queued = max(time.time_ns() - received, 0) / 1e9
            if only_if is None:
                guarded(data)
            elif only_if():
                guarded(deserialize_message(data, msg_type))

        def receive_object(message: Message) -> None:
            if count_drops:
                self.transit = self.queued = 0.0
            if only_if is None or only_if():
                guarded(message)

        def count_drop() -> None:
            if count_drops and isinstance(self.dropped, int):
                self.dropped += 1

        wants_bytes = options.get("raw", False)
        # Taking the bytes first costs two more copies, which would double the cost of an image.
        options.setdefault("raw", only_if is not None)
        options.setdefault("event_callbacks", SubscriptionEventCallbacks(use_default_callbacks=False))
        subscription = super().create_subscription(msg_type, topic, receive, qos_profile, **options)
        if self._membership and is_volatile(subscription) and not wants_bytes:
            inbox = Inbox(subscription, self._membership.submit, receive_object, count_drop)
            self._inboxes[subscription] = inbox
        return subscription

    def destroy_subscription(self, subscription: Subscription) -> bool:
        if inbox := self._inboxes.pop(subscription, None):
            inbox.close()
        return super().destroy_subscription(subscription)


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


def has_subscribers(*publishers: Publisher) -> bool:
    return any(publisher.get_subscription_count() for publisher in publishers)


class _RosLog(logging.Handler):
    """Logs under the name of the node whose callback is running, or else of the one that was made last."""

    def __init__(self) -> None:
        super().__init__()
        self._default = _LOGGER.get()

    def emit(self, record: logging.LogRecord) -> None:
        logger = _LOGGER.get(self._default)
        # rclpy ties each line of code to one severity.
        if record.levelno >= logging.ERROR:
            logger.error(self.format(record))
        elif record.levelno >= logging.WARNING:
            logger.warning(self.format(record))
        else:
            logger.info(self.format(record))
