"""robot.launch.py's graph, and the robot node under real rclpy."""

import time
from pathlib import Path

import numpy as np
import pytest

from pose_bringup.robots import ROBOT
from pose_core.errors import PoseError
from pose_core.pose import Poses
from pose_ros.codecs.joints import JOINT_STATE, TRAJECTORY, encode_joints
from pose_ros.codecs.messages import header
from pose_ros.codecs.poses import encode_poses
from robot_teleop.command import MIN_DURATION
from robot_teleop.description.maps import read_map
from tests.support.robot.robots import make_robot, with_hand
from tests.support.ros.docs import check_documented
from tests.support.ros.graph import POSES, nanoseconds, stop_cleanly
from tests.support.ros.hosts import until
from tests.support.ros.probe import TYPES

JOY, STRING, BOOL = "sensor_msgs/msg/Joy", "std_msgs/msg/String", "std_msgs/msg/Bool"


def robot_of(nodes):
    return next(node for node in nodes if node.name == "robot")


def is_at_rest(path):
    """Whether it is a hold with no step left to play and nothing left to brake."""
    return (
        path.points[-1].time_from_start.nanosec == MIN_DURATION * 1e9 and not path.points[0].velocities.any()
    )


@pytest.fixture
def graph(tmp_path):
    return lambda **given: ROBOT.graph(given, {"ROS_HOME": str(tmp_path)})


@pytest.mark.parametrize(
    "given, cameras, hands",
    [
        ({}, ["virtual_camera"] * 2, True),
        ({"source": "0", "hands": "false"}, ["camera"], False),
        ({"robot": "xarm7"}, ["camera"], False),
        ({"robot": "shadow", "source1": "0"}, ["camera"] * 2, True),
        ({"source": "none"}, [], False),
    ],
)
def test_the_launch_picks_its_cameras_and_tracks_fingers_for_a_robot_with_any(graph, given, cameras, hands):
    nodes = graph(**given).nodes
    assert [node.executable for node in nodes if node.sends_images] == cameras
    assert any(node.parameters.get("hands") for node in nodes) == hands
    assert not {"stale_after", "max_delay"} & robot_of(nodes).parameters.keys()


@pytest.mark.parametrize("names, is_open", [("", False), ("all", False), ("fusion", False), ("robot", True)])
def test_the_robot_is_opened_only_by_name(graph, names, is_open):
    made = graph(open=names)
    assert ("robot" in made.nodes[-1].parameters.get("nodes", ())) == is_open
    assert ("MOVE THE ROBOT" in made.notice) == is_open


def test_a_bad_map_stops_the_launch_before_it_starts(graph):
    with pytest.raises(PoseError, match="no robot map"):
        graph(robot="xarm")


def test_from_robot_description_to_a_hold(ros):
    robot_map = ros.host.folder / "arm.yaml"
    robot_map.write_text("tip: tool\n")
    graph = ros.graph(ROBOT, source="none", robot=robot_map, button=0, stale_after=3, max_delay=5, speed=1)
    processes, probe = ros.start(graph), ros.probe(graph)
    urdf = Path(read_map("demo_arm").urdf).read_text()
    probe.offer(STRING, "/robot_description", "latched")(TYPES[STRING](data=urdf))
    targets = probe.listen(JOINT_STATE, "/robot/target_states")
    paths = probe.listen(TRAJECTORY, "/robot/joint_trajectory")
    enabled = probe.listen(BOOL, "/robot/enabled", "latched")
    body, state, joy = (
        probe.offer(kind, topic, "best_effort")
        for kind, topic in ((POSES, "/pose/body"), (JOINT_STATE, "/joint_states"), (JOY, "/joy"))
    )
    check_documented(probe, "/robot", ["camera"])
    model, stamps = make_robot().model, set()
    measured = model.positions(model.home + np.eye(7)[0])

    def step(button, *people):
        """One round of all that the node hears, with a robot that is where it was last sent."""
        stamp = header(TYPES, time.time(), "world")
        stamps.add(nanoseconds(stamp))
        now = targets[-1].position if targets else measured
        state(encode_joints(TYPES, model.joints, now, np.zeros(0), stamp))
        body(encode_poses(TYPES, Poses(0, people), stamp))
        joy(TYPES[JOY](header=stamp, axes=np.zeros(0, np.float32), buttons=np.array([button], np.int32)))

    def is_enabled():
        return bool(enabled) and enabled[-1].data

    def keep(button, height, done, rounds):
        for _ in range(rounds):
            step(button, with_hand((0, 0, height)))
            time.sleep(0.05)
            if done():
                return True
        return False

    def rises():
        """Presses the button again if a busy machine made a watchdog bite."""
        keep(0, 0, bool, 5)
        keep(1, 0, is_enabled, 60)
        keep(1, 0, bool, 10)  # the hand's motion counts from here
        # The move is within the robot's tolerance, since on a busy machine this robot lags by seconds.
        return keep(1, 0.02, lambda: is_enabled() and targets and targets[-1].position[2] < 1.6, 100)

    for _ in range(5):
        step(0, with_hand())
    assert not until(lambda: enabled, "its state")[-1].data and not targets and not paths
    until(rises, lambda: processes["robot"].output, seconds=90)
    assert targets[0].position == pytest.approx(measured, abs=0.01) and targets[0].name == list(model.joints)
    assert nanoseconds(targets[-1].header) in stamps
    start = paths[0].points[0]
    assert not start.time_from_start.nanosec and start.positions == pytest.approx(measured[:7])
    assert paths[-1].joint_names == list(model.names) and not paths[-1].points[-1].velocities.any()

    until(lambda: step(1) or not is_enabled(), "the hold")
    until(lambda: not targets[-1].velocity.any() and is_at_rest(paths[-1]), "rest")
    count = len(paths)
    for _ in range(5):
        step(1, with_hand())
        time.sleep(0.05)
    assert len(paths) <= count + 1 and not is_enabled(), processes["robot"].output
    assert "tracking is lost" in processes["robot"].output
    stop_cleanly(processes)
