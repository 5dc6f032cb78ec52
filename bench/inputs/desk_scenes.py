"""Films of a hand that works over a desk, from one webcam, with the wrist's true path."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np

from avatar_viz.virtual_camera import WEBCAM
from hand_studio.drawing.look import Look
from hand_studio.filming import HandCamera
from hand_studio.gestures import GESTURES
from hand_studio.settings import HandSettings
from hand_studio.space import rest_pose
from pose_core.cameras.camera import Camera, look_at
from pose_core.frame import Frame
from pose_core.geometry import quaternions
from pose_core.geometry.easing import smoothstep
from pose_core.hand_pose import HandPose
from pose_core.humanoid import SIGNS

VIEWS = {"above": (0.02, 0, 1), "slanting": (0.7, 0, 0.7), "across": (1, 0, 0)}
"""The way from the hand to the camera. The operator faces +X. Only across the desk is the hand held up."""
REACH = np.array([0.08, 0.1, 0.08])
"""Metres that the wrist goes each way."""


class DeskScene:
    """The wrist wanders and turns, and thumb and index pinch once in two seconds."""

    def __init__(self, view: str, seed: int, frames: int, side: str = "right") -> None:
        random = np.random.default_rng(seed)
        rest = rest_pose(HandSettings(side=side))
        if view != "across":
            rest = replace(rest, mount=quaternions.about_z(-SIGNS[side] * np.pi / 2))
        paces = random.uniform(1.0, 1.9, 6) * random.choice([-1, 1], 6)
        opened, closed = (rest.with_values(GESTURES[name]).values for name in ("rest", "ok"))
        self.truth: dict[float, HandPose] = {}
        for time in np.arange(frames) / 30:
            waves = np.sin(paces * time) * np.tanh(2 * time)
            values = opened + smoothstep(np.clip(0.5 - np.cos(np.pi * time), 0, 1)) * (closed - opened)
            values[:6] = *REACH * waves[:3], *np.radians([25, 15, 10]) * waves[3:]
            self.truth[float(time)] = replace(rest, values=values)
        middle = np.array([0, 0, 0.08] if view == "across" else [0.08, 0, 0])
        place = look_at(middle + random.uniform(0.55, 0.7) * np.array(VIEWS[view]), middle)
        self.camera = replace(Camera.ideal("desk", (640, 480)), world_from_camera=place)
        self._look = Look(clutter=seed)

    def film(self) -> Iterator[Frame]:
        with closing(HandCamera(self.camera, self._look, WEBCAM)) as camera:
            for stamp, pose in self.truth.items():
                yield camera.film(pose, stamp)
