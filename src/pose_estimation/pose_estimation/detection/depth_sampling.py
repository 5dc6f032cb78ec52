"""Reads a depth image at a person's keypoints."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.frame import DepthImage, Frame
from pose_core.landmarks import JOINTS, Landmarks, Sighting

RADIUS = 0.06
"""Of the window about a keypoint, in trunk diagonals. That is 3 cm, or the networks' usual miss."""
NEAREST = 0.2
"""The quantile of the window that finds the limb. A thin one fills only part of it."""
SURFACE = 0.04
"""What lies up to this share further is the same surface, of which the median is taken."""
LEAST_VALID = 0.2
"""The share of the window that must not be holes."""
MAX_DEPTH = 100.0

_TRUNK = [JOINTS.index(f"{side}_{joint}") for side in ("left", "right") for joint in ("shoulder", "hip")]
_GRID = np.mgrid[-1:1:7j, -1:1:7j].reshape(2, -1).T
_WINDOW = _GRID[np.hypot(*_GRID.T) <= 1]


def with_depths(find: Callable[[Frame], Landmarks]) -> Callable[[Frame], Landmarks]:
    """Wraps a 2D tracker, so that its people have `depths` wherever a frame has a depth image."""

    def find_with_depths(frame: Frame) -> Landmarks:
        view, depth = find(frame), frame.depth
        if depth is None:
            return view
        people = tuple(replace(each, depths=sample(depth, each, view.size)) for each in view.people)
        return replace(view, people=people)

    return find_with_depths


def sample(depth: DepthImage, sighting: Sighting, size: tuple[int, int]) -> Floats:
    """(33,) metres to the surface at each keypoint of an image of that `size`; 0 at a hole."""
    radius = RADIUS * np.hypot(*np.ptp(sighting.pixels[_TRUNK], axis=0))
    height, width = depth.values.shape
    places = (sighting.pixels[:, None] + radius * _WINDOW + 0.5) * np.divide((width, height), size)
    pixels = places.clip(0, (width - 1, height - 1)).astype(int)
    values = depth.values[pixels[..., 1], pixels[..., 0]] * depth.unit
    valid = (values > 0) & (values < MAX_DEPTH) & ((places >= 0) & (places < (width, height))).all(2)
    ordered, counts = np.sort(np.where(valid, values, np.inf)), valid.sum(1)
    rows = np.arange(len(ordered))
    nearest = ordered[rows, (NEAREST * counts).astype(int)]
    surface = (ordered < nearest[:, None] * (1 + SURFACE)).sum(1)
    return np.where(counts > LEAST_VALID * len(_WINDOW), ordered[rows, surface // 2], 0.0)
