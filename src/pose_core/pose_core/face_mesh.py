"""The points of MediaPipe's face mesh that outline a face. Its blend shape network reads just these."""

from itertools import chain

import numpy as np

from pose_core.arrays import Ints

MESH_SIZE = 478

# fmt: off
_OUTLINES = {
    "oval": (10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377, 152,
             148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109, 10),
    "outer_lips": (61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291, 409, 270, 269, 267, 0, 37, 39, 40,
                   185, 61),
    "inner_lips": (78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308, 415, 310, 311, 312, 13, 82, 81,
                   80, 191, 78),
    "nose": (8, 168, 6, 197, 195, 5, 4, 1),
    "left_eye": (263, 249, 390, 373, 374, 380, 381, 382, 362, 398, 384, 385, 386, 387, 388, 466, 263),
    "right_eye": (33, 7, 163, 144, 145, 153, 154, 155, 133, 173, 157, 158, 159, 160, 161, 246, 33),
    "left_brow": (276, 283, 282, 295, 285, 336, 296, 334, 293, 300),
    "right_brow": (46, 53, 52, 65, 55, 107, 66, 105, 63, 70),
    "left_iris": (474, 475, 476, 477, 474),
    "right_iris": (469, 470, 471, 472, 469),
}
# fmt: on
_PUPILS = 473, 468

POINTS = tuple(sorted({*chain(*_OUTLINES.values()), *_PUPILS}))
"""The mesh's numbers of the 146 points, in rising order."""


def rows(*numbers: int) -> Ints:
    """Indices into `POINTS`, from the mesh's numbers."""
    return np.array([POINTS.index(number) for number in numbers])


OUTLINES = {name: rows(*numbers) for name, numbers in _OUTLINES.items()}
"""Indices into `POINTS` that draw each feature as one line. Left is the person's own left."""
