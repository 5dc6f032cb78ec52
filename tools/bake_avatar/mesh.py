"""A skinned triangle mesh, and the ways to cut and extend one."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from pose_core.geometry.vectors import unit

from .arrays import Floats, Ints, Mask
from .skeleton import SKINNED


@dataclass(frozen=True)
class Mesh:
    """Vertices are shared across texture seams, so texture coordinates belong to the faces' corners."""

    points: Floats
    """(N, 3)"""
    weights: Floats
    """(N, len(SKINNED))"""
    faces: Ints
    """(M, 3), anticlockwise from outside"""
    uvs: Floats
    """(M, 3, 2)"""

    def moved(self, points: Floats) -> "Mesh":
        """The same mesh with its vertices elsewhere."""
        return replace(self, points=points)

    def normals(self) -> Floats:
        """Unit vertex normals, weighted by area."""
        a, b, c = self.points[self.faces].transpose(1, 0, 2)
        sums = np.zeros_like(self.points)
        np.add.at(sums, self.faces, np.cross(b - a, c - a)[:, None])
        return unit(sums)

    def share(self, *suffixes: str) -> Floats:
        """Each vertex's weight on the bones whose names end in one of `suffixes`."""
        return np.asarray(self.weights[:, [name.endswith(suffixes) for name in SKINNED]].sum(axis=1))

    def edges(self) -> Ints:
        """Directed edges, (3M, 2); edge 3f + k leaves corner k of face f."""
        return np.stack([self.faces, np.roll(self.faces, -1, axis=1)], axis=-1).reshape(-1, 2)

    def open_edges(self) -> Mask:
        """Which of `edges()` have a face on one side only."""
        start, end = self.edges().T
        return ~np.isin(start * len(self.points) + end, end * len(self.points) + start)

    def smoothed(self, values: Floats, rounds: int) -> Floats:
        """Vertex values, (N, K), averaged with their neighbours; a border listens only to itself."""
        edges, is_open = self.edges(), self.open_edges()
        border = edges[is_open]
        links = np.concatenate([edges[~np.isin(edges[:, 0], border)], border, border[:, ::-1]])
        graph = sparse.csr_array((np.ones(len(links)), links.T), shape=(len(values), len(values)))
        counts = np.bincount(links[:, 0], minlength=len(values))[:, None]
        for _ in range(rounds):
            values = (values + graph @ values / counts) / 2
        return values

    def select(self, keep: Mask) -> "Mesh":
        """The chosen faces, with only the vertices that they use."""
        used, faces = np.unique(self.faces[keep], return_inverse=True)
        return Mesh(self.points[used], self.weights[used], faces.reshape(-1, 3), self.uvs[keep])

    def clip(self, field: Floats) -> "Mesh":
        """The part where a value given at the vertices is positive, cut cleanly along its zero line."""
        inside = field[self.faces] > 0
        whole = inside.all(axis=1)
        faces, uvs = list(self.faces[whole]), list(self.uvs[whole])
        rows = list(np.hstack([self.points, self.weights]))
        cuts: dict[frozenset[int], int] = {}
        for face in np.flatnonzero(inside.any(axis=1) & ~whole):
            polygon = []
            for here, there in ((0, 1), (1, 2), (2, 0)):
                a, b = self.faces[face, [here, there]]
                uv_a, uv_b = self.uvs[face, [here, there]]
                if field[a] > 0:
                    polygon.append((a, uv_a))
                if (field[a] > 0) != (field[b] > 0):
                    share = np.clip(field[a] / (field[a] - field[b]), 0.02, 0.98)
                    cut = cuts.setdefault(frozenset((a, b)), len(rows))
                    if cut == len(rows):
                        rows.append(rows[a] + share * (rows[b] - rows[a]))
                    polygon.append((cut, uv_a + share * (uv_b - uv_a)))
            for second in range(1, len(polygon) - 1):
                corners = polygon[0], polygon[second], polygon[second + 1]
                faces.append(np.array([vertex for vertex, _ in corners]))
                uvs.append(np.array([uv for _, uv in corners]))
        table = np.array(rows)
        return Mesh(table[:, :3], table[:, 3:], np.array(faces), np.array(uvs)).select(
            np.ones(len(uvs), bool)
        )

    def extruded(self, goals: Floats) -> "Mesh":
        """A strip of faces from each border vertex to its row of `goals`, (N, 3), in the border's colour.

        The strip has vertices of its own, so the fold stays sharp.
        """
        is_open = self.open_edges()
        border, edges = np.unique(self.edges()[is_open], return_inverse=True)
        a, b = edges.reshape(-1, 2).T
        uv_a = self.uvs.reshape(-1, 2)[is_open]
        uv_b = np.roll(self.uvs, -1, axis=1).reshape(-1, 2)[is_open]
        quads = np.stack([b, a, a + len(border), b + len(border)], axis=1)
        points = np.concatenate([self.points[border], goals[border]])
        weights = np.tile(self.weights[border], (2, 1))
        return from_quads(points, weights, quads, np.stack([uv_b, uv_a, uv_a, uv_b], axis=1))


def from_quads(points: Floats, weights: Floats, quads: Ints, uvs: Floats) -> Mesh:
    """A mesh of quads, (Q, 4), each split along its shorter diagonal; `uvs` is (Q, 4, 2)."""
    diagonals = np.square(points[quads[:, :2]] - points[quads[:, 2:]]).sum(axis=-1)
    first = (diagonals[:, 0] <= diagonals[:, 1] + 1e-12)[:, None]
    corners = np.where(first, [0, 1, 2, 0, 2, 3], [0, 1, 3, 1, 2, 3])
    rows = np.arange(len(quads))[:, None]
    mesh = Mesh(points, weights, quads[rows, corners].reshape(-1, 3), uvs[rows, corners].reshape(-1, 3, 2))
    return mesh.select(np.ones(len(mesh.faces), bool))


def from_grid(points: Floats, weights: Floats) -> Mesh:
    """A tube through rings of points, (rings, around, 3). U runs around it and V from ring to ring."""
    rings, around = points.shape[:2]
    ring, step = np.divmod(np.arange((rings - 1) * around), around)
    ring, step = ring[:, None] + [0, 0, 1, 1], step[:, None] + [0, 1, 1, 0]
    uvs = np.stack([step / around, ring / (rings - 1)], axis=-1)
    quads = ring * around + step % around
    return from_quads(points.reshape(-1, 3), weights.reshape(rings * around, -1), quads, uvs)


def joined(*meshes: Mesh) -> Mesh:
    """Several meshes as one."""
    starts = np.cumsum([0] + [len(mesh.points) for mesh in meshes[:-1]])
    return Mesh(
        np.concatenate([mesh.points for mesh in meshes]),
        np.concatenate([mesh.weights for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]),
        np.concatenate([mesh.uvs for mesh in meshes]),
    )


def bound_to(bone: str, count: int) -> Floats:
    """Weights that tie `count` vertices to one bone."""
    return np.tile(np.eye(len(SKINNED))[SKINNED.index(bone)], (count, 1))
