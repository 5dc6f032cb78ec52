"""A child process on the network, for a node that stays on loopback.

DDS opens a whole process to the network or none of it. So a node keeps its topics, services and parameters
to itself, and talks through a pipe to a child that has none but those that it is meant to carry.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from rclpy.parameter import Parameter

from pose_core.errors import PoseError
from pose_ros.nodes.stage_node import StageNode
from pose_ros.settings import BAD_INPUT


class Pipe:
    """One end. What is sent after the other end has gone is lost without an error."""

    def __init__(self, end: socket.socket) -> None:
        self._socket, self._connection = end, Connection(os.dup(end.fileno()))

    def send(self, item: object) -> None:
        with suppress(OSError):
            self._connection.send(item)

    def items(self, wait: bool = True) -> Iterator[Any]:
        """All until the pipe closes, or without `wait` those that have already arrived."""
        with suppress(EOFError, OSError):
            while wait or self._connection.poll():
                yield self._connection.recv()

    def close(self) -> None:
        """It wakes the threads that wait at either end."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)


class ExposedProcess:
    """Runs a module's `ExposedNode`. That ends when the pipe closes, even if this process is killed."""

    def __init__(self, module: str, namespace: str, variables: Mapping[str, str]) -> None:
        self.node_name = f"gateway_{os.urandom(4).hex()}"
        ours, theirs = socket.socketpair()
        with theirs:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(theirs.fileno()), self.node_name, namespace],
                env={**os.environ, **variables},
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # so that it outlives Ctrl-C, to carry the last messages
            )
        self.pipe = Pipe(ours)
        if next(self.pipe.items(), None) is None and self._child.wait() == BAD_INPUT:
            raise PoseError("The network cannot be reached; the line above says why.")

    @property
    def is_running(self) -> bool:
        return self._child.poll() is None

    def close(self) -> None:
        self.pipe.close()
        self._child.wait()


class BareNode(StageNode):
    """It has no service, no parameter that can be read or set, no log topic and no diagnostics."""

    def __init__(self, name: str, namespace: str) -> None:
        super().__init__(
            name,
            namespace=namespace,
            enable_rosout=False,
            start_parameter_services=False,
            parameter_overrides=[Parameter("start_type_description_service", value=False)],
        )
        for publisher in list(self.publishers):  # rclpy always has /parameter_events
            self.destroy_publisher(publisher)


class ExposedNode(BareNode):
    """The node of an `ExposedProcess`."""

    def __init__(self) -> None:
        descriptor, name, namespace = sys.argv[1:]
        super().__init__(name, namespace)
        self.pipe = Pipe(socket.socket(fileno=int(descriptor)))
        self.pipe.send("started")
        self.resources.callback(signal.alarm, 3)  # Cyclone never finishes closing once its network is gone


def read_in_thread(node: StageNode, pipe: Pipe, callback: Callable[[Any], None]) -> None:
    """Call back with each item. The node ends when the pipe closes, and closes the pipe when it ends."""

    def read() -> None:
        try:
            for item in pipe.items():
                callback(item)
        finally:
            node.finished = True

    thread = threading.Thread(target=read, daemon=True)
    thread.start()
    node.resources.callback(thread.join)
    node.resources.callback(pipe.close)
