"""The pose network: a region of a picture in, one body's landmarks out."""

import cv2
import numpy as np

from pose_core.arrays import Bytes, Floats
from pose_core.frame import Picture
from pose_core.landmarks import JOINTS
from pose_estimation.detection.appearance import describe
from pose_estimation.detection.detection import MAIN_JOINTS, Detection
from pose_estimation.detection.litert.runtime import Network
from pose_estimation.detection.mediapipe.boxes import sigmoid
from pose_estimation.detection.mediapipe.prepared import prepared_parts
from pose_estimation.detection.region import Region

SIDE = 256
_CELLS = 64
_BODY = len(JOINTS)
_POINTS = _BODY + 2  # the next two mark the body's centre and rim
_WINDOW = np.arange(-3, 4)


class BodyNetwork:
    def __init__(self, model: str) -> None:
        """`model` is lite, full, heavy or a file."""
        parts = prepared_parts(model)
        self._backbone, self._head = Network(parts.backbone), Network(parts.head)
        self._upside_down = parts.upside_down

    def __call__(self, picture: Picture, region: Region) -> Detection:
        picture_from_crop = region.picture_from_crop(SIDE)
        crop = picture.crop(picture_from_crop, (SIDE, SIDE), extend=True)
        features, heatmap = self._maps(crop)
        raw, presence, metric = self._head(features)
        # Each row is x, y, z, and the logits of "not hidden" and "in the picture".
        raw = raw.reshape(-1, 5)[:_POINTS].astype(float)
        points, heat = refine(raw[:, :2], heatmap)
        pixels = points @ picture_from_crop[:, :2].T + picture_from_crop[:, 2]
        metric = metric.reshape(-1, 3)[:_BODY].astype(float)
        metric[:, :2] = metric[:, :2] @ region.rotation.T
        confidence = sigmoid(raw[:_BODY, 3:].min(1))
        centre, rim = pixels[_BODY:]
        return Detection(
            pixels[:_BODY],
            confidence,
            metric,
            describe(crop, points[:_BODY], confidence),
            Region(centre, rim - centre),
            presence=float(presence[0]),
            clarity=float(np.average(heat[MAIN_JOINTS], weights=confidence[MAIN_JOINTS] ** 2 + 1e-9)),
            picture_from_crop=picture_from_crop,
        )

    def _maps(self, crop: Bytes) -> list[Floats]:
        if not self._upside_down:
            return self._backbone(crop, scale=1 / 255)
        return [turned[::-1, ::-1] for turned in self._backbone(cv2.flip(crop, -1), scale=1 / 255)]


def refine(points: Floats, heatmap: Floats) -> tuple[Floats, Floats]:
    """Move crop points (n, 2) to the centre of the heat around them, where the (64, 64, n) logits show any.

    Also returns the greatest heat (n,) near each point, from 0 to 1.
    """
    around = np.floor(points * (_CELLS / SIDE)).astype(int)[:, :, None] + _WINDOW
    clipped = around.clip(0, _CELLS - 1)
    inside = around == clipped
    logits = heatmap[clipped[:, 1, :, None], clipped[:, 0, None, :], np.arange(len(points))[:, None, None]]
    heat = sigmoid(logits) * (inside[:, 1, :, None] & inside[:, 0, None, :])
    peaks = heat.max((1, 2))
    sure = (peaks >= 0.5) & inside[:, :, len(_WINDOW) // 2].all(1)
    margins = np.stack([heat.sum(1), heat.sum(2)], axis=1)[sure]
    refined = points.copy()
    refined[sure] = (margins * around[sure]).sum(2) / margins.sum(2) * (SIDE / _CELLS)
    return refined, peaks
