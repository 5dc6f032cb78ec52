"""A heatmap network in the place of the pose network: a region in, landmarks with no depth out."""

from pathlib import Path

import numpy as np

from pose_core.arrays import Floats
from pose_core.frame import Picture
from pose_core.humanoid import SIDES
from pose_core.landmarks import JOINTS
from pose_estimation.detection.appearance import describe
from pose_estimation.detection.detection import Detection
from pose_estimation.detection.heatmap.model import HeatmapModel
from pose_estimation.detection.heatmap.peaks import peaks
from pose_estimation.detection.keypoint_models import keypoint_models
from pose_estimation.detection.region import Region

UNSEEN, SURE = 0.2, 0.7
"""The heat at which confidence is 0, and 1. Under the first, both projects take a joint for unseen."""
PADDING = 1.25
"""How much larger than the box around the person the networks were taught to expect the crop."""

_OUTLINE = 1.15  # the box around a person, beside that around their joints
_PRESENT = 8  # sure joints that prove a person; head and shoulders are seven
_FLOW_SIDE = 256  # optical flow works in the pose network's square, whatever this one's size
_SMALLEST = 8.0  # pixels of radius
_LOOKED_FOR = {
    "hip": ("shoulder", 0.5),
    "knee": ("hip", 0.42),
    "ankle": ("knee", 0.42),
    "elbow": ("shoulder", 0.0),
    "wrist": ("elbow", 0.0),
}
"""Below which joint an unseen one is taken to be, and by how many radii."""
_STAND_INS = {
    "pinky": "wrist",
    "index": "wrist",
    "thumb": "wrist",
    "heel": "ankle",
    "foot": "ankle",
    "eye": "eye",
}


def _source(joint: str, keypoints: tuple[str, ...]) -> int:
    """The heatmap of one of `JOINTS`, or of its nearest neighbour."""
    side, part, *_ = (*joint.split("_"), "")
    if joint in keypoints or side not in SIDES:
        return keypoints.index(joint if joint in keypoints else "nose")
    return keypoints.index(f"{side}_{_STAND_INS[part]}")


class HeatmapNetwork:
    """Its regions are upright boxes: the crop's middle, and half the height of the person's box."""

    def __init__(self, path: Path) -> None:
        self._model = HeatmapModel(path)
        self._names = keypoint_models()[self._model.keypoint_model].keypoints
        self._sources = np.array([_source(joint, self._names) for joint in JOINTS])
        self._known = np.isin(JOINTS, self._names)

    def __call__(self, picture: Picture, region: Region) -> Detection:
        size = self._model.size
        scale = 2 * PADDING * region.radius / size[1]
        origin = region.centre - scale * (np.array(size) - 1) / 2
        picture_from_crop = np.column_stack([np.eye(2) * scale, origin])
        crop = picture.crop(picture_from_crop, size)
        points, heat = peaks(self._model(crop), size)
        confidence = ((heat - UNSEEN) / (SURE - UNSEEN)).clip(0, 1)
        pixels = _completed(points * scale + origin, confidence, region, self._names)
        shown, confidences = pixels[self._sources], confidence[self._sources] * self._known
        return Detection(
            shown,
            confidences,
            np.zeros((len(JOINTS), 3)),
            describe(crop, (shown - origin) / scale, confidences),
            self._around(pixels.clip(0, picture.size)) if confidence.any() else region,
            presence=min(float(confidence.sum()) / _PRESENT, 1.0),
            clarity=float(np.average(heat.clip(0, 1), weights=confidence**2 + 1e-9)),
            picture_from_crop=region.picture_from_crop(_FLOW_SIDE),
            model=self._model.keypoint_model,
        )

    def _around(self, pixels: Floats) -> Region:
        low, high = pixels.min(0), pixels.max(0)
        height = ((high - low) / self._model.size).max() * self._model.size[1]
        return Region((low + high) / 2, np.array([0, -max(_OUTLINE * height / 2, _SMALLEST)]))


def _completed(pixels: Floats, confidence: Floats, region: Region, names: tuple[str, ...]) -> Floats:
    """The keypoints (n, 2), with unseen ones where they would hang, so that the crop can find them again."""
    seen = confidence > 0
    pixels = np.where(seen[:, None], pixels, pixels[seen].mean(0) if seen.any() else region.centre)
    for part, (parent, drop) in _LOOKED_FOR.items():
        for side in SIDES:
            if not seen[joint := names.index(f"{side}_{part}")]:
                pixels[joint] = pixels[names.index(f"{side}_{parent}")] + (0, drop * region.radius)
    return pixels
