"""Short scenes with the true joints, in many of which tracking goes wrong: on the floor, hidden, cropped."""

from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from avatar_viz.reenactment import Reenactment
from avatar_viz.simulation.placard import Placard
from avatar_viz.virtual_camera import Flaws, VirtualCamera
from bench.harness import DATA, cached_landmarks
from bench.inputs.one_camera import FLOOR_WORK
from bench.inputs.shoots import JOINTS, MOTIONS, performer
from bench.inputs.wardrobe import clutter
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera, look_at
from pose_core.landmarks import Landmarks
from pose_core.pose import Poses
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import LandmarkSettings

PATHS = [*(DATA / "bvh" / f"{name}.bvh" for name in 2 * MOTIONS), *FLOOR_WORK]
VIEWS = ("clear", "clear", "clear", "cropped", "behind furniture")
FRAMES, SIZE = 80, (800, 600)


@dataclass(frozen=True, eq=False)
class Scene:
    name: str
    cameras: list[Camera]
    alone: list[list[Landmarks]]
    """Each camera's landmarks, as they are found when it is the only one."""
    together: list[list[Landmarks]]
    joints: Floats
    """(frames, 12, 3) the scorer's joints."""


def scene(seed: int) -> Scene:
    """Two cameras on any side, at 15 or 30 frames a second. The first has one of the `VIEWS`."""
    return cached_landmarks(f"mishap-{seed}", lambda: _film(seed))


def _film(seed: int) -> Scene:
    random, path, view = np.random.default_rng(seed), PATHS[seed % len(PATHS)], VIEWS[seed % len(VIEWS)]
    motion = Reenactment(avatar := performer(int(random.integers(3)), random), path)
    times = np.arange(FRAMES) / random.choice([15, 30])
    times = times[times < motion.duration - 0.2]
    start = random.uniform(0.1, min(motion.duration - times[-1], 14))
    poses = [motion.pose_at(start + time) for time in times]
    joints = np.array([[pose.position(bone) for bone in JOINTS.values()] for pose in poses])
    hips = joints[:, 6]
    middle = np.append((hips.min(0) + hips.max(0))[:2] / 2, 0.45 + hips[:, 2].max() / 2)
    distance = 3.1 + 0.55 * np.ptp(hips[:, :2], axis=0).max()
    bearing, apart = random.uniform(-np.pi, np.pi), random.uniform(0.9, 2.2)
    result = Scene(f"{path.stem}, {view}", [], [], [], joints)
    for index in range(2):
        away = np.array([np.cos(bearing + index * apart), np.sin(bearing + index * apart), 0])
        is_near = view == "cropped" and not index
        place = middle + away * distance * (0.5 if is_near else 1) + (0, 0, random.uniform(-0.2, 0.9))
        target = np.add(middle, (0, 0, 0.4 * is_near))
        camera = replace(Camera.ideal(f"cam{index}", SIZE), world_from_camera=look_at(place, target))
        placards = [clutter(camera, random, 2.5 + float(np.hypot(*middle[:2])))]
        if view == "behind furniture" and not index:
            placards.append(_furniture(camera, middle + away * distance / 2, random))
        finders = [make_landmarker(LandmarkSettings(), cameras) for cameras in (1, 2)]
        with closing(VirtualCamera(avatar, camera, placards, Flaws(0.7, 3.0, seed=seed))) as virtual:
            frames = (virtual.film(Poses(t, (pose,))) for t, pose in zip(times.tolist(), poses, strict=True))
            found = [[find(frame) for find in finders] for frame in frames]
        result.cameras.append(camera)
        result.alone.append([each[0] for each in found])
        result.together.append([each[1] for each in found])
    return result


def _furniture(camera: Camera, place: Floats, random: np.random.Generator) -> Placard:
    """A board of about a table's size that stands on the floor and faces the camera."""
    board, height = clutter(camera, random), random.uniform(0.6, 1.0)
    world_from_board = look_at((*place[:2], height / 2), (*camera.position[:2], height / 2))
    return Placard(board.image[:100, :100].copy(), world_from_board @ np.diag((-1, -1, 1, 1)), (0.9, height))
