"""The motion corpus as clips of the prior's points, on a body of typical size, with contact labels."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from pose_core.arrays import Flags, Floats
from pose_core.geometry.vectors import lengths, unit
from pose_core.humanoid import SIDES
from pose_core.person import person_links
from pose_estimation.prior.body_points import PARTS, POINTS, RADII, SOLES, points

RATE = 30
LEG = 0.81
"""Metres from hip to ankle on `pose_core.person`'s typical adult."""
STILL = 0.2
"""Metres a second under which a part rests. The corpus's planted feet creep at up to half of that."""
TOUCH = 0.035
"""Metres within which a part touches the floor. The corpus's floor is known about that well."""
_FOOT_PITCH = 0.35  # radians by which the line from ankle to toe dips, where a clip does not show it
_OFFSETS = {link.name: np.array(link.offset) for link in person_links()}
_FOREARM = _OFFSETS["leftHand"][1]  # CMU's skeleton has its wrist 6 cm up the arm


@dataclass(frozen=True, eq=False)
class Clip:
    subject: str
    positions: Floats
    """(frames, points, 3) metres, Z up, at `RATE`."""

    @cached_property
    def contacts(self) -> tuple[Flags, Flags]:
        """(frames, parts) twice: which parts touch the floor, and which rest on it or on a step."""
        parts = self.positions[:, PARTS]
        gaps, still = parts[..., 2] - RADII, _speeds(parts) < STILL
        lowest = gaps.min(1, keepdims=True)
        touches = (gaps < lowest + TOUCH) & (lowest < np.where(still, 2.5, 1) * TOUCH)
        supported = touches.copy()
        supported[:, SOLES] |= gaps[:, SOLES] < lowest + 2 * TOUCH
        return touches, still & supported


def read_corpus(folder: Path, random: np.random.Generator) -> Iterator[Clip]:
    data = np.load(folder / "motion.npz")
    clips = np.split(data["positions"] / 1000, data["starts"][1:])
    with (folder / "clips.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            subject = row["clip"].partition("_")[0]
            if subject not in ("125", "126"):  # they mime swimming on a support, and so hover
                joints = dict(zip(data["names"], clips[int(row["index"])].swapaxes(0, 1), strict=True))
                yield Clip(subject, _body_points(joints, random))


def _speeds(positions: Floats) -> Floats:
    return (
        lengths(np.gradient(gaussian_filter1d(positions, 1, axis=0, mode="nearest"), axis=0))[..., 0] * RATE
    )


def _body_points(joints: dict[str, Floats], random: np.random.Generator) -> Floats:
    """The corpus has no heels and no face, so those are put on its feet and its head."""
    leg = lengths(joints["left_hip"] - joints["left_knee"]) + lengths(
        joints["left_knee"] - joints["left_ankle"]
    )
    joints = {name: path * (LEG / leg.mean()) for name, path in joints.items()}

    turn, nod = 8 * gaussian_filter1d(random.normal(size=(2, len(leg), 1)), 20, axis=1) * [[[0.35]], [[0.15]]]
    up = unit(joints["head_top"] - joints["head"])
    forward = unit(np.cross(joints["left_shoulder"] - joints["right_shoulder"], up))
    forward, left = _turned(forward, np.cross(up, forward), turn)
    forward, up = _turned(forward, up, nod)
    for name in ("nose", "left_ear", "right_ear"):
        joints[name] = joints["head"] + _OFFSETS[name] @ np.stack([forward, left, up], 1)

    floors = []
    for side in SIDES:
        elbow, wrist = joints[f"{side}_elbow"], joints[f"{side}_wrist"]
        joints[f"{side}_wrist"] = elbow + unit(wrist - elbow) * _FOREARM
        hip, knee, ankle, toe = (joints[f"{side}_{name}"] for name in ("hip", "knee", "ankle", "toe"))
        along, shank = unit(toe - ankle), unit(ankle - knee)
        hinge = np.cross(unit(knee - hip), shank) + 0.3 * unit(joints["left_hip"] - joints["right_hip"])
        up = unit(np.cross(along, hinge + np.cross(along, shank)))
        flat = (_speeds(ankle) < STILL) & (toe[:, 2] < 0.08) & (ankle[:, 2] < 0.14) & (shank[:, 2] < -0.85)
        pitch = np.median(np.arcsin(-along[flat, 2])) if flat.sum() > 5 else _FOOT_PITCH
        forward, up = _turned(along, up, pitch)
        for name in (f"{side}_heel", f"{side}_foot_index"):
            joints[name] = ankle + _OFFSETS[name][0] * forward + _OFFSETS[name][2] * up
        floors += list(joints[f"{side}_heel"][flat, 2] - RADII[0])
    return np.stack([joints[name] for name in POINTS], 1) - (
        0,
        0,
        np.median(floors) if len(floors) > 5 else 0,
    )


def _turned(first: Floats, second: Floats, angle: Floats | float) -> tuple[Floats, Floats]:
    """Two axes, turned in their plane from the first towards the second."""
    return np.cos(angle) * first + np.sin(angle) * second, np.cos(angle) * second - np.sin(angle) * first


def sampling_weights(clip: Clip) -> Floats:
    """(frames,) how often to draw each. Walks are common in life, and floor work is scarce here."""
    hips, shoulders = (clip.positions[:, points(name)].mean(1) for name in ("hip", "shoulder"))
    upright = unit(shoulders - hips)[:, 2]
    travels = _speeds(hips * (1, 1, 0)) > 0.5
    return 1.0 + 0.7 * travels + 1.0 * (hips[:, 2] < 0.65) + 2.0 * (upright < 0.3) + 3.0 * (upright < -0.5)
