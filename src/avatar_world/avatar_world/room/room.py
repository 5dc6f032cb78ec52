"""One host's side of the room's peer-to-peer protocol. No host leads, and each repeats its present state."""

import itertools
import math
from collections.abc import Sequence

from avatar_world.room import wire
from avatar_world.room.chat import ChatSender
from avatar_world.room.members import SILENCE, Member, Members
from avatar_world.room.objects import Objects
from avatar_world.room.packets import (
    MAX_HOSTS,
    MAX_PEOPLE,
    MAX_PEOPLE_OF_HOST,
    Hello,
    ObjectStates,
    Packet,
    People,
    Speech,
)
from avatar_world.room.text import plain
from avatar_world.room.token_bucket import TokenBucket
from avatar_world.room.topics import MAX_BYTES
from avatar_world.room.visit import Guest
from pose_core.pose import Pose

BUDGET = 92_000
"""Bytes a second on the wire. DDS sends each host a copy, so in a larger room poses go less often."""
OVERHEAD = 165
"""Bytes that the seal, DDS, UDP, IP and Ethernet add to each copy."""
UPKEEP = 1500
"""Bytes a second for each other host that DDS's discovery and the secure channel's greetings take."""
FIRST_GUEST = 1000
_HELLO, _URGENT_HELLO, _POSES, _IDLE_POSES = 1.0, 0.2, 1 / 40, 0.5
"""The least seconds from one to the next."""


class Room:
    """Every `now` is in seconds since this host joined. `host` is a random number that no other has."""

    def __init__(self, name: str, host: int) -> None:
        self.name = self._wanted = plain(name)
        self.seat: int | None = 0
        """None while the room is full."""
        self.objects = Objects(host)
        self._host, self._members, self._chat_sender = host, Members(), ChatSender()
        self._budget, self._refusals = TokenBucket(BUDGET, BUDGET / 20), TokenBucket(1.0, 2)
        self._share_of_objects = TokenBucket(BUDGET / 3, BUDGET / 20)
        """Every host simulates them, so they need news less often than people do."""
        self._share_of_speech = TokenBucket(BUDGET / 2, BUDGET / 20)
        """Speech cannot slow down. What it needs beyond this share is on top of the budget."""
        self._ids = itertools.count(FIRST_GUEST)
        self._chat: list[str] = []
        self._postures: tuple[Pose, ...] = ()
        self._shown_at = self._posed_at = self._greeted_at = -math.inf
        self._moved = self._urgent = False

    @property
    def names(self) -> list[str]:
        """Of every host, this one too, by seat."""
        by_seat = [(m.hello.seat, m.hello.name) for m in self._members.present.values()]
        return [name for _, name in sorted(by_seat + ([] if self.seat is None else [(self.seat, self.name)]))]

    def show(self, postures: Sequence[Pose], now: float) -> None:
        """Our people. Call it for every frame of the world, which is how the room knows that it runs."""
        self._postures, self._shown_at = tuple(postures[:MAX_PEOPLE_OF_HOST]), now
        self._moved = self._moved or bool(postures)

    def say(self, text: str, now: float) -> None:
        if not (line := plain(text[:MAX_BYTES])):
            return
        if not (refusal := "the room is full" if self.seat is None else self._chat_sender.say(line, now)):
            self._chat.append(f"{self.name}: {line}")
        elif self._refusals.take(now):
            self.notify(f"Not sent: {refusal}")

    def notify(self, text: str) -> None:
        """A notice for this host alone."""
        self._chat.append(f"* {text}")

    def guests(self, now: float) -> tuple[Guest, ...]:
        """Their postures. If there are too many, each host's first person comes before anybody's second."""
        members = sorted(self._members.present.values(), key=lambda member: member.hello.seat)
        ranks = itertools.zip_longest(*(member.guests(now) for member in members))
        return tuple(guest for rank in ranks for guest in rank if guest)[: MAX_PEOPLE - len(self._postures)]

    def chat(self) -> tuple[str, ...]:
        """The lines to show since the last call. The room's own notices begin with `* `."""
        lines, self._chat = self._chat, []
        return tuple(lines)

    def receive(self, data: bytes, now: float) -> tuple[str, Speech] | None:
        """Returns any speech, with its host's name. A malformed packet only raises `BadMessage`."""
        packet = wire.decode(data)
        member = self._members.present.get(packet.host)
        if isinstance(packet, Speech):
            return (member.hello.name, packet) if member and member.announced else None
        if not member and isinstance(packet, Hello) and (member := self._members.admit(packet, now)):
            self._urgent = True
            self.objects.greet()
        if member is None or not (gap := member.gap(packet)):
            return None
        member.received_at = now
        if isinstance(packet, Hello):
            self._on_hello(member, packet, now)
        elif isinstance(packet, People):
            member.move(packet, gap, now, self._ids)
        elif isinstance(packet, ObjectStates):
            self.objects.receive(packet, now)
        return None

    def send(self, now: float) -> list[bytes]:
        """What is due, for every other host. Call it at least ten times a second."""
        self._update_members(now)
        if self.seat is None:  # the others took it for a member until it saw that the room was full
            goodbye, self._urgent = [self.leave(now)] * self._urgent, False
            return goodbye
        spare = bool(self._members.present) and self._budget.allows(now)
        packets = [*self._hellos(self.seat, spare, now), *(self._states(now) if spare else ())]
        datagrams = [wire.encode(packet) for packet in packets]
        for data in datagrams:
            self._budget.spend(now, self._cost(data))
            self._share_of_objects.spend(now, self._cost(data) if data.startswith(wire.OBJECTS) else 0)
        return datagrams

    def speak(self, first: int, frames: tuple[bytes, ...], now: float) -> list[bytes]:
        """The packet for these frames of speech, which is due at once."""
        if self.seat is None or not (frames and self._members.present):
            return []
        data = wire.encode(Speech(self._host, now, first, frames))
        if self._share_of_speech.allows(now):
            self._share_of_speech.spend(now, self._cost(data))
            self._budget.spend(now, self._cost(data))
        return [data]

    def leave(self, now: float) -> bytes:
        """If it is lost, the others notice the silence."""
        return wire.encode(Hello(self._host, now + 0.01, self.name, self.seat or 0, leaving=True))

    def _cost(self, data: bytes) -> int:
        return len(self._members.present) * (len(data) + OVERHEAD)

    def _on_hello(self, member: Member, hello: Hello, now: float) -> None:
        member.hello = hello
        # A newcomer whose name is taken is about to change it, and nobody should speak as somebody else.
        if not member.announced and [name.casefold() for name in self.names].count(hello.name.casefold()) < 2:
            member.announced = True
            self.notify(f"{hello.name} joined")
        if member.announced:
            self._chat += [f"{hello.name}: {line}" for line in member.chat.receive(hello, now)]
            self._urgent = self._urgent or bool(hello.lines)

    def _update_members(self, now: float) -> None:
        for member in self._members.departures(now):
            self.objects.forget(member.hello.host)
            if member.announced:
                self.notify(f"{member.hello.name} left")
        self._budget.rate = BUDGET - UPKEEP * len(self._members.present)
        seat, name = self._members.place(Packet(self._host, now), self.seat, self.name, self._wanted)
        if name != self.name:
            self.notify(f"{self.name} is taken, so you are {name}")
        if seat is None and self.seat is not None:
            self.notify(f"The room has its {MAX_HOSTS} hosts. You watch until one leaves")
        self._urgent = self._urgent or (seat, name) != (self.seat, self.name)
        self.seat, self.name = seat, name

    def _hellos(self, seat: int, spare: bool, now: float) -> list[Hello]:
        members = self._members.present
        owed = self._chat_sender.owed((m.hello.heard.get(self._host, 0) for m in members.values()), now)
        if now - self._greeted_at < (_URGENT_HELLO if spare and (self._urgent or owed) else _HELLO):
            return []
        self._greeted_at, self._urgent = now, False
        heard = {host: member.chat.awaited for host, member in members.items() if member.chat.awaited}
        lines = self._chat_sender.repeat(owed) if owed and spare else {}
        return [Hello(self._host, now, self.name, seat, False, heard, self._chat_sender.oldest(now), lines)]

    def _states(self, now: float) -> list[People | ObjectStates]:
        """None once our world has stopped, so that another host takes over the objects."""
        if now - self._shown_at > SILENCE or now - self._posed_at < _POSES:
            return []
        objects = self.objects.to_send(now) if self._share_of_objects.allows(now) else ()
        if not (objects or self._moved or now - self._posed_at >= _IDLE_POSES):
            return []
        self._posed_at, self._moved = now, False
        people = People(self._host, now, self._postures)
        return [people, ObjectStates(self._host, now, objects)] if objects else [people]
