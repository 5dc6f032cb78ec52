"""The world node's end of the topics between it and the room node. All of them stay on this host."""

import json

from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String, UInt8

from avatar_world.props import Props
from avatar_world.room import clouds
from avatar_world.room.objects import objects_of, props_of
from avatar_world.room.packets import ObjectState
from avatar_world.room.postures import on_avatar, posture_of
from avatar_world.room.visit import Guest, Visit, Voices
from avatar_world.voice.settings import Talk
from pose_core.arrays import Floats
from pose_core.pose import Pose, Poses
from pose_ros.codecs.messages import BadMessage, Message, header
from pose_ros.nodes.stage_node import LATCHED, NEWEST, STREAM, StageNode, has_subscribers
from pose_ros.nodes.types import TYPES

EVERY_ONE = QoSProfile(depth=50)
BACKLOG = QoSProfile(depth=50, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""The room is often joined, and its recent chat received, before the world has started."""


class RoomLink:
    def __init__(self, node: StageNode, rest: Pose) -> None:
        """`rest` is the T-pose of the avatar that this world draws."""
        self._node, self._rest = node, rest
        self._guests: tuple[Guest, ...] = ()
        self._objects: list[ObjectState] = []
        self._chat: list[str] = []
        self._seat, self._talk = 0, Talk.OFF
        self._voices: Voices | None = None
        self._poses = node.create_publisher(PointCloud2, "world/poses", STREAM)
        self._props = node.create_publisher(PointCloud2, "world/props", STREAM)
        self._ears = node.create_publisher(PointCloud2, "world/ears", STREAM)
        self._talking = node.create_publisher(String, "room/talk", EVERY_ONE)
        self._say = node.create_publisher(String, "room/say", EVERY_ONE)
        node.create_subscription(PointCloud2, "room/poses", self._on_guests, NEWEST)
        node.create_subscription(
            PointCloud2, "room/props", lambda m: self._objects.extend(clouds.decode_objects(m)), EVERY_ONE
        )
        node.create_subscription(
            String, "room/chat", lambda message: self._chat.append(message.data), BACKLOG
        )
        node.create_subscription(UInt8, "room/seat", self._on_seat, LATCHED)
        node.create_subscription(String, "room/voices", self._on_voices, LATCHED)

    def visit(self) -> Visit:
        """The guests as they are now, and what else has come since the last call."""
        guests, voices = (self._guests, self._voices) if has_subscribers(self._poses) else ((), None)
        props, theirs = props_of(self._objects) if self._objects else (None, None)
        chat, self._chat, self._objects = tuple(self._chat), [], []
        return Visit(guests, props, theirs, chat, self._seat, voices)

    def send(self, avatars: Poses, props: Props, ears: Floats | None, talk: Talk) -> None:
        """Once a frame. The room answers each call, so it keeps the world's pace."""
        now = header(TYPES, self._node.now(), "world")
        if {talk, self._talk} != {Talk.OFF}:  # at rest it is silent, so that a pedal's node may ask too
            self._talk = talk
            self._talking.publish(String(data=talk.value))
        if ears is not None and has_subscribers(self._ears):
            self._ears.publish(clouds.encode_ears(TYPES, ears, now))
        if has_subscribers(self._props):  # first, since the poses make the room send both
            self._props.publish(clouds.encode_objects(TYPES, objects_of(props), now))
        if has_subscribers(self._poses):
            postures = [posture_of(pose, self._rest) for pose in avatars.people]
            self._poses.publish(clouds.encode_postures(TYPES, postures, now))

    def say(self, text: str) -> None:
        if has_subscribers(self._say):
            self._say.publish(String(data=text))
        else:
            self._chat.append("* Not sent: you are in no room")

    def _on_guests(self, message: Message) -> None:
        self._guests = tuple(
            Guest(g.name, on_avatar(g.pose, self._rest)) for g in clouds.decode_guests(message)
        )

    def _on_voices(self, message: Message) -> None:
        try:
            self._voices = Voices(**json.loads(message.data))
        except (ValueError, TypeError):
            raise BadMessage("It is not what the room node sends.") from None

    def _on_seat(self, message: Message) -> None:
        self._seat = message.data
