"""The studio node under real rclpy. That Python has no Qt, so a stand-in takes the window's place."""

import numpy as np
import pytest

from hand_studio.settings import HandSettings  # noqa: F401
from pose_core.hand import RELAXED
from pose_ros.codecs.hands import decode_hand, encode_hand
from pose_ros.codecs.joints import JOINT_STATE
from pose_ros.codecs.messages import BadMessage, header
from tests.support.ros.docs import check_documented
from tests.support.ros.graph import stop_cleanly
from tests.support.ros.hosts import until
from tests.support.ros.probe import TYPES, Probe, through_the_wire

# It follows until it has heard one message, as if the user then switched that off.
NODE = """
import sys, types
import hand_studio.nodes, hand_studio.window
from pose_core.hand_pose import HandPose

def open_studio(hand, file, feed):
    studio = types.SimpleNamespace(pose=HandPose.relaxed(hand.side), following=True)
    def poll():
        if studio.following and (pose := feed(studio.pose)):
            studio.pose, studio.following = pose, False
        return True
    return types.SimpleNamespace(studio=studio, poll=poll, shut=lambda: None)

hand_studio.window.open_studio = open_studio
sys.exit(hand_studio.nodes.run_studio())
"""


def state(side, **values):
    return through_the_wire(encode_hand(TYPES, side, values, header(TYPES, 1.0, "")))


def test_the_codec_takes_some_joints_and_refuses_nonsense():
    assert decode_hand(state("left", z=0.1, elbow=2.0), "left") == {"z": 0.1}
    for message in (state("right", z=0.1), state("left", z=np.nan)):
        with pytest.raises(BadMessage):
            decode_hand(message, "left")


def test_it_follows_its_topic_and_then_publishes_there(ros):
    parameters = ["-p", "side:=left", "-p", "follow:=true"]
    node = ros.host.start([ros.python, "-c", NODE, "--ros-args", *parameters])
    probe = Probe(ros.host, ros.python)
    send, heard = (
        probe.offer(JOINT_STATE, "/hand/left/joint_states"),
        probe.listen(JOINT_STATE, "/hand/left/joint_states"),
    )

    def answer():
        node.check_running()
        send(state("left", index_pip_flexion=1.25))
        return next((message for message in heard if len(message.name) == 27), None)

    values = decode_hand(until(answer, "the studio's hand"), "left")
    assert (values["index_pip_flexion"], values["ring_pip_flexion"]) == (1.25, RELAXED["ring_pip_flexion"])
    check_documented(probe, "/hand_studio", ["camera"])
    stop_cleanly({"studio": node})
