"""Fewer triangles for the same shape: edge collapses in order of their quadric error."""

import heapq

import numpy as np

from pose_core.geometry.vectors import unit

from .arrays import Floats, Mask, length
from .mesh import Mesh

WEIGHT_COST = 0.08
"""The price of a change of skin weights along an edge, so that joints keep their rings."""
LENGTH_COST = 0.003
"""Favours short edges, which keeps slivers out of flat places."""


def simplified(mesh: Mesh, triangles: int, detail: Floats | None = None) -> Mesh:
    """The mesh with about this many triangles. `detail` multiplies the error of losing each vertex.

    A vertex only ever merges into a neighbour, so those that remain keep their weights and texture
    coordinates. Borders and texture seams stay whole.
    """
    collapser = _Collapser(mesh, np.ones(len(mesh.points)) if detail is None else detail)
    queue = [offer for vertex in range(len(mesh.points)) for offer in collapser.offers(vertex)]
    heapq.heapify(queue)
    while queue and triangles < collapser.count:
        _, vertex, into, version = heapq.heappop(queue)
        if version == collapser.versions[vertex] and collapser.allows(vertex, into):
            for changed in collapser.collapse(vertex, into):
                for offer in collapser.offers(changed):
                    heapq.heappush(queue, offer)
    return Mesh(mesh.points, mesh.weights, collapser.faces, collapser.uvs).select(collapser.alive)


class _Collapser:
    def __init__(self, mesh: Mesh, detail: Floats) -> None:
        self.mesh, self.detail = mesh, detail
        self.faces, self.uvs = mesh.faces.copy(), mesh.uvs.copy()
        self.count = len(mesh.faces)
        self.alive = np.ones(self.count, bool)
        self.versions = [0] * len(mesh.points)
        self.locked = _on_border_or_seam(mesh)
        self.fans: list[set[int]] = [set() for _ in mesh.points]
        for face, corners in enumerate(mesh.faces):
            for vertex in corners:
                self.fans[vertex].add(face)
        self.homogeneous = np.column_stack([mesh.points, np.ones(len(mesh.points))])
        self.normals = _face_normals(mesh.points[mesh.faces])
        planes = np.column_stack([self.normals, -(self.normals * mesh.points[mesh.faces[:, 0]]).sum(axis=1)])
        self.quadrics = np.zeros((len(mesh.points), 4, 4))
        np.add.at(self.quadrics, mesh.faces, np.einsum("fi,fj->fij", planes, planes)[:, None])

    def neighbours(self, vertex: int) -> set[int]:
        return set(self.faces[list(self.fans[vertex])].ravel().tolist()) - {vertex}

    def offers(self, vertex: int) -> list[tuple[float, int, int, int]]:
        """The cost of merging a vertex into each neighbour, valid until the vertex's version changes."""
        if self.locked[vertex]:
            return []
        others = sorted(self.neighbours(vertex))
        goals = self.homogeneous[others]
        bending = np.square(self.mesh.weights[others] - self.mesh.weights[vertex]).sum(axis=1)
        span = np.square(goals - self.homogeneous[vertex]).sum(axis=1)
        costs = ((goals @ self.quadrics[vertex]) * goals).sum(axis=1) + span * (
            LENGTH_COST + WEIGHT_COST * bending
        )
        costs = (costs * self.detail[vertex]).round(14)
        return [(cost, vertex, into, self.versions[vertex]) for cost, into in zip(costs, others, strict=True)]

    def allows(self, vertex: int, into: int) -> bool:
        """Whether the surface stays a manifold, with no face folded over in space or in the texture."""
        if len(self.neighbours(vertex) & self.neighbours(into)) != 2:
            return False
        kept = sorted(self.fans[vertex] - self.fans[into])
        moved = (self.faces[kept] == vertex)[..., None]
        corners = np.where(moved, self.mesh.points[into], self.mesh.points[self.faces[kept]])
        uvs = np.where(moved, self._uv(vertex, into), self.uvs[kept])
        before, after = (np.linalg.det(each[:, 1:] - each[:, :1]) for each in (self.uvs[kept], uvs))
        upright = (_face_normals(corners) * self.normals[kept]).sum(axis=1) > 0.7
        return bool((upright & (before * after > 0)).all())

    def collapse(self, vertex: int, into: int) -> list[int]:
        """Merges a vertex into a neighbour, and returns the vertices whose offers have changed."""
        changed, uv = sorted(self.neighbours(vertex)), self._uv(vertex, into)
        for face in self.fans[vertex] & self.fans[into]:
            self.alive[face] = False
            self.count -= 1
            for corner in self.faces[face]:
                self.fans[corner].discard(face)
        for face in self.fans[vertex]:
            moved = self.faces[face] == vertex
            self.faces[face, moved], self.uvs[face, moved] = into, uv
        self.fans[into] |= self.fans[vertex]
        self.quadrics[into] += self.quadrics[vertex]
        for each in (vertex, *changed):
            self.versions[each] += 1
        return changed

    def _uv(self, vertex: int, into: int) -> Floats:
        """The texture coordinates of `into` on the side of any seam where `vertex` lies."""
        face = min(self.fans[vertex] & self.fans[into])
        return np.array(self.uvs[face, self.faces[face] == into][0])


def _face_normals(corners: Floats) -> Floats:
    return unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))


def _on_border_or_seam(mesh: Mesh) -> Mask:
    one_uv = np.zeros((len(mesh.points), 2))
    one_uv[mesh.faces] = mesh.uvs
    locked = np.zeros(len(mesh.points), bool)
    locked[mesh.faces[length(mesh.uvs - one_uv[mesh.faces]) > 1e-7]] = True
    locked[mesh.edges()[mesh.open_edges()]] = True
    return locked
