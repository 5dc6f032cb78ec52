"""The robot node: people's poses in, a robot's commands out."""

import logging
import time
from collections.abc import Mapping

from sensor_msgs.msg import JointState, MultiDOFJointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from pose_core.errors import PoseError
from pose_core.io.files import as_path
from pose_ros.codecs.joints import decode_joints, encode_joints
from pose_ros.codecs.messages import Message, header
from pose_ros.codecs.poses import decode_poses
from pose_ros.nodes.diagnostics import Diagnostics, Status
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.stage_node import LATCHED, NEWEST, STEADY_CLOCK, STREAM, StageNode, has_subscribers
from pose_ros.nodes.types import TYPES
from robot_teleop.command import Command
from robot_teleop.description.maps import read_map
from robot_teleop.description.model import RobotModel
from robot_teleop.description.urdf import Urdf, parse_urdf, read_urdf
from robot_teleop.nodes.enable_switch import QUEUED, EnableSwitch
from robot_teleop.nodes.outputs.output import Output, columns_of
from robot_teleop.nodes.outputs.ros2_control import (
    GripperOutput,
    PositionOutput,
    TrajectoryOutput,
    trajectory_of,
)
from robot_teleop.nodes.outputs.servo import ServoOutput
from robot_teleop.robot import Robot
from robot_teleop.safety.deadman import DeadMan
from robot_teleop.safety.watchdog import TICK
from robot_teleop.settings import ControlSettings, RobotFiles, RobotSettings, WatchdogSettings

log = logging.getLogger(__name__)


class RobotNode(StageNode):
    """Its watchdogs run on real time, so that a paused simulation or bag stops the robot too."""

    def __init__(self) -> None:
        super().__init__("robot")
        files, self._control = declare(self, RobotFiles), declare(self, ControlSettings)
        self._settings, self._watchdog = declare(self, RobotSettings), declare(self, WatchdogSettings)
        self._map, self._simulated = read_map(files.robot), files.is_own_arm and not self._control.controllers
        self._control.check_servos(len(self._tips()))
        self._robot: Robot
        self._description = ""
        if path := files.urdf or self._map.urdf:
            self._start(read_urdf(as_path(path)))
        else:
            log.info("Waiting for a URDF on %s.", self.resolve_topic_name("robot_description"))
            self.create_subscription(String, "robot_description", self._on_description, LATCHED)

    def enable(self, now: float) -> None:
        """Raises PoseError with what prevents that, in the stage or at a controller."""
        if fault := self._fault():
            raise PoseError(f"Not enabled: {fault}. Mend that, and enable again.")
        self._robot.enable(now)
        for output in self._outputs:
            output.prepare()

    def stop(self, reason: str) -> None:
        self._robot.stop(reason)

    def _on_description(self, message: Message) -> None:
        if not self._description:
            self._description = message.data
            self._start(parse_urdf(message.data))
        elif message.data != self._description:
            log.warning("robot_description has changed, so this node ends. Launch starts it anew.")
            self.finished = True

    def _start(self, urdf: Urdf) -> None:
        self._robot = Robot(urdf, self._map, self._settings, self._watchdog, self._simulated)
        self._deadman = DeadMan(self, self._control.button, self._watchdog.stale_after)
        model = self._robot.model
        self._names = self._control.trajectory_joints or model.names
        self._columns = columns_of(model, self._names)
        self._outputs = self._make_outputs(urdf)
        self._targets = self.create_publisher(JointState, "robot/target_states", STREAM)
        self._trajectories = self.create_publisher(JointTrajectory, "robot/joint_trajectory", STREAM)
        self._switch = EnableSwitch(self, self._deadman, "robot", "joy", self._tick)
        self._diagnostics = Diagnostics(self, own=self._status)
        self.create_subscription(MultiDOFJointState, "pose/body", self._on_body, NEWEST, count_drops=True)
        self.create_subscription(JointState, "joint_states", self._on_state, QUEUED)
        self.create_timer(TICK, self._tick, clock=STEADY_CLOCK)
        self.resources.callback(self._on_exit)

    def _tips(self) -> list[str]:
        return [part.tip for part in self._map.manipulators if part.tip]

    def _make_outputs(self, urdf: Urdf) -> list[Output]:
        model, chosen = self._robot.model, self._control
        # One list of joints can stand in for one controller's only.
        is_alone = len(chosen.trajectory_controller + chosen.position_controller) == 1
        assumed = chosen.trajectory_joints if is_alone else ()
        return [
            *(TrajectoryOutput(self, model, name, assumed) for name in chosen.trajectory_controller),
            *(PositionOutput(self, model, name, assumed) for name in chosen.position_controller),
            *(GripperOutput(self, model, name) for name in chosen.gripper_controller),
            *(
                ServoOutput(self, RobotModel(urdf, self._map), name, tip)
                for name, tip in zip(chosen.servo, self._tips(), strict=False)
            ),
        ]

    def _fault(self) -> str:
        return "; ".join(filter(None, (output.fault() for output in self._outputs)))

    def _status(self) -> Status:
        return Status({"enabled": self._switch.is_enabled}, self._fault() or self._robot.blocked)

    def _on_body(self, message: Message) -> None:
        poses, now = decode_poses(message), time.monotonic()
        self._deadman.check(now)
        self._send(self._robot.update(poses, now, self.now() - poses.stamp), now, message.header)
        self._diagnostics.count(poses.stamp)

    def _on_state(self, message: Message) -> None:
        measured: Mapping[str, float] = decode_joints(message)
        for output in self._outputs:
            measured = output.interpret(measured)
        self._robot.measure(measured, time.monotonic())

    def _on_exit(self) -> None:
        self._robot.stop("the node is ending")
        self._tick()

    def _tick(self) -> None:
        self._deadman.check(now := time.monotonic())
        self._send(self._robot.tick(now), now)

    def _send(self, command: Command | None, now: float, capture: Message = None) -> None:
        if command:
            for output in self._outputs:
                output.send(command, now)
            if has_subscribers(self._trajectories):
                self._trajectories.publish(trajectory_of(command, self._names, self._columns))
            stamp, joints = capture or header(TYPES, self.now(), ""), self._robot.model.joints
            self._targets.publish(encode_joints(TYPES, joints, command.position, command.velocity, stamp))
        self._switch.publish(self._robot.operator is not None)
