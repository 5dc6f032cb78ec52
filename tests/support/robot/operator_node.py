"""A scripted operator for the demo arm: it swings and pinches, and causes each hold that its arguments name.

For each, it prints the monotonic times at which the robot was enabled and at which the cause came.
"""

import json
import sys
import time

import numpy as np
import rclpy
from sensor_msgs.msg import Joy, MultiDOFJointState
from std_msgs.msg import Bool

from pose_core.pose import Poses
from pose_ros.codecs.messages import header
from pose_ros.codecs.poses import encode_poses
from pose_ros.nodes.stage_node import LATCHED, STREAM
from pose_ros.nodes.types import TYPES
from tests.support.robot.robots import FLAT, PINCHING, RATE, with_fingers, with_hand


def message_of(*people):
    return encode_poses(TYPES, Poses(0, people), header(TYPES, 0, "world"))


def show(message, button, seconds):
    """Returns when the last pose was sent."""
    for _ in range(round(seconds * RATE)):
        time.sleep(1 / RATE - time.monotonic() % (1 / RATE))
        sent = time.monotonic()
        joy.publish(Joy(buttons=[0, 0, 0, 0, button]))
        if message:
            message.header = header(TYPES, time.time(), "world")
            body.publish(message)
        rclpy.spin_once(node, timeout_sec=0)
    return sent


rclpy.init()
node, enabled = rclpy.create_node("operator"), [False]
node.create_subscription(Bool, "robot/enabled", lambda flag: enabled.append(flag.data), LATCHED)
body, joy = (
    node.create_publisher(MultiDOFJointState, "pose/body", STREAM),
    node.create_publisher(Joy, "joy", 10),
)
still, side = message_of(with_fingers(FLAT)), np.array([0, 0.4, 0])
left, right = (message_of(with_hand(sign * side, pose=with_fingers(PINCHING))) for sign in (1, -1))
opened = message_of(with_hand(-side, pose=with_fingers(FLAT)))
for cause in sys.argv[1:]:
    while not enabled[-1]:
        show(still, 0, 0.2)
        start = show(still, 1, 0.3)
    show(still, 1, 0.8)  # the gripper blends in
    show(right, 1, 0.6)
    show(opened, 1, 0.1)
    show(left, 1, 0.9)
    last = show(opened, 1, 0.3)
    was_enabled = enabled[-1]
    after = {"button": (opened, 0), "lost": (message_of(), 1), "silence": (None, 1)}[cause]
    first = show(*after, 1 / RATE)
    while enabled[-1]:
        show(*after, 0.1)
    show(*after, 1)
    print(json.dumps([start, last if cause == "silence" else first, was_enabled]), flush=True)
