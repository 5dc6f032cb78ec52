"""The executables of robot_teleop. Each loads its node only when it runs."""

from functools import partial

from pose_ros.nodes.process import run

run_robot = partial(run, "robot_teleop.nodes.robot:RobotNode")
run_episodes = partial(run, "robot_teleop.nodes.episodes:EpisodesNode")
