"""The printed ChArUco board, waved in front of an arc of distorting 720p webcams."""

from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from avatar_viz.display.video import recording
from bench.harness import cached_folder
from pose_capture.calibration.targets.board import PRINTED
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from tests.support import tag_scenes

RATE = 6
"""POSE looks for the board six times a second. In a faster video a peer would search more frames."""
_MIDDLE = np.array([0, 0, 1.1])


def cameras(count: int) -> list[Camera]:
    random, placed = np.random.default_rng(2027), []
    for index, azimuth in enumerate((-0.3, 0.3, *random.uniform(-0.45, 0.45, 14))[:count]):
        away = np.array([np.cos(azimuth), np.sin(azimuth), random.uniform(-0.25, 0.25)])
        position = _MIDDLE + random.uniform(0.6, 0.7) * away
        k1, fov = random.uniform(-0.3, 0.1), random.uniform(65, 80)
        placed.append(tag_scenes.webcam(f"cam{index:02}", position, _MIDDLE, k1, fov))
    return placed


def videos(count: int, frames: int) -> list[Path]:
    return [
        cached_folder(f"board-{camera.name}-{frames}", partial(_film, camera, frames)) / f"{camera.name}.mp4"
        for camera in cameras(count)
    ]


def _waved(t: float) -> Floats:
    tilt = Rotation.from_rotvec((0.4 * np.sin(2.3 * t), 0.4 * np.cos(1.9 * t), 0.5 * np.sin(1.1 * t)))
    turn = Rotation.from_rotvec((0, np.pi / 2, 0)) * tilt
    sway = np.array([0.08, 0.18, 0.08]) * np.sin(np.array([1.3, 2.1, 2.9]) * t)
    return tag_scenes.placed(_MIDDLE + sway, turn.as_rotvec())


def _film(camera: Camera, frames: int, draft: Path) -> None:
    with recording(draft / f"{camera.name}.mp4", camera.size, RATE) as video:
        for stamp in (np.arange(frames) / RATE).tolist():
            gray = tag_scenes.draw(camera, [tag_scenes.board_sheet(PRINTED, _waved(stamp))], fine=3)
            video.write(tag_scenes.frame(camera, gray, stamp).picture.rgb(), stamp)
