"""Writes a COCO keypoints file frame by frame, in constant memory. It can be finished on a full disk."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hand_studio.drawing.renderer import PosedHand
from hand_studio.recording.visibility import in_image, unoccluded
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.hand import KEYPOINT_BONES, KEYPOINTS

Entry = dict[str, Any]

_CATEGORY = {
    "id": 1,
    "name": "hand",
    "supercategory": "hand",
    "keypoints": KEYPOINTS,
    "skeleton": [[parent + 1, child + 1] for parent, child in KEYPOINT_BONES],
}
_HEAD = json.dumps(
    {"info": {"description": "POSE hand studio"}, "categories": [_CATEGORY], "annotations": []}
)
_MIDDLE, _END = b'\n], "images": [', b"\n]}\n"


def annotation(camera: Camera, posed: PosedHand, keypoints: Floats, vertices: Floats, box: Floats) -> Entry:
    """Builds one image's entry from the results of `project_points`, and the hand's box (2, 2) in pixels."""
    inside = in_image(keypoints[:2], camera)
    flags = inside * (1 + unoccluded(posed, keypoints, vertices))
    pixels = (keypoints[:2] * inside).T.round(3).tolist()
    corner, far = box.clip(0, np.subtract(camera.size, 1))
    return {
        "category_id": 1,
        "iscrowd": 0,
        "bbox": np.append(corner, far - corner).round(2).tolist(),
        "area": round(float(np.prod(far - corner)), 2),
        "num_keypoints": int(inside.sum()),
        "keypoints": [
            value for pixel, flag in zip(pixels, flags.tolist(), strict=True) for value in (*pixel, flag)
        ],
        "keypoints_world": posed.keypoints.round(6).tolist(),
        "keypoints_camera": ((posed.keypoints - camera.position) @ camera.rotation).round(6).tolist(),
        "side": posed.pose.side,
    }


class CocoWriter:
    """Annotations are written as they come. Blanks after them keep the room that the list of images needs."""

    def __init__(self, path: Path, image: Callable[[int], Entry]) -> None:
        """`image` describes the image of each number, counted from zero."""
        self._path, self._image = path, image
        head = _HEAD.removesuffix("]}").encode()
        path.write_bytes(head + b" " * len(_MIDDLE + _END))
        self._count, self._end = 0, len(head)

    def prepare(self, annotations: Sequence[Entry]) -> None:
        """Take the disk space that one frame's annotations need. They count once `commit` is called."""
        numbered = list(enumerate(annotations, self._count))
        self._lines = [_line(number, {"image_id": number + 1} | entry) for number, entry in numbered]
        images = [_line(number, self._image(number)) for number, _ in numbered]
        with self._path.open("ab") as file:
            file.write(b" " * sum(map(len, self._lines + images)))

    def commit(self) -> None:
        with self._path.open("r+b") as file:
            file.seek(self._end)
            file.writelines(self._lines)
        self._count, self._end = self._count + len(self._lines), self._end + sum(map(len, self._lines))

    def finish(self) -> None:
        with self._path.open("r+b") as file:
            file.seek(self._end)
            file.write(_MIDDLE)
            file.writelines(_line(number, self._image(number)) for number in range(self._count))
            file.write(_END)
            file.truncate()


def _line(number: int, entry: Entry) -> bytes:
    text = json.dumps({"id": number + 1} | entry, separators=(",", ":"))
    return (b",\n" if number else b"\n") + text.encode()
