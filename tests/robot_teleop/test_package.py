"""robot_teleop is an ament package that a robot's PC runs with pose_core and pose_ros alone."""

import re
import subprocess
import sys
from pathlib import Path
from xml.etree.ElementTree import parse

SOURCE = Path(__file__).parents[2] / "src"
NEEDED = {"pose_core", "pose_ros", "robot_teleop"}


def test_its_manifest_names_the_ros_packages_that_it_imports():
    code = "".join(
        path.read_text(encoding="utf-8") for path in SOURCE.glob("robot_teleop/robot_teleop/**/*.py")
    )
    imported = set(
        re.findall(r"^from (rclpy|rcl_interfaces|\w+_msgs|\w+_srvs|pose_\w+|avatar_\w+)", code, re.MULTILINE)
    )
    assert imported == {each.text for each in parse(SOURCE / "robot_teleop/package.xml").iter("exec_depend")}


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
