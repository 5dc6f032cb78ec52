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
from pose_estimation.detection.region import Region

_PAIRS = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
COCO = ("nose", *(f"{side}_{part}" for part in _PAIRS for side in SIDES))
"""The order of the heatmaps."""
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


def _source(joint: str) -> int:
    """The heatmap of one of `JOINTS`, or of its nearest neighbour."""
    side, part, *_ = (*joint.split("_"), "")
    if joint in COCO or side not in SIDES:
        return COCO.index(joint if joint in COCO else "nose")
    return COCO.index(f"{side}_{_STAND_INS[part]}")


_SOURCES, _KNOWN = np.array([_source(joint) for joint in JOINTS]), np.isin(JOINTS, COCO)


class HeatmapNetwork:
    """Its regions are upright boxes: the crop's middle, and half the height of the person's box."""

    def __init__(self, path: Path) -> None:
        self._model = HeatmapModel(path)

    def __call__(self, picture: Picture, region: Region) -> Detection:
        size = self._model.size
        scale = 2 * PADDING * region.radius / size[1]
        origin = region.centre - scale * (np.array(size) - 1) / 2
        picture_from_crop = np.column_stack([np.eye(2) * scale, origin])
        crop = picture.crop(picture_from_crop, size)
        points, heat = peaks(self._model(crop), size)
        confidence = ((heat - UNSEEN) / (SURE - UNSEEN)).clip(0, 1)
        pixels = _completed(points * scale + origin, confidence, region)
        shown, confidences = pixels[_SOURCES], confidence[_SOURCES] * _KNOWN
        return Detection(
            shown,
            confidences,
            np.zeros((len(JOINTS), 3)),
            describe(crop, (shown - origin) / scale, confidences),
            self._around(pixels.clip(0, picture.size)) if confidence.any() else region,
            presence=min(float(confidence.sum()) / _PRESENT, 1.0),
            clarity=float(np.average(heat.clip(0, 1), weights=confidence**2 + 1e-9)),
            picture_from_crop=region.picture_from_crop(_FLOW_SIDE),
        )

    def _around(self, pixels: Floats) -> Region:
        low, high = pixels.min(0), pixels.max(0)
        height = ((high - low) / self._model.size).max() * self._model.size[1]
        return Region((low + high) / 2, np.array([0, -max(_OUTLINE * height / 2, _SMALLEST)]))


def _completed(pixels: Floats, confidence: Floats, region: Region) -> Floats:
    """The joints (17, 2), with unseen ones where they would hang, so that the crop can find them again."""
    seen = confidence > 0
    pixels = np.where(seen[:, None], pixels, pixels[seen].mean(0) if seen.any() else region.centre)
    for part, (parent, drop) in _LOOKED_FOR.items():
        for side in SIDES:
            if not seen[joint := COCO.index(f"{side}_{part}")]:
                pixels[joint] = pixels[COCO.index(f"{side}_{parent}")] + (0, drop * region.radius)
    return pixels
