"""The world node: plays the tracked people in the world, with a room's guests, and shows it."""

import time
from copy import copy
from functools import partial

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import MultiDOFJointState

from avatar_retarget.avatar import load_avatar
from avatar_retarget.retargeter import Retargeter
from avatar_viz.node_settings import ScreenSettings, WithViewer
from avatar_viz.nodes.viewer import open_viewer
from avatar_world.controls.settings import ControllerSettings
from avatar_world.drawing.viewer import WorldViewer
from avatar_world.fitness.settings import FitnessSettings
from avatar_world.nodes.room_link import RoomLink
from avatar_world.settings import WorldSettings
from avatar_world.voice.settings import Talk
from avatar_world.world import World
from pose_core.person import BONES
from pose_ros.codecs.messages import Message
from pose_ros.codecs.poses import decode_poses
from pose_ros.nodes.diagnostics import Diagnostics
from pose_ros.nodes.parameters import LiveSettings, declare
from pose_ros.nodes.stage_node import STEADY_CLOCK, StageNode
from pose_ros.settings import AvatarSettings

RECENT = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
"""A kick is over in a few poses, so those that come during a slow drawing are kept."""
LISTENING = 0.012
"""Seconds after a slow drawing in which to catch up with them. After a quicker one, a third of its time."""


class WorldNode(StageNode):
    def __init__(self) -> None:
        super().__init__("world")
        self.lower_priority()
        self._screen = LiveSettings(self, ScreenSettings, copy, only=("draw_rate",))
        avatar = load_avatar(declare(self, AvatarSettings).avatar)
        stages = (
            declare(self, WorldSettings),
            declare(self, ControllerSettings),
            declare(self, FitnessSettings),
        )
        self._world, self._room = World(avatar.rest, *stages), RoomLink(self, avatar.rest)
        # The world needs each body together with its avatar, which two topics would not promise.
        self._retarget = Retargeter(avatar.rest, avatar.geometry)
        make = partial(WorldViewer, self._world, avatar, visit=self._room.visit, say=self._room.say)
        self._viewer = (
            open_viewer(self, self._screen.value, make) if declare(self, WithViewer).viewer else None
        )
        self._diagnostics = Diagnostics(self)
        self.create_subscription(MultiDOFJointState, "pose/body", self._on_bodies, RECENT, count_drops=True)
        self._timer = self.create_timer(LISTENING, self._tick, clock=STEADY_CLOCK)

    def _on_bodies(self, message: Message) -> None:
        bodies = decode_poses(message, BONES)
        self._world.track(bodies, self._retarget(bodies))
        self._diagnostics.count(bodies.stamp)

    def _tick(self) -> None:
        began = time.monotonic()
        if isinstance(self._viewer, WorldViewer):
            self.finished = not self._viewer.draw(self.now())
            ears, talk = self._viewer.ears, self._viewer.talk
        else:
            scene = self._world(self.now(), self._room.visit())
            ears, talk = scene.ears(scene.heading), Talk.OFF
        self._room.send(self._world.avatars, self._world.props, ears, talk)
        took = time.monotonic() - began
        wait = max(1 / self._screen.value.draw_rate - took, min(took / 3, LISTENING))
        self._timer.timer_period_ns = round(1e9 * wait)
        self._timer.reset()
