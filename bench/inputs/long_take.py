"""One rendered minute of exercises, jumps and turns, from two cameras at different rates."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from avatar_viz.display.video import recording
from avatar_viz.reenactment import Reenactment
from bench.harness import DATA, cached_folder
from bench.inputs.shoots import Shoot, write_truth
from pose_core.rig import Rig, write_rig

SEED = 200_001
SECONDS = 60
RATES = {"left": 30, "right": 25}
_CHANGE = 38.0
"""The second at which the second motion takes over."""


def folder() -> Path:
    """It holds left.mp4 and right.mp4, which are in step, their rig.toml, and truth.csv."""
    return cached_folder(f"long-take-{SEED}", _film)


def videos() -> list[Path]:
    return [folder() / f"{name}.mp4" for name in RATES]


def rig() -> Path:
    return folder() / "rig.toml"


def _film(draft: Path) -> None:
    shoot = Shoot.seeded(SEED, 4)
    first, second = (
        replace(shoot, motion=Reenactment(shoot.avatar, DATA / "bvh" / f"{name}.bvh"), start=start)
        for name, start in (("cmu_14_14_exercise", 0.3), ("cmu_01_01_jumps_turns", 0.3 - _CHANGE))
    )
    write_rig(Rig(tuple(shoot.cameras)), draft / "rig.toml")
    times = (np.arange(SECONDS * RATES["left"]) / RATES["left"]).tolist()
    write_truth(draft / "truth.csv", times, [(first if t < _CHANGE else second).truth(t) for t in times])
    for index, camera in enumerate(shoot.cameras):
        rate = RATES[camera.name]
        with recording(draft / f"{camera.name}.mp4", camera.size, rate) as video:
            for part, start, end in ((first, 0, _CHANGE), (second, _CHANGE, SECONDS)):
                for frame in part.film(index, (np.arange(start * rate, end * rate) / rate).tolist(), 1):
                    video.write(frame.picture.rgb(), frame.stamp)
