"""POSE as users start it: built with colcon, and run by `ros2 launch`."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.ros.hosts import until
from tests.support.ros.probe import Probe

NEEDS_ROS2 = pytest.mark.skipif(not shutil.which("ros2"), reason="ros2 is not on the path")
RMWS = ["rmw_fastrtps_cpp", "rmw_cyclonedds_cpp"]


def build(checkout, workspace, *options):
    """Build a copy of the checkout, and return the environment that sourcing it gives."""
    for folder in ("src", "launch"):
        shutil.copytree(checkout / folder, workspace / folder, ignore=shutil.ignore_patterns("__pycache__"))
    subprocess.run([sys.executable, "-m", "colcon", "build", *options], cwd=workspace, check=True)
    listed = subprocess.check_output(
        ["bash", "-c", "source install/setup.bash && env -0"], cwd=workspace, text=True
    )
    return dict(item.split("=", 1) for item in listed.split("\0") if item)


def launch(host, name, /, **arguments):
    given = [f"{key}:={value}" for key, value in arguments.items()]
    return host.start(["ros2", "launch", "pose_bringup", f"{name}.launch.py", *given])


def probe_beside(host, launched):
    """An ordinary node, which does what the launch's notice says and no more."""
    launched.wait_for("Network:")
    return Probe(host, sys.executable, re.findall(r"export (\w+)=(\S+)", launched.output))


def wait_for_people(messages, launched, count=10):
    first = len(messages)
    until(lambda: sum(bool(m.joint_names) for m in messages[first:]) >= count, lambda: launched.output)


def pids(launched, node):
    return [
        int(pid) for pid in re.findall(rf"\[{node}-\d+\]: process started with pid \[(\d+)", launched.output)
    ]


def end_cleanly(launched):
    before = len(launched.output)
    assert launched.interrupt() == 0, launched.output
    assert not re.search("ERROR|process has died", launched.output[before:]), launched.output
    assert "Traceback" not in launched.output, launched.output
    assert not any(Path(f"/proc/{pid}").exists() for pid in pids(launched, r"[\w.]+"))
