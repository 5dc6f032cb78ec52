"""A running `ros2 launch`, seen from outside: its processes, and what arrives on one topic."""

import os
import re
import shutil
import signal
import struct
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from threading import Thread
from typing import Any

from bench.feed import Feed, Heard
from bench.harness import skip

_INSIDE = "POSE_BENCH_ISOLATED"
_ISOLATE = 'ip link set lo up && mount -t tmpfs tmpfs /dev/shm && exec "$@"'
_EMPTY = 200
"""Bytes that a message of poses with nobody in it stays under."""
POSES = "sensor_msgs/msg/MultiDOFJointState", "avatar/pose"


def isolate() -> None:
    """Start this program again on two cores, in a network namespace of its own, since DDS multicasts."""
    if not shutil.which("ros2"):
        skip("it needs ROS 2, and the workspace built and sourced (docs/ros.md)")
    if _INSIDE not in os.environ:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
        unshare = ["unshare", "--net", "--mount", *["--map-root-user"] * bool(os.geteuid())]
        command = [*unshare, "sh", "-c", _ISOLATE, "sh", *sys.orig_argv]
        os.execvpe(command[0], command, os.environ | {_INSIDE: "1"})


def launch(name: str, *arguments: str) -> list[str]:
    return ["ros2", "launch", "pose_bringup", f"{name}.launch.py", *arguments]


def cameras(urls: Sequence[str], rig: Path | None) -> list[str]:
    """The launch arguments for several of `webcams`."""
    more = [f"more_sources:={','.join(urls[2:])}"] if urls[2:] else []
    names = ",".join(url.rpartition("/")[2] for url in urls)
    return [
        f"source1:={urls[0]}",
        f"source2:={urls[1]}",
        *more,
        f"cameras:={names}",
        *[f"rig:={rig}"] * bool(rig),
    ]


class Graph(Feed):
    def __init__(self, command: Sequence[str], folder: Path, topic: tuple[str, str] = POSES) -> None:
        """`topic` is a type that starts with a header, and a name."""
        import rclpy
        from rosidl_runtime_py.utilities import get_message

        self._empty = _EMPTY if topic == POSES else 0
        rclpy.init(context=(context := rclpy.Context()))
        self.node = rclpy.create_node("bench", context=context, start_parameter_services=False)
        self.node.create_subscription(get_message(topic[0]), topic[1], self._hear, 100, raw=True)
        self._executor = rclpy.executors.SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        super().__init__()
        self._log = folder / "launch.log"
        with self._log.open("w") as log:
            self._launch = subprocess.Popen(
                ["env", "--default-signal", *command],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._spinner = Thread(target=self._executor.spin, daemon=True)
        self._spinner.start()

    @property
    def launcher(self) -> int:
        return self._launch.pid

    def nodes(self) -> dict[str, int]:
        """Each node's present process."""
        started = re.findall(r"\[([\w.]+)-\d+\]: process started with pid \[(\d+)", self.log())
        return {name: int(pid) for name, pid in started}

    def processes(self) -> Iterable[int]:
        return self.nodes().values() or [self.launcher]

    def log(self) -> str:
        return self._log.read_text()

    def close(self) -> None:
        self._launch.send_signal(signal.SIGINT)
        self._launch.wait()
        self._executor.shutdown()
        self._spinner.join()
        self.node.destroy_node()
        self.node.context.shutdown()

    def _hear(self, data: bytes, info: dict[str, Any]) -> None:
        if len(data) > self._empty:
            now = info["received_timestamp"] / 1e9 or time.time()  # this process may be slow to take it
            sec, nanosec = struct.unpack_from("<iI", data, 4)
            self.heard.append(Heard(now, sec + nanosec / 1e9))
