"""What optical flow saves and costs on fast motion: kicks and dances, filmed by two cameras at 30 fps."""

import json
import sys
from functools import partial
from pathlib import Path

import numpy as np

from avatar_viz.display.video import recording
from bench.harness import (
    DATA,
    POSE,
    REFERENCE,
    STOCK,
    TOOLS,
    Command,
    cached_folder,
    measure,
    need,
    print_table,
    scratch,
)
from bench.inputs.shoots import RATE, Shoot, write_truth
from bench.inputs.split import TUNED, Part
from pose_core.rig import Rig, write_rig

SHOOTS = {"kick": 8, "another kick": 22, "ballet": 16, "dance": 13}
"""Seeds. The flow's rules were tuned to them."""
SECONDS = 4
TRACKERS: dict[str, Command] = {
    "default": [POSE, "track"],
    "every frame": [POSE, "track", "--every-frame"],
    "stock": STOCK,
}


def filmed(seed: int, part: Part = TUNED) -> Path:
    """A folder with left.mp4, right.mp4, their rig.toml, and truth.csv."""
    return cached_folder(f"shortcuts-{seed}{'-held-out' * (part is not TUNED)}", partial(_film, seed, part))


def _film(seed: int, part: Part, folder: Path) -> None:
    shoot = Shoot.seeded(seed, SECONDS, part=part)
    seconds = min(SECONDS, shoot.motion.duration - shoot.start - 2 / RATE)  # a motion jumps back at its end
    times = (np.arange(int(seconds * RATE)) / RATE).tolist()
    write_rig(Rig(tuple(shoot.cameras)), folder / "rig.toml")
    write_truth(folder / "truth.csv", times, list(map(shoot.truth, times)))
    for index, camera in enumerate(shoot.cameras):
        with recording(folder / f"{camera.name}.mp4", camera.size, RATE) as video:
            for frame in shoot.film(index, times):
                video.write(frame.picture.rgb(), frame.stamp)


def compare(name: str) -> list[object]:
    folder, figures = filmed(SHOOTS[name]), []
    with scratch() as outputs:
        take = outputs / "take.csv"
        for tracker in TRACKERS.values():
            cost = measure(
                [*tracker, *sorted(folder.glob("*.mp4")), "--rig", folder / "rig.toml", "-o", take]
            )
            score = json.loads(
                measure([sys.executable, TOOLS / "score.py", take, folder / "truth.csv"]).output
            )
            figures.append((score["error_mm"], score["error_p95_mm"], score["jitter_mm"], cost.cpu))
    cells = [" / ".join(f"{value:.1f}" for value in column) for column in zip(*figures, strict=True)]
    return [name, *cells, figures[0][-1] / figures[-1][-1]]


def main() -> None:
    need(DATA, REFERENCE)
    header = [
        "shoot",
        "error, mm",
        "95th percentile",
        "jitter, mm",
        "whole command, CPU s",
        "default to stock",
    ]
    print_table(f"Against the truth: {' / '.join(TRACKERS)}", header, map(compare, SHOOTS))


if __name__ == "__main__":
    main()
