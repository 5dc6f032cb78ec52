"""Detects the inner corners of a chessboard or a ChArUco board in an image."""

import cv2
import numpy as np

from pose_capture.calibration.targets.board import Board
from pose_core.arrays import Bytes, Floats

FEWEST_CORNERS = 6


class BoardDetector:
    def __init__(self, board: Board) -> None:
        self.board = board
        self._charuco = cv2.aruco.CharucoDetector(board.charuco()) if board.dictionary else None

    def __call__(self, gray: Bytes) -> Floats | None:
        """Pixels (n, 2) of `board.points`, NaN where unseen; None if too few are seen to place the board."""
        pixels = self._find_charuco(self._charuco, gray) if self._charuco else self._find_chessboard(gray)
        if pixels is None:
            return None
        seen = self.board.points[~np.isnan(pixels[:, 0]), :2]
        if len(seen) < FEWEST_CORNERS or np.linalg.matrix_rank(seen - seen[0], 1e-6) < 2:
            return None
        return pixels

    def _find_charuco(self, detector: cv2.aruco.CharucoDetector, gray: Bytes) -> Floats | None:
        corners, ids, _, _ = detector.detectBoard(~gray if self.board.inverted else gray)
        if ids is None or len(ids) < FEWEST_CORNERS:
            return None
        pixels = np.full((len(self.board.points), 2), np.nan)
        # A window that reached into the markers would be drawn towards them.
        share = (1 - self.board.marker_scale) * 0.7
        pixels[ids.ravel().astype(int)] = _refine_corners(gray, corners.reshape(-1, 2), share)
        return pixels

    def _find_chessboard(self, gray: Bytes) -> Floats | None:
        columns, rows = self.board.columns - 1, self.board.rows - 1
        scale = min(1.0, 1280 / max(gray.shape))
        small = cv2.resize(gray, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
        found, corners = cv2.findChessboardCorners(small, (columns, rows), flags=flags)
        if not found:
            return None
        grid = _refine_corners(gray, (corners.reshape(-1, 2) + 0.5) / scale - 0.5, 0.3).reshape(
            rows, columns, 2
        )
        # Number the corners the same way in every camera: seen from the front, a dark square first.
        if np.linalg.det([grid[0, -1] - grid[0, 0], grid[-1, 0] - grid[0, 0]]) < 0:
            grid = grid[:, ::-1]
        x, y = np.moveaxis((grid[1:, 1:] + grid[:-1, :-1]) / 2, -1, 0).astype(int)
        shades, odd = gray[y, x], np.indices(x.shape).sum(axis=0) % 2 == 1
        if shades[odd].mean() < shades[~odd].mean():
            grid = grid[::-1, ::-1]
        return grid.reshape(-1, 2)


def _refine_corners(gray: Bytes, corners: Floats, share: float) -> Floats:
    """Sub-pixel refinement of corners (n, 2). Each window reaches over that share of a square."""
    square = np.median(np.sort(np.linalg.norm(corners[:, None] - corners, axis=2))[:, 1])
    reach = int(np.clip(round(share * square), 3, 15))
    criteria = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 30, 0.005)
    points = corners.astype(np.float32).reshape(-1, 1, 2)
    return cv2.cornerSubPix(gray, points, (reach, reach), (-1, -1), criteria).reshape(-1, 2).astype(float)
