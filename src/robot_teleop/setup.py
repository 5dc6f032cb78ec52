from setuptools import find_packages, setup

setup(
    name="robot_teleop",
    version="0.1.0",
    packages=find_packages(),
    package_data={"robot_teleop": ["assets/robots/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/robot_teleop"]),
        ("share/robot_teleop", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            "robot = robot_teleop.nodes:run_robot",
            "episodes = robot_teleop.nodes:run_episodes",
        ]
    },
)
