"""Scripted performers who play the fitness game, by what its screens say."""

from dataclasses import replace
from functools import cache

import numpy as np

from avatar_retarget.avatar import load_avatar
from avatar_viz.motion import Motion
from avatar_viz.score import AT_EASE, HANGING, Score, arm, both
from avatar_world.controls.controller import Controller
from avatar_world.controls.routines import add
from avatar_world.controls.settings import ControllerSettings
from avatar_world.fitness import courses
from avatar_world.fitness.game import Game
from avatar_world.fitness.settings import FitnessSettings
from pose_core.pose import Poses

RATE = 15
LEGS = ("Leg", "Foot", "Toes")


FAULTS = {
    "Go lower": (courses.SQUATS, {"size": 0.45}),
    "Keep your chest up": (courses.SQUATS, {"spine_flexion": 75}),
    "Hands over your head": (courses.JUMPING_JACKS, {"size": 0.65}),
    "Jump your feet apart": (courses.JUMPING_JACKS, {"left_foot_y": 0.125, "right_foot_y": -0.125}),
    "Lift your knee higher": (courses.KNEE_LIFTS, {"size": 0.55}),
    "Stand tall": (courses.KNEE_LIFTS, {"spine_flexion": 55}),
    "Straighten your arm": (courses.PUNCHES, {"size": 0.2}),
    "Keep your other fist up": (
        courses.PUNCHES,
        {
            "side": "left",
            "right_shoulder_elevation": -78,
            "right_shoulder_flexion": 0,
            "right_elbow_flexion": 15,
        },
    ),
    "Up to your shoulders": (courses.ARM_RAISES, {"size": 0.6}),
    "Keep your arms straight": (courses.ARM_RAISES, both(elbow_flexion=72)),
    "Bend further": (courses.SIDE_BENDS, {"size": 0.5}),
    "Push all the way up": (courses.PRESSES, {"size": 0.7}),
}
"""For each hint, its exercise and the options of `doing` that earn it."""


@cache
def rest():
    return load_avatar().rest


def sampled(score, seconds, **fixed):
    """The poses of a score, with some channels fixed at other values."""
    motion = Motion(rest(), score, seconds, {})
    return [motion.pose_of(motion.channels_at(time) | fixed) for time in np.arange(0, seconds, 1 / RATE)]


@cache
def doing(name, count=1, pace=1, size=1, side="", **fixed):
    score = Score(AT_EASE)
    return sampled(score, add(score, name, 0.1, count, pace, size, side), **fixed)


@cache
def hands_up(seconds):
    score = Score(AT_EASE)
    score.move(0, 0.5, both(**arm(60, 14, 85, 20)))
    score.move(0.5 + seconds, 1 + seconds, both(**HANGING))
    return sampled(score, seconds + 1.2)


def standing(seconds):
    return hands_up(1.3)[:1] * round(seconds * RATE)


def hiding(poses, *endings):
    """With the bones whose names end so out of the camera's view."""
    seen = np.array([not bone.endswith(endings) for bone in rest().bones])
    return [pose and replace(pose, seen=seen) for pose in poses]


class Player:
    """Feeds poses, or None for nobody, to a controller and a game, and keeps every screen."""

    def __init__(self, repetitions=2, hidden=()):
        self.hidden, self.screens, self.stamp = hidden, [], 1000.0
        self._controller = Controller(ControllerSettings())
        self._game = Game(FitnessSettings(repetitions=repetitions))

    @property
    def screen(self):
        return self.screens[-1]

    @property
    def hints(self):
        return {s.message for s in self.screens if s.phase == "exercise" and s.tone == "hint"}

    def show(self, pose, seconds=1 / RATE):
        self.stamp += seconds
        controls = self._controller(Poses(self.stamp, (pose,) if pose else ()))
        self.screens.append(self._game(self.stamp, pose, pose and controls.of(pose.person)))

    def do(self, poses):
        for pose in hiding(poses, *self.hidden) if self.hidden else poses:
            self.show(pose)
        return self.screen

    def wait_for(self, *phases):
        for _ in range(30 * RATE):
            if self.do(standing(1 / RATE)).phase in phases:
                return self.screen
        raise AssertionError(f"The game stays at {self.screen}")

    def choose(self, side):
        return self.do(doing("raise_hand", side=side))

    def start(self, side):
        """Open the game, choose a course, and wait for its first exercise."""
        self.do(hands_up(1.3))
        self.choose(side)
        return self.wait_for("exercise")

    def exercise(self, poses):
        """Make these movements, and wait for what follows the exercise."""
        self.do(poses)
        if self.screen.phase == "exercise":
            self.wait_for("ready", "summary")
        return self.wait_for("exercise", "summary")
