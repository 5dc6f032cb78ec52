"""Films of a hand with known angles: two 720p webcams at 0.5 to 1 m, and everything else by chance."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np

from avatar_viz.virtual_camera import WEBCAM
from hand_studio.drawing.look import Look
from hand_studio.filming import HandCamera
from hand_studio.improvisation import Improvisation
from hand_studio.settings import HandSettings
from hand_studio.space import CENTRE
from pose_core.cameras.camera import Camera, look_at
from pose_core.frame import Frame
from pose_core.hand_pose import HandPose
from pose_core.humanoid import SIDES
from pose_core.rig import Rig


class HandScene:
    """The cameras stand 40 to 80 degrees apart. Every fourth scene shows them the back of the hand."""

    def __init__(self, seed: int, frames: int, fps: float = 30.0) -> None:
        random = np.random.default_rng(seed)
        hand = HandSettings(side=SIDES[seed % 2], hand_size=random.uniform(0.85, 1.15), coupling=False)
        motion = Improvisation(hand, seed)
        self.truth: dict[float, HandPose] = {i / fps: motion.pose_at(i / fps) for i in range(frames)}
        middle, apart = random.uniform(-0.4, 0.4) + np.pi * (seed % 4 == 3), random.uniform(0.7, 1.4)
        cameras = []
        for name, azimuth in (("a", middle - apart / 2), ("b", middle + apart / 2)):
            away = np.array([np.cos(azimuth), np.sin(azimuth), random.uniform(-0.2, 0.5)])
            position = CENTRE + random.uniform(0.5, 1.0) * away / np.linalg.norm(away)
            place = look_at(position, CENTRE + random.uniform(-0.05, 0.05, 3))
            cameras.append(replace(Camera.ideal(name, (1280, 720)), world_from_camera=place))
        self.rig = Rig(tuple(cameras), has_floor=False)
        shade = random.uniform(0.7, 1.1)
        self._look = Look(tint=(shade, shade**1.1, shade**1.2), clutter=seed)

    def film(self) -> Iterator[list[Frame]]:
        """Each moment's frames."""
        with ExitStack() as stack:
            cameras = [
                stack.enter_context(closing(HandCamera(camera, self._look, WEBCAM)))
                for camera in self.rig.cameras
            ]
            for stamp, pose in self.truth.items():
                yield [camera.film(pose, stamp) for camera in cameras]
