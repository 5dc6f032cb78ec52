import os
import sys
from contextlib import nullcontext
from importlib.util import find_spec

import pytest

from pose_estimation.detection.mediapipe.models import IN_WHEEL, load_model
from tests.support.desktop import desktop  # noqa: F401
from tests.support.ros.fork_server import ForkServer
from tests.support.ros.graph import Ros
from tests.support.ros.hosts import AS_ROOT, Host
from tests.support.ros.workspace import build


@pytest.fixture(scope="session")
def ros_python(pytestconfig):
    """This Python where ROS is sourced, and otherwise the one that tools/ros-wheels.sh makes."""
    wheels = pytestconfig.rootpath / ".venv-ros/venv/bin/python"
    if not (find_spec("rclpy") or wheels.exists()):
        pytest.skip("no rclpy: source ROS 2, or run tools/ros-wheels.sh")
    return sys.executable if find_spec("rclpy") else wheels


@pytest.fixture(scope="session")
def ros_environment(ros_python, pytestconfig):
    """One in which nodes run from the checkout. Those of the wheels' Python start as forks."""
    packages = [str(file.parent) for file in pytestconfig.rootpath.glob("src/*/package.xml")]
    path = os.pathsep.join([*packages, os.environ.get("PYTHONPATH", "")]).rstrip(os.pathsep)
    environment = os.environ | {"PYTHONPATH": path}
    with ForkServer(ros_python, environment) if AS_ROOT and ros_python != sys.executable else nullcontext():
        yield environment


@pytest.fixture(scope="module")
def ros(ros_python, ros_environment, tmp_path_factory):
    """A host that a file's tests share."""
    with Host(tmp_path_factory.mktemp("host"), ros_environment) as host:
        yield Ros(host, ros_python)


@pytest.fixture(scope="session")
def models():
    """A test's host reaches no network, so they are fetched beforehand."""
    for name in IN_WHEEL:
        load_model(name)


@pytest.fixture(scope="session")
def sourced(pytestconfig, tmp_path_factory, models):
    return build(pytestconfig.rootpath, tmp_path_factory.mktemp("workspace"))


@pytest.fixture
def host(sourced, tmp_path):
    """One for each test, on which the built workspace is sourced."""
    with Host(tmp_path, sourced) as host:
        yield host


@pytest.fixture
def videos(shared):
    data = shared / "data/pose2sim-single"
    return data / "videos/cam01.mp4", data / "videos/cam04.mp4", data / "rig.toml"
