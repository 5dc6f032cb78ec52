"""robot_teleop is an ament package that a robot's PC runs with pose_core and pose_ros alone."""

import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).parents[2] / "src"
NEEDED = {"pose_core", "pose_ros", "robot_teleop"}


def test_the_stage_and_its_codecs_load_no_avatar_camera_or_network_code():
    code = """
import sys, pose_ros.codecs.joints, pose_ros.codecs.poses
from robot_teleop import robot, settings
from robot_teleop.description import maps, urdf
arm = maps.read_map("demo_arm")
robot.Robot(urdf.read_urdf(urdf.Path(arm.urdf)), arm, settings.RobotSettings(), settings.WatchdogSettings())
print(*sys.modules)
"""
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert loaded & {path.parent.name for path in SOURCE.glob("*/package.xml")} == NEEDED
    assert not loaded & {"panda3d", "ai_edge_litert", "av", "cv2"}
