"""Outputs for the trajectory, forward position and parallel gripper controllers of ros2_control."""

import math
import os
import time
import uuid
from collections.abc import Sequence

from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from pose_core.arrays import Floats
from pose_ros.codecs.joints import encode_trajectory
from pose_ros.codecs.messages import Message, header
from pose_ros.network.loopback import CLOSED
from pose_ros.nodes.stage_node import STREAM, StageNode
from pose_ros.nodes.types import TYPES
from robot_teleop.command import Command
from robot_teleop.description.model import RobotModel
from robot_teleop.nodes.outputs.output import (
    ControllerJoints,
    Output,
    SetpointThread,
    optional_module,
    unheard,
)
from robot_teleop.setpoints import SetpointStream

POSITION_PERIOD = 0.002
"""Seconds. A control cycle of 10 ms then finds a setpoint that is at most a fifth of a cycle old."""
GOAL_PERIOD = 0.02
"""Seconds. The controller logs and keeps every goal, so they come no more often than the robot's ticks."""
GOAL_SPEED = 0.1 / (0.1 + GOAL_PERIOD)
"""The share of the top speed at which goals, though they are steps, keep the limit over any 0.1 s."""
GOAL_DEADBAND = 0.02
"""A goal is sent once it differs from the last by this share of a full step."""


class TrajectoryOutput(Output):
    def __init__(self, node: StageNode, robot: RobotModel, name: str, assumed: Sequence[str]) -> None:
        self._joints = ControllerJoints(node, robot, name, "joints", assumed)
        self._publisher = node.create_publisher(JointTrajectory, f"{name}/joint_trajectory", STREAM)

    def fault(self) -> str:
        return self._joints.fault or unheard(self._publisher)

    def send(self, command: Command, now: float) -> None:
        message = trajectory_of(command, self._joints.names, self._joints.columns)
        # What answers a closed node is on this host. On the same clock, a stamp makes each splice exact.
        if self._joints.uses_system_clock and os.environ.get(CLOSED) and command.path_velocities.any():
            message.header = header(TYPES, time.time() - (time.monotonic() - now), "")
        self._publisher.publish(message)


class PositionOutput(Output):
    def __init__(self, node: StageNode, robot: RobotModel, name: str, assumed: Sequence[str]) -> None:
        self._joints = ControllerJoints(node, robot, name, "joints", assumed)
        self._publisher = node.create_publisher(Float64MultiArray, f"{name}/commands", STREAM)
        self._setpoints = SetpointThread(node, SetpointStream(POSITION_PERIOD), self._publish)

    def fault(self) -> str:
        return self._joints.fault or unheard(self._publisher)

    def send(self, command: Command, now: float) -> None:
        self._setpoints.follow(command, now)

    def _publish(self, setpoint: Floats) -> None:
        self._publisher.publish(Float64MultiArray(data=setpoint[self._joints.columns].tolist()))


class GripperOutput(Output):
    """A hold leaves the last goal standing. To cancel it would loosen the grip."""

    def __init__(self, node: StageNode, robot: RobotModel, name: str) -> None:
        action = optional_module("control_msgs.action", "gripper_controller").ParallelGripperCommand
        self._service = action.Impl.SendGoalService
        self._name, self._joints = f"{name}/gripper_cmd", ControllerJoints(node, robot, name, "joint")
        # rclpy's ActionClient would decode the status of each recent goal again after every new one.
        self._client = node.create_client(self._service, f"{self._name}/_action/send_goal")
        self._setpoints = SetpointThread(node, SetpointStream(GOAL_PERIOD, GOAL_SPEED), self._request)
        self._sent = self._top_speed = math.inf

    def fault(self) -> str:
        absent = f"nothing serves {self._name} as a ParallelGripperCommand"
        return self._joints.fault or ("" if self._client.service_is_ready() else absent)

    def prepare(self) -> None:
        self._sent = math.inf  # others may have moved the gripper meanwhile

    def send(self, command: Command, now: float) -> None:
        self._top_speed = float(command.top_speed[self._joints.columns[0]])
        self._setpoints.follow(command, now)

    def _request(self, setpoint: Floats) -> None:
        position = float(setpoint[self._joints.columns[0]])
        if abs(position - self._sent) > GOAL_DEADBAND * GOAL_PERIOD * self._top_speed:
            self._sent, request = position, self._service.Request()
            request.goal_id.uuid = list(uuid.uuid4().bytes)
            request.goal.command = JointState(
                name=self._joints.names, position=[position], velocity=[self._top_speed]
            )
            self._client.call_async(request)


def trajectory_of(command: Command, names: Sequence[str], columns: list[int]) -> Message:
    path = command.path_positions[:, columns], command.path_velocities[:, columns]
    return encode_trajectory(TYPES, names, command.times, *path)
