"""Finds each joint in its heatmap, to a fraction of a cell."""

import cv2
import numpy as np

from pose_core.arrays import Floats

_BLUR = (11, 11)
_AROUND = np.array([-1, 0, 1])


def peaks(heatmaps: Floats, size: tuple[int, int]) -> tuple[Floats, Floats]:
    """Pixels (n, 2) in a crop of that width and height, and the heat (n,) there, of maps (n, rows, columns).

    The networks learn to draw Gaussians. The logarithm of one is a parabola, whose top three samples give.
    """
    count, rows, columns = heatmaps.shape
    cells = np.empty((count, 2))
    for joint, heatmap in enumerate(heatmaps):
        smooth = cv2.GaussianBlur(heatmap, _BLUR, 0)
        row, column = divmod(int(heatmap.argmax()), columns)
        cells[joint] = _top(smooth[row], column), _top(smooth[:, column], row)
    # ViTPose and TransPose both put the corner cells on the corner pixels, so a cell is not quite 4 pixels.
    return cells * (np.array(size) - 1) / (columns - 1, rows - 1), heatmaps.max((1, 2)).astype(float)


def _top(line: Floats, index: int) -> float:
    if not 0 < index < len(line) - 1:
        return index
    before, at, after = np.log(np.maximum(line[index + _AROUND], 1e-6)).tolist()
    bend = 2 * at - before - after
    return index + min(max((after - before) / (2 * bend), -1), 1) if bend > 0 else index
