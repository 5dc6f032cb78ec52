"""One rendered take from sixteen cameras at 30 fps. Nothing in POSE is tuned to it: keep it so."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from avatar_viz.display.video import recording
from bench.harness import cached_folder
from bench.inputs.shoots import JOINTS, RATE, Shoot
from pose_core.arrays import Floats
from pose_core.cameras.camera import look_at
from pose_core.rig import Rig, write_rig

SEED = 100_012
FRAMES = {1: 300, 2: 300, 4: 150, 16: 60}
"""How many frames there are of so many views."""


@cache
def folder() -> Path:
    """It holds cam00.mp4 to cam15.mp4, their rig.toml, and truth.npy (frames, 12, 3)."""
    return cached_folder(f"footage-{SEED}", _film)


def rig() -> Path:
    return folder() / "rig.toml"


def truth() -> Floats:
    return np.load(folder() / "truth.npy")


def videos(views: int) -> list[Path]:
    return sorted(folder().glob("*.mp4"))[:views]


def _film(draft: Path) -> None:
    """Two cameras stand in front, the next two behind, and the others anywhere around."""
    shoot, random = Shoot.seeded(SEED, FRAMES[1] / RATE), np.random.default_rng(SEED)
    front, middle = shoot.cameras[0], shoot.truth(0).position("hips") * (1, 1, 0)
    cameras, reach = list(shoot.cameras), np.linalg.norm((front.position - middle)[:2])
    for azimuth in (2.4, -2.2, *random.uniform(-np.pi, np.pi, 12)):
        place = middle + np.array(
            [reach * np.cos(azimuth), reach * np.sin(azimuth), random.uniform(0.9, 2.2)]
        )
        cameras.append(replace(front, world_from_camera=look_at(place, middle + np.eye(3)[2])))
    shoot = replace(shoot, cameras=[replace(each, name=f"cam{i:02}") for i, each in enumerate(cameras)])
    write_rig(Rig(tuple(shoot.cameras)), draft / "rig.toml")
    times = (np.arange(FRAMES[1]) / RATE).tolist()
    np.save(
        draft / "truth.npy",
        [[pose.position(bone) for bone in JOINTS.values()] for pose in map(shoot.truth, times)],
    )
    for index, camera in enumerate(shoot.cameras):
        count = max(frames for views, frames in FRAMES.items() if index < views)
        with recording(draft / f"{camera.name}.mp4", camera.size, RATE) as video:
            for frame in shoot.film(index, times[:count], exposures=1):
                video.write(frame.picture.rgb(), frame.stamp)
