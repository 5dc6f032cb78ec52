"""Who can reach a process: the user's own DDS profile, with only the way to the network changed."""

from enum import Enum, auto

LOOPBACK = "127.0.0.1"
MAX_PROCESSES = 100
"""How many ROS processes on one host are found without multicast."""
ROOM_PORTS = range(230, 250)
"""Counted from the domain's first port. A room has ports of its own, so that a host calls only a few on each
peer, and a firewall can pass a room and nothing else."""


class Reach(Enum):
    CLOSED = auto()
    """This host alone. Every node of a launch has this."""
    EXPOSED = auto()
    """Other hosts, and none of the closed nodes. The gateway's child has this."""
    ROOM = auto()
    """The other hosts of a room, on its ports."""
