"""The world node's end of the topics between it and the room node. All of them stay on this host."""

from rclpy.qos import DurabilityPolicy, QoSProfile

from avatar_world.props import Props
from avatar_world.room import clouds
from avatar_world.room.objects import props_of, things_of
from avatar_world.room.packets import Thing
from avatar_world.room.postures import posture_of, worn
from avatar_world.room.visit import Guest, Visit
from pose_core.pose import Pose, Poses
from pose_ros.codecs.messages import Message, header
from pose_ros.nodes.stage_node import LATCHED, StageNode, heard
from pose_ros.nodes.types import CLOUD, TEXT, TYPES

SEAT = "std_msgs/msg/UInt8"
EVERY_ONE = QoSProfile(depth=50)
BACKLOG = QoSProfile(depth=50, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""The room is often joined, and its recent chat heard, before the world has started."""


class RoomLink:
    def __init__(self, node: StageNode, rest: Pose) -> None:
        """`rest` is the T-pose of the avatar that this world draws."""
        self._node, self._rest = node, rest
        self._guests: tuple[Guest, ...] = ()
        self._things: list[Thing] = []
        self._chat: list[str] = []
        self._seat = 0
        self._poses, self._props = node.offer(CLOUD, "world/poses"), node.offer(CLOUD, "world/props")
        self._say = node.offer(TEXT, "room/say", EVERY_ONE)
        node.listen(CLOUD, "room/poses", self._on_guests)
        node.listen(CLOUD, "room/props", lambda m: self._things.extend(clouds.decode_things(m)), EVERY_ONE)
        node.listen(TEXT, "room/chat", lambda message: self._chat.append(message.data), BACKLOG)
        node.listen(SEAT, "room/seat", self._on_seat, LATCHED)

    def visit(self) -> Visit:
        """The guests as they are now, and what else has come since the last call."""
        guests = self._guests if heard(self._poses) else ()
        props, theirs = props_of(self._things) if self._things else (None, None)
        chat, self._chat, self._things = tuple(self._chat), [], []
        return Visit(guests, props, theirs, chat, self._seat)

    def send(self, avatars: Poses, props: Props) -> None:
        """Once a frame. The room answers each call, so it keeps the world's pace."""
        now = header(TYPES, self._node.now(), "world")
        if heard(self._props):  # first, since the poses make the room send both
            self._props.publish(clouds.encode_things(TYPES, things_of(props), now))
        if heard(self._poses):
            postures = [posture_of(pose, self._rest) for pose in avatars.people]
            self._poses.publish(clouds.encode_postures(TYPES, postures, now))

    def say(self, text: str) -> None:
        if heard(self._say):
            self._say.publish(TYPES[TEXT](data=text))
        else:
            self._chat.append("* Not sent: you are in no room")

    def _on_guests(self, message: Message) -> None:
        self._guests = tuple(Guest(g.name, worn(g.pose, self._rest)) for g in clouds.decode_guests(message))

    def _on_seat(self, message: Message) -> None:
        self._seat = message.data
