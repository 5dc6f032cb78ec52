"""aniposelib's calibration from POSE's printed board, with its defaults. In `.venv-peers`: RIG VIDEO..."""

import sys
from pathlib import Path

import numpy as np
from aniposelib.boards import CharucoBoard
from aniposelib.cameras import CameraGroup

from pose_capture.calibration.targets.board import PRINTED

if __name__ == "__main__" and (videos := sys.argv[2:]):
    np.random.seed(0)  # noqa: NPY002  # it samples the corners
    board = CharucoBoard(PRINTED.columns, PRINTED.rows, PRINTED.square, PRINTED.square * PRINTED.marker_scale)
    group = CameraGroup.from_names([Path(video).stem for video in videos])
    group.calibrate_videos([[video] for video in videos], board, verbose=False)
    group.dump(sys.argv[1])
