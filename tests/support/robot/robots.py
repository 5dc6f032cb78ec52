"""Robots, people to drive them, and what their commands would do."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from avatar_retarget.avatar import load_avatar
from pose_core.geometry import quaternions
from pose_core.hand import RELAXED, finger_links
from pose_core.model.kinematics import Kinematics
from pose_core.model.skeleton import Link, Skeleton
from pose_core.pose import Poses
from robot_teleop.description.maps import read_map
from robot_teleop.description.urdf import read_urdf
from robot_teleop.robot import Robot
from robot_teleop.settings import RobotSettings, WatchdogSettings

URDFS = {
    "g1": "unitree/g1_29dof_rev_1_0.urdf",
    "xarm7": "xarm7/xarm7.urdf",
    "shadow": "shadow_hand/shadow_hand_right.urdf",
    "allegro": "allegro_hand/allegro_hand_right.urdf",
}
RATE = 30
FLAT = dict.fromkeys(RELAXED, 0)
PINCHING = FLAT | {
    "thumb_cmc_flexion": 25,
    "thumb_cmc_abduction": 42,
    "thumb_mcp_flexion": 15,
    "thumb_ip_flexion": 20,
    "index_mcp_flexion": 48,
    "index_pip_flexion": 52,
    "index_dip_flexion": 28,
}


def make_robot(name="demo_arm", shared=None, changes=None, simulated=True, watchdog=None, **settings):
    robot_map = replace(read_map(str(name)), **changes or {})
    urdf = read_urdf(Path(robot_map.urdf or shared / "data/urdf" / URDFS[name]))
    return Robot(urdf, robot_map, RobotSettings(**settings), watchdog or WatchdogSettings(), simulated)


@cache
def t_pose():
    return load_avatar().rest


def with_hand(shift=(0, 0, 0), turn=(0, 0, 0), pose=None):
    """A figure facing +X whose right hand alone is moved, and turned by a rotation vector."""
    pose = pose or t_pose()
    translations, rotations = pose.translations.copy(), pose.rotations.copy()
    translations[pose.bones.index("rightHand")] += shift
    rotations[pose.bones.index("rightHand")] = quaternions.from_vector(np.array(turn, float))
    return replace(pose, translations=translations, rotations=rotations)


@cache
def _fingers(side):
    return Kinematics(Skeleton([Link(f"{side}Hand", None, (0, 0, 0)), *finger_links(side, coupled=False)]))


def with_fingers(degrees, side="right"):
    kinematics, pose = _fingers(side), t_pose()
    angles = {f"{side}_{name}": np.radians(angle) for name, angle in degrees.items()}
    kinematics.move(kinematics.skeleton.coordinates(angles))
    rotations = pose.rotations.copy()
    for link, rotation in zip(kinematics.skeleton.links, kinematics.rotations(), strict=True):
        if link.name in pose.bones:
            rotations[pose.bones.index(link.name)] = rotation
    return replace(pose, rotations=rotations)


def guessing(pose, *words):
    """With every bone guessed whose name starts with one of these."""
    return replace(pose, seen=np.array([not bone.startswith(words) for bone in pose.bones]))


class Session:
    """Shows a robot poses at a steady rate, from the one at which it is enabled."""

    def __init__(self, robot, first=None):
        self.robot, self.now, self.commands = robot, 100.0, []
        robot.update(Poses(self.now, (first or t_pose(),)), self.now)
        robot.enable(self.now)

    def show(self, *people):
        self.now += 1 / RATE
        if command := self.robot.update(Poses(self.now, people), self.now):
            self.commands.append(command)
        return command

    def play(self, pose_at, seconds):
        """(frames, joints) the targets. `pose_at` may be one pose."""
        times = np.arange(1, round(seconds * RATE) + 1) / RATE
        return np.array([self.show(pose_at(t) if callable(pose_at) else pose_at).position for t in times])


def place(robot, positions, link):
    """The link's position and orientation, when all the joints are at these positions."""
    model = robot.model
    model.kinematics.move(np.asarray(positions)[[model.joints.index(name) for name in model.names]])
    row = model.link_indices([link])
    return model.kinematics.positions[row[0]], model.kinematics.orientations(row)[0]


def degrees_between(first, second):
    return np.degrees(np.arccos(np.clip((np.trace(first.T @ second) - 1) / 2, -1, 1)))
