"""Occlusion tests of the keypoints by ray casting, which costs a tenth of rendering a depth image."""

import numpy as np

from hand_studio.drawing.renderer import PosedHand
from hand_studio.skin import PART_LINKS, skin_of
from pose_core.arrays import Flags, Floats
from pose_core.cameras.camera import Camera
from pose_core.hand import KEYPOINT_BONES

OWN_SKIN_DEPTH = 0.035
"""Metres of its own parts through which a joint still counts as seen."""
# The two links that meet at each keypoint. The forearm's is the first, so each comes one later.
_MEETING = np.array([(-1, 0), *KEYPOINT_BONES]) + 1


def project_points(points: Floats, camera: Camera) -> Floats:
    """Pinhole projection, with no distortion, of world points (n, 3) to column, row and depth (3, n)."""
    scaled = (camera.matrix @ camera.rotation.T) @ (points - camera.position).T
    scaled[:2] /= scaled[2]
    return scaled


def in_image(pixels: Floats, camera: Camera) -> Flags:
    """Whether each of the pixels (2, n) lies inside the image."""
    return np.all((pixels.T >= -0.5) & (np.subtract(camera.size, 0.5) > pixels.T), axis=1)


def unoccluded(posed: PosedHand, keypoints: Floats, vertices: Floats) -> Flags:
    """Whether each joint's ray (21,) meets that joint's own skin first. Points come from `project_points`."""
    skin = skin_of(posed.pose.side)
    x, y, depths = vertices.astype(np.float32).take(skin.mesh.triangles.T, axis=1)
    column, row = keypoints[:2, :, None].astype(np.float32)
    points, faces = np.nonzero(
        (x.min(0) <= column) & (column <= x.max(0)) & (y.min(0) <= row) & (row <= y.max(0))
    )
    x, y = x[:, faces] - column[points, 0], y[:, faces] - row[points, 0]
    areas = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
    hit = (areas.min(0) >= 0) != (areas.max(0) <= 0)
    points, faces, areas = points[hit], faces[hit], areas[:, hit]
    gaps = keypoints[2, points] - (areas * depths[:, faces]).sum(0) / areas.sum(0)
    nearest_first = np.argsort(-gaps)
    covered, first = np.unique(points[nearest_first], return_index=True)
    gaps, links = gaps[nearest_first][first], np.take(PART_LINKS, skin.parts[faces[nearest_first][first]])
    own = (links[:, None] == _MEETING[covered]).any(axis=1)
    seen = np.ones(len(_MEETING), bool)
    seen[covered] = (gaps < 0) | (own & (gaps < OWN_SKIN_DEPTH * posed.pose.size))
    return seen
