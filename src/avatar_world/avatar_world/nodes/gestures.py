"""The gestures node: people's poses in; a joystick, a velocity and the gestures' names out."""

import time

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from rclpy.qos import QoSProfile
from sensor_msgs.msg import Joy, MultiDOFJointState
from std_msgs.msg import Header, String

from avatar_world.controls.controller import Controller
from avatar_world.controls.joystick import Joystick, Signal
from avatar_world.controls.measures import BONES
from avatar_world.controls.settings import ControllerSettings, DriveSettings
from pose_ros.codecs.controls import GESTURES, encode_joy, encode_twist
from pose_ros.codecs.messages import BadMessage, Message
from pose_ros.codecs.poses import decode_poses
from pose_ros.nodes.diagnostics import Diagnostics, Status
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.stage_node import NEWEST, STEADY_CLOCK, STREAM, StageNode, has_subscribers
from pose_ros.nodes.types import TYPES
from robot_teleop.nodes.enable_switch import EnableSwitch
from robot_teleop.safety.deadman import DeadMan
from robot_teleop.safety.watchdog import TICK
from robot_teleop.settings import WatchdogSettings

EVENTS = QoSProfile(depth=10)


class GesturesNode(StageNode):
    """Its watchdog runs on real time, so that a paused simulation or bag stops the robot too."""

    def __init__(self) -> None:
        super().__init__("gestures")
        controller = Controller(declare(self, ControllerSettings))
        self._drive, self._watchdog = declare(self, DriveSettings), declare(self, WatchdogSettings)
        self._joystick = Joystick(controller, self._watchdog, self._drive.person)
        self._deadman = DeadMan(self._joystick, self._drive.button, self._watchdog.stale_after)
        # Not `joy`: teleop_twist_joy would take a punch or a jump there for its dead-man button.
        self._joy = self.create_publisher(Joy, "gestures/joy", EVENTS)
        self._gesture = self.create_publisher(String, "gesture", EVENTS)
        twist = TwistStamped if self._drive.stamped else Twist
        self._cmd_vel = self.create_publisher(twist, "cmd_vel", STREAM)
        self._switch = EnableSwitch(self, self._deadman, "cmd_vel", "deadman", self._tick)
        self._diagnostics = Diagnostics(self, own=lambda: Status({"enabled": self._joystick.is_enabled}))
        self.create_subscription(MultiDOFJointState, "pose/body", self._on_body, NEWEST, count_drops=True)
        self.create_timer(TICK, self._tick, clock=STEADY_CLOCK)
        self.resources.callback(self._on_exit)

    def _on_body(self, message: Message) -> None:
        poses, now = decode_poses(message, ("hips", *BONES)), time.monotonic()
        delay = self.now() - poses.stamp
        self._deadman.check(now)
        self._send(self._joystick.update(poses, now, delay), message.header)
        self._diagnostics.count(poses.stamp)
        if abs(delay) > self._watchdog.max_delay and has_subscribers(self._joy, self._gesture, self._cmd_vel):
            raise BadMessage(f"It came {delay:.3g} s after its stamp, which max_delay does not allow.")

    def _on_exit(self) -> None:
        self._joystick.release("the node is ending")
        self._tick()
        for publisher in (self._cmd_vel, self._joy):
            publisher.wait_for_all_acked(Duration(seconds=0.2))

    def _tick(self) -> None:
        self._deadman.check(now := time.monotonic())
        self._send(self._joystick.tick(now))

    def _send(self, signal: Signal | None, capture: Message = None) -> None:
        if signal:
            stamp = capture.stamp if capture else self.get_clock().now().to_msg()
            if signal.velocity:
                base = Header(stamp=stamp, frame_id=self._drive.base_frame) if self._drive.stamped else None
                self._cmd_vel.publish(encode_twist(TYPES, *signal.velocity, base))
            joy = encode_joy(TYPES, signal.axes, signal.buttons, Header(stamp=stamp, frame_id=GESTURES))
            self._joy.publish(joy)
            for label in signal.gestures:
                self._gesture.publish(String(data=label))
        self._switch.publish(self._joystick.is_enabled)
