"""The retarget node: people's poses in, their avatars' poses out."""

from functools import partial

from sensor_msgs.msg import MultiDOFJointState

from avatar_retarget.avatar import load_avatar
from avatar_retarget.retargeter import Retargeter
from pose_core.person import BONES
from pose_ros.codecs.messages import Message
from pose_ros.codecs.poses import decode_poses, encode_poses
from pose_ros.nodes.diagnostics import Diagnostics
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.stage_node import NEWEST, STREAM, StageNode, has_subscribers
from pose_ros.nodes.types import TYPES
from pose_ros.settings import AvatarSettings


class RetargetNode(StageNode):
    def __init__(self) -> None:
        super().__init__("retarget")
        avatar = load_avatar(declare(self, AvatarSettings).avatar)
        self._retargeter = Retargeter(avatar.rest, avatar.geometry)
        self._avatars = self.create_publisher(MultiDOFJointState, "avatar/pose", STREAM)
        wanted = partial(has_subscribers, self._avatars)
        self._diagnostics = Diagnostics(self, wanted=wanted)
        self.create_subscription(
            MultiDOFJointState, "pose/body", self._on_body, NEWEST, count_drops=True, only_if=wanted
        )

    def _on_body(self, message: Message) -> None:
        avatars = self._retargeter(decode_poses(message, required=BONES))
        self._avatars.publish(encode_poses(TYPES, avatars, message.header))
        self._diagnostics.count(avatars.stamp)
