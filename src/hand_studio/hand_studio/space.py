"""The studio's world: a hand that points up from the origin with its palm to +X, and nine cameras."""

import math
from dataclasses import dataclass, replace

import numpy as np

from hand_studio.settings import CAMERAS, ORBIT, HandSettings
from pose_core.cameras.camera import Camera, look_at
from pose_core.geometry.vectors import spherical
from pose_core.hand import RANGES
from pose_core.hand_pose import HandPose
from pose_core.values import checked

CENTRE = np.array([0.0, 0.0, 0.085])
HALF_EDGE = 0.35
DISTANCE = HALF_EDGE * 3**0.5
SPAN = 0.31
"""Metres that an image's shorter side covers at the centre, with no zoom."""
BOUNDS = dict.fromkeys("xyz", (-0.25, 0.25)) | RANGES
"""The range of each of a pose's 27 values, in display units: metres and degrees."""
DISPLAY_SCALE = np.array([180 / np.pi if name in RANGES else 1 for name in BOUNDS])
"""(27,) factors from a pose's values to those units."""

_UPRIGHT = {"left": np.array([0.5, -0.5, -0.5, 0.5]), "right": np.array([-0.5, -0.5, 0.5, 0.5])}


def rest_pose(hand: HandSettings) -> HandPose:
    """The relaxed hand, upright at the origin."""
    return replace(HandPose.relaxed(hand.side), size=hand.hand_size, mount=_UPRIGHT[hand.side])


@dataclass(frozen=True)
class OrbitAngles:
    """Where the orbiting camera stands, in radians from straight in front of the palm."""

    azimuth: float = 0.0
    elevation: float = 0.15

    def turned(self, azimuth: float, elevation: float = 0.0) -> "OrbitAngles":
        return OrbitAngles(self.azimuth + azimuth, min(max(self.elevation + elevation, -1.55), 1.55))


FRONT = OrbitAngles()


def studio_camera(
    number: int, size: tuple[int, int], zoom: float = 1.0, orbit_angles: OrbitAngles = FRONT
) -> Camera:
    """Returns the pinhole camera `CAMERAS[number]`. Left and right are as seen from the front."""
    number = checked("The camera's number", number, int, within=(0, len(CAMERAS) - 1))
    if number == ORBIT:
        offset = DISTANCE * spherical(orbit_angles.azimuth, orbit_angles.elevation)
    else:
        signs = [1 if end in CAMERAS[number] else -1 for end in ("front", "right", "upper")]
        offset = HALF_EDGE * np.array(signs)
    diagonal_fov = 2 * math.atan(SPAN / zoom / DISTANCE / 2 * math.hypot(*size) / min(size))
    lens = Camera.ideal(f"{number:03}", size, diagonal_fov)
    return replace(lens, world_from_camera=look_at(CENTRE + offset, CENTRE))
