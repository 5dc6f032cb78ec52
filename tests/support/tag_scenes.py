"""Quick pictures of tags and boards with known places, drawn by ray casting and so with no GPU."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from pose_capture.calibration.targets.tags import SQUARE, tag_cells
from pose_core.cameras.camera import Camera, look_at
from pose_core.frame import Frame, RgbPicture

FINE = 7
GRAIN = np.random.default_rng(0).normal(0, 2, 3_000_000).astype(np.float32)


def webcam(name, position, target=(0, 0, 0.6), k1=-0.15, fov=75, size=(1280, 720)):
    distortions = np.array([k1, -0.4 * k1, 0, 0, 0])
    camera = Camera.ideal(name, size, np.radians(fov))
    return replace(camera, distortions=distortions, world_from_camera=look_at(position, target))


def placed(position, turn=(0, 0, 0)):
    pose = np.eye(4)
    pose[:3] = np.column_stack([Rotation.from_rotvec(turn).as_matrix(), position])
    return pose


def tag(number, x=0.0, y=0.0, yaw=0.0, size=0.16, pose=None):
    """A sheet: its cells from 0 to 1, a cell's edge in metres, and `world_from_sheet`."""
    pose = placed((x, y, 0), (0, 0, yaw)) if pose is None else pose
    return np.pad(tag_cells(number), 2, constant_values=1), size / 8, pose


def board_sheet(board, pose):
    if board.dictionary:
        cells = board.charuco().generateImage((board.columns * 48, board.rows * 48)) // 255
        return np.pad(cells, 24, constant_values=1), board.square / 48, pose
    cells = np.indices((board.rows, board.columns)).sum(axis=0) % 2
    return np.pad(cells, 1, constant_values=1), board.square, pose


def draw(camera, sheets, fine=FINE):
    """A grey picture, blurred in linear light and then given a camera's gamma."""
    light = np.full(camera.size[::-1], 0.2, np.float32)
    for cells, cell, pose in sheets:
        extent = np.array([*cells.shape[::-1], 0]) * cell
        outline = (SQUARE * extent) @ pose[:3, :3].T + pose[:3, 3]
        depths = (outline - camera.position) @ camera.rotation[:, 2]
        if pose[:3, 2] @ (camera.position - pose[:3, 3]) <= 0 or depths.min() < 0.1:
            continue
        pixels = camera.project(outline)
        low, high = (np.clip(p, 0, camera.size).astype(int) for p in (pixels.min(0) - 6, pixels.max(0) + 6))
        if np.any(high - low < 2):
            continue
        grid = np.stack(np.meshgrid(*map(np.arange, low, high)), -1)
        rays = np.insert(camera.undistort(grid), 2, 1, axis=1) @ (pose[:3, :3].T @ camera.rotation).T
        eye = (camera.position - pose[:3, 3]) @ pose[:3, :3]
        hits = (eye[:2] - rays[:, :2] * eye[2] / rays[:, 2:]) * (1, -1) / cell + extent[:2] / cell / 2
        hits = np.floor(cv2.resize(hits.reshape(grid.shape).astype(np.float32), None, fx=fine, fy=fine))
        shades = (0.03 + 0.8 * cells).astype(np.float32)
        samples = cv2.remap(shades, hits, None, cv2.INTER_NEAREST, borderValue=0.2)
        blurred = cv2.GaussianBlur(samples, (0, 0), 0.8 * fine)[fine // 2 :: fine, fine // 2 :: fine]
        light[low[1] : high[1], low[0] : high[0]] += blurred - 0.2
    return 255 * light.clip(0) ** (1 / 2.2)


def frame(camera, gray, stamp, mirrored=False):
    start = np.random.default_rng(round(abs(stamp) * 1000)).integers(len(GRAIN) - gray.size)
    noisy = cv2.convertScaleAbs(gray + GRAIN[start : start + gray.size].reshape(gray.shape))
    pixels = cv2.cvtColor(cv2.flip(noisy, 1) if mirrored else noisy, cv2.COLOR_GRAY2RGB)
    return Frame(camera.name, stamp, RgbPicture(pixels))


def film(cameras, sheets, stamps=(0, 0.25, 0.5), mirrored=()):
    """Frames of a still scene, in order of time."""
    pictures = [(camera, draw(camera, sheets)) for camera in cameras]
    return [frame(c, gray, stamp, c.name in mirrored) for stamp in stamps for c, gray in pictures]


CAMERAS = LEFT, RIGHT = webcam("left", (2.4, 1.7, 1.7)), webcam("right", (2.4, -1.7, 1.4), k1=0.08, fov=82)
TAGS = [tag(0, 0.6, 0.6, 0.3), tag(1, 0.6, -0.6, -0.5), tag(2, -0.6, -0.6, 0.9), tag(3, -0.6, 0.6, 2.2)]
