"""The board that a user waves: a ChArUco board or a plain chessboard, and the ways to name one."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from pose_capture.calibration.settings import check_metres
from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.io.files import as_path
from pose_core.io.tables import Table
from pose_core.io.text_files import read_toml

MAX_SQUARES = 40
_METRES_PER = {"": 1.0, "m": 1.0, "cm": 0.01, "mm": 0.001, "inch": 0.0254}
_OPTIONAL_KEYS = "square_size_override_cm", "units", "dictionary", "aruco_scale", "inverted", "legacy_pattern"
_SPEC = re.compile(r"(?:printed|(\d{1,9}) *[x*\xd7] *(\d{1,9}))(?: *: *(\d*[.,]?\d+) *(m|cm|mm|inch)?)?")


@dataclass(frozen=True)
class Board:
    columns: int
    """Of squares, as is `rows`."""
    rows: int
    square: float
    """Metres."""
    dictionary: str = ""
    """OpenCV's name for a ChArUco board's markers; none on a chessboard."""
    marker_scale: float = 0.75
    inverted: bool = False
    legacy: bool = False

    def __post_init__(self) -> None:
        check_metres("The board's square", self.square, 0.003, 0.5)

    @property
    def points(self) -> Floats:
        """The inner corners (n, 3), row by row, around the centre. Z points out of the print."""
        rows, columns = np.indices((self.rows - 1, self.columns - 1)).reshape(2, -1)
        return np.column_stack([columns - columns.mean(), rows.mean() - rows, 0 * rows]) * self.square

    @property
    def symmetric(self) -> bool:
        """Whether it looks the same after half a turn, so that two cameras cannot agree on its corners."""
        return not self.dictionary and self.columns % 2 == self.rows % 2

    def charuco(self) -> cv2.aruco.CharucoBoard:
        markers = cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, self.dictionary))
        if self.columns * self.rows // 2 > len(markers.bytesList):
            raise PoseError(
                f"{self.dictionary} has too few markers for this board; name a larger dictionary."
            )
        size = self.columns, self.rows
        board = cv2.aruco.CharucoBoard(size, self.square, self.square * self.marker_scale, markers)
        board.setLegacyPattern(self.legacy)
        return board


PRINTED = Board(5, 6, 0.036, "DICT_4X4_50")
"""The board of `pose tags`."""


def read_board(spec: str) -> Board:
    """From "printed", "printed:0.034", a chessboard such as "4x7:0.06", or a Caliscope charuco.toml."""
    match = _SPEC.fullmatch(spec.strip().lower())
    if match is None and ((path := as_path(spec)).suffix.lower() == ".toml" or path.exists()):
        return _from_file(path)
    if match is None or (match[1] and not match[3]):
        raise PoseError(
            f"The board {spec!r} is not understood. Give 'printed' for the one from `pose tags`, a Caliscope "
            "charuco.toml, or a chessboard's inner corners and square in metres, as in 4x7:0.06."
        )
    square = float(match[3].replace(",", ".")) * _METRES_PER[match[4] or ""] if match[3] else PRINTED.square
    if not match[1]:
        return replace(PRINTED, square=square)
    if not all(3 <= int(count) < MAX_SQUARES for count in match.group(1, 2)):
        raise PoseError(f"The board is {spec}; count 3 to {MAX_SQUARES - 1} inner corners each way.")
    return Board(int(match[1]) + 1, int(match[2]) + 1, square)


def _from_file(path: Path) -> Board:
    table = Table(str(path), read_toml(path, "board file"))
    if "charuco" in table.values:  # Caliscope's older config.toml
        table = table.table("charuco")
    table.check_spelling(*_OPTIONAL_KEYS)
    columns, rows = table.whole("columns", 3, MAX_SQUARES), table.whole("rows", 3, MAX_SQUARES)
    # Caliscope's TOML writer spells None as "null".
    if table.values.get("square_size_override_cm") not in (None, "null", 0):
        square = table.within("square_size_override_cm", 0.3, 30, "centimetres") / 100
    else:
        square = min(table.number("board_width") / columns, table.number("board_height") / rows)
        square *= _METRES_PER[table.choice("units", ("inch", "cm", "mm"), "inch")]
    dictionaries = tuple(name for name in dir(cv2.aruco) if name.startswith("DICT_"))
    scale = table.within("aruco_scale", 0.3, 0.95, "of a square", default=0.75)
    dictionary = table.choice("dictionary", dictionaries, "DICT_4X4_50")
    return Board(
        columns, rows, square, dictionary, scale, table.flag("inverted"), table.flag("legacy_pattern")
    )
