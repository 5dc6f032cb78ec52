"""The four kinds of packet that hosts exchange. Any of them may be lost, late, out of order or doubled."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pose_core.arrays import Floats
from pose_core.pose import Pose

MAX_HOSTS = 16
MAX_PEOPLE = 16
MAX_PEOPLE_OF_HOST = 8
MAX_OBJECTS = 32
MAX_LINES = 4
"""Of chat, in one packet."""

REACH = 100.0
"""Metres from the middle, and metres a second, beyond which a state is malformed."""
MAX_SPIN = 1000.0
MAX_COUNT = 2**31

SETTLED_AFTER = 8.0
"""Seconds. When two hosts want the same seat, name or object, a newcomer gives way to a settled one."""


@dataclass(frozen=True, eq=False)
class Packet:
    host: int
    """A random number, which is new each time that a host joins."""
    stamp: float
    """Seconds since that host joined, so that no two clocks have to agree."""

    @property
    def precedence(self) -> tuple[bool, int]:
        return self.stamp > SETTLED_AFTER, self.host


@dataclass(frozen=True, eq=False)
class Hello(Packet):
    """Who is there, and the chat that they sent and received. Each host numbers its lines of chat from 0."""

    name: str
    seat: int
    leaving: bool = False
    heard: Mapping[int, int] = field(default_factory=dict)
    """Acknowledgements: for each host that has chatted, the next line that this one waits for."""
    oldest: int = 0
    """The number of the oldest line that it can still retransmit."""
    lines: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class People(Packet):
    postures: tuple[Pose, ...]


@dataclass(frozen=True, eq=False)
class Speech(Packet):
    first: int
    """The number of its first frame. Each host numbers the frames that it sends from 0."""
    frames: tuple[bytes, ...]


@dataclass(frozen=True, eq=False)
class ObjectState:
    """One object's state."""

    number: int
    """Its row in `Props`."""
    claim: int
    state: Floats
    """(13,) position, rotation, velocity and spin, as in `Props`."""
    author: bool = False
    """Whether the sender made the claim itself."""
    goals: int = 0
    """Scored with it so far."""

    @property
    def is_valid(self) -> bool:
        sizes = np.abs(self.state)
        within = sizes[:10].max() <= REACH and sizes[10:].max() <= MAX_SPIN
        turns = abs(self.state[3:7] @ self.state[3:7] - 1) < 0.01
        counts = 0 <= self.claim < MAX_COUNT and 0 <= self.goals < MAX_COUNT
        return bool(within and turns) and counts and 0 <= self.number < MAX_OBJECTS


@dataclass(frozen=True, eq=False)
class ObjectStates(Packet):
    objects: tuple[ObjectState, ...]
