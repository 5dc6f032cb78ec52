"""The files of one image, as bytes. docs/studio.md gives their layouts."""

import struct
from pathlib import Path

import numpy as np

from hand_studio.drawing.renderer import PosedHand
from hand_studio.settings import HAND_SIZES, HandSettings
from hand_studio.space import DISPLAY_SCALE
from pose_core.arrays import Bytes, Floats
from pose_core.cameras.camera import Camera
from pose_core.hand import FREEDOMS
from pose_core.hand_pose import HandPose
from pose_core.humanoid import SIDES
from pose_core.io.tables import Table
from pose_core.io.text_files import read_text


def sgi(pixels: Bytes) -> bytes:
    """Uncompressed: a header of 512 bytes, then the red, green and blue planes, each bottom row first."""
    height, width, channels = pixels.shape
    header = struct.pack(">hbbHHHHii", 474, 0, 1, 3, width, height, channels, 0, 255)
    return header.ljust(512, b"\0") + pixels[::-1].transpose(2, 0, 1).tobytes()


def matrices(camera: Camera, posed: PosedHand, box: Floats) -> bytes:
    """A `.mat` file. `box` (2, 2) holds the hand's least and greatest pixel coordinates."""
    camera_from_world = np.linalg.inv(camera.world_from_camera)
    blocks = {
        "intrinsics": camera.matrix,
        "camera_from_world": camera_from_world,
        "projection": camera.matrix @ camera_from_world[:3],
        "world_from_hand": posed.frames[1],
        "box_world": posed.box,
        "box_pixels": box,
        "joints_world": posed.keypoints,
    }
    lines = []
    for name, block in blocks.items():
        lines.append(f"{name} {block.shape[0]} {block.shape[1]}\n")
        lines += [" ".join(f"{value:.10g}" for value in row) + "\n" for row in (block.round(10) + 0).tolist()]
    return "".join(lines).encode()


def angles(pose: HandPose, time: float) -> bytes:
    """An `.ang` file."""
    heading = f"# side {pose.side}\n# hand_size {pose.size:.10g}\n# time {time:.12g}\n"
    values = zip(FREEDOMS, (pose.values * DISPLAY_SCALE).round(6) + 0, strict=True)
    return (heading + "".join(f"{name} {value:.6f}\n" for name, value in values)).encode()


def read_angles(path: Path) -> tuple[HandSettings, float, Floats]:
    """An `.ang` file's hand, its time, and the 27 values of its pose."""
    rows = [line.lstrip("# ").split() for line in read_text(path, "angle file").splitlines()]
    table = Table(str(path), {row[0]: " ".join(row[1:]) for row in rows if row})
    values = np.array([table.number(name) for name in FREEDOMS]) / DISPLAY_SCALE
    side, size = table.choice("side", SIDES), table.within("hand_size", *HAND_SIZES)
    return HandSettings(side, size, coupling=False), table.number("time"), values
