"""Locomotion: puts the people of one rig into the world, and moves them through it by their controls.

They share one screen, so they move as a party and keep their places among each other. Places on the ground
are complex numbers, and so are directions.
"""

import cmath
import math
from dataclasses import replace

import numpy as np

from avatar_world.controls.controls import Controls
from avatar_world.obstacles import freed, stepped
from avatar_world.planar_pose import PlanarPose
from pose_core.geometry import quaternions
from pose_core.humanoid import SIDES
from pose_core.pose import Pose, Poses

TURN_RATE = 1.5
"""Radians a second at full lean."""
SPEED_TIME, HEADING_TIME = 0.18, 1.5
"""Time constants in seconds: of the walking speed, and of the way that the body counts as facing."""
ABSENCE = 2.0
"""Seconds with nobody there, after which whoever comes starts where the last one stood."""
STILL, SETTLING, LONGEST_ARRIVAL = 0.1, 0.4, 4.0
"""Newcomers are held on their spot until they keep within so many metres for so long, or at most so long."""
HOP_HEIGHT, HOP_TIME = 0.4, 0.57
STRIDE = 1.5
"""Metres for two steps of legs that walk by themselves."""


class Walker:
    def __init__(self, speed: float) -> None:
        """`speed` is in metres a second, at the briskest jog."""
        self._top_speed = speed
        self._turn = self._facing = 1 + 0j
        """From the rig's axes to the world's, and the way that the first person faces in the rig's."""
        self.place = self._centre = 0j
        """The party's middle, in the world and in the rig."""
        self._stamp = -math.inf
        self._arriving = self._settled = self._speed = self._walked = 0.0
        self._anchor = PlanarPose(0j, 0.0)
        self._hops: dict[int, float] = {}

    @property
    def heading(self) -> float:
        """Radians to the left of +X: where the party walks, and the camera looks."""
        return cmath.phase(self._turn * self._facing)

    @property
    def arriving(self) -> bool:
        """Whether the people are still held on their spot."""
        return self._arriving > 0

    def start_at(self, place: complex) -> None:
        """Begin again there, facing +X."""
        self.place, self._turn, self._facing, self._stamp = place, 1 + 0j, 1 + 0j, -math.inf

    def __call__(self, avatars: Poses, controls: Controls) -> Poses:
        if not avatars.people:
            return avatars
        seconds, self._stamp = avatars.stamp - self._stamp, avatars.stamp
        spots = [PlanarPose.of(pose) for pose in avatars.people]
        centre, facing = sum(spot.at for spot in spots) / len(spots), cmath.rect(1, spots[0].heading)
        if not 0 <= seconds < ABSENCE:
            self._arriving, self._speed, seconds = LONGEST_ARRIVAL, 0.0, 0.0
        if self.arriving:
            self._arrive(centre, facing, seconds)
        else:
            self._facing += (facing - self._facing) * (1 - math.exp(-seconds / HEADING_TIME))
            self.place += self._turn * (centre - self._centre)
            step = self._steer(controls, min(seconds, 0.3))
            self._go(step, [self._turn * (spot.at - centre) for spot in spots])
        self._centre = centre
        self._hops = {who: since for who, since in self._hops.items() if 0 <= self._stamp - since < HOP_TIME}
        for each in controls.people:
            if "jump" in each.pressed:
                self._hops.setdefault(each.person, self._stamp)
        return Poses(avatars.stamp, tuple(map(self._placed, avatars.people)))

    def _arrive(self, centre: complex, facing: complex, seconds: float) -> None:
        """People walk in from the side, and then turn to the screen. The world should not go with that."""
        spot, anchor = PlanarPose(centre, cmath.phase(facing)), self._anchor
        self._settled += seconds
        if not seconds or abs(spot.at - anchor.at) + 0.4 * abs(anchor.turn_to(spot.heading)) > STILL:
            self._anchor, self._settled = spot, 0.0
        self._arriving = self._arriving - seconds if self._settled < SETTLING else 0.0
        self._turn, self._facing = cmath.rect(1, self.heading) / facing, facing

    def _steer(self, controls: Controls, seconds: float) -> complex:
        """Turn, and give the step that the controls ask for."""
        walk = max((each.walk for each in controls.people), key=abs, default=0.0)
        turn = max((each.turn for each in controls.people), key=abs, default=0.0)
        self._speed += (walk * self._top_speed - self._speed) * (1 - math.exp(-seconds / SPEED_TIME))
        self._turn *= cmath.rect(1, turn * TURN_RATE * seconds)
        self._walked += self._speed * seconds
        return cmath.rect(self._speed * seconds, self.heading) if abs(self._speed) > 0.01 else 0j

    def _go(self, step: complex, offsets: list[complex]) -> None:
        """What stops one of the people, who stand at these offsets from `place`, stops them all."""
        for offset in offsets:
            self.place = freed(self.place + offset) - offset
        for start in (self.place + offset for offset in offsets):
            step = step and stepped(start, step) - start
        self.place += step

    def _placed(self, pose: Pose) -> Pose:
        placed = PlanarPose(self.place - self._turn * self._centre, cmath.phase(self._turn)).carry(pose)
        flown = (self._stamp - self._hops.get(pose.person, self._stamp)) / HOP_TIME
        placed.translations[0, 2] += 4 * HOP_HEIGHT * flown * (1 - flown)
        return _striding(placed, self._walked, abs(self._speed)) if abs(self._speed) > 0.01 else placed


def _striding(pose: Pose, walked: float, speed: float) -> Pose:
    """Legs that no camera sees walk by themselves. They then count as seen, so that they can dribble."""
    rotations, seen = pose.rotations.copy(), pose.seen.copy()
    for side, lead in zip(SIDES, (0, math.pi), strict=True):
        thigh, shin, foot = (pose.bones.index(side + part) for part in ("UpperLeg", "LowerLeg", "Foot"))
        if not seen[shin]:
            phase = lead + math.tau * walked / STRIDE
            bends = -0.1 - 0.45 * math.sin(phase), 0.5 + 0.5 * math.cos(phase)
            swings = quaternions.from_vector(np.outer(bends, (0, min(speed, 1), 0)))
            rotations[[thigh, shin]] = quaternions.multiply(rotations[[thigh, shin]], swings)
            seen[[thigh, shin, foot]] = True
    return replace(pose, rotations=rotations, seen=seen)
