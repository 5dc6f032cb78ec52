"""The companion's stage: the player's avatar in, the companion's pose out."""

import cmath
import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from avatar_world.companion.acts import Act, CrossFade, idle, walking, waving
from avatar_world.companion.footsteps import FootstepPlanner, Goal
from avatar_world.companion.high_five import HighFive
from avatar_world.companion.paths import clearance
from avatar_world.planar_pose import PlanarPose
from pose_core.pose import Pose

PERSON = -1
"""The id of its pose, which no tracked person has."""
LEADING_SPOTS = (1.6 - 1j, 1.6 + 1j, -1.7j, 1.7j, -1.2 - 1.4j, -1.2 + 1.4j)
"""Metres ahead of the player and to their left. It leads from the first that has room."""
LONGEST_FRAME = 0.2
"""Seconds. After a longer gap, or a rewind, it carries on from where it was."""
STAY = 4.0
"""Seconds for which it stays after a high five or a course, before it goes home."""


class Companion:
    def __init__(self, rest: Pose, home: tuple[float, float] = (2.0, 0.0), heading: float = math.pi) -> None:
        """It idles at `home`, and faces `heading` while nobody is there."""
        self._home = PlanarPose(complex(*home), heading)
        self._eyes = float(rest.position("head")[2])
        self._blend, self._footing, self._five = CrossFade(rest), FootstepPlanner(self._home), HighFive(rest)
        self._stamp: float | None = None
        self._now = self._waves_until = self._stays_until = 0.0
        self._pupil: PlanarPose | None = None
        """Where the player stood when it took its place to lead them."""
        self._gaze = np.zeros((2, 2))
        """Radians to its left and upwards, smoothed once and twice."""

    def __call__(
        self, stamp: float, player: Pose | None, waved: bool = False, lead: Act | None = None
    ) -> Pose:
        """`player` is an avatar as placed in the world, who may just have `waved`. `lead` is to be shown."""
        seconds = 0.0 if self._stamp is None else min(max(stamp - self._stamp, 0), LONGEST_FRAME)
        self._stamp, self._now = stamp, self._now + seconds
        if waved and self._now >= self._waves_until:
            self._waves_until = self._now + self._blend.motion(waving).duration
        waves = self._now < self._waves_until and not lead
        footing, there = self._footing, PlanarPose.of(player) if player else None

        self._five.watch(None if lead or waves else player, footing.body, seconds)
        if lead or self._five.offered:
            self._stays_until = self._now + STAY
        footing.advance(seconds, self._goal(there, leads=bool(lead)), there.at if there else None)
        act = waving if waves else walking if self._five.offered or not footing.standing else lead or idle
        channels = self._blend(act, self._now)
        footing.add_to(channels)
        reached = self._five.add_to(channels, footing.body)
        self._look(channels, player, seconds)
        pose = self._blend.motion(idle).pose_of(channels, reached)
        return replace(footing.body.carry(pose), person=PERSON)

    def _goal(self, player: PlanarPose | None, leads: bool) -> Goal:
        here = self._footing.body
        if not leads:
            self._pupil = None
        if self._five.offered:
            return self._five.goal()
        at = here.at if self._now < self._stays_until else self._home.at
        if player is None:
            return Goal(PlanarPose(at, here.heading if at == here.at else self._home.heading), 0.3)
        if leads:
            if self._pupil is None or abs(player.at - self._pupil.at) > 0.9:
                self._pupil = player
            at = max(map(self._pupil.to_world, LEADING_SPOTS), key=clearance)
        elif abs(at - player.at) < 0.9:  # it makes room
            at = player.at + cmath.rect(1.3, cmath.phase(here.at - player.at))
        return Goal(PlanarPose(at, cmath.phase(player.at - at)), 0.3)

    def _look(self, channels: defaultdict[str, float], player: Pose | None, seconds: float) -> None:
        """Turn the head to the player's, or let it wander. The chest takes a share of the turn."""
        if player:
            head = player.position("head")
            way = self._footing.body.to_local(complex(*head[:2])) - complex(channels["x"], channels["y"])
            wanted = np.array([cmath.phase(way), math.atan2(head[2] - self._eyes - channels["z"], abs(way))])
            wanted *= abs(wanted[0]) < 2  # it does not strain to see behind its back
        else:
            wanted = np.array([0.7 * math.sin(0.5 * self._now) ** 3, 0.1 * math.sin(0.31 * self._now)])
        wanted = wanted.clip((-1.4, -0.6), (1.4, 0.6))
        self._gaze += (np.array([wanted, self._gaze[0]]) - self._gaze) * (1 - math.exp(-seconds / 0.1))
        left, up = np.degrees(self._gaze[1])
        channels["spine_twist"] += 0.25 * left
        channels["neck_twist"] = left - channels["spine_twist"] - channels["hips_yaw"]
        channels["neck_flexion"] = -up - channels["spine_flexion"] - channels["hips_pitch"]
