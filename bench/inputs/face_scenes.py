"""Rendered people who turn their heads, blink, wink and talk, with the true rotations and shapes."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from avatar_retarget.avatar import load_avatar
from avatar_retarget.retargeter import Retargeter
from avatar_viz.virtual_camera import WEBCAM, VirtualCamera
from pose_core.cameras.camera import Camera, look_at
from pose_core.face import Face
from pose_core.frame import Frame
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import spherical
from pose_core.pose import Pose, Poses
from pose_estimation.fit.hands.stand_in import StandIn

RATE, SECONDS = 30, 6.0
BLINKS = {0.7: 0.3, 1.5: 0.15, 3.2: 0.2, 5.0: 0.12, 5.6: 0.25}
"""When the eyes are shut, and the seconds from open to open."""
WINKS = {2.4: "Left", 4.2: "Right"}
SYLLABLES = 4.0
"""In a second, from the second second on."""
_SWINGS, _PERIODS = np.radians([15, 18, 35]), np.array([2.9, 2.3, 3.7])


def _closure(time: float, middle: float, length: float) -> float:
    return float(np.clip(1.3 - 2.6 * abs(time - middle) / length, 0, 1))


def expression(time: float) -> Face:
    blink = max(_closure(time, *each) for each in BLINKS.items())
    eyes = {f"eyeBlink{side}": max(blink, _closure(time, middle, 0.5)) for middle, side in WINKS.items()}
    return Face.of(eyes | {"jawOpen": 0.5 * math.sin(math.pi * SYLLABLES * max(time - 1, 0)) ** 2})


class FaceScene:
    def __init__(self, avatar: Path | None = None, seconds: float = SECONDS) -> None:
        self._avatar = load_avatar(avatar)
        retargeter = Retargeter(self._avatar.rest, self._avatar.geometry)
        standing = retargeter(Poses(0, (StandIn().at_rest,))).people[0]
        self.times = (np.arange(round(seconds * RATE)) / RATE).tolist()
        self.truth = [_acting(standing, time) for time in self.times]

    def camera(
        self, name: str, distance: float, azimuth: float, size: tuple[int, int] = (1280, 720)
    ) -> Camera:
        """At the height of the eyes, so many metres away and degrees to the person's left."""
        head = self.truth[0].position("head")
        place = head + distance * spherical(math.radians(azimuth), 0) + (0, 0, 0.05)
        return replace(
            Camera.ideal(name, size), world_from_camera=look_at(place, head - (0, 0, 0.15 * distance))
        )

    def film(self, camera: Camera) -> Iterator[Frame]:
        with closing(VirtualCamera(self._avatar, camera, flaws=WEBCAM)) as virtual:
            for time, pose in zip(self.times, self.truth, strict=True):
                yield virtual.film(Poses(time, (pose,)))


def _acting(standing: Pose, time: float) -> Pose:
    turn = _SWINGS * np.sin(math.tau * max(time - 0.5, 0) / _PERIODS)
    rotations = standing.rotations.copy()
    neck = [index for index, bone in enumerate(standing.bones) if bone in ("neck", "head")]
    rotations[neck] = quaternions.from_vector(turn / len(neck))
    return replace(standing, rotations=rotations, face=expression(time))
