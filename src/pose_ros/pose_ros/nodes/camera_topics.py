"""Publishes and subscribes to a camera's images and camera_info. The other end may be any driver."""

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from pose_core.frame import Frame, JpegPicture, Picture
from pose_ros.codecs.cameras import encode_camera_info
from pose_ros.codecs.images import decode_frame, encode_compressed, encode_image
from pose_ros.codecs.messages import BadMessage, Message, header, seconds
from pose_ros.names import optical_frame
from pose_ros.network.environment import IMAGE_BUFFER
from pose_ros.nodes.composition.intra_process import hand_over
from pose_ros.nodes.diagnostics import Diagnostics
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.stage_node import LATCHED, NEWEST, STEADY_CLOCK, STREAM, StageNode, has_subscribers
from pose_ros.nodes.types import TYPES
from pose_ros.settings import FrameSettings, ImageSettings, TransportSettings

_IMAGE_TYPES = {"raw": Image, "compressed": CompressedImage}
_RELIABLE = QoSProfile(depth=1, reliability=ReliabilityPolicy.RELIABLE)
_POLL_PERIOD = 0.5
_POLLS_BEFORE_WARNING = 30
_LONGEST_SILENCE = 5.0
"""Seconds in which a driver sends its first image, even if it starts its camera only for a subscriber."""
_LOSING = (
    "Pictures get lost on %s, which is best effort. Make the driver publish reliably or compressed, or run "
    "`sudo sysctl -w net.core.rmem_max=%d` and start POSE's launch file again."
)

log = logging.getLogger(__name__)


def image_topic(node: StageNode, base: str, transport: str) -> str:
    """As in image_transport, remapping the base topic moves the compressed one too."""
    return base if transport == "raw" else f"{node.resolve_topic_name(base)}/compressed"


class _Unencoded(NamedTuple):
    """An image as it is handed over within a container: in the form in which the camera gave it."""

    header: Message
    picture: Picture


class ImagePublisher:
    """Sends frames on `image_raw` or `image_raw/compressed`, and does no work while nobody listens."""

    def __init__(self, node: StageNode) -> None:
        settings, frames = declare(node, ImageSettings), declare(node, FrameSettings)
        self._node, self._transport = node, declare(node, TransportSettings).transport
        self._frame_id = optical_frame(node.camera, frames.frame_prefix)
        self._images: Publisher | None = None
        self._info = (
            node.create_publisher(CameraInfo, "camera_info", LATCHED) if settings.camera_info else None
        )
        self._size = (0, 0)
        self._diagnostics = Diagnostics(node, wanted=lambda: self.wanted)

    @property
    def wanted(self) -> bool:
        return self._images is None or has_subscribers(self._images)

    def publish(self, frame: Frame) -> None:
        picture, stamped = frame.picture, header(TYPES, frame.stamp, self._frame_id)
        if self._images is None:
            if self._transport == "auto":
                self._transport = "compressed" if isinstance(picture, JpegPicture) else "raw"
            topic = image_topic(self._node, "image_raw", self._transport)
            self._images = self._node.create_publisher(_IMAGE_TYPES[self._transport], topic, STREAM)
        if self._info and picture.size != self._size:
            self._size = picture.size
            self._info.publish(encode_camera_info(TYPES, picture.size, stamped))
        if self.wanted:
            if not hand_over(self._images, _Unencoded(stamped, picture)):
                encode = encode_image if self._transport == "raw" else encode_compressed
                self._images.publish(encode(TYPES, picture, stamped))
            self._diagnostics.count(frame.stamp)


class _Losses:
    """Counts the images that DDS lost on the way. Those that a busy node skips are not among them."""

    def __init__(self) -> None:
        self.received = self._lost = 0
        self._since = time.monotonic()

    def on_event(self, status: Message) -> None:
        self._lost = status.total_count

    def are_heavy(self) -> bool:
        """More than one in twenty, or all: DDS notices a loss only when a later image arrives."""
        is_silent = not self.received and time.monotonic() > self._since + _LONGEST_SILENCE
        return is_silent or self._lost > 5 + self.received / 20


class ImageSubscriber:
    """Calls back with each newest frame and its header, raw or compressed as the camera sends them.

    An image is many packets, and best effort loses it with any one of them. So this subscribes reliably where
    the publisher allows it, and turns from raw images that get lost to compressed ones. It polls the graph,
    since drivers start late and are replaced.
    """

    def __init__(
        self,
        node: StageNode,
        topic: str,
        camera: str,
        transport: str,
        callback: Callable[[Frame, Message], None],
        wanted: Callable[[], bool] = lambda: True,
        needed: bool = True,
        queue: int = 1,
    ) -> None:
        """It subscribes only while images are `wanted`. If they are `needed`, it says when none come."""
        self._node, self._camera, self._callback = node, camera, callback
        self._wanted, self._needed, self._queue = wanted, needed, queue
        self._topics = {
            each: image_topic(node, topic, each) for each in _IMAGE_TYPES if transport in ("auto", each)
        }
        self._subscription: Subscription | None = None
        self._mode: tuple[str, bool] | None = None
        self._empty_polls = 0
        self._losses, self._has_warned = _Losses(), False
        self._stamp: float | None = None
        self._resting_until = 0.0
        node.create_timer(_POLL_PERIOD, self._update_subscription, clock=STEADY_CLOCK)
        self._update_subscription()

    def rest(self, duration: float) -> None:
        """Unsubscribe for about so many seconds, so that neither end spends time on images."""
        self._resting_until = time.monotonic() + duration
        self._update_subscription()

    def _update_subscription(self) -> None:
        resting = time.monotonic() < self._resting_until or not self._wanted()
        if self._mode == ("raw", False) and self._losses.are_heavy():
            self._avoid_raw()
        mode = None if resting else self._find_mode() or self._mode
        if mode != self._mode:
            if self._subscription:
                self._node.destroy_subscription(self._subscription)
            self._mode, self._subscription = mode, self._subscribe(*mode) if mode else None

    def _avoid_raw(self) -> None:
        """The compressed topic is taken if the driver has one. Otherwise the user is told what to set."""
        raw, compressed = self._node.resolve_topic_name(self._topics["raw"]), self._topics.get("compressed")
        if compressed and self._node.get_publishers_info_by_topic(compressed):
            log.info("Pictures get lost on %s, which is best effort, so %s is used.", raw, compressed)
            self._topics = {"compressed": compressed} | self._topics
        elif self._needed and not self._has_warned and self._node.count_publishers(raw):
            self._has_warned = True
            log.warning(_LOSING, raw, IMAGE_BUFFER)

    def _find_mode(self) -> tuple[str, bool] | None:
        """The transport that the camera publishes, and whether it does so reliably."""
        for transport, topic in self._topics.items():
            if publishers := self._node.get_publishers_info_by_topic(topic):
                self._empty_polls = 0
                return transport, all(p.qos_profile.reliability == _RELIABLE.reliability for p in publishers)
        self._empty_polls += 1
        if self._needed and self._empty_polls == _POLLS_BEFORE_WARNING:
            topics = " or ".join(map(self._node.resolve_topic_name, self._topics.values()))
            log.warning("Still waiting for a camera to publish %s.", topics)
        return None

    def _subscribe(self, transport: str, reliable: bool) -> Subscription:
        qos = QoSProfile(depth=self._queue, reliability=(_RELIABLE if reliable else NEWEST).reliability)
        self._losses = _Losses()
        events = SubscriptionEventCallbacks(
            message_lost=None if reliable else self._losses.on_event, use_default_callbacks=False
        )
        kind, topic = _IMAGE_TYPES[transport], self._topics[transport]
        return self._node.create_subscription(
            kind, topic, self._on_image, qos, count_drops=True, event_callbacks=events
        )

    def _on_image(self, message: Message) -> None:
        self._losses.received += 1
        if isinstance(message, _Unencoded):
            frame = Frame(self._camera, seconds(message.header), message.picture)
        else:
            frame = decode_frame(message, self._camera)
        if frame.stamp == self._stamp == 0:
            raise BadMessage("Its stamp is always zero. Make the driver stamp each picture.")
        self._stamp = frame.stamp
        self._callback(frame, message.header)


def subscribe_to_camera_info(node: StageNode, topic: str, callback: Callable[[Message], None]) -> None:
    """Receive it whether it streams, is sent once, or was latched before this node started."""
    subscribe = partial(node.create_subscription, CameraInfo, topic, callback)

    def poll() -> None:
        # Asking a driver for what it does not offer would fill its log with warnings.
        profiles = (publisher.qos_profile for publisher in node.get_publishers_info_by_topic(topic))
        if any(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in profiles):
            subscribe(LATCHED)
            node.destroy_timer(timer)

    subscribe(NEWEST)
    timer = node.create_timer(_POLL_PERIOD, poll, clock=STEADY_CLOCK)
