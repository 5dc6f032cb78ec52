"""Cameras and the people that they saw: matching and bundle adjustment in turns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_estimation.detection.keypoint_model import KeypointModel
from pose_estimation.extrinsics.bundle import Bundle, CameraPrior, Solution
from pose_estimation.extrinsics.floor import Floor, find_floor
from pose_estimation.extrinsics.initial_guess import LEAST_MOMENTS
from pose_estimation.extrinsics.matching import Matches, match, triangulate
from pose_estimation.extrinsics.moments import Lifted, SampledClip

LOOSE, TIGHT = 0.25, 0.15
"""The most `pair_costs` of a match, in metres: under a first guess, and under adjusted cameras."""
MOST_SAMPLES = 250
"""Of a crowd, so many samples are adjusted."""


@dataclass(frozen=True, eq=False)
class Scene:
    clips: Sequence[SampledClip]
    cameras: Sequence[Camera]
    limit: float = TIGHT

    @property
    def model(self) -> KeypointModel:
        return self.clips[0].model

    @cached_property
    def views(self) -> list[Lifted]:
        return [clip.lifted(camera) for clip, camera in zip(self.clips, self.cameras, strict=True)]

    @cached_property
    def matches(self) -> Matches:
        return match(self.views, self.cameras, self.model, self.limit)

    def adjusted(self, priors: Sequence[CameraPrior], rounds: int) -> tuple["Scene", Solution] | None:
        """Returns the adjusted scene and the last solution, or None if too little matches."""
        scene = self
        while len(scene.matches) >= LEAST_MOMENTS:
            most_novel = scene.matches[np.argsort(-scene.matches.weight)[:MOST_SAMPLES]]
            solution = Bundle(most_novel, scene.cameras, priors, self.model).adjust(iterations=12)
            scene, rounds = Scene(self.clips, solution.cameras), rounds - 1
            if not rounds and len(scene.matches) >= LEAST_MOMENTS:
                return scene, solution
        return None

    def floor(self, scale: float = 1.0) -> Floor:
        """In the cameras' world, enlarged by `scale` so that it is in metres."""
        positions = scale * triangulate(self.matches.views, self.cameras)[0]
        return find_floor(positions, self.matches, self.clips[0].times[self.matches.moment], self.cameras)

    def misses(self) -> Floats:
        """(cameras,) the mean metres from each camera's rays to the points, in its median match."""
        views = self.matches.views
        weights = views.confidence * ((views.confidence > 0).sum(1, keepdims=True) > 1)
        means = (triangulate(views, self.cameras)[1] * weights).sum(2) / (weights.sum(2) + 1e-9)
        pairs = zip(means.T, views.track.T >= 0, strict=True)
        return np.array([np.median(own[seen]) if seen.any() else np.inf for own, seen in pairs])
