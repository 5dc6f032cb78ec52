"""Writes a person's landmarks as TRC markers for OpenSim: millimetres, X forward, Y up."""

from pathlib import Path

import numpy as np

from avatar_retarget.motion_files.axes import OPENSIM
from avatar_retarget.motion_files.recording import Part, Recording
from pose_core.arrays import Floats
from pose_core.hand import KEYPOINTS
from pose_core.humanoid import SIDES
from pose_core.io.files import spreadsheet_text
from pose_core.landmarks import JOINTS
from pose_core.model.finger_bones import hand_keypoints
from pose_core.person import keypoints
from pose_core.pose import Pose, Poses

MARKERS = (*JOINTS, *(f"{side}_hand_{joint}" for side in SIDES for joint in KEYPOINTS))
"""The joint CSV's names."""

_NO_HAND = np.full((len(KEYPOINTS), 3), np.nan)


def markers(poses: Poses) -> dict[int, Floats]:
    """For each person (m, 3): the body's `MARKERS`, or with hands all of them; NaN where unknown."""
    return {body.person: _markers(body, poses) for body in poses.people}


def _markers(body: Pose, poses: Poses) -> Floats:
    points = keypoints(body)[0]
    hands = [hand for hand in poses.hands if hand.person == body.person]
    if any(hand.alone for hand in hands):
        points *= np.nan
    by_side = {hand.side: hand.keypoints for hand in hands} or hand_keypoints(body)
    return np.concatenate([points, *(by_side.get(side, _NO_HAND) for side in SIDES if by_side)])


def write_trc(path: Path, take: Recording[Floats], part: Part[Floats], name: str) -> None:
    """One row for each frame of the take, at its own time. `name` is the file's, for its first line."""
    frames, count = len(take.times), max(map(len, part.items))
    points = np.full((frames, count, 3), np.nan)
    for frame, item in zip(part.frames, part.items, strict=True):
        points[frame, : len(item)] = item
    rate = f"{1 / take.period():.6f}"
    facts = {
        "DataRate": rate,
        "CameraRate": rate,
        "NumFrames": frames,
        "NumMarkers": count,
        "Units": "mm",
        "OrigDataRate": rate,
        "OrigDataStartFrame": 1,
        "OrigNumFrames": frames,
    }
    header = [
        ["PathFileType", "4", "(X/Y/Z)", spreadsheet_text("_".join(name.split()))],
        list(facts),
        [str(value) for value in facts.values()],
        ["Frame#", "Time", *(cell for marker in MARKERS[:count] for cell in (marker, "", ""))],
        ["", "", *(f"{axis}{number + 1}" for number in range(count) for axis in "XYZ")],
        [],
    ]
    # Not empty cells, which readers that split at white space would close up.
    row = "%d\t%.6f" + "\t%.2f" * (3 * count) + "\n"
    values = (points @ (1000 * OPENSIM.T)).reshape(frames, -1)
    with path.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines("\t".join(cells) + "\n" for cells in header)
        for number, (time, frame) in enumerate(zip(take.times, values, strict=True), 1):
            file.write((row % (number, take.skipped + time, *frame.tolist())).replace("nan", "NaN"))
