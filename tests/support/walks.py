"""A walk whose steps are known exactly."""

from dataclasses import replace

import numpy as np

from pose_core.person import BONES
from pose_core.pose import Pose, Poses
from tests.support.avatar.takes import REST
from tests.support.sightings import KINEMATICS, standing

STEP_TIME, SWING = 0.55, 0.35
"""Each heel is furthest ahead at an odd multiple of half the `STEP_TIME`, the left one first."""


def walker(time, person=0, speed=1.0, heading=0.0, swing=SWING):
    hip = swing * np.sin(np.pi * time / STEP_TIME)
    legs = {"left_hip_flexion": hip, "right_hip_flexion": -hip, "left_ankle_flexion": -hip}
    KINEMATICS.move(standing(hips_yaw=heading, right_ankle_flexion=hip, **legs))
    translations = REST.translations[: len(BONES)].copy()
    translations[0] = speed * time * np.cos(heading), speed * time * np.sin(heading) + person, 0.87
    pose = Pose.t_pose(BONES, translations, person)
    return replace(pose, rotations=KINEMATICS.rotations()[: len(BONES)])


def walk(seconds, rate=30, **how):
    return [Poses(time, (walker(time, **how),)) for time in (np.arange(seconds * rate) / rate).tolist()]


def doubted(take, doubt, start, end):
    """The take with that doubt added to everybody between two times."""
    return [
        replace(each, people=tuple(replace(pose, doubt=pose.doubt | doubt) for pose in each.people))
        if start - 1e-6 < each.stamp < end + 1e-6
        else each
        for each in take
    ]


def without(take, start, end):
    return [replace(each, people=()) if start < each.stamp < end else each for each in take]
