from pathlib import Path

from setuptools import setup

setup(
    name="pose_bringup",
    version="0.1.0",
    packages=["pose_bringup"],
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/pose_bringup"]),
        ("share/pose_bringup", ["package.xml", "pose.rviz"]),
        ("share/pose_bringup/launch", sorted(map(str, Path().glob("*.launch.py")))),
        ("share/pose_bringup/examples", sorted(map(str, Path("examples").glob("*.*")))),
    ],
)
