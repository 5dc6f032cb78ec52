"""The output for MoveIt Servo: the pose of an arm's tip, along the trajectory that keeps every limit."""

import logging
import threading
import time
from collections.abc import Mapping

from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from rcl_interfaces.srv import GetParameters
from rclpy.task import Future

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_ros.codecs.messages import header
from pose_ros.nodes.stage_node import STREAM, StageNode
from pose_ros.nodes.types import TYPES
from robot_teleop.command import Command
from robot_teleop.description.model import RobotModel
from robot_teleop.nodes.outputs.output import Output, SetpointThread, optional_module, unheard
from robot_teleop.safety.redundancy import without_self_motion
from robot_teleop.setpoints import SetpointStream

PERIOD = 0.004
"""Seconds. Servo's usual cycle of 10 ms then always finds a new target."""

log = logging.getLogger(__name__)


class ServoOutput(Output):
    def __init__(self, node: StageNode, robot: RobotModel, name: str, tip: str) -> None:
        """`robot` is for this output alone, since its thread moves the kinematics."""
        self._node, self._robot, self._name, self._tip = node, robot, name, tip
        self._service = optional_module("moveit_msgs.srv", "servo").ServoCommandType
        self._switch = node.create_client(self._service, f"{name}/switch_command_type")
        self._parameters = node.create_client(GetParameters, f"{name}/get_parameters")
        self._speeds = {
            "moveit_servo.scale.linear": robot.tip_speed,
            "moveit_servo.scale.rotational": float((robot.speed_share * robot.speed).max()),
        }
        """Servo's own speed limits, and the metres or radians a second that the map allows."""
        self._publisher = node.create_publisher(PoseStamped, f"{name}/pose_target_cmds", STREAM)
        self._stream, self._kinematics = SetpointStream(PERIOD), threading.Lock()
        self._setpoint: Floats | None = None
        self._setpoints = SetpointThread(node, self._stream, self._publish)

    def fault(self) -> str:
        return unheard(self._publisher)

    def prepare(self) -> None:
        if self._parameters.service_is_ready():
            asked = self._parameters.call_async(GetParameters.Request(names=list(self._speeds)))
            asked.add_done_callback(self._check_speeds)
        if self._switch.service_is_ready():
            self._switch.call_async(self._service.Request(command_type=self._service.Request.POSE))
        else:
            log.warning(
                "%s cannot be asked to take poses. Call its switch_command_type yourself.", self._name
            )

    def send(self, command: Command, now: float) -> None:
        self._setpoints.follow(command, now)

    def interpret(self, measured: Mapping[str, float]) -> Mapping[str, float]:
        if not self._stream.is_playing(time.monotonic()):
            self._setpoint = None
        if self._setpoint is None:
            return measured
        with self._kinematics:
            return without_self_motion(self._robot, self._tip, measured, self._setpoint)

    def _check_speeds(self, answer: Future) -> None:
        limits = zip(self._speeds.items(), answer.result().values, strict=False)
        if slow := [name for (name, needed), limit in limits if 0 < limit.double_value < needed]:
            log.warning(
                "%s is slower than the robot's map, so the robot falls behind in a quick move, and holds. "
                "Set its %s to 0.",
                self._name,
                " and ".join(slow),
            )

    def _publish(self, setpoint: Floats) -> None:
        with self._kinematics:
            self._setpoint, root_from_tip = setpoint, self._robot.root_from_link(self._tip, setpoint)
        x, y, z = root_from_tip[:3, 3].tolist()
        i, j, k, w = quaternions.from_matrix(root_from_tip[:3, :3]).tolist()
        pose = Pose(position=Point(x=x, y=y, z=z), orientation=Quaternion(x=i, y=j, z=k, w=w))
        # Servo halts on a target older than 0.1 s, so the stamp is the present and not the capture's.
        stamp = header(TYPES, self._node.now(), self._robot.links[0])
        self._publisher.publish(PoseStamped(header=stamp, pose=pose))
