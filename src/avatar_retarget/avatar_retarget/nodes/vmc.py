"""The vmc node: the avatar's poses in, VMC packets out."""

from sensor_msgs.msg import MultiDOFJointState

from avatar_retarget.avatar import load_avatar
from avatar_retarget.settings import VmcSettings
from avatar_retarget.vmc import VmcSender
from pose_ros.codecs.messages import Message
from pose_ros.codecs.poses import decode_poses
from pose_ros.nodes.diagnostics import Diagnostics
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.stage_node import NEWEST, StageNode
from pose_ros.settings import AvatarSettings


class VmcNode(StageNode):
    def __init__(self) -> None:
        super().__init__("vmc")
        self._sender = VmcSender(
            declare(self, VmcSettings), load_avatar(declare(self, AvatarSettings).avatar)
        )
        self.resources.callback(self._sender.close)
        self._diagnostics = Diagnostics(self)
        self.create_subscription(
            MultiDOFJointState, "avatar/pose", self._on_avatars, NEWEST, count_drops=True
        )

    def _on_avatars(self, message: Message) -> None:
        avatars = decode_poses(message)
        self._sender.send(avatars)
        self._diagnostics.count(avatars.stamp)
