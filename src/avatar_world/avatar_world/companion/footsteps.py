"""Footstep planning: moves the companion one step at a time, so that a planted foot never slides."""

import cmath
import math
from collections import defaultdict
from dataclasses import dataclass, replace

from avatar_world.companion.paths import detour, kept_clear, past_net
from avatar_world.planar_pose import PlanarPose
from pose_core.geometry.easing import smoothstep
from pose_core.humanoid import SIDES

STEP_TIME = 0.42
AHEAD, BACK, OUTWARDS, INWARDS = 0.52, 0.3, 0.28, 0.05
"""The longest step each way, in metres."""
TURN_OUT, TURN_IN = math.radians(60), math.radians(18)
FAR = 0.9
"""Metres from which it turns and walks. To a nearer goal it steps sideways."""


@dataclass(frozen=True)
class Goal:
    spot: PlanarPose
    slack: float
    """Metres by which it may stand off the spot."""
    askew: float = math.radians(30)
    """Radians by which it may face another way."""

    def reached_by(self, spot: PlanarPose) -> bool:
        return abs(spot.at - self.spot.at) < self.slack and abs(spot.turn_to(self.spot.heading)) < self.askew


class FootstepPlanner:
    """Each foot has a spot of its own, beside which it stands. The body keeps between the two."""

    def __init__(self, spot: PlanarPose) -> None:
        self.body = spot
        self._feet = [spot, spot]
        self._foot, self._landing, self._progress = 0, spot, 1.0

    @property
    def standing(self) -> bool:
        return self._progress >= 1

    def advance(self, seconds: float, goal: Goal, player: complex | None) -> None:
        self._progress += seconds / STEP_TIME
        if self.standing:
            self._feet[self._foot] = self._landing
            self._begin_step(goal, player)
        middle = self._swinging(self._progress).towards(self._feet[1 - self._foot], 0.5)
        self.body = self.body.towards(middle, 1 - math.exp(-seconds / 0.06))

    def add_to(self, channels: defaultdict[str, float]) -> None:
        """Put the feet of a posture about `body` beside their own spots, and swing its arms against them."""
        for foot, side in enumerate(SIDES):
            spot = (
                self._swinging(smoothstep(min(self._progress, 1))) if foot == self._foot else self._feet[foot]
            )
            stance = complex(channels[f"{side}_foot_x"], channels[f"{side}_foot_y"])
            place = self.body.to_local(spot.to_world(stance))
            channels[f"{side}_foot_x"], channels[f"{side}_foot_y"] = place.real, place.imag
            channels[f"{side}_foot_yaw"] += math.degrees(self.body.turn_to(spot.heading))
            ahead = (place - stance).real
            channels[f"{side}_shoulder_flexion"] -= 45 * ahead
            channels[f"{side}_foot_pitch"] += 400 * min(ahead + 0.08, 0) ** 2  # the trailing heel lifts
        if not self.standing:
            length = abs(self._landing.at - self._feet[self._foot].at)
            arc = math.sin(math.pi * self._progress)
            channels[f"{SIDES[self._foot]}_foot_z"] += (0.025 + 0.04 * length) * arc
            channels["y"] += 0.02 * arc * (1 if self._foot else -1)

    def _swinging(self, share: float) -> PlanarPose:
        return self._feet[self._foot].towards(self._landing, min(share, 1))

    def _begin_step(self, goal: Goal, player: complex | None) -> None:
        together, last = self._feet[0] == self._feet[1], self._landing
        if together and goal.reached_by(last):
            return
        target = past_net(last.at, goal.spot.at)
        way = detour(last.at, target, player)
        near = abs(way) < FAR and target == goal.spot.at
        turn = last.turn_to(goal.spot.heading if near else cmath.phase(way))
        stride = last.to_local(last.at + way)
        # From standing, the foot on the side to which it goes leads.
        self._foot = int(stride.imag + 0.3 * turn < 0) if together else 1 - self._foot
        self._progress = 0.0 if together else self._progress - 1
        if not together and replace(goal, slack=min(goal.slack, 0.1)).reached_by(last):
            return  # it draws its feet together
        sign = -1 if self._foot else 1
        ahead = min(max(stride.real, -BACK if near else 0), AHEAD)
        aside = sign * min(max(sign * stride.imag, -INWARDS), OUTWARDS if near else 0.12)
        turn = sign * min(max(sign * turn, -TURN_IN), TURN_OUT)
        at = kept_clear(last.at, last.to_world(complex(ahead, aside)), target, player)
        self._landing = PlanarPose(at, last.heading + turn)
