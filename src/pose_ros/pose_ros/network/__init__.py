"""DDS profiles for closed and open nodes: the user's own, with only its way to the network changed."""

from enum import Enum, auto

LOOPBACK = "127.0.0.1"
MAX_PROCESSES = 100
"""How many ROS processes on one host are found without multicast."""
DOOR_PORTS = range(230, 250)
"""Counted from the domain's first port. A door has ports of its own, so that a host calls only a few on each
peer, and a firewall can pass a room and nothing else."""


class Reach(Enum):
    CLOSED = auto()
    OPEN = auto()
    DOOR = auto()
    """Of a room."""
