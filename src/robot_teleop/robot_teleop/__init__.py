"""Teleoperation: a person drives a robot, within its limits. `robot.Robot` is the stage."""
