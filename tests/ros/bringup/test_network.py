"""The real gateway between two hosts on a cable. Probes stand in for a graph's nodes, under their names.

Set RMW_IMPLEMENTATION to try another DDS.
"""

import os
import signal
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from pose_bringup.graphs import DUAL_CAMERA, SINGLE_CAMERA
from pose_bringup.robots import ROBOT
from pose_core.frame import RgbPicture
from pose_ros.codecs.clouds import encode_cloud
from pose_ros.codecs.images import encode_image
from pose_ros.codecs.messages import header
from pose_ros.network.environment import Network
from tests.support.ros.graph import CLOUD, DIAGNOSTICS, IMAGE, TEXT, Ros, stop_cleanly
from tests.support.ros.hosts import Host, until
from tests.support.ros.probe import TYPES, Probe

REMOTE = {"source2": "remote", "cameras": "desk,door"}
LANDMARKS = encode_cloud(TYPES, np.zeros(1, [("x", "f4")]), header(TYPES, 1, "door"))
ANNOUNCEMENTS = 4
"""Seconds in which every DDS has announced itself at least once."""


def stand_in(ros, graph, name):
    return Probe(ros.host, ros.python, graph.nodes[-1].environment, name)


def repeat(condition, *sends):
    until(lambda: [send() for send in sends] and condition(), "messages")


def keep_sending(*sends):
    end = time.monotonic() + ANNOUNCEMENTS
    repeat(lambda: time.monotonic() > end, *sends)


def sender(probe, kind, topic, message):
    send = probe.offer(kind, topic, listeners=0)
    return lambda: send(message)


@pytest.fixture(scope="module")
def stranger(ros):
    """An ordinary node on another host, which names this one as its peer."""
    with ros.host.neighbour() as neighbour:
        yield Probe(neighbour, ros.python, {"ROS_STATIC_PEERS": "10.77.0.1"})


@pytest.fixture(scope="class")
def running(ros, stranger):
    graph = ros.graph(DUAL_CAMERA, **REMOTE, open="fusion")
    gateway = ros.start(graph, {"gateway"})
    yield graph, stand_in(ros, graph, "fusion"), stand_in(ros, graph, "retarget"), gateway["gateway"]
    stop_cleanly(gateway)


class TestOpenFusion:
    def test_its_topics_go_out_once_each_and_only_while_they_are_heard(self, ros, stranger, running):
        _, fusion, retarget, _ = running
        say = fusion.offer(TEXT, "/said", listeners=0)
        fusion.offer(TEXT, "/latched", "latched", listeners=0)(TYPES[TEXT]("kept"))
        retarget.offer(TEXT, "/private", listeners=0)
        until(lambda: "/said" in stranger.topics() and "/fusion" in stranger.nodes(), stranger.topics)
        assert not fusion.listeners("/said")
        outside, inside = stranger.listen(TEXT, "/said"), retarget.listen(TEXT, "/said")
        latched = stranger.listen(TEXT, "/latched", "latched")
        repeat(lambda: outside and inside and latched, lambda: say(TYPES[TEXT]("hello")))
        for text in ("once", "end"):
            say(TYPES[TEXT](text))
            until(lambda text=text: outside[-1].data == inside[-1].data == text, text)
        assert [[m.data for m in heard].count("once") for heard in (outside, inside)] == [1, 1]
        assert [message.data for message in latched] == ["kept"]
        assert "/private" not in stranger.topics() and "/retarget" not in stranger.nodes()
        assert not [service for service in stranger.services() if "probe" not in service]
        (listener,) = ros.host.listeners()
        assert b"-m\0pose_ros.nodes.gateway" in Path(f"/proc/{listener}/cmdline").read_bytes()

    def test_the_closed_nodes_diagnostics_stay_here(self, stranger, running):
        def report(probe, name):
            status = TYPES["diagnostic_msgs/msg/DiagnosticStatus"](0, name, "OK", "", [])
            return sender(probe, DIAGNOSTICS, "/diagnostics", TYPES[DIAGNOSTICS](LANDMARKS.header, [status]))

        heard = stranger.listen(DIAGNOSTICS, "/diagnostics")
        repeat(lambda: len(heard) > 10, report(running[1], "/fusion: door"), report(running[2], "/retarget"))
        assert {message.status[0].name for message in heard} == {"/fusion: door"}

    def test_only_the_remote_cameras_landmarks_come_in_and_none_beside_a_robot(self, ros, stranger, running):
        graph, fusion, _, gateway = running
        topics = ["/door/landmarks", "/desk/landmarks", "/door/camera_info", "/door/image_raw", "/other"]
        heard = {topic: fusion.listen(CLOUD, topic, "best_effort") for topic in topics}
        sends = [sender(stranger, CLOUD, topic, LANDMARKS) for topic in topics]
        transits = fusion.listen("std_msgs/msg/Float64", "/door/transit", "latched")
        repeat(lambda: heard["/door/landmarks"] and transits, *sends)
        keep_sending(*sends)
        assert [topic for topic in topics if heard[topic]] == ["/door/landmarks"]
        assert transits[-1].data > 0

        stand_in(ros, graph, "robot").listen(TEXT, "/pose/body")
        gateway.wait_for("add door/landmarks to open:=")
        until(lambda: not stranger.listeners("/door/landmarks"), "the remote camera to be shut out")


def test_a_latched_picture_is_shut_out_beside_a_robot_too(ros, stranger):
    graph = ros.graph(DUAL_CAMERA, **REMOTE, namespace="lab", open="fusion,calibrator")
    gateway = ros.start(graph, {"gateway"})
    pictures = stand_in(ros, graph, "lab/calibrator").listen(IMAGE, "/lab/door/image_raw")
    picture = encode_image(TYPES, RgbPicture(np.zeros((8, 8, 3), np.uint8)), LANDMARKS.header)
    send = partial(stranger.offer(IMAGE, "/lab/door/image_raw", "latched"), picture)
    repeat(lambda: pictures, send)
    stand_in(ros, graph, "lab/robot").listen(TEXT, "/lab/pose/body")
    gateway["gateway"].wait_for("Remote cameras are shut out")
    time.sleep(1)  # What was on its way arrives.
    pictures.clear()
    keep_sending(send)
    assert not pictures
    stop_cleanly(gateway)


def test_a_robot_on_another_host_gives_its_state_alone_and_hears_the_last_command(ros, stranger):
    graph = ros.graph(ROBOT, source="none", open="robot", namespace="arm")
    (gateway,), robot = ros.start(graph, {"gateway"}).values(), stand_in(ros, graph, "arm/robot")
    stranger.offer(TEXT, "/arm/robot_description", "latched", listeners=0)(TYPES[TEXT]("<robot/>"))
    description = robot.listen(TEXT, "/arm/robot_description", "latched")
    kind, none = "sensor_msgs/msg/JointState", np.zeros(0)
    state, topics = TYPES[kind](LANDMARKS.header, [], none, none, none), ["joint_states", "joy", "pose/body"]
    heard = {topic: robot.listen(kind, f"/arm/{topic}", "best_effort") for topic in topics}
    sends = [sender(stranger, kind, f"/arm/{topic}", state) for topic in topics]
    commands, command = stranger.listen(TEXT, "/arm/command"), robot.offer(TEXT, "/arm/command")
    repeat(
        lambda: description and commands and heard["joint_states"], *sends, lambda: command(TYPES[TEXT]("go"))
    )
    assert not heard["joy"] and not heard["pose/body"]

    os.kill(gateway.pid, signal.SIGINT)
    time.sleep(0.5)  # the robot node is slower to end
    command(TYPES[TEXT]("stop"))
    until(lambda: commands[-1].data == "stop", lambda: gateway.output, seconds=30)
    assert gateway.wait(120) == 0 and "Traceback" not in gateway.output
    assert not ros.host.listeners()


def test_with_no_network_no_message_comes_back(ros, tmp_path):
    with Host(tmp_path, ros.host.environment) as host:
        alone = Ros(host, ros.python)
        graph = alone.graph(SINGLE_CAMERA, open="fusion")
        gateway, fusion = alone.start(graph, {"gateway"}), stand_in(alone, graph, "fusion")
        heard, say = fusion.listen(TEXT, "/said"), fusion.offer(TEXT, "/said")
        until(host.listeners, "the gateway")
        time.sleep(ANNOUNCEMENTS)
        say(TYPES[TEXT]("once"))
        stop_cleanly(gateway)
        assert len(heard) == 1


def test_720p_pictures_reach_even_a_best_effort_subscriber_without_loss(ros):
    if not Network(ros.host.environment).carries_raw_images:
        pytest.skip("under this ros2, cameras send JPEG instead")
    camera, landmarks = (ros.probe(ros.graph(SINGLE_CAMERA)) for _ in range(2))
    heard = landmarks.listen_to_headers(IMAGE, "/pictures", "best_effort")
    send, picture = camera.offer(IMAGE, "/pictures"), RgbPicture(np.zeros((720, 1280, 3), np.uint8))
    until(lambda: send(encode_image(TYPES, picture, header(TYPES, 0, ""))) or heard, "both ends to have met")
    for number in range(1, 31):
        send(encode_image(TYPES, picture, header(TYPES, number, "")))
        until(lambda number=number: heard[-1].stamp.sec == number, f"picture {number}", seconds=30)
