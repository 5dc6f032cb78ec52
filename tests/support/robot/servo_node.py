"""Stands in for MoveIt Servo on the demo arm: its service, its timeout, and IK for a position controller."""

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped
from moveit_msgs.srv import ServoCommandType
from std_msgs.msg import Float64MultiArray

from pose_core.geometry import quaternions
from pose_ros.codecs.messages import seconds
from tests.support.robot.robots import make_robot

TIMEOUT = 0.1


def on_switch(request, response):
    kinds.append(request.command_type)
    response.success = True
    return response


def on_pose(message):
    age = node.get_clock().now().nanoseconds / 1e9 - seconds(message.header)
    if kinds[-1] != ServoCommandType.Request.POSE or age > TIMEOUT or message.header.frame_id != "base":
        return
    p, q, kinematics = message.pose.position, message.pose.orientation, model.kinematics
    kinematics.move(joints)
    turn = quaternions.to_matrix(np.array([q.x, q.y, q.z, q.w])) @ kinematics.orientations(tip)[0].T
    move = [p.x, p.y, p.z] - kinematics.positions[tip[0]]
    error = np.concatenate([move, quaternions.to_vector(quaternions.from_matrix(turn))])
    joints[:6] += np.linalg.solve(kinematics.frame_jacobian(tip)[:, :6], error)
    commands.publish(Float64MultiArray(data=joints[:6].tolist()))


rclpy.init()
node, model, kinds = rclpy.create_node("servo_node"), make_robot().model, [None]
joints, tip = model.home.copy(), model.link_indices(["tool"])
commands = node.create_publisher(Float64MultiArray, "arm_position/commands", 1)
node.create_service(ServoCommandType, "~/switch_command_type", on_switch)
node.create_subscription(PoseStamped, "~/pose_target_cmds", on_pose, 1)
rclpy.spin(node)
