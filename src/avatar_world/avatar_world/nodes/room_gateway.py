"""The only part of a room that other hosts can reach: the room node's child, which has no key."""

import sys

from rclpy.qos import QoSProfile, ReliabilityPolicy

from avatar_world.room.topics import KIND, MAX_BYTES, ROOMS, TOPIC
from pose_ros.nodes.exposed import ExposedNode, read_in_thread
from pose_ros.nodes.process import run
from pose_ros.nodes.stage_node import STEADY_CLOCK
from pose_ros.nodes.types import message_class

_LOSSY = QoSProfile(depth=64, reliability=ReliabilityPolicy.BEST_EFFORT)
"""The protocol repeats what matters, so no slow host can hold up a sender or make it send more."""


class RoomGatewayNode(ExposedNode):
    """Its pipe carries serialised messages both ways, and tells each second whether it sees other rooms."""

    def __init__(self) -> None:
        super().__init__()
        self._publisher = self.create_publisher(message_class(KIND), TOPIC, _LOSSY)
        self.create_subscription(message_class(KIND), TOPIC, self._on_message, _LOSSY, raw=True)
        self.create_timer(1.0, self._look_around, clock=STEADY_CLOCK)
        read_in_thread(self, self.pipe, self._publisher.publish)

    def _on_message(self, data: bytes) -> None:
        if len(data) <= MAX_BYTES:
            self.pipe.send(data)

    def _look_around(self) -> None:
        others = dict(self.get_topic_names_and_types()).keys() - {self._publisher.topic_name}
        self.pipe.send(any(topic.startswith(ROOMS) for topic in others))


if __name__ == "__main__":
    sys.exit(run("__main__:RoomGatewayNode"))
