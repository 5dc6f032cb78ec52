"""The player node: a bag's images or poses, its rig and its clock. Nothing else in a bag is ever played."""

import logging
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rclpy.parameter import Parameter
from rclpy.publisher import Publisher
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo
from tf2_msgs.msg import TFMessage

from pose_core.errors import PoseError
from pose_core.io.files import as_path
from pose_core.rig import Rig, read_rig
from pose_ros.bags.cameras import BagCamera, bag_cameras
from pose_ros.bags.playback import BagPlayback
from pose_ros.bags.reader import Bag
from pose_ros.bags.rigs import bag_lens, bag_rig
from pose_ros.bags.settings import BagSettings, PlayerSettings, WaitSettings
from pose_ros.bags.takes import BODIES, KINDS, take_topics
from pose_ros.codecs.cameras import encode_camera_info
from pose_ros.codecs.images import COMPRESSED
from pose_ros.codecs.messages import header
from pose_ros.codecs.transforms import encode_tf
from pose_ros.names import namespace, optical_frame
from pose_ros.nodes.camera_topics import image_topic
from pose_ros.nodes.parameters import LiveSettings, declare
from pose_ros.nodes.rig_topics import RigPublisher
from pose_ros.nodes.stage_node import LATCHED, STEADY_CLOCK, STREAM, StageNode
from pose_ros.nodes.types import TYPES, message_class
from pose_ros.settings import FrameSettings, RigSettings

TICK = 0.01
CLOCK_PERIOD = 0.02
"""Each message on /clock wakes every node."""
LONGEST_TICK = 0.05
"""A player that is held up slows the clock, and sends no burst."""
SETTLING_TIME = 2.0
"""Seconds for the other nodes to find each other before the start, and to finish after the end."""

log = logging.getLogger(__name__)


class PlayerNode(StageNode):
    def __init__(self) -> None:
        super().__init__("player")
        chosen, frames = declare(self, BagSettings), declare(self, FrameSettings)
        self._awaited_topics = declare(self, WaitSettings).wait_for
        rig_file = declare(self, RigSettings).rig
        bag = Bag(as_path(chosen.bag))
        self._topic_publishers: dict[str, Publisher] = {}
        self._moving: dict[str, Callable[[int], None]] = {}
        """By image topic, what publishes a moving camera's place at a stamp."""
        if chosen.cameras:
            cameras = bag_cameras(bag, chosen.cameras)
            names = [camera.name for camera in cameras]
            for camera in cameras:
                kind, base = bag.topics[camera.topic].kind, f"{namespace(camera.name)}/image_raw"
                topic = image_topic(self, base, "compressed" if kind == COMPRESSED else "raw")
                self._topic_publishers[camera.topic] = self.create_publisher(
                    message_class(kind), topic, STREAM
                )
            if rig := read_rig(Path(rig_file)).paired(names) if rig_file else bag_rig(cameras):
                self._publish_rig(rig, cameras, frames)
            else:
                self._publish_lenses(cameras, frames)
            self._playback = BagPlayback(bag, {camera.topic: camera.first for camera in cameras})
        elif topics := take_topics(bag):
            self._topic_publishers = {
                topic: self.create_publisher(message_class(KINDS[name]), name, STREAM)
                for name, topic in topics.items()
            }
            self._playback = BagPlayback(bag, dict.fromkeys(self._topic_publishers))
        else:
            raise bag.lacks(f"{BODIES} topic", "To play pictures, name their cameras.")

        self._length = (bag.end - bag.start) / 1e9
        self._settings = LiveSettings(self, PlayerSettings, self._checked)
        self._playback.seek(self._settings.value.position)
        self.add_post_set_parameters_callback(self._on_set)  # to seek to the same position again, too
        self._clock_publisher = self.create_publisher(Clock, "/clock", STREAM)
        self._last_tick = self._last_clock = self._last_activity = time.monotonic()
        self._started = False
        self.create_timer(TICK, self._tick, clock=STEADY_CLOCK)

    def _publish_rig(self, rig: Rig, cameras: list[BagCamera], frames: FrameSettings) -> None:
        def publish_place(camera: BagCamera, stamp: int) -> None:
            if (place := camera.place_at(stamp)) is not None:
                link = {optical_frame(camera.name, frames.frame_prefix): place}
                tf.publish(encode_tf(TYPES, link, header(TYPES, stamp / 1e9, frames.world_frame)))

        moving = [camera for camera in cameras if camera.place_at(camera.first) is not None]
        RigPublisher(self, rig.names, frames).publish(rig, [camera.name for camera in moving])
        if moving:
            tf = self.create_publisher(TFMessage, "/tf", STREAM)
            self._moving = {camera.topic: partial(publish_place, camera) for camera in moving}

    def _publish_lenses(self, cameras: list[BagCamera], frames: FrameSettings) -> None:
        if len(cameras) > 1:
            log.warning("The bag has no rig, so only %s is tracked. Give one with rig:=.", cameras[0].name)
        for camera in cameras:
            if lens := bag_lens(camera):
                stamped = header(TYPES, camera.first / 1e9, optical_frame(camera.name, frames.frame_prefix))
                publisher = self.create_publisher(
                    CameraInfo, f"{namespace(camera.name)}/camera_info", LATCHED
                )
                publisher.publish(encode_camera_info(TYPES, lens, stamped))

    def _checked(self, settings: PlayerSettings) -> PlayerSettings:
        if settings.position > self._length:
            raise PoseError(f"position is {settings.position:g}, but the bag lasts {self._length:.2f} s.")
        return settings

    def _on_set(self, parameters: list[Parameter]) -> None:
        for parameter in parameters:
            if parameter.name == "position":
                self._playback.seek(parameter.value)

    def _tick(self) -> None:
        now, playback, settings = time.monotonic(), self._playback, self._settings.value
        seconds, self._last_tick = min(now - self._last_tick, LONGEST_TICK), now
        if not self._started:
            self._await_subscribers(now)
        elif playback.ended and not settings.paused:
            if settings.loop:
                playback.seek(0)
            elif now > self._last_activity + SETTLING_TIME:
                log.info("The bag has ended.")
                self.finished = True
        else:
            self._last_activity = now
            for record in [] if settings.paused else playback.advance(seconds * settings.rate):
                if record.topic in self._moving:
                    self._moving[record.topic](record.time)
                self._topic_publishers[record.topic].publish(record.data)
        if now >= self._last_clock + CLOCK_PERIOD - TICK / 2:
            self._last_clock, (sec, nanosec) = now, divmod(playback.now, 10**9)
            stamp = TYPES["builtin_interfaces/msg/Time"](sec=sec, nanosec=nanosec)
            self._clock_publisher.publish(Clock(clock=stamp))

    def _await_subscribers(self, now: float) -> None:
        topics = map(self.resolve_topic_name, self._awaited_topics)
        if not all(self.count_publishers(topic) and self.count_subscribers(topic) for topic in topics):
            self._last_activity = now
        elif now > self._last_activity + SETTLING_TIME:
            self._started = True
            name = self.get_fully_qualified_name()
            log.info("Playing. To steer: ros2 param set %s paused true | rate 0.5 | position 10.0", name)
