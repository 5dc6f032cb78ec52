"""The room node: between this host's world and sound devices, and the gateway to the other hosts.

Sound is on no topic of this host, so that no bag can hold it.
"""

import json
import logging
import os
import secrets
import threading
import time
from collections.abc import Callable, Iterable
from typing import ParamSpec, TypeVar

from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String, UInt8

from avatar_world.nodes import room_gateway
from avatar_world.nodes.room_link import BACKLOG, EVERY_ONE
from avatar_world.participant import WRONG_SECRET, Participant
from avatar_world.room import clouds, topics
from avatar_world.room.invitation import secret_of
from avatar_world.room.packets import SETTLED_AFTER
from avatar_world.room.room import Room
from avatar_world.room.secure_channel import SecureChannel
from avatar_world.room.settings import PeerSettings, RoomSettings
from avatar_world.room.visit import Voices
from avatar_world.voice.audio_threads import AudioThreads
from avatar_world.voice.settings import Talk, VoiceSettings
from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_ros.codecs.messages import BadMessage, Message, seconds
from pose_ros.network import Reach
from pose_ros.network.environment import Network
from pose_ros.network.loopback import CLOSED
from pose_ros.nodes.diagnostics import Diagnostics, Status
from pose_ros.nodes.exposed import ExposedProcess, read_in_thread
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.stage_node import LATCHED, NEWEST, STEADY_CLOCK, STREAM, StageNode, dropping_bad
from pose_ros.nodes.types import TYPES

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger(__name__)


class RoomNode(StageNode):
    """It runs on real time, as the other hosts do. The executor, the gateway and the devices take turns."""

    def __init__(self) -> None:
        super().__init__("room")
        settings, peers = declare(self, RoomSettings), declare(self, PeerSettings).peers
        voice = declare(self, VoiceSettings)
        if not settings.room:
            raise PoseError("There is no room to join. Name one with room:=NAME.")
        if not os.environ.get(CLOSED):
            raise PoseError(
                "On the network, this node's own topics would let any host read the chat and turn on the "
                "microphone. Start it with world.launch.py, which keeps them on this host."
            )
        channel = SecureChannel(secret_of(settings, os.environ), settings.token)
        variables = Network(os.environ).exposed(peers, reach=Reach.ROOM)
        self._gateway = ExposedProcess(room_gateway.__name__, f"{topics.ROOMS}r{channel.address}", variables)
        self.resources.callback(self._gateway.close)
        self._room, self._joined = Room(settings.name, secrets.randbits(48)), time.monotonic()
        self._host, self._lock = Participant(self._room, channel, voice.headphones), threading.Lock()
        self._connect_topics()
        read_in_thread(self, self._gateway.pipe, dropping_bad(self._locked(self._on_item), "the network"))
        self.resources.callback(self._locked(lambda: self._send([self._host.leave(self._age())])))
        self._audio = AudioThreads(
            voice, self._locked(self._on_block), self._locked(self._host.play), self._locked(self._warn)
        )
        self.resources.callback(self._audio.close)

    def _connect_topics(self) -> None:
        self._guests = self.create_publisher(PointCloud2, "room/poses", STREAM)
        self._props = self.create_publisher(PointCloud2, "room/props", EVERY_ONE)
        self._chat = self.create_publisher(String, "room/chat", BACKLOG)
        self._seat = self.create_publisher(UInt8, "room/seat", LATCHED)
        self._people = self.create_publisher(String, "room/people", LATCHED)
        self._voices = self.create_publisher(String, "room/voices", LATCHED)
        self._published: tuple[int | None, list[str]] = None, []
        self._published_voices: Voices | None = None
        self._diagnostics = Diagnostics(self, own=self._locked(self._status))
        subscribe, locked = self.create_subscription, self._locked
        subscribe(PointCloud2, "world/props", locked(self._on_props), NEWEST)
        subscribe(PointCloud2, "world/ears", locked(self._on_ears), NEWEST)
        subscribe(PointCloud2, "world/poses", locked(self._on_poses), NEWEST, count_drops=True)
        subscribe(String, "room/say", locked(lambda line: self._host.say(line.data, self._age())), EVERY_ONE)
        subscribe(String, "room/talk", self._on_talk, EVERY_ONE)
        self.create_timer(0.1, locked(self._exchange), clock=STEADY_CLOCK)
        self.create_timer(1.0, self._check_alone, clock=STEADY_CLOCK)

    def _locked(self, function: Callable[P, T]) -> Callable[P, T]:
        def locked(*arguments: P.args, **options: P.kwargs) -> T:
            with self._lock:
                return function(*arguments, **options)

        return locked

    def _age(self) -> float:
        return time.monotonic() - self._joined

    def _status(self) -> Status:
        return Status({"hosts": len(self._room.names), "forged": self._host.channel.forged})

    def _check_alone(self) -> None:
        """Two launches with the same topics would mix their people. The one that came later gives way."""
        if self._age() < SETTLED_AFTER and self.count_publishers(self._seat.topic_name) > 1:
            raise PoseError("Another launch in a room has the same topics. Give this one namespace:=NAME.")

    def _on_poses(self, message: Message) -> None:
        self._room.show(clouds.decode_postures(message), self._age())
        self._exchange()
        self._guests.publish(clouds.encode_guests(TYPES, self._host.guests(self._age()), message.header))
        self._diagnostics.count(seconds(message.header))

    def _on_props(self, message: Message) -> None:
        self._room.objects.simulate(clouds.decode_objects(message))
        if objects := self._room.objects.corrections():
            self._props.publish(clouds.encode_objects(TYPES, objects, message.header))

    def _on_ears(self, message: Message) -> None:
        self._host.ears = clouds.decode_ears(message)

    def _on_talk(self, message: Message) -> None:
        if message.data not in list(Talk):
            raise BadMessage(f"Give one of: {', '.join(Talk)}.")
        self._audio.request(Talk(message.data))

    def _on_block(self, block: Floats | None, talk: Talk) -> None:
        self._send(self._host.speak(block, talk, self._age()))

    def _on_item(self, item: bytes | bool) -> None:
        if isinstance(item, bytes):
            self._host.receive(topics.unwrap(item), self._age())
        elif self._host.suspects_secret(item, self._age()):
            self._warn(WRONG_SECRET)

    def _warn(self, text: str) -> None:
        log.warning("%s", text)
        self._room.notify(text)

    def _send(self, messages: Iterable[bytes]) -> None:
        for message in messages:
            self._gateway.pipe.send(topics.wrap(message))

    def _exchange(self) -> None:
        self._send(self._host.send(self._age()))
        for line in self._room.chat():
            self._chat.publish(String(data=line))
        seat, names = self._room.seat, self._room.names
        if (seat, names) != self._published:
            self._published = seat, names
            self._seat.publish(UInt8(data=seat or 0))
            self._people.publish(String(data="\n".join(names)))
            log.info("In the room: %s.", ", ".join(names))
        if (voices := self._host.voices(self._audio.is_live)) != self._published_voices:
            self._published_voices = voices
            self._voices.publish(String(data=json.dumps(vars(voices), ensure_ascii=False)))
        if not (self._gateway.is_running and self._audio.is_running):
            self.finished = True  # and launch starts all of it again
