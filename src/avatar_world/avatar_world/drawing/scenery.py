"""All that stands still: the goal, the gantry, the hedge, and the country around them."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from panda3d import core as p3d

from avatar_world import layout
from avatar_world.drawing.shapes import Shape, joined, lathe, node, panel, pill, rod, sheet
from avatar_world.layout import GOAL_DEPTH, GOAL_HEIGHT, GOAL_LINE, GOAL_WIDTH, POST, YARD
from pose_core.arrays import Floats
from pose_core.model.skeleton import Vector

WHITE, STEEL, WOOD = (1.0, 1.0, 1.0), (0.25, 0.3, 0.38), (0.6, 0.43, 0.28)
LEAVES = ((0.33, 0.6, 0.25), (0.45, 0.67, 0.25), (0.24, 0.52, 0.3), (0.93, 0.66, 0.72), (0.9, 0.66, 0.22))
FLAGS = ((0.95, 0.3, 0.25), (1.0, 0.8, 0.2), (0.2, 0.6, 0.95), WHITE)
MIDDLE = np.append(YARD.mean(0), 0)
MESH = 0.16
"""Metres between the net's strings."""


def furniture() -> Shape:
    """What casts shadows on the lawn."""
    random = np.random.default_rng(3)
    return joined([*_goal(), *_gantry(), _stand(), *_bunting(), _hedge(random), *_trees(random)])


def hills() -> Shape:
    angles, radii = np.linspace(2 * np.pi, 0, 65), np.array([26.0, 36, 46, 56, 70])[:, None]
    near, far = (1 + 0.5 * np.sin(a * angles + 1) + 0.3 * np.sin(b * angles) for a, b in ((5, 9), (7, 4)))
    heights = np.array([0 * near, 0.9 * near, 2.2 * near, 1.5 * far, 6 * far])
    points = np.stack([radii * np.cos(angles), radii * np.sin(angles), heights], -1)
    return sheet(points + MIDDLE, (0.45, 0.66, 0.33))


def net() -> p3d.NodePath:
    x, y, depth, up = GOAL_LINE, GOAL_WIDTH / 2, (GOAL_DEPTH, 0, 0), (0, 0, GOAL_HEIGHT)
    walls: list[tuple[Vector, Vector, Vector]] = [((x, side * y, 0), depth, up) for side in (1, -1)]
    walls += [((x + GOAL_DEPTH, -y, 0), (0, 2 * y, 0), up), ((x, -y, GOAL_HEIGHT), (0, 2 * y, 0), depth)]
    panels = []
    for corner, right, top in walls:
        wall = panel(corner, right, top, WHITE)
        panels.append(replace(wall, uvs=wall.uvs * np.linalg.norm([right, top], axis=1) / MESH))
    pixels = np.full((32, 32, 4), 255, np.uint8)
    pixels[3:, 3:, 3] = 14
    result = node(joined(panels), pixels, lit=False)
    result.set_two_sided(True)
    result.set_depth_write(False)
    result.set_transparency(p3d.TransparencyAttrib.M_alpha)
    return result


def _goal() -> list[Shape]:
    rods = []
    for x, radius in ((GOAL_LINE, POST), (GOAL_LINE + GOAL_DEPTH, 0.02)):
        left, right = ((x, side * GOAL_WIDTH / 2, GOAL_HEIGHT) for side in (1, -1))
        rods += [
            rod(left, right, radius, WHITE),
            *(rod((x, top[1], 0), top, radius, WHITE) for top in (left, right)),
        ]
    for y in (GOAL_WIDTH / 2, -GOAL_WIDTH / 2):
        rods.append(rod((GOAL_LINE, y, GOAL_HEIGHT), (GOAL_LINE + GOAL_DEPTH, y, GOAL_HEIGHT), 0.02, WHITE))
    return rods


def _gantry() -> list[Shape]:
    (x, y), top = layout.GANTRY, layout.HOOK[2]
    return [
        rod((x, y, 0), (x, y, top), 0.07, STEEL),
        rod((x, y, top), layout.HOOK, 0.05, STEEL),
        rod((x, y, top - 0.6), (x, y + 0.6, top), 0.035, STEEL),
    ]


def _stand() -> Shape:
    radius, top = layout.STAND_RADIUS, layout.STAND_HEIGHT
    profile = [
        (radius, 0),
        (radius, 0.06),
        (0.7 * radius, 0.12),
        (0.7 * radius, top - 0.14),
        (radius, top - 0.06),
    ]
    return lathe([*profile, (radius, top), (0, top)], (0.92, 0.89, 0.82)).faceted().at((*layout.STAND, 0))


def _bunting() -> list[Shape]:
    """Strings of flags between poles, over the two ends of the yard."""
    shapes, shares = [], np.linspace(0, 1, 29)
    for x in YARD[:, 0] + (-0.35, 0.35):
        ends = np.array([(x, y, 3.1) for y in YARD[:, 1]])
        shapes += [rod(end * (1, 1, 0), end, 0.05, WOOD) for end in ends]
        line = ends[0] + shares[:, None] * (ends[1] - ends[0])
        line[:, 2] -= 2.4 * shares * (1 - shares)
        for index, (start, end) in enumerate(pairwise(line)):
            tip = (start + end) / 2 - (0, 0, 0.42)
            flag = np.array([(tip - 1e-3, tip), (start, end)])
            shapes += [sheet(side, FLAGS[index % 4]) for side in (flag, flag[:, ::-1])]
    return shapes


def _hedge(random: np.random.Generator) -> Shape:
    runs, profile = [], np.array([(-1, -1), (-1.05, 0.3), (-0.6, 1), (0.6, 1), (1.05, 0.3), (1, -1)])
    for centre, half_sizes in layout.hedges():
        along = int(half_sizes[1] > half_sizes[0])
        points = np.zeros((len(profile), round(3 * half_sizes[along]), 3))
        points[..., along] = np.linspace(-1, 1, points.shape[1]) * (-1) ** along
        points[..., [1 - along, 2]] = profile[:, None]
        points = points * half_sizes + centre
        points[1:-1] += random.normal(0, 0.045, points[1:-1].shape)
        runs.append(sheet(points, np.outer(0.85 + 0.2 * points[..., 2], LEAVES[0]).reshape(points.shape)))
    return joined(runs).faceted()


def _trees(random: np.random.Generator) -> list[Shape]:
    shapes = []
    for index, angle in enumerate(np.linspace(0, 2 * np.pi, 26, endpoint=False)):
        foot = MIDDLE + random.uniform(15, 23) * np.array([np.cos(angle), np.sin(angle), 0])
        size = random.uniform(0.8, 1.25)
        shapes.append(lathe([(0.22, 0), (0.14, 2)], WOOD, 5).at(foot, size))
        if index % 3 == 1:
            tiers = [(0, 0.9), (1.4, 0.9), (0.55, 2.2), (1.05, 2.1), (0.35, 3.3), (0.7, 3.2), (0, 4.6)]
            shapes.append(lathe(tiers, LEAVES[2], 7).faceted().at(foot, size))
        else:
            crown = _lump(LEAVES[random.choice(5, p=(0.4, 0.35, 0, 0.13, 0.12))], random)
            shapes.append(crown.at((0, 0, 2.7), (1.6, 1.6, 1.35)).at(foot, size))
    return shapes


def _lump(colour: Vector, random: np.random.Generator) -> Shape:
    ball = pill(1, 0, colour, 4)
    bumps: Floats = np.sin(ball.points @ random.normal(0, 3, (3, 3)))
    return replace(ball, points=ball.points + 0.1 * bumps).faceted()
