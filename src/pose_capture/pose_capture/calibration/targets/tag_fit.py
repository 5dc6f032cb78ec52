"""Direct image alignment: fits a tag's template to many images, for corners good to hundredths of a pixel.

Every edge inside the tag counts, and they run both ways, so glare and ink that spreads do not change its
size as they do for a detector that follows the outline. It also works on tags too distant to be decoded.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pose_capture.calibration.targets.tag_template import (
    CELL_CORNERS,
    apply_homography,
    corner_jacobian,
    on_paper,
    pixel_grid,
    render_template,
)
from pose_capture.calibration.targets.tags import CELLS, thickness
from pose_core.arrays import Bytes, Floats
from pose_core.cameras.camera import Camera

CORRELATION = 2.0
"""Neighbouring pixels err together, after JPEG above all, so about this many count as one."""


@dataclass(frozen=True, eq=False)
class TagFit:
    corners: Floats
    """(4, 2) pixels."""
    covariance: Floats
    """(8, 8) of the flattened corners."""
    misfit: float
    """The residual's standard deviation, as a share of the image's contrast."""


def measure_tag(
    pictures: Sequence[Bytes], tag: int, corners: Floats, lens: Camera | None = None, reach: int = 1
) -> TagFit | None:
    """Find a tag within `reach` pixels of `corners` (4, 2) in a still camera's grey pictures.

    A `lens` bends the template's edges as it bends the tag's.
    """
    size = np.array(pictures[0].shape[::-1])
    margin = 4 + 0.1 * np.ptp(corners, axis=0)
    low = np.floor(corners.min(axis=0) - margin).astype(int).clip(0, size)
    high = np.ceil(corners.max(axis=0) + margin).astype(int).clip(0, size)
    if np.any(corners < 0) or np.any(corners > size) or thickness(corners) < 3:
        return None
    cells = apply_homography(corners, CELL_CORNERS, pixel_grid(low, tuple(high - low)[::-1]))
    template, mask = render_template(tag, cells, 1.0)[0], on_paper(cells)
    start, end = np.maximum(low - reach, 0), high + reach
    regions = np.array([picture[start[1] : end[1], start[0] : end[0]] for picture in pictures], np.float32)
    scores = np.array(
        [cv2.matchTemplate(r, template, cv2.TM_CCOEFF_NORMED, None, mask.astype(np.float32)) for r in regions]
    )
    scores[~(np.abs(scores) <= 1.001)] = 0  # a blank region divides by zero
    best, y, x = np.unravel_index(scores.argmax(), scores.shape)
    if scores.max() < 0.6:
        return None
    patches = regions[:, y : y + len(mask), x : x + mask.shape[1]]
    # Pictures that differ from the best one by more than noise have somebody, or a shadow, in the way.
    differences = (patches - patches[best])[:, mask].std(axis=1)
    noise = np.sort(differences)[:2].max()
    clear = differences <= min(1.3 * noise + 0.5, 0.25 * patches[best][mask].std())
    origin = start + np.array([x, y])
    return _fit(patches[clear].mean(axis=0), origin, tag, corners + origin - low, lens)


def _fit(patch: Floats, origin: Floats, tag: int, corners: Floats, lens: Camera | None) -> TagFit | None:
    """Robust Gauss-Newton over the corners, the blur and the lighting. None if it finds no tag."""
    if thickness(corners) > 64:  # a large tag loses nothing at half the size
        lens = lens and Camera(lens.name, lens.size, lens.matrix * [[0.5], [0.5], [1]], lens.distortions)
        fit = _fit(cv2.pyrDown(patch), origin / 2, tag, corners / 2, lens)
        return fit and TagFit(fit.corners * 2, fit.covariance * 4, fit.misfit)
    pixels = pixel_grid(origin, patch.shape)
    if lens is not None:
        pixels = apply_homography(lens.undistort(corners), corners, lens.undistort(pixels)).reshape(
            pixels.shape
        )
    cells = apply_homography(corners, CELL_CORNERS, pixels)
    used = on_paper(cells)
    if used.sum() < 60:
        return None
    values, motion, across = patch[used], corner_jacobian(corners, cells[used]), cells[used] / CELLS - 0.5
    light = np.column_stack([across, across**2, across.prod(axis=1)])
    start, blur, weights = corners, 1.0, np.ones(len(values))
    for _ in range(15):
        white, floor, dx, dy, laplacian = render_template(
            tag, apply_homography(corners, CELL_CORNERS, pixels), blur
        )[:, used]
        # The camera's response may be curved, the floor of any shade and the light uneven.
        curves = np.column_stack([white, white**2, np.sqrt(white + 0.04)])
        shades = np.column_stack([curves, white**0, floor, light * white[:, None]])
        levels = _solve(shades * weights[:, None], values * weights)[0]
        if levels[:3] @ (1, 1, 0.82) < 10:  # the contrast, which is 10 levels at the least
            return None
        residuals = values - shades @ levels
        noise = max(1.48 * float(np.median(np.abs(residuals))), 0.3)
        weights = 1 / np.sqrt(1 + (residuals / (5 * noise)) ** 2)
        slope = levels[0] + 2 * levels[1] * white + levels[2] / (2 * curves[:, 2])
        moves = np.column_stack([-dx[:, None] * motion[:, 0] - dy[:, None] * motion[:, 1], blur * laplacian])
        jacobian = np.hstack([moves * slope[:, None], shades]) * weights[:, None]
        step, inverse = _solve(jacobian, residuals * weights)
        step /= max(1.0, np.abs(step[:8]).max())
        corners = corners + step[:8].reshape(4, 2)
        blur = float(np.clip(blur + step[8].clip(-0.3, 0.3), 0.3, 4))
        if np.abs(corners - start).max() > 4 + thickness(start) / 8 or thickness(corners) < 2:
            return None
        if np.abs(step[:8]).max() < 0.005:
            break
    variance = max(float(np.mean((residuals * weights) ** 2)), 0.1)
    misfit = float(residuals.std() / values.std())
    return TagFit(corners, inverse[:8, :8] * variance * CORRELATION, misfit) if misfit < 0.35 else None


def _solve(matrix: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The least-squares solution, and the inverse of the normal matrix."""
    inverse = np.linalg.inv(matrix.T @ matrix + 1e-3 * np.eye(matrix.shape[1]))
    return inverse @ (matrix.T @ values), inverse
