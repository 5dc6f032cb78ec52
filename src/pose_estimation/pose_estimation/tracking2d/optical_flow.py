"""Lucas-Kanade optical flow carries landmarks from frame to frame, at a twentieth of the network's cost.

The network's error changes more from frame to frame than a calm body does, so little is lost. Wherever
something moves fast or changes its look, the network runs; the flow then serves to steady what it says.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from pose_core.arrays import Bytes, Flags, Floats
from pose_core.frame import Frame, grey_crop
from pose_core.landmarks import JOINTS, SEEN, Sighting
from pose_estimation.detection.detection import MAIN_JOINTS

Bridges = tuple[tuple[float, float], ...]
"""Up to so many seconds after a detection, flow stands in unless a main joint has moved further than this."""

# Lengths are in pixels of the network's crop, about a centimetre each. The bridges are one and two
# frames at 25 to 30 a second. bench/shortcuts.py and bench/ablation_2d.py measure what these values cost.
BRIDGES: Bridges = ((0.041, 9.0), (0.071, 4.0))
LONE_BRIDGES: Bridges = ((0.041, 2.0),)
"""A lone camera has its depths only from the network, and flow cannot see them change."""
MISMATCH = 40.0
"""Grey levels by which the patch around a landmark may change, on average."""
SURPRISE = 12.0
"""If a detection has a main joint so far from the flow's, the network also reads the next frame."""

CROP_SIDE, PATCH = 256, 13
"""The sides of the pose network's crop, and of a patch in it that is about as wide as a limb."""

_AROUND = 24  # the flow looks so far around the landmarks: a patch and the longest bridge
_LONGEST_STEP, _FURTHEST = BRIDGES[0]
_SHORTFALL = 0.8  # of a limb's true swing: its patch also shows what lies behind, which holds it back
_AGREED = 3.0  # about the network's noise; within it, a detection and the flow count equally
_TRUNK = [JOINTS.index(f"{side}_{part}") for part in ("shoulder", "hip") for side in ("left", "right")]
_HIPS = _TRUNK[2:]
_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.05)


@dataclass(frozen=True, eq=False)
class _Key:
    """The keyframe, with the latest detection. Flow always starts from it, so that errors do not add up."""

    stamp: float
    sighting: Sighting
    starts: Floats
    """(33, 2) the landmarks in `grey`."""
    grey: Bytes
    """The part of the network's crop that holds the person."""
    picture_from_grey: Floats
    may_bridge: bool

    @classmethod
    def of(cls, sighting: Sighting, picture_from_crop: Floats, frame: Frame, may_bridge: bool) -> "_Key":
        linear, origin = picture_from_crop[:, :2], picture_from_crop[:, 2]
        points = np.linalg.solve(linear, (sighting.pixels - origin).T).T
        inside = points.clip(_AROUND, CROP_SIDE - _AROUND).astype(int)
        corner, (width, height) = inside.min(0) - _AROUND, np.ptp(inside, axis=0) + 2 * _AROUND
        picture_from_grey = np.column_stack([linear, origin + linear @ corner])
        grey = grey_crop(frame.picture, picture_from_grey, (width, height))
        return cls(
            frame.stamp, sighting, (points - corner).astype(np.float32), grey, picture_from_grey, may_bridge
        )


class OpticalFlowTracker:
    """For one person in one view. Call `carry` on every frame, and `settle` if the network then reads it."""

    def __init__(self) -> None:
        self._key: _Key | None = None
        self._stamp = -np.inf
        """Of the last frame that showed the person."""
        self._moves: Floats = np.zeros((len(JOINTS), 2))
        """(33, 2) since the key."""
        self._followed: Flags = np.zeros(len(JOINTS), bool)
        """Which of the moves can be trusted."""

    def carry(self, frame: Frame, bridges: Bridges = BRIDGES) -> Sighting | None:
        """The person in this frame, or None if it takes the network to tell."""
        key = self._key = self._key if 0 < frame.stamp - self._stamp <= _LONGEST_STEP else None
        if key is None:
            return None
        found, alike = self._flow(key, frame)
        self._followed = found & alike
        watched = [joint for joint in MAIN_JOINTS if key.sighting.confidence[joint] > SEEN]
        allowed = next((far for seconds, far in bridges if frame.stamp - key.stamp <= seconds), None)
        if not (key.may_bridge and watched and allowed) or found[watched].mean() < 0.7:
            return None
        if np.hypot(*self._moves[watched].T).max() > allowed or (found & ~alike)[watched].any():
            return None
        self._stamp = frame.stamp
        return self._moved(key)

    def settle(self, sighting: Sighting, picture_from_crop: Floats, frame: Frame) -> Sighting:
        """Take what the network read through this (2, 3) map. Returns it, steadied where the flow agrees."""
        surprised = False
        if key := self._key:
            gaps = self._pixels(key) - sighting.pixels
            apart = np.hypot(*gaps.T) / np.hypot(*key.picture_from_grey[:, 0])
            surprised = (apart * (sighting.confidence > SEEN))[MAIN_JOINTS].max() > SURPRISE
            shares = 0.5 * self._followed / (1 + (apart / _AGREED) ** 4)
            sighting = replace(sighting, pixels=sighting.pixels + gaps * shares[:, None])
        self._key = _Key.of(sighting, picture_from_crop, frame, may_bridge=not surprised)
        self._stamp, self._moves = frame.stamp, np.zeros_like(self._moves)
        return sighting

    def _flow(self, key: _Key, frame: Frame) -> tuple[Flags, Flags]:
        """Brings the moves up to date. Returns which patches were found, and which look as they did."""
        grey = grey_crop(frame.picture, key.picture_from_grey, key.grey.shape[::-1])
        ends, found, mismatch = lucas_kanade(key.grey, grey, key.starts, key.starts + self._moves, levels=1)
        # A patch with no texture is not found. It stays put, which for so short a time is near enough.
        moves = np.where(found[:, None], ends - key.starts, self._moves)
        common = moves[_TRUNK].mean(0)
        self._moves = np.where(found[:, None], common + (moves - common) / _SHORTFALL, moves)
        return found, mismatch <= MISMATCH

    def _pixels(self, key: _Key) -> Floats:
        return key.sighting.pixels + self._moves.clip(-_FURTHEST, _FURTHEST) @ key.picture_from_grey[:, :2].T

    def _moved(self, key: _Key) -> Sighting:
        """The 3D estimate moves along, or it would hold the fit back."""
        before, pixels, metric = key.sighting.pixels, self._pixels(key), key.sighting.metric.copy()
        metres = np.sqrt(metric[MAIN_JOINTS, :2].var(0).sum() / (before[MAIN_JOINTS].var(0).sum() + 1e-9))
        moves = pixels - before
        metric[:, :2] += (moves - moves[_HIPS].mean(0)) * metres
        return replace(key.sighting, pixels=pixels, metric=metric)


def lucas_kanade(
    first: Bytes, second: Bytes, starts: Floats, guesses: Floats, levels: int
) -> tuple[Floats, Flags, Floats]:
    """Pyramidal flow of points (n, 2) between two grey images, from guesses of their places in the second.

    Returns those places, which patches were found (n,), and by how many grey levels they differ (n,).
    """
    ends, status, mismatch = cv2.calcOpticalFlowPyrLK(
        first,
        second,
        starts.astype(np.float32),
        guesses.astype(np.float32, order="C"),
        winSize=(PATCH, PATCH),
        maxLevel=levels,
        criteria=_CONVERGED,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return ends, status[:, 0] > 0, mismatch[:, 0]
