"""Rooms with no ROS: a world small enough to reason about, and a network that delays, loses and cuts."""

import heapq
import itertools
import random

import numpy as np

from avatar_world.props import NAMES, Props
from avatar_world.room.objects import objects_of, props_of
from avatar_world.room.postures import BONES, posture
from avatar_world.room.room import OVERHEAD, Room
from pose_core.geometry import quaternions


def standing(person, x=0.0, arms=0.0):
    turns = np.zeros((len(BONES), 3))
    turns[[BONES.index("leftUpperArm"), BONES.index("rightUpperArm")], 0] = arms, -arms
    return posture(person, np.array([x, 0.0, 1.0]), quaternions.from_vector(turns))


class ToyWorld:
    """Objects that slide to a stop. Each world has its own friction, so only the room makes them agree."""

    def __init__(self, friction=2.0):
        count, self._friction = len(NAMES), friction
        still = np.zeros((count, 3))
        places = np.column_stack([np.arange(count), still[:, :2]])
        self.props = Props(
            places, np.tile(quaternions.IDENTITY, (count, 1)), still, still.copy(), np.zeros(count, int)
        )

    def kick(self, number, velocity):
        self.props.velocities[number] = velocity
        self.props.claims[number] += 1

    def step(self, seconds):
        speeds = np.linalg.norm(self.props.velocities, axis=1, keepdims=True)
        self.props.velocities[:] *= np.clip(1 - self._friction * seconds / (speeds + 1e-9), 0, 1)
        self.props.positions[:] += self.props.velocities * seconds

    def adopt(self, objects):
        props, theirs = props_of(objects)
        rows = theirs & (props.claims >= self.props.claims)
        for name in ("positions", "rotations", "velocities", "spins", "claims"):
            getattr(self.props, name)[rows] = getattr(props, name)[rows]


class Player:
    """One host. Its clock starts when it joins, and runs at a pace of its own."""

    seal = 0
    """The bytes of `OVERHEAD` that are in its datagrams already."""

    def __init__(self, name, host, joined, people, chance):
        self.room, self.world = Room(name, host), ToyWorld(chance.uniform(1.5, 2.5))
        self.station = self.room
        """What sends and receives."""
        self.host, self._joined, self._pace = host, joined, chance.uniform(0.99, 1.01)
        self.postures = [standing(person) for person in range(people)]
        self.side, self.frozen = 0, False
        self.chat, self.sent = [], 0

    def clock(self, now):
        return (now - self._joined) * self._pace

    def frame(self, now, seconds):
        if not self.frozen:
            self.world.adopt(self.room.objects.corrections())
            self.world.step(seconds)
            self.room.objects.simulate(objects_of(self.world.props))
            self.room.show(self.postures, self.clock(now))
        datagrams = self.station.send(self.clock(now))
        self.chat += self.room.chat()
        return datagrams

    def said(self, name):
        return [line.partition(": ")[2] for line in self.chat if line.startswith(f"{name}: ")]


class Net:
    """Only players on the same `side` hear each other. Delays vary by `jitter`, so packets overtake."""

    def __init__(self, seed=0, delay=0.05, loss=0.05, rate=10, jitter=0.5):
        self.now, self.players, self.loss = 0.0, [], loss
        self._chance, self._delay, self._frame = random.Random(seed), delay, 1 / rate
        self._flying, self._order, self._jitter = [], itertools.count(), jitter
        self.tape = []
        """All that was sent."""

    def join(self, name, people=1, host=None, kind=Player, **options):
        host = self._chance.getrandbits(48) if host is None else host
        self.players.append(kind(name, host, self.now, people, self._chance, **options))
        return self.players[-1]

    def leave(self, player, crash=False):
        self.players.remove(player)
        if not crash:
            self._post(player, player.station.leave(player.clock(self.now)))

    def say(self, player, text):
        player.room.say(text, player.clock(self.now))

    def guests(self, player):
        return player.room.guests(player.clock(self.now))

    def run(self, seconds, each_frame=lambda: None):
        for _ in range(round(seconds / self._frame)):
            self.now += self._frame
            while self._flying and self._flying[0][0] <= self.now:
                *_, player, datagram = heapq.heappop(self._flying)
                player.station.receive(datagram, player.clock(self.now))
            for player in self.players:
                for datagram in player.frame(self.now, self._frame):
                    self._post(player, datagram)
            each_frame()

    def _post(self, sender, datagram):
        self.tape.append(datagram)
        for player in self.players:
            if player is not sender and player.side == sender.side:
                sender.sent += len(datagram) + OVERHEAD - sender.seal
                copies = (self._chance.random() >= self.loss) * (1 + (self._chance.random() < 0.02))
                for _ in range(copies):
                    due = self.now + self._delay * self._chance.uniform(1 - self._jitter, 1 + self._jitter)
                    heapq.heappush(self._flying, (due, next(self._order), player, datagram))


def same_objects(worlds):
    first, *others = (world.props for world in worlds)
    at_rest = not any(props.velocities.any() for props in (first, *others))
    return at_rest and all(
        np.allclose(props.positions, first.positions, atol=2e-3) and (props.claims == first.claims).all()
        for props in others
    )
