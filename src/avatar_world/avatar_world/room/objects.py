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
from avatar_world.room.packets import Packet, Thing, Things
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
        self._ours: dict[int, Thing] = {}
        self._sent: dict[int, Thing] = {}
        self._repeated = -math.inf
        self._rivals: dict[int, tuple[_Bid, float]] = {}
        """The best of the other hosts' bids for each object, and when it was heard."""
        self._adopted: dict[int, int] = {}
        """The claim that last came from another host. A higher one is our own."""
        self._news: dict[int, Thing] = {}

    def simulate(self, things: Iterable[Thing]) -> None:
        """How our world has them."""
        self._ours = {t.number: replace(t, author=t.claim > self._adopted.get(t.number, 0)) for t in things}

    def hear(self, packet: Things, now: float) -> None:
        for thing in packet.things:
            bid, rival = _bid(thing, packet), self._rival(thing.number, now)
            if rival and rival.host != bid.host and rival > bid:
                continue
            self._rivals[thing.number] = bid, now
            ours = self._ours.get(thing.number)
            if ours is None or not self._owns(ours, now):
                self._news[thing.number], self._adopted[thing.number] = thing, thing.claim

    def forget(self, host: int) -> None:
        self._rivals = {number: rival for number, rival in self._rivals.items() if rival[0].host != host}

    def greet(self) -> None:
        """Send everything next time, for somebody new."""
        self._repeated = -math.inf

    def corrections(self) -> tuple[Thing, ...]:
        """For our world, since the last call."""
        news, self._news = self._news, {}
        return tuple(news.values())

    def to_send(self, now: float) -> tuple[Thing, ...]:
        """Those that we own and that have changed; every `REPEAT`, all that we own."""
        if now - self._repeated >= REPEAT:
            self._repeated, self._sent = now, {}
        due = {n: t for n, t in self._ours.items() if self._owns(t, now) and _differ(t, self._sent.get(n))}
        self._sent |= due
        return tuple(due.values())

    def _owns(self, thing: Thing, now: float) -> bool:
        rival = self._rival(thing.number, now)
        return rival is None or _bid(thing, Packet(self._host, now)) > rival

    def _rival(self, number: int, now: float) -> _Bid | None:
        bid, heard = self._rivals.get(number, (None, -math.inf))
        return bid if now - heard < LAPSE else None


def things_of(props: Props) -> list[Thing]:
    """Converts the props to the objects of a packet, except any that has left the world."""
    things = list(map(Thing, range(len(props.claims)), props.claims.tolist(), props.states))
    things[BALL] = replace(things[BALL], goals=props.goals)
    return [thing for thing in things if thing.sound]


def props_of(things: Sequence[Thing]) -> tuple[Props, Flags]:
    """With the rows that they fill. Objects that this world does not have are left out."""
    states, claims, given = np.zeros((len(NAMES), 13)), np.zeros(len(NAMES), int), np.zeros(len(NAMES), bool)
    for thing in things:
        if thing.number < len(NAMES):
            states[thing.number], claims[thing.number], given[thing.number] = thing.state, thing.claim, True
    goals = next((thing.goals for thing in reversed(things) if thing.number == BALL), 0)
    return Props.of(states, claims, goals), given


def _bid(thing: Thing, sender: Packet) -> _Bid:
    return _Bid(thing.claim, thing.author, *sender.precedence)


def _differ(thing: Thing, sent: Thing | None) -> bool:
    if sent is None or (sent.claim, sent.goals) != (thing.claim, thing.goals):
        return True
    return bool(np.abs(sent.state - thing.state).max() > _STILL)
