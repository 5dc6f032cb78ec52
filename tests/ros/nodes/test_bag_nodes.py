"""The graphs of record:= and replay.launch.py, and the recorder and player in them."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest

from pose_bringup.graphs import CALIBRATE, DEMO, DUAL_CAMERA, SINGLE_CAMERA
from pose_bringup.replay import REPLAY
from pose_bringup.robots import ROBOT
from pose_core.errors import PoseError
from pose_ros.bags.reader import Bag
from pose_ros.codecs.joints import encode_joints
from pose_ros.codecs.messages import seconds
from tests.support.bags import EPOCH, dance, grey, read_bag, stamped, write_bag
from tests.support.ros.docs import check_documented
from tests.support.ros.graph import IMAGE, POSES, stop_cleanly
from tests.support.ros.hosts import until
from tests.support.ros.probe import TYPES

JOINTS, BOOL = "sensor_msgs/msg/JointState", "std_msgs/msg/Bool"
COMMAND = encode_joints(TYPES, ["elbow"], np.ones(1), np.zeros(1), stamped(0))


@pytest.fixture
def nodes(tmp_path):
    def of(launch, **given):
        graph = launch.graph({name: str(value) for name, value in given.items()}, {"ROS_HOME": str(tmp_path)})
        return {node.name: node for node in graph.nodes}

    return of


@pytest.fixture
def take(tmp_path):
    robot = ("/robot/target_states", "/joint_states")
    return write_bag(
        tmp_path / "take", [*dance(60), *((t, name, COMMAND) for t in range(60) for name in robot)]
    )


@pytest.mark.parametrize("launch", [DEMO, SINGLE_CAMERA, DUAL_CAMERA, CALIBRATE, ROBOT])
def test_any_launch_records_on_request_on_loopback_and_with_no_pictures(launch, nodes, tmp_path):
    assert "recorder" not in nodes(launch)
    graph = nodes(launch, record=tmp_path / "new")
    recorder = graph["recorder"]
    assert not recorder.parameters["record_images"]
    assert set(recorder.parameters["cameras"]) == {node.camera for node in graph.values()} - {""}
    assert all(recorder.environment.items() <= node.environment.items() for node in graph.values())
    (taken := tmp_path / "take.mcap").touch()
    assert not Path(nodes(launch, record=taken)["recorder"].parameters["record"]).exists()


def test_the_recorder_is_told_no_password(nodes, tmp_path):
    graph = nodes(SINGLE_CAMERA, source="rtsp://ann:s3cret@127.0.0.1/live", record=tmp_path / "new")
    assert "s3cret" not in repr(graph["recorder"])


def test_a_replay_has_the_nodes_that_its_bag_needs_and_a_robot_only_on_request(nodes, take, tmp_path):
    shown = nodes(REPLAY, bag=take)
    assert not {"fusion", "robot"} & set(shown)
    assert {name for name, node in shown.items() if not node.parameters.get("use_sim_time")} == {"player"}
    assert "robot" in nodes(REPLAY, bag=take, robot="demo_arm")
    both = write_bag(tmp_path / "both", [*dance(1), (0, "/lab/left/image_raw", grey(0, stamped(0)))])
    tracked = nodes(REPLAY, bag=both, open="all")
    assert {"left/landmarks", "fusion"} <= set(tracked)
    assert "player" not in tracked["gateway"].parameters["nodes"], "the pictures are on the network"
    assert "fusion" not in nodes(REPLAY, bag=both, play="poses")
    with pytest.raises(PoseError, match="/pose/body  sensor_msgs/msg/MultiDOFJointState  600"):
        nodes(REPLAY, bag=take, play="images")


def test_the_recorder_takes_any_qos_and_goes_on_after_a_kill(ros, tmp_path):
    folder = tmp_path / "take"
    graph = ros.graph(SINGLE_CAMERA, source="external", camera="eye", record=folder, record_images="true")
    probe, running = ros.probe(graph), ros.start(graph, {"recorder"})
    probe.offer(BOOL, "/robot/enabled", "latched", listeners=0)(TYPES[BOOL](data=True))
    topics = {"/joint_states": COMMAND, "/eye/image_raw": grey(7, stamped(1))}
    senders = {
        topic: probe.offer(message.__msgtype__, topic, "best_effort") for topic, message in topics.items()
    }

    def is_recorded(file):
        for topic, message in topics.items():
            senders[topic](message)
        return file.exists() and file.stat().st_size and len(Bag(file).topics) == 3

    until(lambda: is_recorded(folder / "take_0.mcap"), lambda: running["recorder"].output)
    check_documented(probe, "/recorder", ["eye"])
    os.kill(running["recorder"].pid, signal.SIGKILL)
    running = ros.start(graph, {"recorder"})
    until(lambda: is_recorded(folder / "take_1.mcap"), lambda: running["recorder"].output)
    stop_cleanly(running)
    recorded = read_bag(folder)
    assert [message.data for message in recorded["/robot/enabled"]] == [True, True]
    assert seconds(recorded["/eye/image_raw/compressed"][0].header) == EPOCH + 1
    assert recorded["/joint_states"][-1].name == ["elbow"] and IMAGE not in str(Bag(folder).topics)


def test_the_player_pauses_seeks_and_loops_and_plays_no_command(ros, take):
    graph = ros.graph(REPLAY, bag=take, viewer="false", loop="true", paused="true")
    probe, running = ros.probe(graph), ros.start(graph, {"player"})
    poses, clock = probe.listen(POSES, "/pose/body"), probe.listen("rosgraph_msgs/msg/Clock", "/clock")

    def times():
        return [seconds(message.header) - EPOCH for message in poses]

    def steer(**values):
        assert probe.set_parameters("/player", values) is None

    def is_still():
        held, ticks = (len(poses), clock[-1].clock), len(clock)
        until(lambda: len(clock) > ticks + 25, "the clock")
        return (len(poses), clock[-1].clock) == held

    running["player"].wait_for("Playing")
    check_documented(probe, "/player", [])
    assert not {"/robot/target_states", "/joint_states"} & set(probe.topics_of("/player")[1])
    assert not poses and {message.clock.sec for message in clock} == {EPOCH}
    steer(position=30.0, paused=False)
    until(lambda: len(poses) > 2, "poses")
    assert 30 <= times()[0] < 31
    steer(rate=10.0)
    until(lambda: min(times()) < 30, "the loop")
    steer(paused=True)
    until(is_still, "the poses and the clock to stand still")
    assert is_still()
    assert "the bag lasts" in probe.set_parameters("/player", {"position": 99.0})
    stop_cleanly(running)
