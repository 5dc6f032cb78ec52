"""Distributed ownership: which host decides each object's state.

Every host simulates every object, and bids for each with the claim that its world has. The highest bidder
sends the object's state, and the others correct theirs by it. A bid lapses unless it is repeated. So no hand-
over has to be agreed, and one rule serves a kick, a late joiner, a crash and a split that heals.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from avatar_world.layout import BALL
from avatar_world.props import NAMES, Props
from avatar_world.room.packets import ObjectState, ObjectStates, Packet
from pose_core.arrays import Flags

REPEAT = 1.0
LAPSE = 3.5
"""Seconds."""
_STILL = 1e-3


class _Bid(NamedTuple):
    claim: int
    author: bool
    settled: bool
    host: int


class Objects:
    def __init__(self, host: int) -> None:
        self._host = host
        self._ours: dict[int, ObjectState] = {}
        self._sent: dict[int, ObjectState] = {}
        self._repeated = -math.inf
        self._rivals: dict[int, tuple[_Bid, float]] = {}
        """The best of the other hosts' bids for each object, and when it was received."""
        self._adopted: dict[int, int] = {}
        """The claim that last came from another host. A higher one is our own."""
        self._news: dict[int, ObjectState] = {}

    def simulate(self, objects: Iterable[ObjectState]) -> None:
        """How our world has them."""
        self._ours = {t.number: replace(t, author=t.claim > self._adopted.get(t.number, 0)) for t in objects}

    def receive(self, packet: ObjectStates, now: float) -> None:
        for item in packet.objects:
            bid, rival = _bid(item, packet), self._rival(item.number, now)
            if rival and rival.host != bid.host and rival > bid:
                continue
            self._rivals[item.number] = bid, now
            ours = self._ours.get(item.number)
            if ours is None or not self._owns(ours, now):
                self._news[item.number], self._adopted[item.number] = item, item.claim

    def forget(self, host: int) -> None:
        self._rivals = {number: rival for number, rival in self._rivals.items() if rival[0].host != host}

    def greet(self) -> None:
        """Send everything next time, for somebody new."""
        self._repeated = -math.inf

    def corrections(self) -> tuple[ObjectState, ...]:
        """For our world, since the last call."""
        news, self._news = self._news, {}
        return tuple(news.values())

    def to_send(self, now: float) -> tuple[ObjectState, ...]:
        """Those that we own and that have changed; every `REPEAT`, all that we own."""
        if now - self._repeated >= REPEAT:
            self._repeated, self._sent = now, {}
        due = {n: t for n, t in self._ours.items() if self._owns(t, now) and _differ(t, self._sent.get(n))}
        self._sent |= due
        return tuple(due.values())

    def _owns(self, item: ObjectState, now: float) -> bool:
        rival = self._rival(item.number, now)
        return rival is None or _bid(item, Packet(self._host, now)) > rival

    def _rival(self, number: int, now: float) -> _Bid | None:
        bid, received = self._rivals.get(number, (None, -math.inf))
        return bid if now - received < LAPSE else None


def objects_of(props: Props) -> list[ObjectState]:
    """Converts the props to the objects of a packet, except any that has left the world."""
    objects = list(map(ObjectState, range(len(props.claims)), props.claims.tolist(), props.states))
    objects[BALL] = replace(objects[BALL], goals=props.goals)
    return [item for item in objects if item.is_valid]


def props_of(objects: Sequence[ObjectState]) -> tuple[Props, Flags]:
    """With the rows that they fill. Objects that this world does not have are left out."""
    states, claims, given = np.zeros((len(NAMES), 13)), np.zeros(len(NAMES), int), np.zeros(len(NAMES), bool)
    for item in objects:
        if item.number < len(NAMES):
            states[item.number], claims[item.number], given[item.number] = item.state, item.claim, True
    goals = next((item.goals for item in reversed(objects) if item.number == BALL), 0)
    return Props.of(states, claims, goals), given


def _bid(item: ObjectState, sender: Packet) -> _Bid:
    return _Bid(item.claim, item.author, *sender.precedence)


def _differ(item: ObjectState, sent: ObjectState | None) -> bool:
    if sent is None or (sent.claim, sent.goals) != (item.claim, item.goals):
        return True
    return bool(np.abs(sent.state - item.state).max() > _STILL)
