"""A network's description of itself: its keypoints, where they lie on the body, and how it errs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.humanoid import SIDES
from pose_core.landmarks import JOINTS
from pose_core.model.skeleton import Vector
from pose_estimation.detection.depth_bias import DepthBias


def unsided(name: str) -> str:
    return name.removeprefix("left_").removeprefix("right_")


def mirror_order(names: tuple[str, ...]) -> Ints:
    """For each name, the index of its mirror image: `left` and `right` exchanged."""
    other = dict(zip(SIDES, reversed(SIDES), strict=True))
    return np.array([names.index("_".join(other.get(w, w) for w in name.split("_"))) for name in names])


@dataclass(frozen=True, eq=False)
class KeypointModel:
    """Tables are keyed by names without their side, and hold for both sides. Arrays follow `JOINTS`."""

    keypoints: tuple[str, ...]
    """In the network's order. Those among `JOINTS` are used, and their names give the mirror pairs."""
    noise: Mapping[str, float]
    """Metres by which a keypoint usually misses its place. The key "" is for all that are not named."""
    offsets: Mapping[str, Vector] = field(default_factory=dict)
    """A keypoint's place on the bone before its joint: metres forward, outward and up in a T-pose."""
    shifts: Mapping[str, tuple[str, float]] = field(default_factory=dict)
    """Networks cut corners: each of these is shifted towards another keypoint, by this share of the way."""
    depth_biases: Mapping[str, tuple[float, ...]] | None = None
    """See `DepthBias`. None for a network that gives no depth."""

    @cached_property
    def deviations(self) -> Floats:
        """(joints,) the noise."""
        return np.array([self.noise.get(unsided(joint), self.noise[""]) for joint in JOINTS])

    @cached_property
    def displacements(self) -> Floats:
        """(joints, 3) the offsets, with Y to the left."""
        offsets = np.array([self.offsets.get(unsided(joint), (0, 0, 0)) for joint in JOINTS], float)
        offsets[[joint.startswith("right") for joint in JOINTS], 1] *= -1
        return offsets

    @cached_property
    def shifted(self) -> Floats:
        """(joints, joints) takes the places on the bones to the network's keypoints."""
        mix = np.eye(len(JOINTS))
        for side in SIDES:
            for name, (towards, share) in self.shifts.items():
                own, other = JOINTS.index(f"{side}_{name}"), JOINTS.index(f"{side}_{towards}")
                mix[own, [own, other]] = 1 - share, share
        return mix

    @cached_property
    def _corrections(self) -> tuple[Floats, DepthBias]:
        return np.linalg.inv(self.shifted), DepthBias(self.depth_biases or {})

    def corrected(self, pixels: Floats, metric: Floats) -> tuple[Floats, Floats]:
        """A sighting's pixels (joints, 2) and 3D estimate (joints, 3), without shifts and depth biases."""
        unshift, depth_bias = self._corrections
        return unshift @ pixels, np.zeros_like(metric) if self.depth_biases is None else depth_bias.remove(
            metric
        )
