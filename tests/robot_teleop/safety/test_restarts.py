"""From landmarks to commands: whatever restarts the fit stops the robot and cmd_vel, and moves neither."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from avatar_world.controls.controller import Controller
from avatar_world.controls.joystick import Joystick
from avatar_world.controls.settings import ControllerSettings
from pose_core.errors import PoseError
from pose_core.geometry.vectors import rigid
from pose_core.rig import Rig
from pose_estimation.fusion import Fusion
from pose_estimation.live_fusion import LiveFusion
from pose_estimation.settings import FusionSettings
from pose_ros.codecs.messages import header
from pose_ros.codecs.poses import decode_poses, encode_poses
from robot_teleop.settings import WatchdogSettings
from tests.support.robot.robots import RATE, make_robot, place
from tests.support.ros.probe import TYPES, through_the_wire
from tests.support.sightings import film, ring, standing

RIG = ring(2)
SHIFT = rigid(np.eye(3), np.array([0, 0.2, 0]))
SHIFTED = Rig(tuple(replace(c, world_from_camera=SHIFT @ c.world_from_camera) for c in RIG.cameras))
PATIENT = WatchdogSettings(stale_after=5, max_delay=5)
"""So that only the restart itself can stop anything."""


class Graph:
    """Cameras film an operator who stands still. Poses go through their message to a robot and to cmd_vel."""

    def __init__(self, rig):
        self.fusion = Fusion(FusionSettings(), rig)
        self._live = LiveFusion(self.fusion, RIG.names, timeout=5)
        self.robot, self.joystick = (
            make_robot(watchdog=PATIENT),
            Joystick(Controller(ControllerSettings()), PATIENT),
        )
        self.change = lambda view: view
        self.film()
        self.now, self.tips, self.velocities = 10.0, [], []
        self.run(0.5)
        self.robot.enable(self.now)
        self.joystick.enable(self.now)
        self.run(0.2)

    def film(self, **changes):
        still = standing(right_shoulder_flexion=0.6, right_elbow_flexion=0.8, **changes)
        self._views = [film(camera, lambda _: still, 1, rate=1)[0] for camera in RIG.cameras]

    def run(self, seconds, lost=False):
        for _ in range(round(seconds * RATE)):
            self.now += 1 / RATE
            views = filter(None, (self.change(replace(view, stamp=self.now)) for view in self._views))
            for poses in [self._live.add(view, self.now) for view in views]:
                if poses and not lost:
                    self._deliver(encode_poses(TYPES, poses, header(TYPES, poses.stamp, "world")))

    def _deliver(self, message):
        poses = decode_poses(through_the_wire(message))
        if command := self.robot.update(poses, self.now):
            self.tips.append(place(self.robot, command.position, "tool")[0])
        self.velocities.append(self.joystick.update(poses, self.now).velocity)


def stand_in(graph):
    graph.change = lambda view: view if view.camera == "cam1" else None
    graph.run(1.9)


def rewind(graph):
    graph.change = lambda view: replace(view, stamp=view.stamp - 0.7)


def cut(graph):
    graph.film(y=0.1)
    graph.change = lambda view: replace(view, camera_motion=replace(view.camera_motion, shot=1))


RESTARTS = {
    "height": (None, lambda graph: graph.fusion.configure(FusionSettings(height=2.1))),
    "mirror": (None, lambda graph: graph.fusion.configure(FusionSettings(mirror=("cam0",)))),
    "mirror in a rig": (RIG, lambda graph: graph.fusion.configure(FusionSettings(mirror=("cam0",)))),
    "a lens": (None, lambda graph: graph.fusion.set_lens(RIG.cameras[0])),
    "a first rig": (None, lambda graph: graph.fusion.set_rig(RIG)),
    "a first rig in the same world": (None, lambda graph: graph.fusion.set_rig(RIG, keep_world=True)),
    "a shifted rig": (RIG, lambda graph: graph.fusion.set_rig(SHIFTED)),
    "a reset": (RIG, lambda graph: graph.fusion.reset()),
    "a stand-in camera": (None, stand_in),
    "a clock that runs back": (RIG, rewind),
    "a cut": (None, cut),
    "a cut in a rig": (RIG, cut),
}


@pytest.mark.parametrize("lost", [0, 0.8], ids=["every message", "messages lost"])
@pytest.mark.parametrize("restart", RESTARTS)
def test_a_restart_of_the_fit_stops_both_and_moves_no_tip(restart, lost):
    rig, cause = RESTARTS[restart]
    graph = Graph(rig)
    assert graph.robot.operator is not None and graph.joystick.is_enabled
    graph.tips, graph.velocities = graph.tips[-1:], []
    cause(graph)
    graph.run(lost, lost=True)
    graph.run(0.4)
    assert graph.robot.operator is None and not graph.joystick.is_enabled
    assert set(graph.velocities) - {None} == {(0, 0)}
    assert np.linalg.norm(graph.tips - graph.tips[0], axis=1).max() < 0.001


def test_to_enable_again_at_once_does_not_follow_the_change_of_fit():
    graph = Graph(RIG)
    before = graph.tips[-1]
    graph.fusion.set_rig(SHIFTED, keep_world=True)
    graph.fusion.configure(FusionSettings(height=2.1))
    for _ in range(RATE):
        graph.run(1 / RATE)
        with suppress(PoseError):
            graph.robot.enable(graph.now)
    assert graph.robot.operator is not None and np.linalg.norm(graph.tips[-1] - before) < 0.005
