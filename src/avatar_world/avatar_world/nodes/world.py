"""The world node: the viewer node, on the world."""

import time
from pathlib import Path

from rclpy.qos import QoSProfile, ReliabilityPolicy

from avatar_retarget.avatar import Avatar
from avatar_retarget.retargeter import Retargeter
from avatar_viz.nodes.viewer import ViewerNode
from avatar_viz.settings import ViewerSettings
from avatar_viz.viewer import Viewer
from avatar_world.controls.settings import ControllerSettings
from avatar_world.drawing.viewer import WorldViewer
from avatar_world.fitness.settings import FitnessSettings
from avatar_world.nodes.room_link import RoomLink
from avatar_world.settings import WorldSettings
from avatar_world.world import World
from pose_core.person import BONES
from pose_ros.codecs.messages import Message
from pose_ros.codecs.poses import decode_poses
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.types import POSES

RECENT = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
"""A kick is over in a few poses, so those that come during a slow drawing are kept."""
LISTENING = 0.012
"""Seconds after each drawing, at least, in which to catch up with them."""


class WorldNode(ViewerNode):
    def __init__(self) -> None:
        super().__init__("world")

    def _open_viewer(self, avatar: Avatar, settings: ViewerSettings, video: Path | None) -> Viewer:
        stages = (
            declare(self, WorldSettings),
            declare(self, ControllerSettings),
            declare(self, FitnessSettings),
        )
        self._world, self._room = World(avatar.rest, *stages), RoomLink(self, avatar.rest)
        # The world needs each body together with its avatar, which two topics would not promise.
        self._retarget = Retargeter(avatar.rest, avatar.bulk)
        self.follow(POSES, "pose/body", self._on_poses, RECENT)
        return WorldViewer(self._world, avatar, settings, video, self._room.visit, self._room.say)

    def _on_poses(self, message: Message) -> None:
        bodies = decode_poses(message, BONES)
        self._world.track(bodies, self._retarget(bodies))
        self._diagnostics.count(bodies.stamp)

    def _tick(self) -> None:
        began = time.monotonic()
        self._draw()
        self._room.send(self._world.avatars, self._world.props)
        self._timer.timer_period_ns = round(1e9 * max(self._period + began - time.monotonic(), LISTENING))
        self._timer.reset()
