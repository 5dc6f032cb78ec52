"""People who make the scripted movements, as a tracker might report them."""

from dataclasses import replace
from functools import cache

import numpy as np

from avatar_retarget.avatar import load_avatar
from avatar_world.controls.routines import perform
from pose_core.geometry import quaternions
from pose_core.pose import Poses

RATE = 30


@cache
def rest():
    return load_avatar().rest


@cache
def doing(name, count=1, **how):
    """Poses at `RATE`, from a moment of standing to another."""
    motion = perform(rest(), name, count, **how)
    return [motion.pose_at(time) for time in np.arange(0.8, motion.duration - 0.6, 1 / RATE)]


def stamped(*people):
    """Each person is a list of poses, in which None is a moment of absence."""
    return [
        Poses(frame / RATE, tuple(replace(pose, person=i) for i, pose in enumerate(poses) if pose))
        for frame, poses in enumerate(zip(*people, strict=False))
    ]


def placed(pose, scale=1.0, heading=0.0, at=(0, 0, 0)):
    turn = quaternions.from_vector(np.array([0, 0, heading]))
    translations, rotations = pose.translations * scale, pose.rotations.copy()
    translations[0] = quaternions.rotate(turn, translations[0]) + at
    rotations[0] = quaternions.multiply(turn, rotations[0])
    return replace(pose, translations=translations, rotations=rotations)


def shaken(pose, random):
    """Every joint is off by about a degree on each axis, and the hips by 5 mm, afresh in each frame."""
    errors = quaternions.from_vector(random.normal(0, 0.015, (len(pose.bones), 3)))
    pose = replace(pose, rotations=quaternions.multiply(pose.rotations, errors))
    return placed(pose, at=random.normal(0, 0.005, 3))


def legless(pose):
    return replace(pose, seen=np.array([not bone.endswith(("Leg", "Foot", "Toes")) for bone in pose.bones]))
