"""The template for aligning a tag: its blurred image, and the Jacobian of that by the tag's corners."""

import cv2
import numpy as np

from pose_capture.calibration.targets.tags import CELLS, SQUARE, tag_cells
from pose_core.arrays import Flags, Floats

CELL_CORNERS = (SQUARE[:, :2] * (1, -1) + 0.5) * CELLS
"""The corners as column and row of `tag_cells`."""
MARGIN = 1.25
"""Cells of white paper that surround a printed tag at the least."""


def pixel_grid(origin: Floats, shape: tuple[int, ...]) -> Floats:
    """(height, width, 2): x and y of each pixel of a patch whose first pixel is at `origin`."""
    return np.moveaxis(np.indices(shape)[::-1], 0, -1) + origin


def apply_homography(source: Floats, target: Floats, points: Floats) -> Floats:
    """Maps points (..., 2) by the homography that takes four source points to four target points."""
    rows = np.zeros((4, 2, 8))  # OpenCV finds it only from float32, which is too coarse here
    rows[:, 0, :2] = rows[:, 1, 3:5] = source
    rows[:, 0, 2] = rows[:, 1, 5] = 1
    rows[:, :, 6:] = -target[:, :, None] * source[:, None, :]
    homography = np.append(np.linalg.solve(rows.reshape(8, 8), target.ravel()), 1).reshape(3, 3)
    return cv2.perspectiveTransform(points.reshape(1, -1, 2).astype(float), homography).reshape(points.shape)


def on_paper(cells: Floats) -> Flags:
    """Which places (..., 2) are on the tag or just around it."""
    return np.abs(cells - CELLS / 2).max(axis=-1) < CELLS / 2 + 0.6


def render_template(tag: int, cells: Floats, blur: float) -> Floats:
    """Five layers (5, h, w) for pixels that show the places `cells` (h, w, 2), blurred by `blur` pixels.

    They are whiteness from 0 to 1, the share of the floor beyond the paper, and whiteness's slope in x,
    slope in y and Laplacian.
    """
    row, column = cells.shape[0] // 2, cells.shape[1] // 2
    cells_a_pixel = np.hypot(*(cells[[row + 1, row], [column, column + 1]] - cells[row, column]))
    fine = 5 if cells_a_pixel.max() > 0.3 else 3  # odd, so that a sample falls on each pixel's centre
    samples = cv2.resize(cells.astype(np.float32), None, fx=fine, fy=fine)
    # Each edge becomes a ramp one sample wide, so that the template moves smoothly with the corners.
    edges = np.rint(samples)
    ramps = edges + 0.5 + np.clip((samples - edges) * (fine / cells_a_pixel).astype(np.float32), -0.5, 0.5)
    pattern = np.pad(tag_cells(tag), 1, constant_values=1).astype(np.float32)
    white = cv2.remap(pattern, ramps[..., 0], ramps[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    outside = np.abs(samples - CELLS / 2) > CELLS / 2 + MARGIN
    floor = (outside[..., 0] | outside[..., 1]).astype(np.float32)
    white, floor = (cv2.GaussianBlur(layer, (0, 0), blur * fine) for layer in (white, floor))

    def at(layer: Floats, x: int = 0, y: int = 0) -> Floats:
        return layer[fine // 2 + y :: fine, fine // 2 + x :: fine]

    left, right, above, below = at(white, -1), at(white, 1), at(white, 0, -1), at(white, 0, 1)
    laplacian = (left + right + above + below - 4 * at(white)) * fine**2
    return np.array([at(white), at(floor), (right - left) * fine / 2, (below - above) * fine / 2, laplacian])


def corner_jacobian(corners: Floats, cells: Floats) -> Floats:
    """(n, 2, 8): how the pixels of places (n, 2) on the tag move with each coordinate of its corners."""
    perturbed = corners + 0.01 * np.vstack([np.zeros(8), np.eye(8)]).reshape(9, 4, 2)
    pixels = np.stack([apply_homography(CELL_CORNERS, each, cells) for each in perturbed], axis=-1)
    return (pixels[..., 1:] - pixels[..., :1]) / 0.01
