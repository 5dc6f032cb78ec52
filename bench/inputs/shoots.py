"""Recorded motions, acted by varied people and filmed by virtual cameras, with the true joints."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from avatar_retarget.avatar import Avatar, load_avatar
from avatar_viz.reenactment import Reenactment
from avatar_viz.virtual_camera import Flaws, Optics, VirtualCamera
from bench.inputs.split import TUNED, Part
from bench.inputs.wardrobe import clutter, dressed, reshaped
from pose_core.cameras.camera import Camera, look_at
from pose_core.frame import Frame
from pose_core.humanoid import LIMBS, SIDES
from pose_core.pose import Pose, Poses

MOTIONS = tuple(path.stem for path in TUNED.motions)
JOINTS = {
    f"{side}_{joint}": side + bone
    for joint, bone in zip(
        ("shoulder", "elbow", "wrist", "hip", "knee", "ankle"), (*LIMBS["arm"], *LIMBS["leg"]), strict=True
    )
    for side in SIDES
}
"""The scorer's twelve joints, and the bone that starts at each."""
SIZE, RATE = (960, 720), 30
EXPOSURE = 1 / 90
"""Seconds for which the shutter is open."""


@cache
def _avatar(path: Path | None) -> Avatar:
    return load_avatar(path)


def performer(seed: int, random: np.random.Generator, part: Part = TUNED) -> Avatar:
    """One of the avatars, in another shape and other clothes."""
    return dressed(reshaped(_avatar(part.bodies[seed % len(part.bodies)]), random), random)


def write_truth(path: Path, times: Sequence[float], poses: Sequence[Pose]) -> None:
    """The twelve limb joints as a joint CSV, for the scorer."""
    header = ["time", "person", *(f"{joint}_{axis}" for joint in JOINTS for axis in "xyz")]
    joints = np.array([[pose.position(bone) for bone in JOINTS.values()] for pose in poses])
    rows = np.column_stack([times, np.zeros(len(times)), joints.reshape(len(times), -1)])
    np.savetxt(path, rows, "%.5f", ",", header=",".join(header), comments="")


@dataclass(frozen=True, eq=False)
class Shoot:
    name: str
    avatar: Avatar
    motion: Reenactment
    start: float
    """Seconds into the motion at which the cameras start."""
    cameras: list[Camera]
    seed: int

    @classmethod
    def seeded(cls, seed: int, seconds: float, anywhere: bool = False, part: Part = TUNED) -> "Shoot":
        """Two cameras 60 to 110 degrees apart, in front of the person or, if `anywhere`, on any side.

        Seeds in a row pair each of the part's motions with each of its bodies.
        """
        random, file = np.random.default_rng(seed), part.motions[seed % len(part.motions)]
        avatar = performer(seed, random, part)
        motion = Reenactment(avatar, file)
        start = random.uniform(0.3, max(min(motion.duration - seconds - 0.1, 14), 0.3))
        path = np.array([motion.pose_at(start + t).position("hips") for t in np.linspace(0, seconds, 9)])
        middle = np.array([*(path.min(0) + path.max(0))[:2] / 2, 1.0])
        distance = 3.0 + 0.5 * np.ptp(path[:, :2], axis=0).max()
        bearing, apart = random.uniform(-1, 1) * (np.pi if anywhere else 0.4), random.uniform(1.05, 1.9)
        cameras = []
        for side, azimuth in (("left", bearing + apart / 2), ("right", bearing - apart / 2)):
            reach = distance * random.uniform(0.95, 1.2)
            place = np.add(
                middle, (reach * np.cos(azimuth), reach * np.sin(azimuth), random.uniform(-0.2, 1.0))
            )
            cameras.append(replace(Camera.ideal(side, SIZE), world_from_camera=look_at(place, middle)))
        return cls(file.stem, avatar, motion, start, cameras, seed)

    def truth(self, time: float) -> Pose:
        return self.motion.pose_at(self.start + time)

    def film(self, index: int, times: list[float], exposures: int = 3) -> Iterator[Frame]:
        """One camera's frames. Each is the mean of some `exposures`, which blurs what moves."""
        camera, random = self.cameras[index], np.random.default_rng([self.seed, index])
        optics = Optics(camera, Flaws(blur=0.7, noise=3.0, seed=self.seed))
        offsets = (np.arange(exposures) - (exposures - 1) / 2) * EXPOSURE / exposures
        with closing(VirtualCamera(self.avatar, camera, [clutter(camera, random)])) as virtual:
            for time in times:
                total = np.zeros((*SIZE[::-1], 3), np.uint16)
                for offset in offsets:
                    total += virtual.film(Poses(time, (self.truth(time + offset),))).picture.rgb()
                yield optics.frame((total // exposures).astype(np.uint8), time)
