"""A small copy of a camera's image, with its landmarks drawn on it."""

from collections.abc import Iterable

import cv2
import numpy as np

from pose_core.arrays import Bytes, Floats
from pose_core.face_mesh import OUTLINES
from pose_core.frame import Frame
from pose_core.hand import KEYPOINT_BONES
from pose_core.landmarks import CONNECTIONS, JOINTS, Landmarks

Rgb = tuple[int, int, int]
LEFT, RIGHT, MIDDLE, BLANK = (255, 170, 40), (60, 220, 255), (255, 255, 255), (24, 28, 36)
MIN_CONFIDENCE = 0.5
"""The confidence from which a landmark is drawn."""
SUBPIXEL_BITS = 4


def _colour(a: int, b: int) -> Rgb:
    names = JOINTS[a], JOINTS[b]
    return LEFT if all("left" in n for n in names) else RIGHT if all("right" in n for n in names) else MIDDLE


_COLOURS = [_colour(*pair) for pair in CONNECTIONS]


def thumbnail(frame: Frame | None, landmarks: Landmarks | None, box: tuple[int, int]) -> Bytes:
    """Returns an RGB image that is as large as fits into `box`, a width and a height in pixels."""
    size = np.array(
        frame.picture.size if frame else landmarks.size if landmarks and all(landmarks.size) else box
    )
    small = np.maximum(np.rint(size * (box / size).min()), 1).astype(int)
    width, height = small.tolist()
    if frame:
        step = size / small
        pixels = frame.picture.crop(np.column_stack([np.diag(step), (step - 1) / 2]), (width, height))
    else:
        pixels = np.full((height, width, 3), BLANK, np.uint8)
    if landmarks:
        for person in landmarks.people:
            _draw(pixels, (person.pixels + 0.5) * small / landmarks.size - 0.5, person.confidence)
        for hand in landmarks.hands:
            bones = hand.pixels[np.array(KEYPOINT_BONES)]
            _draw_lines(pixels, bones, landmarks.size, LEFT if hand.side == "left" else RIGHT)
        _draw_lines(pixels, face_outlines(landmarks), landmarks.size, MIDDLE)
    return pixels


def face_outlines(landmarks: Landmarks) -> list[Floats]:
    """Polylines of pixels (n, 2), around the features of each face that is seen."""
    faces = (face for face in landmarks.faces if face.confidence >= MIN_CONFIDENCE)
    return [face.pixels[list(rows)] for face in faces for rows in OUTLINES.values()]


def _draw_lines(pixels: Bytes, lines: Iterable[Floats], size: tuple[int, int], colour: Rgb) -> None:
    """Thin polylines (n, 2), which are given in the pixels of an image of that `size`."""
    places = (((line + 0.5) * pixels.shape[1::-1] / size - 0.5).clip(-10_000, 10_000) for line in lines)
    fixed = [(line * 2**SUBPIXEL_BITS).astype(np.int32) for line in places]
    cv2.polylines(pixels, fixed, False, colour, 1, cv2.LINE_AA, SUBPIXEL_BITS)


def _draw(pixels: Bytes, places: Floats, confidence: Floats) -> None:
    """A stick figure through places (33, 2)."""
    confident = (confidence >= MIN_CONFIDENCE) & (np.abs(places) < 10_000).all(1)
    points = (np.where(confident[:, None], places, 0) * 2**SUBPIXEL_BITS).astype(int).tolist()
    thickness = 1 + max(pixels.shape) // 280
    for (a, b), colour in zip(CONNECTIONS, _COLOURS, strict=True):
        if confident[a] and confident[b]:
            cv2.line(pixels, points[a], points[b], colour, thickness, cv2.LINE_AA, SUBPIXEL_BITS)
