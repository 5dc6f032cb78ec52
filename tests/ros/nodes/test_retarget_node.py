"""The retarget node under real rclpy, with an avatar of the user's."""

import numpy as np

from avatar_retarget.avatar import load_avatar
from pose_bringup.graphs import DEMO
from pose_core.pose import Poses
from pose_ros.codecs.messages import header
from pose_ros.codecs.poses import decode_poses, encode_poses
from tests.support.avatar.takes import REST
from tests.support.ros.graph import POSES, stop_cleanly
from tests.support.ros.hosts import until
from tests.support.ros.probe import TYPES


def test_the_launch_argument_gives_the_poses_that_avatars_bones(ros, shared):
    path = shared / "data" / "avatars" / "CesiumMan.glb"
    graph = ros.graph(DEMO, avatar=str(path))
    assert {node.name for node in graph.nodes if "avatar" in node.parameters} >= {"retarget", "viewer"}
    nodes, probe = ros.start(graph, only=["retarget"]), ros.probe(graph)
    send, heard = probe.offer(POSES, "/pose/body"), probe.listen(POSES, "/avatar/pose")

    def answered():
        nodes["retarget"].check_running()
        send(encode_poses(TYPES, Poses(1.0, (REST,)), header(TYPES, 1.0, "world")))
        return heard

    until(answered, "an avatar")
    (posed,), rest = decode_poses(heard[0]).people, load_avatar(path).rest
    assert posed.bones == rest.bones and np.allclose(posed.translations[1:], rest.translations[1:])
    stop_cleanly(nodes)
