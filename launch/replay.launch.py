"""Runs the pipeline again from a bag of images, or shows a bag of poses, on simulated time."""

from pose_bringup import replay
from pose_bringup.launching import describe


def generate_launch_description():
    return describe(replay.REPLAY)
