"""One person on a camera's picture. Whatever a colour tells, a shape tells too, for the colour-blind."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from avatar_viz.display.thumbnail import LEFT, MIDDLE, RIGHT, Rgb
from pose_app.overlay.canvas import BLACK, YuvCanvas
from pose_app.overlay.labels import label
from pose_core.arrays import Flags, Floats
from pose_core.hand import KEYPOINT_BONES
from pose_core.humanoid import SIDES
from pose_core.landmarks import JOINTS
from pose_core.person import keypoints, size_of
from pose_core.pose import Pose

Project = Callable[[Floats], Floats]
"""World points (..., 3) to pixels (..., 2), which are NaN where the camera cannot show them."""

COLOURS = {"left": LEFT, "right": RIGHT}
PEOPLE: tuple[Rgb, ...] = (MIDDLE, (204, 121, 167), (0, 158, 115), (240, 228, 66))
"""Of the trunk and the number, in turn. They are from Okabe and Ito's palette for the colour-blind."""
THICKNESS = 0.016
"""Metres, of a limb's line. It is kept within `LINE_SHARES` of the picture's longer side."""
LINE_SHARES = 0.0015, 0.004
PIECES = 7
"""Of each bone. It bends with the lens and ends where it leaves it. Every second piece makes a dash."""
RING = 0.15
"""Metres: the radius of the ring around a planted foot."""

_TURN = np.linspace(0, 2 * np.pi, 17)
CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
_MARKERS = {"left": CIRCLE, "right": 1.25 * CIRCLE[2::4]}
_MARKED = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
_LIMBS = ("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle", "heel", "foot_index", "ankle")
_PALM = ("wrist", "index", "pinky", "wrist")
_TRUNK = ("left_shoulder", "right_shoulder", "right_hip", "left_hip", "left_shoulder")
_HEAD = ("left_ear", "left_eye", "nose", "right_eye", "right_ear")


class Figure:
    def __init__(self, canvas: YuvCanvas, pose: Pose, project: Project) -> None:
        self._canvas, self._pose, self._project = canvas, pose, project
        self._points, self._seen = keypoints(pose)
        self._colour = PEOPLE[pose.person % len(PEOPLE)]
        least, most = (share * max(canvas.size) for share in LINE_SHARES)
        chest = pose.position("chest")
        middle, *ends = project(chest + THICKNESS * np.eye(4, 3, -1))
        self.width = float(np.fmax(np.fmin(np.hypot(*np.transpose(ends - middle)).max(), most), least))
        """Pixels, of a limb's line."""

    def draw_body(self, tracked_hands: list[str], tracked_face: bool) -> None:
        """The hands of those sides, and the face, are left to be drawn in detail."""
        pose, points = self._pose, self._points
        for side in SIDES:
            if pose.planted[pose.bones.index(f"{side}Foot")]:
                heel, toes = points[_rows(side, ("heel", "foot_index"))]
                ring = (heel + toes) / 2 + RING * size_of(pose) * CIRCLE @ np.eye(2, 3)
                self._canvas.lines([self._project(ring)], MIDDLE, self.width / 2)
        for chain, bone in ((_TRUNK, "chest"), (_HEAD, "head"))[: 1 if tracked_face else 2]:
            bones = np.array(list(pairwise(map(JOINTS.index, chain))))
            self._bones(
                points[bones], pose.seen[pose.bones.index(bone)].repeat(len(bones)), self._colour, 0.7
            )
        for side in SIDES:
            chains = _LIMBS if side in tracked_hands else (*_LIMBS, _PALM)
            bones = np.array([pair for chain in chains for pair in pairwise(_rows(side, chain))])
            self._bones(points[bones], self._seen[bones[:, 1]], COLOURS[side], 1)
            joints = _rows(side, _MARKED)
            draw_joints(self._canvas, side, self._project(points[joints]), self._seen[joints], self.width)

    def draw_hand(self, side: str, pixels: Floats) -> None:
        """`pixels` (21, 2) follow the hand's `KEYPOINTS`."""
        self._canvas.lines(pixels[np.array(KEYPOINT_BONES)], COLOURS[side], self.width / 2)
        draw_joints(self._canvas, side, pixels[:1], np.ones(1, bool), self.width)

    def draw_number(self, letters: int) -> None:
        """The person's id above their head, if that is near the picture."""
        head = self._project(self._pose.position("head") + np.array([[0, 0, 0], [0, 0, 0.3]]))
        if (np.abs(head[0] / self._canvas.size - 0.5) < 0.75).all() and np.isfinite(head).all():
            plate = label(str(self._pose.person), letters, self._canvas, BLACK, self._colour)
            self._canvas.paste(plate, *head[1] - np.multiply(plate.size, 0.5))

    def _bones(self, ends: Floats, seen: Flags, colour: Rgb, share: float) -> None:
        """Lines between world points (n, 2, 3)."""
        along = np.linspace(0, 1, PIECES + 1)[:, None]
        pixels = self._project(ends[:, :1] + along * (ends[:, 1:] - ends[:, :1]))
        draw_bones(self._canvas, pixels, seen, colour, share * self.width)


def draw_bones(canvas: YuvCanvas, pixels: Floats, seen: Flags, colour: Rgb, width: float) -> None:
    """Through pixels (n, `PIECES` + 1, 2). A bone that is not `seen` (n,) is thin and dashed."""
    shown = (bone[np.isfinite(bone[:, 0])] for bone in pixels[seen])
    canvas.lines((bone[[0, len(bone) // 2, -1]] for bone in shown if len(bone)), colour, width)
    canvas.lines(pixels[~seen].reshape(-1, 2, 2), colour, width / 2)


def draw_joints(canvas: YuvCanvas, side: str, pixels: Floats, seen: Flags, width: float) -> None:
    """Discs on the left side and squares on the right, at pixels (n, 2). One that is not `seen` is hollow."""
    radius = 1.5 * width + 1
    canvas.polygons(pixels[:, None] + (radius + max(width / 3, 1)) * _MARKERS[side], BLACK)
    canvas.polygons(pixels[:, None] + radius * _MARKERS[side], COLOURS[side])
    canvas.polygons(pixels[~seen, None] + 0.65 * radius * _MARKERS[side], BLACK)


def _rows(side: str, joints: tuple[str, ...]) -> list[int]:
    return [JOINTS.index(f"{side}_{joint}") for joint in joints]
