"""The points that the prior reads, the segments that it predicts, and the parts that can rest."""

import numpy as np

from pose_core.arrays import Ints
from pose_core.humanoid import SIDES

_PAIRS = ("ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "heel", "foot_index")
POINTS = ("nose", *(f"{side}_{name}" for name in _PAIRS for side in SIDES))
"""Among `pose_core.landmarks.JOINTS`."""


def points(*names: str) -> Ints:
    """Indices into `POINTS`. A name without a side means left, then right."""
    return np.array([i for name in names for i, point in enumerate(POINTS) if point.endswith(name)])


SEGMENTS = np.concatenate(
    [
        [points("shoulder"), points("hip"), points("ear")],
        *(
            np.column_stack([points(start), points(end)])
            for start, end in (
                ("hip", "shoulder"),
                ("shoulder", "ear"),
                ("shoulder", "elbow"),
                ("elbow", "wrist"),
                ("hip", "knee"),
                ("knee", "ankle"),
                ("heel", "foot_index"),
            )
        ),
    ]
)
"""(segments, 2) the points at the start and at the end of each."""

_RADII = {
    "heel": 0.028,
    "foot_index": 0.028,
    "knee": 0.055,
    "wrist": 0.035,
    "elbow": 0.045,
    "hip": 0.085,
    "shoulder": 0.07,
    "ear": 0.06,
}
PARTS = points(*_RADII)
"""Soles, knees, hands, forearms, seat, back and head. The first four are the soles."""
RADII = np.repeat(list(_RADII.values()), 2)
"""How high each part's point lies when it rests: about half that part's thickness on a typical adult."""
SOLES = slice(4)
