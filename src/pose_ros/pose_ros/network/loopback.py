"""Binds a closed node's sockets to the loopback device (SO_BINDTODEVICE), which no DDS profile can do.

Cyclone listens on every interface, whichever it is told to use. Fast DDS listens for multicast, and Linux
hands it the network's once any program on the host has joined DDS's group.
"""

import os
import socket
from contextlib import suppress
from functools import cache
from pathlib import Path

CLOSED = "POSE_CLOSED"
"""The variable by which launch tells a node that it is closed."""


def can_bind_to_loopback() -> bool:
    """Linux lets any user do it, from 5.7 on."""
    with socket.socket(type=socket.SOCK_DGRAM) as trial:
        return _bind_to_loopback(trial)


@cache
def bind_to_loopback_if_closed() -> None:
    """Call it once DDS has opened its sockets, and before a stage opens any of its own.

    Only the first call acts, since the nodes of a container share DDS's sockets, and may have opened others.
    """
    if not (os.environ.get(CLOSED) and can_bind_to_loopback()):
        return
    for descriptor in list(Path("/proc/self/fd").iterdir()):
        with suppress(OSError):  # it is no socket
            found = socket.socket(fileno=int(descriptor.name))
            if found.type == socket.SOCK_DGRAM and found.family != socket.AF_UNIX:
                _bind_to_loopback(found)
            found.detach()


def _bind_to_loopback(udp: socket.socket) -> bool:
    with suppress(AttributeError, OSError):
        udp.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
        return True
    return False
