"""Ambient occlusion, from depth maps of the whole avatar seen from all round."""

import numpy as np

from pose_core.geometry.vectors import unit

from .arrays import Floats, Ints, X, length
from .mesh import Mesh

DIRECTIONS = 128
CELL = 0.003
REACH = 0.12
"""Farther blockers count for little: they are other limbs, which move."""


def ambient_light(mesh: Mesh) -> Floats:
    """The share of an even sky's light that reaches each vertex, from 0 to 1."""
    normals = mesh.normals()
    blockers = _scatter(mesh).astype(np.float32)
    probes = mesh.points + normals * CELL
    arrived, offered = np.zeros((2, len(probes)))
    for direction in _spread_directions():
        across = unit(np.cross(direction, X))
        view = np.column_stack([across, np.cross(direction, across), direction])
        cells, heights = _project(blockers @ view.astype(np.float32))
        nearest = np.full(cells.max() + 1, -np.inf, np.float32)
        np.maximum.at(nearest, cells, heights)
        cells, heights = _project(probes @ view)
        gap = np.where(cells < len(nearest), nearest.take(cells, mode="clip"), -np.inf) - heights
        facing = np.maximum(normals @ direction, 0)
        arrived += facing * (1 - (gap > CELL / 2) / (1 + np.square(gap / REACH)))
        offered += facing
    return mesh.smoothed((arrived / np.maximum(offered, 1e-9))[:, None], 1)[:, 0]


def _project(points: Floats) -> tuple[Ints, Floats]:
    """Each point's cell in a depth map that reaches 2 m from the origin, and its height towards the light."""
    side = round(4 / CELL)
    row, column = (points[:, :2] / CELL + side / 2).astype(np.intp).T
    return row * side + column, points[:, 2]


def _scatter(mesh: Mesh) -> Floats:
    """Points on the surface, several to a cell."""
    corners = mesh.points[mesh.faces]
    areas = length(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) / 2
    faces = np.repeat(np.arange(len(areas)), np.ceil(3 * areas / CELL**2).astype(int))
    shares = np.random.RandomState(0).dirichlet(np.ones(3), len(faces))
    return np.asarray(np.einsum("nc,nck->nk", shares, corners[faces]))


def _spread_directions() -> Floats:
    """A Fibonacci spiral over the sphere."""
    index = np.arange(DIRECTIONS)
    up, turn = 1 - (2 * index + 1) / DIRECTIONS, index * np.pi * (3 - np.sqrt(5))
    return np.column_stack([np.sqrt(1 - up**2) * np.cos(turn), up, np.sqrt(1 - up**2) * np.sin(turn)])
