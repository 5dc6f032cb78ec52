"""The vmc node under real rclpy, with a receiver on the loopback of its own network."""

import sys

from pose_bringup.graphs import DEMO
from pose_core.pose import Poses
from pose_ros.codecs.messages import header
from pose_ros.codecs.poses import encode_poses
from tests.support.avatar.takes import REST
from tests.support.avatar.vmc import decode
from tests.support.ros.docs import check_documented
from tests.support.ros.graph import POSES, stop_cleanly
from tests.support.ros.hosts import until
from tests.support.ros.probe import TYPES

RECEIVER = """
import socket
port = socket.socket(type=socket.SOCK_DGRAM)
port.bind(("127.0.0.1", 39539))
print(port.recv(65536).hex())
"""


def test_it_starts_only_when_asked_and_sends_what_it_hears(ros):
    assert "vmc" not in [node.name for node in ros.graph(DEMO).nodes]
    receiver = ros.host.start([sys.executable, "-c", RECEIVER])
    graph = ros.graph(DEMO, vmc="127.0.0.1:39539")
    nodes, probe = ros.start(graph, only=["vmc"]), ros.probe(graph)
    send = probe.offer(POSES, "/avatar/pose")

    def heard():
        nodes["vmc"].check_running()
        send(encode_poses(TYPES, Poses(1.0, (REST,)), header(TYPES, 1.0, "world")))
        return receiver.poll() == 0

    until(heard, "a packet")
    assert [values[0] for _, _, values in decode(bytes.fromhex(receiver.output))][1:4] == [
        "root",
        "Hips",
        "Spine",
    ]
    check_documented(probe, "/vmc", ["camera"])
    stop_cleanly(nodes)
