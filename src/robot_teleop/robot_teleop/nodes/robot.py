"""The robot node: people's poses in, a robot's commands out."""

import logging
import time

from sensor_msgs.msg import JointState, MultiDOFJointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from pose_core.io.files import as_path
from pose_core.io.suggestions import find
from pose_ros.codecs.joints import decode_joints, encode_joints, encode_trajectory
from pose_ros.codecs.messages import Message, header
from pose_ros.codecs.poses import decode_poses
from pose_ros.nodes.diagnostics import Diagnostics, Status
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.stage_node import LATCHED, NEWEST, STEADY_CLOCK, STREAM, StageNode
from pose_ros.nodes.types import TYPES
from robot_teleop.command import Command
from robot_teleop.description.maps import read_map
from robot_teleop.description.urdf import Urdf, parse_urdf, read_urdf
from robot_teleop.nodes.enable_switch import QUEUED, EnableSwitch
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
        self._map, self._simulated = read_map(files.robot), files.is_own_arm
        self._robot: Robot
        self._description = ""
        if path := files.urdf or self._map.urdf:
            self._start(read_urdf(as_path(path)))
        else:
            log.info("Waiting for a URDF on %s.", self.resolve_topic_name("robot_description"))
            self.create_subscription(String, "robot_description", self._on_description, LATCHED)

    def _on_description(self, message: Message) -> None:
        if not self._description:
            self._description = message.data
            self._start(parse_urdf(message.data))
        elif message.data != self._description:
            log.warning("robot_description has changed, so this node ends. Launch starts it anew.")
            self.finished = True

    def _start(self, urdf: Urdf) -> None:
        self._robot = Robot(urdf, self._map, self._settings, self._watchdog, self._simulated)
        self._deadman = DeadMan(self._robot, self._control.button, self._watchdog.stale_after)
        model = self._robot.model
        self._names = self._control.trajectory_joints or model.names
        self._columns = [find(name, model.joints, "moving joint", "The URDF") for name in self._names]
        self._targets = self.create_publisher(JointState, "robot/target_states", STREAM)
        self._trajectories = self.create_publisher(JointTrajectory, "robot/joint_trajectory", STREAM)
        self._switch = EnableSwitch(self, self._deadman, "robot", "joy", self._tick)
        self._diagnostics = Diagnostics(self, own=lambda: Status({"enabled": self._switch.is_enabled}))
        self.create_subscription(MultiDOFJointState, "pose/body", self._on_body, NEWEST, count_drops=True)
        self.create_subscription(JointState, "joint_states", self._on_state, QUEUED)
        self.create_timer(TICK, self._tick, clock=STEADY_CLOCK)
        self.resources.callback(self._on_exit)

    def _on_body(self, message: Message) -> None:
        poses, now = decode_poses(message), time.monotonic()
        self._deadman.check(now)
        self._send(self._robot.update(poses, now, self.now() - poses.stamp), message.header)
        self._diagnostics.count(poses.stamp)

    def _on_state(self, message: Message) -> None:
        self._robot.measure(decode_joints(message), time.monotonic())

    def _on_exit(self) -> None:
        self._robot.stop("the node is ending")
        self._tick()

    def _tick(self) -> None:
        self._deadman.check(now := time.monotonic())
        self._send(self._robot.tick(now))

    def _send(self, command: Command | None, capture: Message = None) -> None:
        if command:
            path = command.path_positions[:, self._columns], command.path_velocities[:, self._columns]
            self._trajectories.publish(encode_trajectory(TYPES, self._names, command.times, *path))
            stamp, joints = capture or header(TYPES, self.now(), ""), self._robot.model.joints
            self._targets.publish(encode_joints(TYPES, joints, command.position, command.velocity, stamp))
        self._switch.publish(self._robot.operator is not None)
