"""The recorder node: a rig's topics in, a bag out. Unlike `ros2 bag record`, a kill loses half a second."""

import logging
from functools import partial

from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_core.io.files import as_path
from pose_ros.bags import cdr
from pose_ros.bags.paths import is_one_file
from pose_ros.bags.settings import RecorderSettings
from pose_ros.bags.takes import KINDS
from pose_ros.bags.writer import BagWriter
from pose_ros.codecs.controls import JOY
from pose_ros.codecs.images import COMPRESSED, encode_compressed
from pose_ros.codecs.joints import JOINT_STATE, TRAJECTORY
from pose_ros.codecs.messages import Message
from pose_ros.names import namespace
from pose_ros.nodes.camera_topics import ImageSubscriber, image_topic
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.raw_topics import QUEUE, RawSubscriptions, RecordingClock
from pose_ros.nodes.stage_node import StageNode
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
IMAGE_QUEUE = 15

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
        topics = TOPICS | {
            f"{namespace(camera)}/camera_info": "sensor_msgs/msg/CameraInfo" for camera in own.cameras
        }
        self._early: list[tuple[str, str, bytes]] = []
        self._time = RecordingClock(self)
        for camera in own.cameras if settings.record_images else ():
            base = f"{namespace(camera)}/image_raw"
            record = partial(self._on_frame, image_topic(self, base, "compressed"))
            ImageSubscriber(self, base, camera, "auto", record, queue=IMAGE_QUEUE)
        RawSubscriptions(self, topics, lambda topic, kind, data, _: self._record(topic, kind, data))
        log.info(
            "Recording to %s, %s pictures.",
            self._bag.path.resolve(),
            "WITH" if settings.record_images else "without",
        )

    def _on_frame(self, topic: str, frame: Frame, header: Message) -> None:
        stamp = cdr.TYPES["builtin_interfaces/msg/Time"](sec=header.stamp.sec, nanosec=header.stamp.nanosec)
        same = cdr.TYPES["std_msgs/msg/Header"](stamp=stamp, frame_id=header.frame_id)
        self._record(topic, COMPRESSED, cdr.serialize(encode_compressed(cdr.TYPES, frame.picture, same)))

    def _record(self, topic: str, kind: str, data: bytes) -> None:
        self._early.append((topic, kind, data))
        if now := self._time.now():
            for topic, kind, data in self._early:
                self._bag.write(topic, kind, now, data)
            self._early.clear()
        del self._early[QUEUE:]
