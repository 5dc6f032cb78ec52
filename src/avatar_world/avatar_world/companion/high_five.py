"""Notices a hand that is held up for a high five, and says where to stand and how to meet it."""

import cmath
import math
from collections import defaultdict

import numpy as np

from avatar_viz.score import arm, sided
from avatar_world.companion.acts import mix
from avatar_world.companion.footsteps import Goal
from avatar_world.planar_pose import PlanarPose
from pose_core.arrays import Floats
from pose_core.geometry.easing import smoothstep
from pose_core.humanoid import SIDES, SIGNS
from pose_core.pose import Pose

NEAR = 4.5
"""Metres within which a raised hand is an offer."""
STILL, STILL_FOR = 0.07, 0.35
"""An offered hand keeps within so many metres for so many seconds, which a waving one does not."""
STRIKE, LINGER, RETREAT = 0.22, 0.8, 0.5
"""Seconds in which the companion's hand strikes, stays and comes down."""
PALM, THICKNESS = 0.07, 0.035
"""Metres from a wrist to the middle of its palm, and between two hands that touch."""
TIPTOE, CROUCH = 0.06, 0.4
"""The most metres by which it rises to a high hand, or sinks to a low one."""

RAISED = arm(5, 40, 75, 75, forearm_pronation=45, grip=0.02)


def palm(pose: Pose, side: str) -> Floats:
    """(3,) the middle of a hand, in the world."""
    return pose.world_from_bone[pose.bones.index(f"{side}Hand"), :3] @ (0, SIGNS[side] * PALM, 0, 1)


def _is_raised(pose: Pose, side: str, margin: float) -> bool:
    """Whether the forearm points upwards, with the hand above the shoulder and away from the head.

    Each may fall short by `margin` upper arms' lengths.
    """
    hand, shoulder = palm(pose, side), pose.position(f"{side}UpperArm")
    elbow = pose.position(f"{side}LowerArm")
    length = math.dist(shoulder, elbow)
    return bool(
        hand[2] > shoulder[2] - margin * length
        and hand[2] > elbow[2] + (0.5 - margin) * length
        and math.dist(hand, pose.position("head")) > (1 - margin) * length
    )


class HighFive:
    """Right hand meets right hand, and left meets left, as between people."""

    def __init__(self, rest: Pose) -> None:
        self._shoulder = rest.position("leftUpperArm")
        self._arm = math.dist(self._shoulder, palm(rest, "left"))
        self.offered = False
        self._side, self._palm, self._heading = "right", np.zeros(3), 0.0
        self._anchor, self._still = np.zeros(3), 0.0
        self._raised = self._struck = 0.0
        """Both from 0 to 1: how far the arm has come up, and the hand forward."""
        self._touched = 0.0
        """Seconds. After `LINGER` the hand must come down before it is offered again."""

    def watch(self, player: Pose | None, here: PlanarPose, seconds: float) -> None:
        """With no `player` there is no offer."""
        if player and self.offered and _is_raised(player, self._side, 0.4):
            lag = math.exp(-seconds / 0.05)
            self._palm = lag * self._palm + (1 - lag) * palm(player, self._side)
            self.offered = self._touched < LINGER and abs(here.at - PlanarPose.of(player).at) < NEAR + 1
        else:
            self.offered = False
            self._await_offer(player, here, seconds)
        goal = self.goal()
        close = self.offered and abs(here.at - goal.spot.at) < 0.7
        close = close and abs(here.turn_to(self._heading)) < 1
        self._raised = min(max(self._raised + seconds / RETREAT * (1 if close else -1), 0), 1)
        strikes = close and self._raised == 1 and abs(here.at - goal.spot.at) < goal.slack + 0.04
        self._struck = min(max(self._struck + seconds / (STRIKE if strikes else -RETREAT), 0), 1)
        self._touched += seconds * (self._struck == 1)

    def goal(self) -> Goal:
        """Where the palm is within easy reach: straight ahead of the shoulder, and the higher the nearer."""
        above = self._palm[2] - self._shoulder[2] - self._rise()
        gap = math.sqrt(max((0.85 * self._arm) ** 2 - above**2, 0.2**2))
        aside = SIGNS[self._side] * (self._shoulder[1] + 0.06)
        at = PlanarPose(complex(*self._palm[:2]), self._heading).to_world(complex(-gap - THICKNESS, -aside))
        return Goal(PlanarPose(at, self._heading), 0.08, math.radians(15))

    def add_to(self, channels: defaultdict[str, float], here: PlanarPose) -> Floats:
        """Raise the arm of a posture that stands `here`. Gives the frame (4, 4) for its hand to reach."""
        side, sign, share = self._side, SIGNS[self._side], smoothstep(self._raised)
        mix(channels, sided(side, **RAISED, on_waist=0, reach=0), share)
        channels[f"{side}_elbow_flexion"] += 55 * math.sin(math.pi * share)  # the forearm comes up first
        channels[f"{side}_reach"] = share**3
        rise = self._rise() * share
        channels["z"] += rise
        channels["x"] += 0.3 * min(rise, 0)
        channels["hips_pitch"] -= 50 * min(rise, 0)
        for foot in SIDES:
            channels[f"{foot}_foot_pitch"] += 600 * max(rise, 0)
        target = here.to_local(complex(*self._palm[:2]))
        touching = np.array([target.real - THICKNESS, target.imag, self._palm[2] - PALM])
        shoulder = self._shoulder * (1, sign, 1) + (0, 0, rise)
        wound_up = shoulder + np.array([0.1, 0.12 * sign, np.clip(touching[2] - shoulder[2], 0.1, 0.35)])
        frame = np.array([[0, 0, -1, 0], [-sign, 0, 0, 0], [0, sign, 0, 0], [0, 0, 0, 1.0]])  # palm forward
        frame[:3, 3] = wound_up + self._struck**2 * (touching - wound_up)
        return frame

    def _rise(self) -> float:
        """Metres by which its hips go up, or down, to suit the palm's height."""
        above = self._palm[2] - self._shoulder[2]
        return float(np.clip(above - np.clip(above, 0, 0.8 * self._arm), -CROUCH, TIPTOE))

    def _await_offer(self, player: Pose | None, here: PlanarPose, seconds: float) -> None:
        sides = [side for side in SIDES if player and _is_raised(player, side, 0.4)]
        if not player or len(sides) != 1 or not _is_raised(player, sides[0], 0):
            self._still = 0.0
            self._touched *= bool(sides)
            return
        hand, there = palm(player, sides[0]), PlanarPose.of(player)
        self._still += seconds
        if math.dist(hand, self._anchor) > STILL:
            self._anchor, self._still = hand, 0.0
        seen_at = there.to_local(here.at)
        faced = abs(seen_at) < NEAR and abs(cmath.phase(seen_at)) < math.radians(100)
        if self._still > STILL_FOR and faced and self._touched < LINGER and not self._raised:
            self.offered, self._side, self._palm = True, sides[0], hand
            self._heading = there.heading + math.pi
