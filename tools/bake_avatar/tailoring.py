"""Turns the body's surface into cloth: stretched over the hollows, hanging loose, and hemmed."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from pose_core.geometry.vectors import unit

from .arrays import Floats, length
from .mesh import Mesh, joined


def drape(body: Mesh, gap: float, rounds: int) -> Mesh:
    """A taut sheet around the body, about `gap` away, that bridges its muscles and hollows."""
    blurred = body.moved(body.smoothed(body.points, 6))
    normals = blurred.normals()
    shrinkage = body.smoothed(((body.points - blurred.points) * normals).sum(axis=1, keepdims=True), 12)
    floor = blurred.points + normals * (gap + np.maximum(shrinkage, 0))
    points = floor
    for _ in range(rounds):
        height = ((body.smoothed(points, 1) - floor) * normals).sum(axis=1, keepdims=True)
        points = floor + normals * np.maximum(height, 0)
    # Cloth spreads a bend over more of its length than skin does.
    return replace(body, points=body.smoothed(points, 2), weights=body.smoothed(body.weights, 2))


def around(points: Floats, start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """Each point's distance along the line from `start` to `end`, and its offset from that line."""
    axis = unit(end - start)
    along = (points - start) @ axis
    return along, points - start - along[:, None] * axis


def widening(offsets: Floats, radius: Floats | float) -> Floats:
    """The moves that bring points at `offsets` from an axis out to at least `radius`, without a crease."""
    lack = radius - length(offsets)
    return unit(offsets) * (0.003 * np.logaddexp(0, lack / 0.003))[:, None]


def hemmed(cloth: Mesh, body: Mesh) -> Mesh:
    """Closes the openings with a strip that ends beneath the skin, so that nobody sees into the cloth."""
    nearest = KDTree(body.points).query(cloth.points)[1]
    normals = body.normals()[nearest]
    depth = ((cloth.points - body.points[nearest]) * normals).sum(axis=1, keepdims=True)
    inward = cloth.smoothed(-normals * (depth + 0.006), 4)
    return joined(cloth, cloth.extruded(cloth.points + inward))
