"""Probes stand in for a graph's nodes, with their very environments, on two hosts joined by a cable."""

import time

import numpy as np
import pytest

from pose_bringup.graphs import SINGLE_CAMERA
from pose_core.frame import RgbPicture
from pose_ros.codecs.images import encode_image
from pose_ros.codecs.messages import header
from pose_ros.network.environment import Network
from tests.support.ros_graph import IMAGE, TEXT
from tests.support.ros_hosts import until
from tests.support.ros_probe import TYPES, Probe


def stand_ins(ros, names, **arguments):
    nodes = {node.executable: node for node in ros.graph(SINGLE_CAMERA, **arguments).nodes}
    return [Probe(ros.host, ros.python, nodes[name].environment) for name in names]


def test_a_static_peer_reaches_the_open_node_and_neither_reads_nor_writes_the_closed_one(ros):
    closed, opened = stand_ins(ros, ["camera", "fusion"], open="fusion")
    with ros.host.neighbour() as neighbour:
        stranger = Probe(neighbour, ros.python, {"ROS_STATIC_PEERS": "10.77.0.1"})
        probes = {"closed": closed, "opened": opened, "stranger": stranger}
        heard = {name: probe.listen(TEXT, "/chat", "best_effort") for name, probe in probes.items()}
        say = {name: probe.offer(TEXT, "/chat", listeners=0) for name, probe in probes.items()}
        closed.offer(TEXT, "/private", listeners=0)

        def talk():
            for name in probes:
                say[name](TYPES[TEXT](name))
            return {name: {message.data for message in messages} for name, messages in heard.items()}

        expected = {"closed": {"closed", "opened"}, "opened": set(probes), "stranger": {"stranger", "opened"}}
        until(lambda: all(expected[name] <= who for name, who in talk().items()), talk)
        time.sleep(4)  # more than one round of announcements
        talk()
        time.sleep(0.5)
        assert talk() == expected
        assert "/private" not in stranger.topics()


def test_720p_pictures_reach_even_a_best_effort_subscriber_without_loss(ros):
    if not Network(ros.host.environment).carries_raw_pictures:
        pytest.skip("under this ros2, cameras send JPEG instead")
    camera, landmarks = stand_ins(ros, ["camera", "landmarks"])
    heard = landmarks.listen_to_headers(IMAGE, "/pictures", "best_effort")
    send, picture = camera.offer(IMAGE, "/pictures"), RgbPicture(np.zeros((720, 1280, 3), np.uint8))
    until(lambda: send(encode_image(TYPES, picture, header(TYPES, 0, ""))) or heard, "both ends to have met")
    for number in range(1, 31):
        send(encode_image(TYPES, picture, header(TYPES, number, "")))
        until(lambda number=number: heard[-1].stamp.sec == number, f"picture {number}", seconds=30)
