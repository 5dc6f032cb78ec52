"""The only part of a room that other hosts can reach: a process that carries three topics' bytes.

DDS opens a whole process to the network or none of it. So the room node stays on loopback, with its local
topics and its parameters, and talks to this child through a pipe.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, Pipe

from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy

from avatar_world.room.topics import MAX_BYTES, TOPICS
from pose_core.errors import PoseError
from pose_ros.network.environment import Network
from pose_ros.nodes.process import run
from pose_ros.nodes.stage_node import StageNode
from pose_ros.nodes.types import message_class
from pose_ros.settings import BAD_INPUT

_LOSSY = QoSProfile(depth=64, reliability=ReliabilityPolicy.BEST_EFFORT)
"""The protocol repeats what matters, so no slow host can hold up a sender or make it send more."""
_AT_ONCE = 200


class RoomGateway:
    """The room node's end. The child ends when the pipe closes, even if the room node is killed."""

    def __init__(self, namespace: str, peers: Sequence[str]) -> None:
        environment = os.environ | Network(os.environ).door(peers)
        self._pipe, theirs = Pipe()
        with theirs:
            module = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
            self._child = subprocess.Popen(
                [*module, "--ros-args", "-r", f"__ns:={namespace}"],
                env=environment,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # so that it outlives Ctrl-C, to say goodbye
            )
        try:
            self._pipe.recv()
        except EOFError:
            if self._child.wait() == BAD_INPUT:
                raise PoseError("The room cannot be opened; the line above says why.") from None
            raise

    @property
    def is_open(self) -> bool:
        return self._child.poll() is None

    def send(self, datagram: tuple[str, bytes]) -> None:
        with suppress(OSError):
            self._pipe.send(datagram)

    def arrivals(self) -> Iterator[tuple[str, bytes]]:
        """Only so many, so that a flood cannot keep the node from its other work."""
        with suppress(EOFError, OSError):
            for _ in range(_AT_ONCE):
                if not self._pipe.poll():
                    return
                yield self._pipe.recv()

    def close(self) -> None:
        self._pipe.close()
        self._child.wait()


class RoomGatewayNode(StageNode):
    """It has no service, no parameter that can be read or set, no log topic and no diagnostics."""

    def __init__(self) -> None:
        super().__init__(
            f"door_{os.urandom(4).hex()}",
            enable_rosout=False,
            start_parameter_services=False,
            parameter_overrides=[Parameter("start_type_description_service", value=False)],
        )
        for publisher in list(self.publishers):  # rclpy always offers /parameter_events
            self.destroy_publisher(publisher)
        self._pipe = Connection(int(sys.argv[1]))
        self._outlets = {topic: self.create_publisher(kind, topic, _LOSSY) for topic, kind in TOPICS.items()}
        for topic, kind in TOPICS.items():
            self.create_subscription(
                message_class(kind), topic, partial(self._let_in, topic), _LOSSY, raw=True
            )
        with suppress(OSError):
            self._pipe.send("ready")
        threading.Thread(target=self._let_out, daemon=True).start()

    def _let_in(self, topic: str, data: bytes) -> None:
        with suppress(OSError):
            self._pipe.send((topic, data[: MAX_BYTES + 1]))  # enough for the room to see that it is too large

    def _let_out(self) -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    topic, data = self._pipe.recv()
                    self._outlets[topic].publish(data)
        finally:
            self.finished = True
            signal.alarm(3)  # Cyclone never finishes closing once its network is gone


if __name__ == "__main__":
    sys.exit(run("__main__:RoomGatewayNode"))
