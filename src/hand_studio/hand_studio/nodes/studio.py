"""The studio node: the window, whose hand follows its topic or else is published on it."""

from functools import partial
from pathlib import Path

from sensor_msgs.msg import JointState

from hand_studio.node_settings import StudioNodeSettings
from hand_studio.settings import HandSettings
from hand_studio.window import open_studio
from pose_core.hand_pose import HandPose
from pose_core.humanoid import SIDES
from pose_ros.codecs.hands import decode_hand, encode_hand, hand_topic
from pose_ros.codecs.messages import Message, header
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.stage_node import NEWEST, STREAM, StageNode
from pose_ros.nodes.types import TYPES

EVENT_RATE = 100


class StudioNode(StageNode):
    def __init__(self) -> None:
        super().__init__("hand_studio")
        hand, settings = declare(self, HandSettings), declare(self, StudioNodeSettings)
        self._received: dict[str, dict[str, float]] = {side: {} for side in SIDES}
        self._window = open_studio(hand, Path(settings.open) if settings.open else None, self._feed)
        self.resources.callback(self._window.shut)
        if not settings.follow:
            self._window.studio.follow(False)
        self._publishers_by_side = {
            side: self.create_publisher(JointState, hand_topic(side), STREAM) for side in SIDES
        }
        for side in SIDES:
            self.create_subscription(JointState, hand_topic(side), partial(self._on_state, side), NEWEST)
        self.create_timer(1 / EVENT_RATE, self._work_window)
        self.create_timer(1 / settings.rate, self._publish)

    def _on_state(self, side: str, message: Message) -> None:
        self._received[side] |= decode_hand(message, side)

    def _feed(self, pose: HandPose) -> HandPose | None:
        values, self._received[pose.side] = self._received[pose.side], {}
        return pose.with_values(values) if values else None

    def _work_window(self) -> None:
        self.finished = not self._window.poll()

    def _publish(self) -> None:
        studio = self._window.studio
        if not studio.following:
            message = encode_hand(TYPES, studio.pose.side, studio.pose.named(), header(TYPES, self.now(), ""))
            self._publishers_by_side[studio.pose.side].publish(message)
