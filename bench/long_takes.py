"""`pose track --smooth` on six minutes and on an hour of two cameras: its memory, and the fit's time.

An hour of the networks would take half an hour and no more memory than a second. So the videos are blank,
and the landmarks of a short take are played forwards and backwards in the networks' place.
"""

import sys
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from avatar_viz.display.video import recording
from bench.harness import DATA, Rows, measure, need, print_table, scratch
from bench.inputs import footage
from bench.inputs.clips import recut, to_and_fro
from bench.inputs.detections import landmarks
from bench.inputs.shoots import RATE
from bench.race import SCALES
from pose_app import cli
from pose_core.frame import Frame
from pose_core.landmarks import Landmarks

MINUTES = 6
_BLANK = np.zeros((48, 64, 3), np.uint8)


def replay() -> Callable[[Frame], Landmarks]:
    laps = {video.stem: to_and_fro(landmarks(video, cameras=2)) for video in footage.videos(2)}

    def find(frame: Frame) -> Landmarks:
        lap = laps[frame.camera]
        return replace(deepcopy(lap[round(frame.stamp * RATE) % len(lap)]), stamp=frame.stamp)

    return find


def track() -> None:
    with patch("pose_app.recordings.make_landmarker", lambda *_: replay()):
        cli.main()


def rows(folder: Path) -> Rows:
    replay()  # finds the landmarks, if this is the first run
    seconds = [folder / video.name for video in footage.videos(2)]
    for second in seconds:
        with recording(second, _BLANK.shape[1::-1], RATE) as video:
            for index in range(RATE):
                video.write(_BLANK, index / RATE)
    command = [sys.executable, "-c", "from bench.long_takes import track; track()", "track", "--smooth"]
    for minutes in (MINUTES * scale for scale in SCALES):
        videos = [recut(second, folder / str(minutes), repeats=60 * minutes) for second in seconds]
        take, in_step = folder / f"{minutes}.csv", f"--offset={videos[1].stem}=0"
        cost = measure([*command, *videos, in_step, "--rig", footage.rig(), "-o", take])
        with take.open("rb") as lines:
            frames = sum(1 for _ in lines) - 1
        yield minutes, frames, cost.memory, cost.cpu, 1000 * cost.cpu / frames


def main() -> None:
    need(DATA)
    with scratch() as folder:
        header = ["minutes", "frames written", "peak MB", "CPU, s", "ms a frame"]
        print_table("Two views at 30 fps to a joint CSV", header, rows(folder))


if __name__ == "__main__":
    main()
