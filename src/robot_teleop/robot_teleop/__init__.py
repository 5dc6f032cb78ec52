"""Teleoperation: a person drives a robot, within its limits. `robot.Robot` is the stage.

A pose goes through `safety.watchdog`, `retargeting`, `safety.trajectory_limiter` and `command`.
`description` holds the robot itself: its URDF, its map and its collision shapes.
"""
