"""The gestures node under real rclpy."""

import time

from pose_core.pose import Poses
from pose_ros.codecs.controls import JOY, TWIST, TWIST_STAMPED, encode_twist
from pose_ros.codecs.messages import header
from pose_ros.codecs.poses import encode_poses
from tests.support.ros.docs import check_documented
from tests.support.ros.graph import POSES, stop_cleanly
from tests.support.ros.hosts import until
from tests.support.ros.probe import TYPES, Probe, through_the_wire
from tests.support.world.controls import doing


def test_a_twist_with_no_header_is_a_plain_one():
    twist = through_the_wire(encode_twist(TYPES, 0.3, -0.5))
    assert (twist.__msgtype__, twist.linear.x, twist.angular.z) == (TWIST, 0.3, -0.5)


def test_a_lean_turns_the_robot_until_the_person_leaves_or_the_node_ends(ros):
    node = ros.run_node("avatar_world", "gestures", ["-p", "stale_after:=5", "-p", "max_delay:=5"])
    probe = Probe(ros.host, ros.python)
    twists, joys = probe.listen(TWIST_STAMPED, "/cmd_vel"), probe.listen(JOY, "/gestures/joy")
    real_joys = probe.listen(JOY, "/joy")
    gestures = probe.listen("std_msgs/msg/String", "/gesture")
    enabled = probe.listen("std_msgs/msg/Bool", "/cmd_vel/enabled", "latched")
    body = probe.offer(POSES, "/pose/body", "best_effort")
    check_documented(probe, "/gestures", ["camera"])
    upright, leaning = doing("lean")[0], doing("lean")[55]

    def show(*people):
        body(encode_poses(TYPES, Poses(0, people), header(TYPES, time.time(), "world")))
        return True

    def turning():
        return bool(twists) and twists[-1].twist.angular.z > 0.4

    def lean():
        """From upright each time, in case a busy machine leaves a gap."""
        for pose in [upright] * 3 + [leaning] * 12:
            show(pose)
            time.sleep(0.04)
        return bool(joys) and joys[-1].axes[0] > 0.5

    assert not probe.set_bool("/cmd_vel/enable", True)[0]
    until(lambda: lean() and gestures, lambda: node.output)
    assert gestures[0].data == "lean_left" and not twists and not real_joys and not enabled[-1].data

    probe.offer(JOY, "/deadman")(joys[-1])  # were it taken for a real joystick, the service would be refused
    for end in (show, lambda: stop_cleanly({"gestures": node})):
        until(lambda: show(upright) and probe.set_bool("/cmd_vel/enable", True)[0], "enabling")
        until(lambda: lean() and turning(), lambda: node.output)
        end()
        until(lambda: not (turning() or joys[-1].axes.any()), "zero")
    assert "tracking is lost" in node.output and "the node is ending" in node.output
