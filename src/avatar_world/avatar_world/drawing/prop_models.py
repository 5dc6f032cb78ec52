"""What the props look like."""

import cv2
import numpy as np
from panda3d import core as p3d

from avatar_viz.rendering.shadow import Shadow
from avatar_world import layout
from avatar_world.drawing.scenery import STEEL
from avatar_world.drawing.shapes import box, joined, lathe, node, pill, rod
from avatar_world.props import NAMES, Props
from pose_core.arrays import Bytes
from pose_core.geometry import quaternions

_PAINTS = ((0.95, 0.42, 0.33), (1.0, 0.8, 0.3), (0.35, 0.68, 0.95))
_RED, _BLACK, _VIOLET = (0.88, 0.18, 0.16), (0.16, 0.16, 0.19), (0.62, 0.25, 0.9)


class PropModels:
    def __init__(self, parent: p3d.NodePath) -> None:
        self._nodes = [_model(index) for index in range(len(NAMES))]
        for model in self._nodes:
            model.reparent_to(parent)
        # A capsule stands for each in its shadow.
        self._spines = np.array([(0, 0, kind.half_sizes[2] if kind.radius else 0) for kind in layout.KINDS])
        self._shadow = Shadow(parent, np.array([k.radius or 1.25 * k.half_sizes[0] for k in layout.KINDS]))
        self._shown = np.zeros((len(NAMES), 7))

    def show(self, props: Props) -> None:
        places = np.hstack([props.positions, props.rotations])
        for prop in np.flatnonzero((places != self._shown).any(1)):
            x, y, z, i, j, k, w = places[prop].tolist()
            self._nodes[prop].set_pos_quat((x, y, z), p3d.LQuaternionf(w, i, j, k))
        self._shown = places
        spines = quaternions.rotate(props.rotations, self._spines)
        self._shadow.cast(np.stack([props.positions - spines, props.positions + spines], 1))


def _model(index: int) -> p3d.NodePath:
    kind = layout.KINDS[index]
    if index == layout.BALL:
        return node(pill(kind.radius, 0, (1.1, 1.1, 1.1), 7), _football())
    if index in layout.BOXES:
        return node(box(kind.half_sizes, _PAINTS[index % 3]), _crate())
    if index in layout.HANDBALLS:
        return node(pill(kind.radius, 0, _VIOLET))
    half, hook = kind.half_sizes[2], layout.HOOK - layout.HOMES[index]
    bands = [
        lathe([(kind.radius + 0.004, z - 0.05), (kind.radius + 0.004, z + 0.05)], _BLACK, 18)
        for z in (-0.3, 0.3)
    ]
    chains = [
        rod((0.15 * np.cos(a), 0.15 * np.sin(a), half + 0.1), hook, 0.008, STEEL) for a in (0, 2.1, 4.2)
    ]
    return node(joined([pill(kind.radius, half, _RED), *bands, *chains]))


def _football() -> Bytes:
    """Black patches around the twelve corners of an icosahedron, on a map of longitude and latitude."""
    east, north = np.meshgrid(np.linspace(0, 2 * np.pi, 256), np.linspace(-np.pi / 2, np.pi / 2, 128))
    points = np.stack([np.cos(east) * np.cos(north), np.sin(east) * np.cos(north), np.sin(north)], -1)
    axes = np.array([np.roll((0, sign * 0.526, 0.851), turn) for turn in range(3) for sign in (1, -1)])
    second, nearest = np.moveaxis(np.sort(np.abs(points @ axes.T))[..., -2:], -1, 0)
    return np.repeat(np.where(nearest - second > 0.24, 35, 255).astype(np.uint8)[..., None], 3, 2)


def _crate() -> Bytes:
    pixels = np.full((128, 128, 3), 222, np.uint8)
    pixels[::26] = 170
    for shade, width in ((160, 22), (255, 17)):
        cv2.line(pixels, (0, 127), (127, 0), (shade,) * 3, width - 4, cv2.LINE_AA)
    for shade, width in ((160, 32), (255, 27)):
        cv2.rectangle(pixels, (0, 0), (127, 127), (shade,) * 3, width)
    return pixels
