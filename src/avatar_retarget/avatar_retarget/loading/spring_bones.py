"""Reads a VRM's spring bones and their colliders, into POSE's axes and the T-pose."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from avatar_retarget.loading import vrm0
from avatar_retarget.loading.gltf import Gltf, finite
from pose_core.arrays import Floats
from pose_core.geometry.vectors import unit

_SHORTEST = 1e-5


@dataclass(frozen=True, eq=False)
class Collider:
    """A capsule. A sphere is one whose ends meet."""

    node: int
    ends: Floats
    """(2, 3)."""
    radius: float


@dataclass(frozen=True, eq=False)
class Spring:
    """A node that turns, so that its tail can swing."""

    node: int
    tail: Floats
    """(3,) from the node."""
    radius: float
    stiffness: float
    drag: float
    gravity: Floats
    """(3,)."""
    colliders: frozenset[Collider]
    centre: int | None
    """The node whose movement causes no swing."""


def read_springs(
    gltf: Gltf, world_from_node: Floats, world_from_file: Floats, fixed: Collection[int]
) -> list[Spring]:
    """The `fixed` nodes never swing. A broken spring is left out, and noted in `gltf.broken`."""
    springs: dict[int, Spring] = {}
    with gltf.optional("the spring bones"):
        old = gltf.extension("VRM").get("secondaryAnimation")
        entry = gltf.extension("VRMC_springBone") or (vrm0.spring_bones(gltf, old) if old else {})
        reader = _Reader(gltf, world_from_node, world_from_file, entry)
        for chain in entry.get("springs", ()):
            with gltf.optional("some spring bones"):
                gltf.limits.spend(max(len(chain["joints"]) - 1, 1), "spring bones")
                springs |= {spring.node: spring for spring in reader.chain(chain)}
    return [s for s in springs.values() if s.node not in fixed and np.linalg.norm(s.tail) > _SHORTEST]


class _Reader:
    def __init__(
        self, gltf: Gltf, world_from_node: Floats, world_from_file: Floats, entry: dict[str, Any]
    ) -> None:
        self._gltf, self._world_from_node = gltf, world_from_node
        self._world_from_file = world_from_file[:3, :3]
        self._scale = float(np.linalg.norm(self._world_from_file[0]))
        gltf.limits.spend(len(entry.get("colliders", ())), "colliders")
        colliders: dict[int, Collider] = {}
        for index, collider in enumerate(entry.get("colliders", ())):
            with gltf.optional("some colliders"):
                colliders[index] = self._collider(collider)
        self._groups = [
            {colliders[index] for index in group.get("colliders", ()) if index in colliders}
            for group in entry.get("colliderGroups", ())
        ]

    def chain(self, chain: dict[str, Any]) -> list[Spring]:
        self._gltf.limits.spend(len(chain.get("colliderGroups", ())), "collider groups of springs")
        colliders = frozenset[Collider]().union(*(self._groups[i] for i in chain.get("colliderGroups", ())))
        if (centre := chain.get("center")) is not None:
            self._gltf.item("nodes", centre)
        return [
            Spring(
                joint["node"],
                self._tail(joint["node"], tail["node"]),
                radius=self._scale * float(finite(joint.get("hitRadius", 0))),
                stiffness=float(finite(joint.get("stiffness", 1))),
                drag=float(finite(joint.get("dragForce", 0.5)).clip(0, 1)),
                gravity=finite(joint.get("gravityPower", 0))
                * unit(self._world_from_file @ finite(joint.get("gravityDir", (0, -1, 0)), 3)),
                colliders=colliders,
                centre=centre,
            )
            for joint, tail in pairwise(chain["joints"])
        ]

    def _tail(self, node: int, tail: int | None) -> Floats:
        head = self._frame(node)[:3, 3]
        if tail is None:
            return vrm0.LAST_TAIL * unit(head - self._frame(self._gltf.parents.get(node, node))[:3, 3])
        return self._frame(tail)[:3, 3] - head

    def _collider(self, entry: dict[str, Any]) -> Collider:
        shape = entry["shape"].get("sphere") or entry["shape"]["capsule"]
        start = shape.get("offset", (0, 0, 0))
        ends = finite([start, shape.get("tail", start)], 2, 3)
        frame, radius = self._frame(entry["node"]), self._scale * float(finite(shape.get("radius", 0)))
        return Collider(entry["node"], ends @ frame[:3, :3].T + frame[:3, 3], radius)

    def _frame(self, node: int) -> Floats:
        self._gltf.item("nodes", node)
        return self._world_from_node[node]
