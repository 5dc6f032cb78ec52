"""Publishes REP 155's `roi` of each body, where `hri_msgs` is installed."""

from collections.abc import Collection

from rclpy.publisher import Publisher

from pose_core.landmarks import Sighting
from pose_ros.codecs.humans import REGION, encode_region
from pose_ros.codecs.messages import Message
from pose_ros.names import body_id
from pose_ros.nodes.stage_node import STREAM, StageNode, has_subscribers
from pose_ros.nodes.types import TYPES, optional_message_class


class BodyRegions:
    def __init__(self, node: StageNode) -> None:
        self._node, self._kind = node, optional_message_class(REGION)
        self._publishers: dict[int, Publisher] = {}

    def keep(self, people: Collection[int]) -> None:
        """Removes the topics of everybody else."""
        for person in self._publishers.keys() - people:
            self._node.destroy_publisher(self._publishers.pop(person))

    def publish(self, person: int, sighting: Sighting, size: tuple[int, int], header: Message) -> None:
        if not self._kind:
            return
        if person not in self._publishers:
            topic = f"/humans/bodies/{body_id(person)}/roi"
            self._publishers[person] = self._node.create_publisher(self._kind, topic, STREAM)
        if has_subscribers(self._publishers[person]):
            self._publishers[person].publish(encode_region(TYPES, sighting, size, header))
