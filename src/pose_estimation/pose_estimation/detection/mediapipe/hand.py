"""The hand's networks: one finds palms, and the other reads a hand's 21 landmarks in a region."""

import numpy as np

from pose_core.arrays import Floats
from pose_core.frame import Picture
from pose_estimation.detection.hand_detection import HandDetection
from pose_estimation.detection.litert.runtime import Network
from pose_estimation.detection.mediapipe.boxes import anchors, merged
from pose_estimation.detection.mediapipe.prepared import in_half_precision, in_int8
from pose_estimation.detection.region import Region

SIDE, PALM_SIDE = 224, 192
_ANCHORS = anchors(PALM_SIDE, {8: 2, 16: 6})
_DEEPER = 1.5  # on renders, depths are this much greater than the network says
_DOUBTFUL = -0.8  # a logit: palms are given the benefit of the doubt, since the hand network checks them


class HandNetwork:
    def __init__(self, model: str) -> None:
        """`model` is lite or full."""
        self._network = Network(in_int8(f"hand_landmark_{model}"))

    def __call__(self, picture: Picture, region: Region) -> HandDetection:
        picture_from_crop = region.picture_from_crop(SIDE)
        crop = picture.crop(picture_from_crop, (SIDE, SIDE), extend=True)
        points, presence, rightness, solid = self._network(crop, scale=1 / 255)
        points, solid = points.reshape(-1, 3) * (1, 1, _DEEPER), solid.reshape(-1, 3)
        pixels = points[:, :2] @ picture_from_crop[:, :2].T + picture_from_crop[:, 2]
        # The network's estimate in metres shows an open hand half closed, so it gives only the scale.
        metric = (points - points.mean(0)) * np.sqrt(solid[:, :2].var(0).sum() / points[:, :2].var(0).sum())
        metric[:, :2] = metric[:, :2] @ region.rotation.T
        return HandDetection(pixels, metric, float(presence[0]), float(rightness[0]))


class PalmDetector:
    def __init__(self) -> None:
        self._network = Network(in_half_precision("palm_detection_lite"))

    def __call__(self, picture: Picture, centre: Floats, width: float) -> list[Region]:
        """The hands in a square of the picture, given in pixels; the likeliest first."""
        scale, origin = width / PALM_SIDE, centre - width / 2
        crop = picture.crop(np.column_stack([np.eye(2) * scale, origin]), (PALM_SIDE, PALM_SIDE))
        regions = []
        boxes, logits = self._network(crop, scale=1 / 255)
        for box in merged(boxes, logits, _ANCHORS, least=_DOUBTFUL):
            middle, size, wrist, _, knuckle = box[:5] * scale
            up = (knuckle - wrist) * size.max() / (np.linalg.norm(knuckle - wrist) + 1e-9)
            regions.append(Region(origin + middle + up / 2, 1.04 * up))
        return regions
