"""The only part of a room that other hosts can reach: the room node's child, which carries three topics."""

import sys
from functools import partial

from rclpy.qos import QoSProfile, ReliabilityPolicy

from avatar_world.room.topics import MAX_BYTES, TOPICS
from pose_ros.nodes.exposed import ExposedNode, read_in_thread
from pose_ros.nodes.process import run
from pose_ros.nodes.types import message_class

_LOSSY = QoSProfile(depth=64, reliability=ReliabilityPolicy.BEST_EFFORT)
"""The protocol repeats what matters, so no slow host can hold up a sender or make it send more."""


class RoomGatewayNode(ExposedNode):
    """Its pipe carries pairs of a topic and a serialised message, in both directions."""

    def __init__(self) -> None:
        super().__init__()
        publishers = {}
        for topic, name in TOPICS.items():
            kind = message_class(name)
            publishers[topic] = self.create_publisher(kind, topic, _LOSSY)
            self.create_subscription(kind, topic, partial(self._on_message, topic), _LOSSY, raw=True)
        read_in_thread(self, self.pipe, lambda datagram: publishers[datagram[0]].publish(datagram[1]))

    def _on_message(self, topic: str, data: bytes) -> None:
        self.pipe.send((topic, data[: MAX_BYTES + 1]))  # enough for the room to see that it is too large


if __name__ == "__main__":
    sys.exit(run("__main__:RoomGatewayNode"))
