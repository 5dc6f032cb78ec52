"""The numbers that the page's scripts draw, as JSON with packed arrays."""

import base64
import json
from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np

from avatar_retarget.motion_files.recording import Recording
from avatar_retarget.motion_files.trc_writer import MARKERS
from pose_app.report.measures import ANGLES, Measures
from pose_app.summary import Summary
from pose_core.arrays import Floats
from pose_core.hand import KEYPOINT_BONES, KEYPOINTS
from pose_core.humanoid import SIDES
from pose_core.landmarks import CONNECTIONS, JOINTS

MOST_NUMBERS = 3_000_000
"""A longer take is drawn at a lower rate. With Plotly, that keeps any report under 14 MB."""
MISSING = -(2**15)

_LINES = [
    *CONNECTIONS,
    *np.add.outer(len(JOINTS) + len(KEYPOINTS) * np.arange(2), KEYPOINT_BONES).reshape(-1, 2).tolist(),
]
_CARRIERS = {"elbow": "shoulder", "knee": "hip", "ankle": "knee", "heel": "knee", "foot": "knee"}
_CARRIERS |= dict.fromkeys(("wrist", "pinky", "index", "hand"), "elbow")
"""For the marker at the end of a line: the joint whose flexion moves it, and so tells whether it was seen."""


def page_data(take: Recording[Any], parts: Sequence[Measures], summary: Summary) -> str:
    """It may stand inside a script element, whatever the cameras are named."""
    lines = [line for line in _LINES if line[1] < max(part.points.shape[1] for part in parts)]
    drawn = sorted({marker for line in lines for marker in line})
    stride = ceil(len(parts) * len(parts[0].points) * (3 * len(drawn) + 2 * len(ANGLES) + 8) / MOST_NUMBERS)
    data = {
        "start": take.skipped,
        "period": stride * take.period(),
        "missing": MISSING,
        "lines": [[drawn.index(start), drawn.index(end), *_style(start, end)] for start, end in lines],
        **{
            f"{joint}s": [drawn.index(MARKERS.index(f"{side}_{joint}")) for side in SIDES]
            for joint in ("hip", "shoulder", "ear")
        },
        "parts": [_part(part, drawn, slice(None, None, stride)) for part in parts],
        "stretches": [
            {"person": each.person, "start": each.start, "end": each.end, "cause": each.cause}
            for each in summary.stretches
        ],
        "cameras": [
            {"name": camera.name, "place": camera.position.tolist(), "axis": camera.rotation[:, 2].tolist()}
            for camera in summary.cameras.cameras
        ],
    }
    return json.dumps(data, allow_nan=False).replace("<", "\\u003c")


def _style(start: int, end: int) -> tuple[int, int]:
    """A line's side, and the bit of a frame's `flags` that says that it was seen. Each is -1 for none."""
    (side, *_), (other, name, *_) = (f"{MARKERS[marker]}_".split("_") for marker in (start, end))
    if side != other or name in ("eye", "ear"):
        return -1, -1
    if name not in _CARRIERS:
        return SIDES.index(side), -1
    return SIDES.index(side), 2 * list(ANGLES).index(f"{_CARRIERS[name]}_flexion") + SIDES.index(side)


def _part(part: Measures, drawn: list[int], frames: slice) -> dict[str, object]:
    points = np.full((len(part.points[frames]), len(MARKERS), 3), np.nan, np.float32)
    points[:, : part.points.shape[1]] = part.points[frames]
    centres = (np.fmin.reduce(points, 1) + np.fmax.reduce(points, 1)) / 2
    flags = np.column_stack([part.seen[frames].reshape(len(points), -1), part.planted[frames]])
    return {
        "people": part.people,
        "centres": _text(centres.astype("<f4")),
        "offsets": _whole(1000 * (points[:, drawn] - centres[:, None])),
        "angles": _whole(10 * part.angles[frames]),
        "flags": _text(np.packbits(flags, 1, "little")),
        "strikes": [[round(each.time, 3), SIDES.index(each.side)] for each in part.gait.strikes],
    }


def _whole(values: Floats) -> str:
    return _text(np.nan_to_num(values.round().clip(MISSING + 1, -MISSING - 1), nan=MISSING).astype("<i2"))


def _text(values: np.ndarray[Any, Any]) -> str:
    return base64.b64encode(values.tobytes()).decode()
