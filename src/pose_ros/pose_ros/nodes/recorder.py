"""The recorder node: a rig's topics in, a bag out. Unlike `ros2 bag record`, a kill loses half a second."""

import logging
from functools import partial

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_core.io.files import as_path
from pose_ros.bags import cdr
from pose_ros.bags.cameras import COMPRESSED
from pose_ros.bags.paths import is_one_file
from pose_ros.bags.settings import RecorderSettings
from pose_ros.bags.takes import KINDS
from pose_ros.bags.writer import BagWriter
from pose_ros.codecs.controls import JOY
from pose_ros.codecs.images import encode_compressed
from pose_ros.codecs.joints import JOINT_STATE, TRAJECTORY
from pose_ros.codecs.messages import Message
from pose_ros.names import namespace
from pose_ros.nodes.camera_topics import ImageSubscriber, image_topic
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.stage_node import STEADY_CLOCK, StageNode
from pose_ros.nodes.types import message_class
from pose_ros.settings import RecordSettings

TOPICS = {
    **KINDS,
    "avatar/pose": "sensor_msgs/msg/MultiDOFJointState",
    "/tf": "tf2_msgs/msg/TFMessage",
    "/tf_static": "tf2_msgs/msg/TFMessage",
    "robot/target_states": JOINT_STATE,
    "robot/joint_trajectory": TRAJECTORY,
    "robot/enabled": "std_msgs/msg/Bool",
    "joint_states": JOINT_STATE,
    "joy": JOY,
    "gestures/joy": JOY,
}
"""Named one by one. Logs, parameters and diagnostics may hold anything, such as a driver's password."""
QUEUE, IMAGE_QUEUE = 200, 15
POLL_PERIOD = 0.25
_RELIABLE = ReliabilityPolicy.RELIABLE
_DURABILITIES = {DurabilityPolicy.VOLATILE, DurabilityPolicy.TRANSIENT_LOCAL}

log = logging.getLogger(__name__)


class RecorderNode(StageNode):
    def __init__(self) -> None:
        super().__init__("recorder")
        settings, own = declare(self, RecordSettings), declare(self, RecorderSettings)
        if not settings.record:
            raise PoseError("record is empty; name the new bag.")
        path = as_path(settings.record)
        if own.resume and is_one_file(path) and path.exists():
            names = (path.with_stem(f"{path.stem}_{number}") for number in range(1, 10**6))
            path = next(name for name in names if not name.exists())
        self._bag = BagWriter(path, own.resume)
        self.resources.callback(self._bag.close)
        self._subscribed: dict[tuple[str, DurabilityPolicy], Subscription] = {}
        self._topics = TOPICS | {
            f"{namespace(camera)}/camera_info": "sensor_msgs/msg/CameraInfo" for camera in own.cameras
        }
        self._early: list[tuple[str, str, bytes]] = []
        self._time = self._rewound = 0
        for camera in own.cameras if settings.record_images else ():
            base = f"{namespace(camera)}/image_raw"
            record = partial(self._on_frame, image_topic(self, base, "compressed"))
            ImageSubscriber(self, base, camera, "auto", record, queue=IMAGE_QUEUE)
        self.create_timer(POLL_PERIOD, self._update_subscriptions, clock=STEADY_CLOCK)
        log.info(
            "Recording to %s, %s pictures.",
            self._bag.path.resolve(),
            "WITH" if settings.record_images else "without",
        )

    def _update_subscriptions(self) -> None:
        """Subscribes with the best QoS that fits. Latched publishers need a subscription of their own."""
        for name, kind in self._topics.items():
            topic = self.resolve_topic_name(name)
            profiles = [publisher.qos_profile for publisher in self.get_publishers_info_by_topic(topic)]
            for durability in {profile.durability for profile in profiles} & _DURABILITIES:
                reliable = all(p.reliability == _RELIABLE for p in profiles if p.durability == durability)
                reliability = _RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
                if old := self._subscribed.get((name, durability)):
                    if reliable or old.qos_profile.reliability == reliability:
                        continue
                    self.destroy_subscription(old)
                qos = QoSProfile(depth=QUEUE, reliability=reliability, durability=durability)
                self._subscribed[name, durability] = self.create_subscription(
                    message_class(kind), name, partial(self._record, topic, kind), qos, raw=True
                )

    def _on_frame(self, topic: str, frame: Frame, header: Message) -> None:
        stamp = cdr.TYPES["builtin_interfaces/msg/Time"](sec=header.stamp.sec, nanosec=header.stamp.nanosec)
        same = cdr.TYPES["std_msgs/msg/Header"](stamp=stamp, frame_id=header.frame_id)
        self._record(topic, COMPRESSED, cdr.serialize(encode_compressed(cdr.TYPES, frame.picture, same)))

    def _record(self, topic: str, kind: str, data: bytes) -> None:
        self._early.append((topic, kind, data))
        if now := self.get_clock().now().nanoseconds:  # simulated time is zero until /clock is received
            self._rewound += max(self._time - now, 0)  # a replay that loops makes one long bag
            self._time = now
            for topic, kind, data in self._early:
                self._bag.write(topic, kind, now + self._rewound, data)
            self._early.clear()
        del self._early[QUEUE:]
