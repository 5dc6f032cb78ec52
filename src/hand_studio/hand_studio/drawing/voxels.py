"""Surface voxelisation of the hand's mesh, on a grid that is fixed in the world."""

from dataclasses import replace

import numpy as np

from avatar_retarget.loading.mesh import Mesh
from pose_core.arrays import Floats

EDGE = 0.005
_NORMALS = np.concatenate([np.eye(3), -np.eye(3)])
_FACES = np.array(
    [
        [
            normal + a * np.roll(normal, 1) + b * np.roll(abs(normal), 2)
            for a, b in ((1, 1), (-1, 1), (-1, -1), (1, -1))
        ]
        for normal in _NORMALS
    ]
)
_KEY = np.array([1 << 40, 1 << 20, 1])


class Voxels:
    def __init__(self, mesh: Mesh) -> None:
        """Samples points on the triangles, so densely that every cell which a triangle crosses gets one."""
        a, b, c = mesh.positions[mesh.triangles.T]
        areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
        self._mesh = mesh
        self._corners = mesh.triangles.repeat(np.ceil(10 * areas / EDGE**2).astype(int), axis=0)
        self._barycentric = np.random.default_rng(0).dirichlet(np.ones(3), len(self._corners))
        self._uvs = self._sampled(mesh.uvs)

    def mesh(self, vertices: Floats, size: float, joint: int) -> Mesh:
        """The cubes' outer faces, for the mesh's `vertices` (v, 3) in the world, all bound to one joint."""
        cells = np.rint(self._sampled(vertices) / (EDGE * size)).astype(np.int64)
        keys, first = np.unique(cells @ _KEY, return_index=True)
        cubes, faces = np.nonzero(~np.isin(keys[:, None] + _NORMALS.astype(np.int64) @ _KEY, keys))
        count = 4 * len(faces)
        return replace(
            self._mesh,
            positions=((cells[first[cubes], None] + _FACES[faces] / 2) * EDGE * size).reshape(-1, 3),
            normals=_NORMALS[faces].repeat(4, axis=0),
            uvs=self._uvs[first[cubes]].repeat(4, axis=0),
            joints=np.full((count, 4), joint),
            weights=np.full((count, 4), 0.25),
            triangles=(np.arange(0, count, 4)[:, None] + (0, 1, 2, 0, 2, 3)).reshape(-1, 3),
        )

    def _sampled(self, values: Floats) -> Floats:
        return np.einsum("nc,nck->nk", self._barycentric, values[self._corners])
