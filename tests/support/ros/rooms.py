"""The real room node on a host, beside a probe that stands in for the closed nodes and runs a toy world."""

import math
import time

from avatar_world.room import clouds
from avatar_world.room.invitation import encode
from avatar_world.room.objects import objects_of
from pose_bringup.world import WORLD
from pose_ros.codecs.messages import header
from tests.support.ros.graph import CLOUD, TEXT
from tests.support.ros.probe import TYPES
from tests.support.world.rooms import ToyWorld, standing
from tests.support.world.voices import SECRET


def start_room(ros, secret=SECRET, **arguments):
    """It touches no sound device."""
    (invitation := ros.host.folder / "invitation.txt").write_text(encode("test", secret))
    usual = {"room": "test", "invitation": invitation, "microphone": "none", "speakers": "none"}
    graph = ros.graph(WORLD, **usual | arguments)
    return graph, ros.start(graph, {"room"})["room"]


class Seat:
    def __init__(self, ros, name, friction=2.0, people=1, **arguments):
        self.graph, self.process = start_room(ros, name=name, **arguments)
        self.probe, self.world, self.people = ros.probe(self.graph), ToyWorld(friction), people
        self._outlets, self._stepped = [], time.monotonic()

    def connect(self):
        """Apart from the start, so that all hosts can start at once."""
        self._guests, self._news = (
            self.probe.listen(CLOUD, "/room/poses"),
            self.probe.listen(CLOUD, "/room/props"),
        )
        self._chat = self.probe.listen(TEXT, "/room/chat")
        self._names = self.probe.listen(TEXT, "/room/people", "latched")
        self.process.wait_for("In the room")
        self._outlets = [self.probe.offer(CLOUD, topic) for topic in ("/world/poses", "/world/props")]
        self._say = self.probe.offer(TEXT, "/room/say")
        self._talk = self.probe.offer(TEXT, "/room/talk")

    def frame(self):
        self.process.check_running()
        while self._news:
            self.world.adopt(clouds.decode_objects(self._news.pop(0)))
        now = time.monotonic()
        self.world.step(min(now - self._stepped, 0.2))
        self._stepped, stamp = now, header(TYPES, time.time(), "world")
        postures = [standing(person, arms=math.sin(now)) for person in range(self.people)]
        self._outlets[0](clouds.encode_postures(TYPES, postures, stamp))
        self._outlets[1](clouds.encode_objects(TYPES, objects_of(self.world.props), stamp))

    def say(self, text):
        self._say(TYPES[TEXT](text))

    def talk(self, how="held"):
        self._talk(TYPES[TEXT](how))

    @property
    def guests(self):
        return {guest.name for message in self._guests[-1:] for guest in clouds.decode_guests(message)}

    @property
    def mouths(self):
        """The `jawOpen` of each guest who has a face, as those who speak do."""
        guests = (guest for message in self._guests[-1:] for guest in clouds.decode_guests(message))
        return {guest.name: guest.pose.face["jawOpen"] for guest in guests if guest.pose.face}

    @property
    def names(self):
        return self._names[-1].data.split("\n") if self._names else []

    @property
    def chat(self):
        return [message.data for message in self._chat]
