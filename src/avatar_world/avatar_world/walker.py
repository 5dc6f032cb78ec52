"""Puts the people of one rig into the world, and moves them through it as their controls say.

They share one screen, so they move as a party and keep their places among each other. Places on the ground
are complex numbers, and so are directions.
"""

import cmath
import math
from dataclasses import replace

import numpy as np

from avatar_world import layout
from avatar_world.controls.controls import Controls
from pose_core import quaternions
from pose_core.humanoid import SIDES
from pose_core.pose import Pose, Poses

TURN_RATE = 1.5
"""Radians a second at full lean."""
AGILITY, STEADINESS = 0.18, 1.5
"""Time constants in seconds: of the walking speed, and of the way that the body counts as facing."""
ABSENCE = 2.0
"""Seconds with nobody there, after which whoever comes starts where the last one stood."""
STILL, SETTLING, LONGEST_ARRIVAL = 0.25, 0.4, 4.0
"""Newcomers are held on their spot until they have been slower than this for so long, or at most so long."""
HOP_HEIGHT, HOP_TIME = 0.4, 0.57
GIRTH = 0.3
"""Metres that people keep from obstacles."""
HEAD_ON = math.radians(40)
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
        self._hops: dict[int, float] = {}

    @property
    def heading(self) -> float:
        """Radians to the left of +X: where the party walks, and the camera looks."""
        return cmath.phase(self._turn * self._facing)

    def start_at(self, place: complex) -> None:
        """Begin again there, facing +X."""
        self.place, self._turn, self._facing, self._stamp = place, 1 + 0j, 1 + 0j, -math.inf

    def __call__(self, avatars: Poses, controls: Controls) -> Poses:
        if not avatars.people:
            return avatars
        seconds, self._stamp = avatars.stamp - self._stamp, avatars.stamp
        centre = complex(*np.mean([pose.translations[0, :2] for pose in avatars.people], 0))
        facing = cmath.rect(1, avatars.people[0].heading())
        if not 0 <= seconds < ABSENCE:
            self._arriving, self._settled, self._speed, seconds = LONGEST_ARRIVAL, 0.0, 0.0, 0.0
        if self._arriving > 0:
            self._arrive(centre, facing, seconds)
        else:
            self._facing += (facing - self._facing) * (1 - math.exp(-seconds / STEADINESS))
            self.place += self._turn * (centre - self._centre)
            self._walk(controls, min(seconds, 0.3))
        self._centre = centre
        self._hops = {who: since for who, since in self._hops.items() if 0 <= self._stamp - since < HOP_TIME}
        for each in controls.people:
            if "jump" in each.pressed:
                self._hops.setdefault(each.person, self._stamp)
        return Poses(avatars.stamp, tuple(map(self._placed, avatars.people)))

    def _arrive(self, centre: complex, facing: complex, seconds: float) -> None:
        """People walk in from the side, and then turn to the screen. The world should not go with that."""
        turned = abs(cmath.phase(facing / self._facing))
        still = abs(centre - self._centre) + 0.4 * turned <= STILL * seconds
        self._settled = (self._settled + seconds) * still
        self._arriving = self._arriving - seconds if self._settled < SETTLING else 0.0
        self._turn, self._facing = cmath.rect(1, self.heading) / facing, facing

    def _walk(self, controls: Controls, seconds: float) -> None:
        walk = max((each.walk for each in controls.people), key=abs, default=0.0)
        turn = max((each.turn for each in controls.people), key=abs, default=0.0)
        self._speed += (walk * self._top_speed - self._speed) * (1 - math.exp(-seconds / AGILITY))
        self._turn *= cmath.rect(1, turn * TURN_RATE * seconds)
        self._walked += self._speed * seconds
        if abs(self._speed) > 0.01:
            self.place = _stepped(self.place, cmath.rect(self._speed * seconds, self.heading))

    def _placed(self, pose: Pose) -> Pose:
        translations, rotations = pose.translations.copy(), pose.rotations.copy()
        place = self.place + self._turn * (complex(*translations[0, :2]) - self._centre)
        flown = (self._stamp - self._hops.get(pose.person, self._stamp)) / HOP_TIME
        translations[0] = place.real, place.imag, translations[0, 2] + 4 * HOP_HEIGHT * flown * (1 - flown)
        rotations[0] = quaternions.multiply(quaternions.about_z(cmath.phase(self._turn)), rotations[0])
        placed = replace(pose, translations=translations, rotations=rotations)
        return self._striding(placed) if abs(self._speed) > 0.01 else placed

    def _striding(self, pose: Pose) -> Pose:
        """Legs that no camera sees walk by themselves. They then count as seen, so that they can dribble."""
        rotations, seen = pose.rotations.copy(), pose.seen.copy()
        for side, lead in zip(SIDES, (0, math.pi), strict=True):
            thigh, shin, foot = (pose.bones.index(side + part) for part in ("UpperLeg", "LowerLeg", "Foot"))
            if not seen[shin]:
                phase = lead + math.tau * self._walked / STRIDE
                bends = -0.1 - 0.45 * math.sin(phase), 0.5 + 0.5 * math.cos(phase)
                swings = quaternions.from_vector(np.outer(bends, (0, min(abs(self._speed), 1), 0)))
                rotations[[thigh, shin]] = quaternions.multiply(rotations[[thigh, shin]], swings)
                seen[[thigh, shin, foot]] = True
        return replace(pose, rotations=rotations, seen=seen)


def _stepped(start: complex, step: complex) -> complex:
    """Where a step ends. It slides past an obstacle, but stops at one straight ahead, within arm's reach."""
    place = start + step
    for x, y, radius in layout.OBSTACLES.tolist():
        distance, way = cmath.polar(place - complex(x, y))
        if distance < radius + GIRTH:
            if abs(cmath.phase(-step / cmath.rect(1, way))) < HEAD_ON:
                return start
            place = complex(x, y) + cmath.rect(min(radius + GIRTH, distance + abs(step)), way)
    return complex(*np.clip((place.real, place.imag), layout.YARD[0] + GIRTH, layout.YARD[1] - GIRTH))
