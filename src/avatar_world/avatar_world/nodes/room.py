"""The room node: between this host's world and the gateway to the other hosts."""

import logging
import os
import secrets
import time
from itertools import islice

from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String, UInt8

from avatar_world.nodes import room_gateway
from avatar_world.nodes.room_link import BACKLOG, EVERY_ONE
from avatar_world.room import clouds
from avatar_world.room.packets import SETTLED_AFTER
from avatar_world.room.room import Room
from avatar_world.room.settings import PeerSettings, RoomSettings
from pose_core.errors import PoseError
from pose_ros.codecs.messages import Message, seconds
from pose_ros.network import Reach
from pose_ros.network.environment import Network
from pose_ros.nodes.diagnostics import Diagnostics, Status
from pose_ros.nodes.exposed import ExposedProcess
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.stage_node import LATCHED, NEWEST, STEADY_CLOCK, STREAM, StageNode, dropping_bad
from pose_ros.nodes.types import TYPES

_AT_ONCE = 200
"""The most messages taken in one go, so that a flood cannot keep the node from its other work."""

log = logging.getLogger(__name__)


class RoomNode(StageNode):
    """It runs on real time, as the other hosts do."""

    def __init__(self) -> None:
        super().__init__("room")
        settings, peers = declare(self, RoomSettings), declare(self, PeerSettings).peers
        if not settings.room:
            raise PoseError("There is no room to join. Name one with room:=NAME.")
        variables = Network(os.environ).exposed(peers, reach=Reach.ROOM)
        self._gateway = ExposedProcess(room_gateway.__name__, settings.namespace, variables)
        self.resources.callback(self._gateway.close)
        self._room, self._joined = Room(settings.name, secrets.randbits(48)), time.monotonic()
        self.resources.callback(lambda: self._gateway.pipe.send(self._room.leave(self._age())))
        self._receive = dropping_bad(
            lambda datagram: self._room.receive(datagram[0], datagram[1], self._age()),
            f"{settings.namespace}/room",
        )
        self._guests = self.create_publisher(PointCloud2, "room/poses", STREAM)
        self._props = self.create_publisher(PointCloud2, "room/props", EVERY_ONE)
        self._chat = self.create_publisher(String, "room/chat", BACKLOG)
        self._seat = self.create_publisher(UInt8, "room/seat", LATCHED)
        self._people = self.create_publisher(String, "room/people", LATCHED)
        self._published: tuple[int | None, list[str]] = None, []
        self._diagnostics = Diagnostics(self, own=lambda: Status({"hosts": len(self._room.names)}))
        self.create_subscription(PointCloud2, "world/props", self._on_props, NEWEST)
        self.create_subscription(PointCloud2, "world/poses", self._on_poses, NEWEST, count_drops=True)
        self.create_subscription(
            String, "room/say", lambda line: self._room.say(line.data, self._age()), EVERY_ONE
        )
        self.create_timer(0.1, self._exchange, clock=STEADY_CLOCK)
        self.create_timer(1.0, self._check_alone, clock=STEADY_CLOCK)

    def _age(self) -> float:
        return time.monotonic() - self._joined

    def _check_alone(self) -> None:
        """Two launches with the same topics would mix their people. The one that came later gives way."""
        if self._age() < SETTLED_AFTER and self.count_publishers(self._seat.topic_name) > 1:
            raise PoseError("Another launch in a room has the same topics. Give this one namespace:=NAME.")

    def _on_poses(self, message: Message) -> None:
        self._room.show(clouds.decode_postures(message), self._age())
        self._exchange()
        self._guests.publish(clouds.encode_guests(TYPES, self._room.guests(self._age()), message.header))
        self._diagnostics.count(seconds(message.header))

    def _on_props(self, message: Message) -> None:
        self._room.objects.simulate(clouds.decode_objects(message))
        self._receive_all()
        if objects := self._room.objects.corrections():
            self._props.publish(clouds.encode_objects(TYPES, objects, message.header))

    def _receive_all(self) -> None:
        for datagram in islice(self._gateway.pipe.items(wait=False), _AT_ONCE):
            self._receive(datagram)

    def _exchange(self) -> None:
        self._receive_all()
        for datagram in self._room.send(self._age()):
            self._gateway.pipe.send(datagram)
        for line in self._room.chat():
            self._chat.publish(String(data=line))
        seat, names = self._room.seat, self._room.names
        if (seat, names) != self._published:
            self._published = seat, names
            self._seat.publish(UInt8(data=seat or 0))
            self._people.publish(String(data="\n".join(names)))
            log.info("In the room: %s.", ", ".join(names))
        self.finished = not self._gateway.is_running  # and launch starts both again
