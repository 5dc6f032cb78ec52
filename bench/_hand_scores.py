"""Reads hands from a joint CSV, and measures angles on anybody's 21 points."""

import csv
from pathlib import Path

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.hand import FINGER_ANGLES, KEYPOINT_BONES, KEYPOINTS, free_hand_links
from pose_core.model.skeleton import Skeleton
from pose_core.solver import Solver

_STARTS, _ENDS = np.transpose(KEYPOINT_BONES)
_PALM = [0, 5, 9, 13, 17]


def read_hand(path: Path, side: str, fps: float = 30.0) -> dict[int, tuple[Floats, Floats]]:
    """For each frame that showed the hand: its points (21, 3), and its finger angles (21,) in degrees."""
    with path.open(newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row[f"{side}_hand_seen"] == "1"]
    return {
        round(float(row["time"]) * fps): (
            np.array([[row[f"{side}_hand_{point}_{axis}"] for axis in "xyz"] for point in KEYPOINTS], float),
            np.array([row[f"{side}_{angle}_deg"] for angle in FINGER_ANGLES], float),
        )
        for row in rows
    }


def bones(points: Floats) -> Floats:
    """(20, 3) each bone's vector."""
    return points[_ENDS] - points[_STARTS]


def bends(points: Floats) -> Floats:
    """(15,) degrees between each bone and the next. They need no model."""
    along = (bones(points) / np.linalg.norm(bones(points), axis=1, keepdims=True)).reshape(5, 4, 3)
    return np.degrees(np.arccos((along[:, 1:] * along[:, :-1]).sum(2).clip(-1, 1))).ravel()


class Protractor:
    """The model's finger angles nearest to 21 points, within its limits and with any lengths of bone."""

    def __init__(self, side: str) -> None:
        skeleton = Skeleton(free_hand_links(side, coupled=False))
        self._solver = Solver(skeleton)
        self._fingers = [skeleton.index[f"{side}_{angle}"] for angle in FINGER_ANGLES]
        self._start = np.zeros(len(skeleton.names))
        self._start[self._fingers] = 0.3
        self._solver.kinematics.move(self._start)
        self._palm = self._solver.kinematics.positions[_PALM]

    def __call__(self, points: Floats) -> Floats:
        """(21,) degrees."""
        turn = quaternions.from_matrix((points[_PALM] - points[_PALM].mean(0)).T @ self._palm)
        targets, x = (points - points[0]) @ quaternions.to_matrix(turn), self._start
        for damping in np.geomspace(1e-2, 1e-5, 12):
            x = self._solver.reach(x, np.full(len(x), damping), np.arange(21), targets, np.ones(21), 1)
        return np.degrees(x[self._fingers])
