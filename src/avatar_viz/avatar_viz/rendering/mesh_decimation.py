"""Mesh decimation by vertex clustering, for figures that are small in the image."""

from dataclasses import replace

import numpy as np

from avatar_retarget.loading.mesh import Mesh
from pose_core.arrays import Floats, Ints

UV_CELL = 0.1


def decimated(mesh: Mesh, cell: float) -> Mesh:
    """Merges the vertices of one bone within each cube of `cell` metres.

    Texture seams are kept, and so is all that morph targets move.
    """
    morph_rows = [mesh.morphs.rows] if mesh.morphs else []
    place_keys = np.column_stack([mesh.positions // cell, mesh.strongest(), *morph_rows])
    places = _representatives(place_keys)
    uvs = mesh.uvs @ mesh.material.factors[-2:, :2].T
    vertices = _representatives(np.column_stack([place_keys, uvs // UV_CELL]))
    a, b, c = places[mesh.triangles.T]
    used, triangles = np.unique(vertices[mesh.triangles[(a != b) & (b != c) & (c != a)]], return_inverse=True)
    at = places[used]
    return replace(
        mesh,
        positions=mesh.positions[at],
        joints=mesh.joints[at],
        nodes=mesh.nodes[at],
        morphs=mesh.morphs and replace(mesh.morphs, rows=mesh.morphs.rows[at]),
        weights=mesh.weights[at],
        normals=mesh.normals[used],
        uvs=mesh.uvs[used],
        colours=mesh.colours[used],
        triangles=triangles.reshape(-1, 3),
    )


def _representatives(keys: Floats) -> Ints:
    """Returns for each row of `keys` (v, k) the index of the first row that equals it."""
    _, first, inverse = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    return first[inverse.ravel()]
