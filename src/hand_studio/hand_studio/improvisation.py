"""Endless random hand motion, interpolated between goal poses that depend only on the seed and the time."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from hand_studio.animation import interpolate
from hand_studio.gestures import GESTURES
from hand_studio.settings import HandSettings
from hand_studio.space import rest_pose
from pose_core.arrays import Floats
from pose_core.hand import DIP_SHARE, FINGER_ANGLES, FREEDOMS
from pose_core.hand_pose import HandModel, HandPose
from pose_core.values import checked

FINGER_PERIOD, WRIST_PERIOD = 0.8, 1.3
"""Seconds from one random goal to the next."""
CLEARANCE = 0.013
"""Metres that the bones of two fingers keep apart at a goal."""
_WRIST = len(FREEDOMS) - len(FINGER_ANGLES)
_WRIST_REACH = np.array([0.02, 0.02, 0.015, *np.radians([55, 35, 18])])
_NOISE = np.radians([3 if "abduction" in name else 8 for name in FINGER_ANGLES])
_GESTURES = np.array([list(gesture.values()) for gesture in GESTURES.values()])
_PIP, _DIP = ([i for i, name in enumerate(FINGER_ANGLES) if joint in name] for joint in ("_pip", "_dip"))


def clearance(keypoints: Floats) -> float:
    """The least distance in metres between different fingers' outer two bones, from keypoints (21, 3)."""
    joints = keypoints[1:].reshape(5, 4, 3)
    points = np.linspace(joints[:, 1:3], joints[:, 2:], 5, axis=1).reshape(5, -1, 3)
    one, other = np.triu_indices(5, 1)
    return float(np.linalg.norm(points[one, :, None] - points[other, None], axis=-1).min())


class Improvisation:
    duration = None

    def __init__(self, hand: HandSettings, seed: int = 0) -> None:
        self.hand, self._seed = hand, checked("seed", seed, int, within=(0, 2**62))
        self._model, self._rest = HandModel(hand.side, hand.coupling), rest_pose(hand)
        self._segments = (
            (WRIST_PERIOD, lru_cache(maxsize=4)(self._wrist_goal)),
            (FINGER_PERIOD, lru_cache(maxsize=4)(self._finger_goal)),
        )

    def pose_at(self, time: float) -> HandPose:
        parts = []
        for period, goal in self._segments:
            step, fraction = divmod(max(time, 0) / period, 1)
            parts.append(interpolate(goal(int(step)), goal(int(step) + 1), fraction))
        return replace(self._rest, values=np.concatenate(parts))

    def _wrist_goal(self, step: int) -> Floats:
        goal = np.random.default_rng([self._seed, 0, step]).uniform(-_WRIST_REACH, _WRIST_REACH)
        pose = self._rest.with_values(dict(zip(FREEDOMS, goal, strict=False)))
        return self._model.limit(pose).values[:_WRIST]

    def _finger_goal(self, step: int) -> Floats:
        """Rejection sampling: a noisy gesture, or fingers from several, in which no fingers collide."""
        random = np.random.default_rng([self._seed, 1, step])
        for _ in range(30):
            choices = random.integers(len(_GESTURES), size=5)
            choices = choices.repeat([5, 4, 4, 4, 4]) if random.random() < 0.4 else choices[0]
            angles = _GESTURES[choices, np.arange(len(FINGER_ANGLES))]
            angles += random.uniform(0, 0.4) * (self._rest.values[_WRIST:] - angles)
            angles += _NOISE * random.normal(size=21)
            angles[_DIP] = DIP_SHARE * angles[_PIP] + np.radians(12) * random.normal(size=4)
            pose = self._model.limit(self._rest.with_values(dict(zip(FINGER_ANGLES, angles, strict=True))))
            if clearance(self._model.keypoints(pose)) > CLEARANCE * pose.size:
                return pose.values[_WRIST:]
        return self._rest.values[_WRIST:]
