"""Keyframe-based visual odometry of a lone camera's rotation, from the background."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from pose_core.arrays import Bytes, Flags, Floats
from pose_core.cameras.camera import Camera
from pose_core.frame import Frame
from pose_core.landmarks import CameraMotion, Sighting
from pose_estimation.tracking2d.camera_motion.background import (
    SIDE,
    Background,
    StillnessCheck,
    speak_for_all,
)
from pose_estimation.tracking2d.camera_motion.cuts import Change
from pose_estimation.tracking2d.camera_motion.rotation import (
    NOISE,
    bearings,
    epipolar_rotation,
    fit_lens,
    parallax,
    pure_rotation,
)

# Lengths are in pixels of the shrunk image, about a fifth of a degree each.
PARALLAX = 3.0
"""So much parallax shows travel. A hand-held camera that stays in its place gives less."""
DISTORTION = 0.04
"""The share of a pan's flow that a lens's distortion and a rolling shutter may add to the parallax."""
_TRAVEL_TIME = 1.5  # seconds for which a camera counts as translating, after parallax has shown it
_REST_TIME = 0.5  # seconds without motion, after which only the stillness check runs
_KEYFRAME_REACH, _KEYFRAME_PARALLAX = 0.2 * SIDE, 4 * PARALLAX  # beyond these, patches change their shape
_KEPT = 0.5  # the share of a keyframe's corners that must be found for it to serve on
_TRIES = 3  # frames in a row that match nothing, after which the search pauses
_KEYFRAMES = 24  # enough for a whole turn


@dataclass(frozen=True, eq=False)
class _Keyframe:
    image: Bytes
    corners: Floats
    start_from_key: Floats


class CameraMotionEstimator:
    """Each frame is matched with a keyframe and not with the last frame, so a sway adds up to no drift."""

    def __init__(self) -> None:
        self._start(0)

    def _start(self, shot: int) -> None:
        self._motion = CameraMotion(shot)
        self._keyframes: deque[_Keyframe] = deque(maxlen=_KEYFRAMES)
        """The one in use is the last."""
        self._points: Floats = np.zeros((0, 2))
        """Where its corners were, when the camera last moved."""
        self._flow: Floats = np.zeros(2)
        """How far they moved in that frame."""
        self._parallax = 0.0
        """What it showed when travel was last noticed."""
        self._failures = 0
        self._is_still: StillnessCheck | None = None
        self._moved_at = self._travelled_at = self._looked_at = -math.inf

    def __call__(self, frame: Frame, people: Sequence[Sighting], change: Change) -> CameraMotion:
        if change.cut:
            self._start(self._motion.shot + 1)
        if frame.focal_length and frame.focal_length != self._motion.focal_length:
            self._motion = replace(self._motion, focal_length=frame.focal_length)
        if self._is_still and self._is_still(frame.picture):
            self._failures = 0
            if not _is_recent(self._moved_at, frame, _REST_TIME):
                return self._rest()
        elif self._is_still is None and _is_recent(self._looked_at, frame, _REST_TIME):
            return self._rest()
        else:
            self._is_still = None
        self._update(frame, Background(frame.picture, people), change.shift)
        return self._motion

    def _rest(self) -> CameraMotion:
        if self._motion.translating:
            self._motion = replace(self._motion, translating=False)
        return self._motion

    def _update(self, frame: Frame, background: Background, shift: Floats) -> None:
        focal = self._motion.focal_length or Camera.ideal("", frame.picture.size).matrix[0, 0]
        focal /= background.scale
        guesses = [self._flow, shift / background.scale] if shift.any() else [self._flow]
        points, found = self._match(background, guesses)
        self._failures = 0 if background.is_shown_by(points[found]) else self._failures + 1
        if self._failures:
            self._flow = np.zeros(2)
            if not self._add_keyframe(background) or self._failures > _TRIES:
                self._looked_at, self._is_still = frame.stamp, None
                return  # a plain wall: the camera is taken to be still
            points, found = self._points, np.ones(len(self._points), bool)
        # A camera at rest stays so, unless most of the background says otherwise.
        stayed = found & (np.linalg.norm(points - self._points, axis=1) < NOISE)
        if _is_recent(self._moved_at, frame, _REST_TIME) or not speak_for_all(points[found], stayed[found]):
            self._move(frame, background, points, found, focal)
            if self._is_still is None:
                self._moved_at, self._is_still = frame.stamp, StillnessCheck(background, points[found])
        else:
            self._is_still = StillnessCheck(background, points[stayed])
            if found.mean() < _KEPT:
                self._add_keyframe(background)

    def _match(self, background: Background, shifts: Sequence[Floats]) -> tuple[Floats, Flags]:
        """The keyframe's corners in this frame. The shifts are guesses, which are tried in turn."""
        best = self._points, np.zeros(len(self._points), bool)
        for shift in shifts if self._keyframes else ():
            key = self._keyframes[-1]
            match = background.find(key.image, key.corners, self._points + shift)
            best = max(best, match, key=lambda each: each[1].sum())
            if best[1].mean() > _KEPT:
                break
        return best

    def _move(self, frame: Frame, background: Background, points: Floats, found: Flags, focal: float) -> None:
        """Take the rotation from the matched corners, and change the keyframe if it has served its time."""
        key = self._keyframes[-1]
        first, second = key.corners[found], points[found]
        key_from_now, residuals = pure_rotation(first, second, focal)
        reach = float(np.median(np.linalg.norm(second - first, axis=1)))
        spent = reach > _KEYFRAME_REACH or found.mean() < _KEPT
        was_translating, allowed = self._motion.translating, self._parallax + PARALLAX + DISTORTION * reach
        if spent or parallax(first, residuals) > allowed:
            residuals, lens = fit_lens(first, second, math.hypot(*background.size))
            if (pixels := parallax(first, residuals)) > allowed:
                self._travelled_at, self._parallax = frame.stamp, pixels
                spent |= pixels > _KEYFRAME_PARALLAX
            elif pixels < DISTORTION * reach:
                self._travelled_at = -math.inf
                if lens and not self._motion.focal_length:
                    self._refocus(focal / lens, lens * background.scale)
                    return self._move(frame, background, points, found, lens)
        translating = _is_recent(self._travelled_at, frame, _TRAVEL_TIME)
        if translating or was_translating:
            # A carried camera turns smoothly, and swings back. So expect half of the last turn.
            last = cv2.Rodrigues(key.start_from_key.T @ self._motion.start_from_now)[0] * was_translating
            key_from_now = epipolar_rotation(first, second, focal, cv2.Rodrigues(last / 2)[0])
            spent |= not translating
        start_from_now = key.start_from_key @ key_from_now
        self._motion = replace(self._motion, start_from_now=start_from_now, translating=translating)
        self._flow = np.median(second - self._points[found], axis=0)
        self._points = np.where(found[:, None], points, self._points + self._flow)
        if translating:  # what was seen from another place will not match again
            self._keyframes = deque([key], _KEYFRAMES)
        if not self._return_to_keyframe(background, focal, reach) and spent:
            self._add_keyframe(background)

    def _return_to_keyframe(self, background: Background, focal: float, reach: float) -> bool:
        """Loop closure: change to an older keyframe that is much nearer, if it still matches."""
        turns = [self._motion.start_from_now.T @ key.start_from_key for key in self._keyframes]
        nearest = int(np.argmax([np.trace(turn) for turn in turns]))
        key = self._keyframes[nearest]
        if key is self._keyframes[-1] or focal * np.linalg.norm(cv2.Rodrigues(turns[nearest])[0]) > reach / 2:
            return False
        rays = bearings(key.corners, focal) @ turns[nearest].T
        guesses = focal * rays[:, :2] / rays[:, 2:]
        points, found = background.find(key.image, key.corners, guesses)
        del self._keyframes[nearest]
        if matches := bool(found.mean() > _KEPT):
            self._keyframes.append(key)
            self._points = np.where(found[:, None], points, guesses)
        return matches

    def _add_keyframe(self, background: Background) -> bool:
        if enough := background.is_shown_by(corners := background.corners()):
            self._keyframes.append(_Keyframe(background.normalised, corners, self._motion.start_from_now))
            self._points, self._parallax = corners, 0.0
        return enough

    def _refocus(self, ratio: float, focal_length: float) -> None:
        """Pans and tilts that were measured with another lens are off by the ratio of the focal lengths."""
        factors = np.array([[ratio], [ratio], [1]])
        for index, key in enumerate(list(self._keyframes)):
            rotation = cv2.Rodrigues(factors * cv2.Rodrigues(key.start_from_key)[0])[0]
            self._keyframes[index] = replace(key, start_from_key=rotation)
        self._motion = replace(self._motion, focal_length=focal_length)


def _is_recent(stamp: float, frame: Frame, seconds: float) -> bool:
    return 0 <= frame.stamp - stamp < seconds
