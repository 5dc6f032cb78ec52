"""Lucas-Kanade optical flow carries landmarks from frame to frame, at a twentieth of the network's cost.

Each landmark is sought where its last velocity would take it, so a fast limb is found too. Wherever
something changes its look, the network runs; the flow then serves to steady what it says.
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

# Lengths are in pixels of the network's crop, about a centimetre each. The bridges are one and two frames
# at 24 to 30 a second. The values were tuned on renders of the tuned motions, and on the real clips.
# bench/shortcuts.py and bench/ablation_2d.py measure what they cost.
BRIDGES: Bridges = ((0.043, 9.0), (0.071, 5.0))
LONE_BRIDGES: Bridges = ((0.043, 2.0),)
"""A lone camera has its depths only from the network, and flow cannot see them change."""
MISMATCH = 30.0
"""Grey levels by which the patch around a landmark may change, on average."""
SURPRISE = 12.0
"""If a detection has a main joint so far from the flow's, the network also reads the next frame."""

CROP_SIDE, PATCH = 256, 13
"""The sides of the pose network's crop, and of a patch in it that is about as wide as a limb."""

_AROUND = 24  # the flow looks so far around the landmarks: a patch and the longest bridge
_LONGEST_STEP = BRIDGES[0][0]
_SHORTFALL = 0.8  # of a limb's true swing: its patch also shows what lies behind, which holds it back
_COASTING = 0.8  # of its velocity: what a landmark is expected to keep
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
    grey_from_picture: Floats
    """(2, 2) for moves."""
    may_bridge: bool

    @classmethod
    def of(cls, sighting: Sighting, picture_from_crop: Floats, frame: Frame, may_bridge: bool) -> "_Key":
        linear, origin = picture_from_crop[:, :2], picture_from_crop[:, 2]
        inverse = cv2.invertAffineTransform(picture_from_crop)[:, :2]
        points = (sighting.pixels - origin) @ inverse.T
        inside = points.clip(_AROUND, CROP_SIDE - _AROUND).astype(int)
        corner, (width, height) = inside.min(0) - _AROUND, np.ptp(inside, axis=0) + 2 * _AROUND
        picture_from_grey = np.column_stack([linear, origin + linear @ corner])
        grey = grey_crop(frame.picture, picture_from_grey, (width, height))
        starts = (points - corner).astype(np.float32)
        return cls(frame.stamp, sighting, starts, grey, picture_from_grey, inverse, may_bridge)


class OpticalFlowTracker:
    """For one person in one view. Call `carry` on every frame, and `settle` if the network then reads it."""

    def __init__(self) -> None:
        self._key: _Key | None = None
        self._stamp = -np.inf
        """Of the last frame that showed the person."""
        self._pixels: Floats = np.zeros((len(JOINTS), 2))
        """(33, 2) the landmarks in that frame."""
        self._velocities = self._pixels
        """(33, 2) in pixels of the picture a second."""
        self._flowed = self._pixels
        """(33, 2) where the flow has them in the present frame."""
        self._followed: Flags = np.zeros(len(JOINTS), bool)
        """Which of those can be trusted."""

    def carry(self, frame: Frame, bridges: Bridges = BRIDGES) -> Sighting | None:
        """The person in this frame, or None if it takes the network to tell."""
        key = self._key = self._key if 0 < frame.stamp - self._stamp <= _LONGEST_STEP else None
        if key is None:
            return None
        moves, found, alike = self._flow(key, frame)
        self._flowed, self._followed = (
            key.sighting.pixels + moves @ key.picture_from_grey[:, :2].T,
            found & alike,
        )
        watched = [joint for joint in MAIN_JOINTS if key.sighting.confidence[joint] > SEEN]
        allowed = next((far for seconds, far in bridges if frame.stamp - key.stamp <= seconds), None)
        if not (key.may_bridge and watched and allowed) or found[watched].mean() < 0.7:
            return None
        if np.hypot(*moves[watched].T).max() > allowed or not alike[watched].all():
            return None
        self._velocities = (self._flowed - self._pixels) / (frame.stamp - self._stamp)
        self._pixels, self._stamp = self._flowed, frame.stamp
        return self._moved(key)

    def settle(self, sighting: Sighting, picture_from_crop: Floats, frame: Frame) -> Sighting:
        """Take what the network read through this (2, 3) map. Returns it, steadied where the flow agrees."""
        surprised, self._velocities = False, np.zeros_like(self._pixels)
        if (key := self._key) and frame.stamp > key.stamp:
            gaps = self._flowed - sighting.pixels
            apart = np.hypot(*gaps.T) / np.hypot(*key.picture_from_grey[:, 0])
            surprised = (apart * (sighting.confidence > SEEN))[MAIN_JOINTS].max() > SURPRISE
            shares = 0.5 * self._followed / (1 + (apart / _AGREED) ** 4)
            sighting = replace(sighting, pixels=sighting.pixels + gaps * shares[:, None])
            self._velocities = (sighting.pixels - key.sighting.pixels) / (frame.stamp - key.stamp)
        self._pixels, self._stamp = sighting.pixels, frame.stamp
        self._key = _Key.of(sighting, picture_from_crop, frame, may_bridge=not surprised)
        return sighting

    def _flow(self, key: _Key, frame: Frame) -> tuple[Floats, Flags, Flags]:
        """The moves (33, 2) in the key's crop, which patches were found, and which have not changed."""
        expected = self._pixels + _COASTING * (frame.stamp - self._stamp) * self._velocities
        guesses = (expected - key.sighting.pixels) @ key.grey_from_picture.T
        grey = grey_crop(frame.picture, key.picture_from_grey, key.grey.shape[::-1])
        ends, found, mismatch = lucas_kanade(key.grey, grey, key.starts, key.starts + guesses, levels=1)
        # A patch with no texture is not found. It goes on as it went, which for so short a time will do.
        alike = ~found | (mismatch <= MISMATCH)
        followed = (found & alike)[:, None]
        moves = np.where(followed, ends - key.starts, guesses)
        common = moves[_TRUNK].mean(0)
        return np.where(followed, common + (moves - common) / _SHORTFALL, moves), found, alike

    def _moved(self, key: _Key) -> Sighting:
        """The 3D estimate moves along, or it would hold the fit back."""
        before, pixels, metric = key.sighting.pixels, self._pixels, key.sighting.metric.copy()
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
