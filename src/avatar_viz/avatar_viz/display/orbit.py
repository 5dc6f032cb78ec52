"""An orbit camera that keeps the people in the image. The user rotates it around them and zooms."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera, look_at
from pose_core.geometry.vectors import spherical
from pose_core.humanoid import SIDES
from pose_core.pose import Pose

DEAD_ZONE = 0.18
"""The share of the image's height by which people may move before the camera follows them."""
TIME_CONSTANT = 0.3
"""Seconds, for each of the two low-pass filters in series that smooth its travel."""
DEBOUNCE = 1.0
"""Seconds for which legs must stay out of view, or in view, before the shot changes."""
VIEWS = {"front": (0.0, 0.0), "side": (math.pi / 2, 0.0), "top": (0.0, math.pi / 2 - 0.01)}
"""Radians to the people's left, and above them. Straight above them, no way would be up in the image."""


class OrbitCamera:
    vertical_fov, elevation = math.radians(32), math.radians(9)

    def __init__(self, stature: float) -> None:
        """`stature` is the height of the avatar's head bone at rest in metres; more, for a big head."""
        self._stature = stature
        # A shot is the point looked at, and the metres that the image's height spans there.
        self._goal = self._lead = self.shot = self._whole(np.zeros(2))
        self._waist_up = self._aimed_at_several = False
        self._agreed = self._time = 0.0
        self.front = 0.0
        """The azimuth that the people faced when the view was last reset."""
        self.reset()

    def reset(self) -> None:
        """Face the people again, at the usual distance."""
        self._swing, self._elevation, self._zoom, self._aimed = 0.0, self.elevation, 1.0, False

    def look_from(self, view: str) -> None:
        """One of `VIEWS`, of the people as they now stand. Asked again, it goes to the opposite side."""
        swing, elevation = VIEWS[view]
        if (self._swing, self._elevation) == (swing, elevation):
            swing += math.pi
        self._swing, self._elevation, self._aimed = swing, elevation, False

    def drag(self, right: float, down: float) -> None:
        """Turn the scene with the pointer, which has moved by these shares of the image's height."""
        self._swing -= 4 * right
        self._elevation = min(max(self._elevation + 2.5 * down, -0.1), VIEWS["top"][1])

    def zoom(self, clicks: int) -> None:
        self._zoom = min(max(self._zoom * 0.88**clicks, 0.25), 4)

    def follow(self, people: Sequence[Pose], now: float) -> None:
        elapsed, self._time = max(now - self._time, 0), now
        if not people:
            return
        waist_up = not any(
            pose.seen[pose.bones.index(f"{side}LowerLeg")] for pose in people for side in SIDES
        )
        if waist_up == self._waist_up or not self._aimed or now - self._agreed > DEBOUNCE:
            self._waist_up, self._agreed = waist_up, now
        wanted = self._frame(people)
        if not self._aimed or (len(people) > 1 and not self._aimed_at_several):
            self.front, self._aimed, self._aimed_at_several = _front(people), True, len(people) > 1
            self._goal = self._lead = self.shot = wanted
        if np.linalg.norm(wanted - self._goal) > DEAD_ZONE * wanted[3]:
            self._goal = wanted
        if np.abs(self._goal - self.shot).max() > 0.004:  # a camera at rest lets videos keep their backdrop
            share = 1 - math.exp(-elapsed / TIME_CONSTANT)
            self._lead = self._lead + share * (self._goal - self._lead)
            self.shot = self.shot + share * (self._lead - self.shot)

    def camera(self, size: tuple[int, int]) -> Camera:
        target, span = self.shot[:3], self.shot[3] * max(1, size[1] / size[0])
        away = spherical(self.front + self._swing, self._elevation)
        position = target + away * self._zoom * span / 2 / math.tan(self.vertical_fov / 2)
        position[2] = max(position[2], 0.1)
        diagonal_fov = 2 * math.atan(math.tan(self.vertical_fov / 2) * math.hypot(*size) / size[1])
        return replace(
            Camera.ideal("viewer", size, diagonal_fov), world_from_camera=look_at(position, target)
        )

    def _whole(self, centre: Floats) -> Floats:
        """A shot with room for the feet and a raised hand."""
        return np.array([*centre, 0.65 * self._stature, 1.62 * self._stature])

    def _frame(self, people: Sequence[Pose]) -> Floats:
        """Returns the wanted shot (4,): the point to look at, and the image's height in metres."""
        heads = np.array([pose.position("head") for pose in people])
        hips = np.array([pose.translations[0, :2] for pose in people])
        shot = self._whole((hips.min(0) + hips.max(0)) / 2)
        if self._waist_up:
            shot[2:] = heads[:, 2].mean() - 0.08 * self._stature, 0.85 * self._stature
        elif max(pose.world_from_bone[:, 2, 3].max() for pose in people) < 0.5 * self._stature:
            shot[2] = 0.25 * self._stature  # everybody is on the floor, and may reach towards the camera
        shot[3] += 0.7 * np.linalg.norm(np.ptp(hips, axis=0))
        return shot


def _front(people: Sequence[Pose]) -> float:
    """The azimuth that the first faces; for several, the nearest one from which they stand side by side."""
    heading = people[0].heading()
    if len(people) == 1:
        return heading
    x, y = people[-1].translations[0, :2] - people[0].translations[0, :2]
    return heading + math.remainder(math.atan2(x, -y) - heading, math.pi)
