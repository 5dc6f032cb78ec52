"""The other hosts in the room, and the seat and the name that they leave for us."""

import itertools
import math
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

from avatar_world.room.chat import ChatReceiver
from avatar_world.room.packets import MAX_HOSTS, Hello, Packet, People
from avatar_world.room.postures import PoseInterpolator
from avatar_world.room.text import MAX_NAME
from avatar_world.room.token_bucket import TokenBucket
from avatar_world.room.visit import Guest

SILENCE = 5.0
"""Seconds with no packet, after which a host has left; and with no pose, after which its people have."""
_REMEMBERED = 256


@dataclass
class Member:
    hello: Hello
    """Its newest."""
    received_at: float = 0.0
    chat: ChatReceiver = field(default_factory=ChatReceiver)
    announced: bool = False
    """Whether the chat has said that it joined."""
    _stamps: dict[type[Packet], float] = field(default_factory=dict)
    _people: dict[int, tuple[int, PoseInterpolator]] = field(default_factory=dict)
    """By its own ids: ours for that person, and their motion."""
    _posed_at: float = -math.inf

    def gap(self, packet: Packet) -> float:
        """Seconds by which it is newer than the last of its kind. A late or doubled one has none."""
        last = self._stamps.get(type(packet), -math.inf)
        self._stamps[type(packet)] = max(last, packet.stamp)
        return max(0.0, packet.stamp - last)

    def move(self, packet: People, gap: float, now: float, ids: Iterator[int]) -> None:
        known, self._people, self._posed_at = self._people, {}, now
        for posture in packet.postures:
            person, motion = known.get(posture.person) or (next(ids), PoseInterpolator(posture, now))
            motion.set_target(posture, now, gap)
            self._people[posture.person] = person, motion

    def guests(self, now: float) -> list[Guest]:
        """Whoever shares a host's cameras with Ada is `Ada +1`."""
        people = self._people.values() if now - self._posed_at < SILENCE else ()
        return [
            Guest(self.hello.name + f" +{rank}" * bool(rank), replace(motion.at(now), person=person))
            for rank, (person, motion) in enumerate(people)
        ]


class Members:
    def __init__(self) -> None:
        self.present: dict[int, Member] = {}
        self._gone: deque[Member] = deque(maxlen=_REMEMBERED)
        """So that one who comes back repeats no chat, and a late packet brings back nobody who has left."""
        self._arrivals = TokenBucket(1.0, 2 * MAX_HOSTS)

    def admit(self, hello: Hello, now: float) -> Member | None:
        """Somebody who is not present, if there is space. That is one more than fits, to see a full room."""
        member = next((gone for gone in self._gone if gone.hello.host == hello.host), None)
        if hello.leaving or (member and hello.stamp <= member.hello.stamp):
            return None
        if len(self.present) >= MAX_HOSTS or not self._arrivals.take(now):
            return None
        if member:
            self._gone.remove(member)
        member = self.present[hello.host] = member or Member(hello)
        member.received_at, member.announced = now, False
        return member

    def departures(self, now: float) -> list[Member]:
        left = [m for m in self.present.values() if m.hello.leaving or now - m.received_at > SILENCE]
        self._gone.extend(self.present.pop(member.hello.host) for member in left)
        return left

    def place(self, us: Packet, seat: int | None, name: str, wanted: str) -> tuple[int | None, str]:
        """Our seat, or None in a full room, and our name. Each stays unless a host before us has it too."""
        others = [member.hello for member in self.present.values()]
        before = [hello for hello in others if hello.precedence > us.precedence]
        if seat is None or any(hello.seat == seat for hello in before):
            seat = min(set(range(MAX_HOSTS)) - {hello.seat for hello in others}, default=None)
        if any(hello.name.casefold() == name.casefold() for hello in before):
            name = _unlike(wanted, {hello.name.casefold() for hello in others})
        return seat, name


def _unlike(name: str, taken: Collection[str]) -> str:
    """Ada 2, Ada 3, ..."""
    numbered = (f"{name[: MAX_NAME - 3].rstrip()} {number}" for number in itertools.count(2))
    return next(candidate for candidate in numbered if candidate.casefold() not in taken)
