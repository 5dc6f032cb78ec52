"""The sky and the lawn. The lawn is one image, with its markings and the scenery's shadows painted on."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from panda3d import core as p3d

from avatar_world import layout
from avatar_world.drawing.scenery import MIDDLE, WHITE
from avatar_world.drawing.shapes import Shape, joined, lathe, node, panel, pill
from avatar_world.layout import GOAL_LINE, GOAL_WIDTH, YARD
from pose_core.arrays import Bytes, Floats
from pose_core.geometry import quaternions

HALF_SIZE, TEXELS = 10.0, 1536
"""Metres from the middle of the lawn's image to its edge, and texels along that edge."""
GRASS, STRIPE, CHALK, CLAY, MAT = (
    (112, 168, 78),
    (122, 178, 84),
    (240, 246, 235),
    (214, 164, 116),
    (72, 128, 186),
)
SHADE = np.array([0.68, 0.74, 0.82], np.float32)
ZENITH, HORIZON = (0.3, 0.55, 0.9), (0.83, 0.91, 0.96)

_SCALE = TEXELS / (2 * HALF_SIZE)
_SUBPIXEL = 4


def backdrop(furniture: Shape, to_light: Floats) -> p3d.NodePath:
    """Its parts never overlap, so that a software renderer fills each pixel once."""
    result = p3d.NodePath("backdrop")
    corner, side = MIDDLE - (HALF_SIZE, HALF_SIZE, 0), 2 * HALF_SIZE
    node(panel(corner, (side, 0, 0), (0, side, 0), WHITE), _lawn(furniture, to_light), lit=False).reparent_to(
        result
    )
    eighth = quaternions.about_z(np.pi / 4)
    meadow = lathe([(45, 0), (np.sqrt(2) * HALF_SIZE, 0)], np.array(GRASS) / 255, 4).turned(eighth)
    node(joined([meadow.at(MIDDLE), _sky().at(MIDDLE), *_clouds()]), lit=False).reparent_to(result)
    return result


def _sky() -> Shape:
    angles = np.radians([90, 40, 22, 11, 4, -1])
    blues = np.array([1, 1, 0.8, 0.48, 0.15, 0])[:, None, None]
    colours = HORIZON + blues * np.subtract(ZENITH, HORIZON)
    return lathe(76 * np.column_stack([np.cos(angles), np.sin(angles)]), colours, 24)


def _clouds() -> list[Shape]:
    random, puffs = np.random.default_rng(1), []
    for angle in np.linspace(0, 2 * np.pi, 11, endpoint=False):
        outward, height = np.array([np.cos(angle), np.sin(angle), 0]), random.uniform(10, 19)
        for along in (-1, 0, 1):
            place = MIDDLE + 64 * outward + 3.2 * along * np.cross(outward, (0, 0, 1)) + (0, 0, height)
            size = (3.4 - abs(along)) * random.uniform(0.8, 1.2)
            puffs.append(pill(size, 0, (0.97, 0.98, 1.0), 4).at(place, (1, 1, 0.4)))
    return puffs


def _lawn(furniture: Shape, to_light: Floats) -> Bytes:
    lawn = np.empty((TEXELS, TEXELS, 3), np.uint8)
    cv2.rectangle(lawn, (0, 0), (TEXELS, TEXELS), GRASS, -1)
    for x in np.arange(YARD[0, 0], YARD[1, 0], 2):
        first, last = _texels([(x, YARD[0, 1]), (x + 1, YARD[1, 1])])
        cv2.rectangle(lawn, first, last, STRIPE, -1, shift=_SUBPIXEL)

    def ring(centre: tuple[float, ...], radius: float, colour: tuple[int, ...], width: int = -1) -> None:
        size = round(radius * _SCALE * 2**_SUBPIXEL)
        cv2.circle(lawn, _texels([centre[:2]])[0], size, colour, width, cv2.LINE_AA, _SUBPIXEL)

    ring(layout.STACK, 1.25, CLAY)
    ring(layout.STAND, 0.6, CLAY)
    ring(layout.HOOK, 1.35, MAT)
    ring(layout.HOOK, 1.15, CHALK, 2)
    ring((0, 0), 1.8, CHALK, 4)
    ring(tuple(layout.HOMES[layout.BALL]), 0.09, CHALK)
    near, wide = GOAL_LINE - 1.5, GOAL_WIDTH / 2 + 0.4
    area = [(GOAL_LINE, wide), (near, wide), (near, -wide), (GOAL_LINE, -wide)]
    for line in (area, [(GOAL_LINE, 6.4), (GOAL_LINE, -6.4)]):
        cv2.polylines(lawn, [_texels(line)], False, CHALK, 4, cv2.LINE_AA, _SUBPIXEL)

    shadows = np.zeros((TEXELS, TEXELS), np.uint8)
    fallen = _texels(furniture.points[:, :2] - furniture.points[:, 2:] * to_light[:2] / to_light[2])
    corners = fallen[furniture.triangles]
    for triangle in corners[((corners > 0) & (corners < TEXELS << _SUBPIXEL)).all((1, 2))]:
        cv2.fillConvexPoly(shadows, triangle, 255, shift=_SUBPIXEL)
    shade = cv2.merge(
        [cv2.convertScaleAbs(cv2.blur(shadows, (5, 5)), alpha=1 - kept) for kept in SHADE.tolist()]
    )
    blades = np.random.default_rng(0).integers(0, 14, (TEXELS // 2, TEXELS // 2, 1), np.uint8).repeat(3, 2)
    shade = cv2.add(shade, cv2.resize(blades, (TEXELS, TEXELS)))
    return cv2.multiply(lawn, cv2.bitwise_not(shade), scale=1 / 248)


def _texels(places: Floats | Sequence[tuple[float, ...]]) -> NDArray[np.int32]:
    """(n, 2) in the image, in OpenCV's fixed point."""
    return np.rint(((places - MIDDLE[:2]) * (1, -1) + HALF_SIZE) * _SCALE * 2**_SUBPIXEL).astype(np.int32)
