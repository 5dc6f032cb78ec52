"""Performances filmed by eight unlike cameras on all sides, from which layouts of a few cameras are drawn."""

from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from avatar_viz.reenactment import Reenactment
from avatar_viz.virtual_camera import Flaws, VirtualCamera
from bench.harness import DATA, cached_landmarks
from bench.inputs.shoots import JOINTS, performer
from bench.inputs.wardrobe import clutter
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera, look_at
from pose_core.geometry.vectors import rigid
from pose_core.landmarks import Landmarks
from pose_core.pose import Poses
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import LandmarkSettings

MOTIONS = (
    ("cmu_01_01_jumps_turns", 1.0),
    ("cmu_05_20_dance_daz", 0.1),
    ("cmu_14_14_exercise", 8.0),
    ("rokoko_jesse_dance", 0.1),
)
"""Each with the second at which the cameras start."""
SECONDS, RATE, CAMERAS = 10, 7.5, 8


@dataclass(frozen=True, eq=False)
class Surround:
    cameras: dict[str, Camera]
    clips: dict[str, list[Landmarks]]
    joints: Floats
    """(frames, 12, 3) the scorer's joints."""


def surround(seed: int) -> Surround:
    return Surround(*cached_landmarks(f"surround-{seed}", lambda: _film(seed)))


def _camera(index: int, middle: Floats, distance: float, random: np.random.Generator) -> Camera:
    """A phone or a webcam, propped up by hand: its lens is a little distorted and off centre."""
    size = (540, 960) if index % 3 == 2 else (960, 540)
    camera = Camera.ideal(f"cam{index}", size, np.radians(random.uniform(62, 85)))
    camera.matrix[:2, 2] += random.normal(0, 4, 2)
    bearing = 2 * np.pi * (index + random.uniform(-0.3, 0.3)) / CAMERAS
    reach = distance * random.uniform(0.95, 1.2)
    place = np.add(middle, (reach * np.cos(bearing), reach * np.sin(bearing), random.uniform(-0.4, 1.0)))
    askew = rigid(Rotation.from_rotvec(random.normal(0, (0.02, 0.06, 0.03))).as_matrix())
    distortions = np.array([random.uniform(-0.12, 0.06), random.uniform(-0.02, 0.04), 0, 0, 0])
    return replace(camera, world_from_camera=look_at(place, middle) @ askew, distortions=distortions)


def _film(seed: int) -> tuple[dict[str, Camera], dict[str, list[Landmarks]], Floats]:
    random, (name, start) = np.random.default_rng(seed), MOTIONS[seed % len(MOTIONS)]
    avatar = performer(seed, random)
    motion = Reenactment(avatar, DATA / "bvh" / f"{name}.bvh")
    times = np.arange(0, min(SECONDS, motion.duration - start), 1 / RATE).tolist()
    poses = [motion.pose_at(start + time) for time in times]
    joints = np.array([[pose.position(bone) for bone in JOINTS.values()] for pose in poses])
    path = joints[:, 6, :2]
    middle, distance = np.append((path.min(0) + path.max(0)) / 2, 1.0), 3.2 + 0.5 * np.ptp(path, axis=0).max()
    cameras = [_camera(index, middle, distance, random) for index in range(CAMERAS)]
    clips = {}
    for camera in cameras:
        find = make_landmarker(LandmarkSettings(every_frame=True), CAMERAS)
        flaws = Flaws(blur=0.7, noise=3.0, seed=seed)
        with closing(VirtualCamera(avatar, camera, [clutter(camera, random)], flaws)) as virtual:
            clips[camera.name] = [
                find(virtual.film(Poses(time, (pose,)))) for time, pose in zip(times, poses, strict=True)
            ]
    return {camera.name: camera for camera in cameras}, clips, joints
