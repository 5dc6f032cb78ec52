"""The joint CSV: one row a frame and person (docs/avatars-and-files.md)."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import degrees
from pathlib import Path

import numpy as np

from pose_app.outputs.output import Output
from pose_core.angles import angle_names, angle_values
from pose_core.face import SHAPES, Face
from pose_core.hand import FINGER_ANGLES, KEYPOINTS
from pose_core.humanoid import SIDES
from pose_core.io.files import LineFile
from pose_core.io.output_files import OutputFile
from pose_core.landmarks import JOINTS
from pose_core.person import BONES, keypoints
from pose_core.pose import Poses, TrackedHand

_ANGLES = angle_names(BONES)
_LIMBS = {
    f"{side}_{limb}": BONES.index(side + bone)
    for limb, bone in (("arm", "LowerArm"), ("leg", "LowerLeg"))
    for side in SIDES
}
COLUMNS = {
    "time": "%.6f",
    "person": "%d",
    **{f"{joint}_{axis}": "%.4f" for joint in JOINTS for axis in "xyz"},
    **{f"{angle}_deg": "%.2f" for angle in _ANGLES},
    **{f"{limb}_seen": "%d" for limb in _LIMBS},
}
"""Each column's name and format."""
HAND_COLUMNS = {
    side: {
        **{f"{side}_hand_{joint}_{axis}": "%.4f" for joint in KEYPOINTS for axis in "xyz"},
        **{f"{side}_{angle}_deg": "%.2f" for angle in FINGER_ANGLES},
        f"{side}_hand_seen": "%d",
    }
    for side in SIDES
}
"""Those that follow when hands are tracked."""
FACE_COLUMNS = {
    **{f"face_{shape}": "%.3f" for shape in SHAPES},
    "gaze_left_deg": "%.2f",
    "gaze_up_deg": "%.2f",
    "face_seen": "%d",
}
"""Those that come last when the face is."""


class JointCsv(Output):
    def __init__(self, file: LineFile, hands: bool, face: bool) -> None:
        self._file, self._sides, self._face = file, SIDES if hands else (), face
        columns = COLUMNS | {name: form for side in self._sides for name, form in HAND_COLUMNS[side].items()}
        columns |= FACE_COLUMNS if face else {}
        self._row = ",".join(columns.values()) + "\n"
        file.append(",".join(columns) + "\n")

    def write(self, bodies: Poses) -> None:
        if self.origin is None:
            self.origin = bodies.stamp
        for body in bodies.people:
            hands = {hand.side: hand for hand in bodies.hands if hand.person == body.person}
            values = [*keypoints(body)[0].ravel().tolist(), *np.degrees(angle_values(body)).tolist()]
            if body.person in bodies.stand_ins:
                values = [np.nan] * len(values)
            values += body.seen.take(list(_LIMBS.values())).tolist()
            for side in self._sides:
                values += _hand_values(hands.get(side))
            if self._face:
                values += _face_values(body.face)
            row = self._row % (bodies.stamp - self.origin, body.person, *values)
            self._file.append(row.replace("nan", ""))


def _hand_values(hand: TrackedHand | None) -> list[float]:
    if hand is None:
        return [np.nan] * (3 * len(KEYPOINTS) + len(FINGER_ANGLES)) + [False]
    return [*hand.keypoints.ravel().tolist(), *[degrees(hand.angles[n]) for n in FINGER_ANGLES], hand.seen]


def _face_values(face: Face | None) -> list[float]:
    if face is None:
        return [np.nan] * (len(FACE_COLUMNS) - 1) + [False]
    return [*face.shapes.tolist(), *map(degrees, face.gaze), face.seen]


@contextmanager
def joint_csv(file: OutputFile | Path, hands: bool = False, face: bool = False) -> Iterator[JointCsv]:
    file = OutputFile(file) if isinstance(file, Path) else file
    with file.writing() as draft, LineFile(draft, file.path) as lines:
        yield JointCsv(lines, hands, face)
