"""Secondary motion: the joints that a pose does not hold. Eyes follow the gaze, and spring bones swing.

The springs follow the reference algorithm of VRMC_springBone: Verlet integration of each bone's tail.
"""

import math
from itertools import groupby
from typing import NamedTuple

import numpy as np

from avatar_retarget.avatar import Avatar
from pose_core.arrays import Flags, Floats, Ints
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import lengths, unit
from pose_core.pose import Pose

STEP = 1 / 60
"""Seconds. VRM's drag and forces are given for one step, and makers tune them at this rate."""
LONGEST_PAUSE = 0.5
"""Seconds between two poses, after which the springs start again from rest."""
LONGEST_LEAP = 1.0
"""Metres between two poses, beyond which the figure was put somewhere else and did not move there."""
MOST_STEPS, SETTLING_STEPS = 6, 30
"""For one pose, so that a slow frame does not make the next one slower, and for a new start."""
PUSHES = 3
"""How many colliders in turn may push one tail in one step."""

_TIE_BREAK = np.array([1e-5, 2e-5, 0])  # so that no tail ends exactly opposite its bone, or on its joint


class _Level(NamedTuple):
    """The springs that have equally many joints above them, and so can move together."""

    joints: Ints
    rows: slice
    """Their place among all the springs."""
    colliders: Ints
    hits: Flags
    """(springs, colliders) which of those each spring meets."""


class SecondaryMotion:
    """Keeps one figure's state. Its joints are the avatar's bones and then its `secondary_nodes`."""

    def __init__(self, avatar: Avatar) -> None:
        self._avatar, self._bones = avatar, len(avatar.nodes)
        nodes, joint_of = [*avatar.nodes.values(), *avatar.secondary_nodes], avatar.joint_of_node
        above = {node: avatar.gltf.ancestors(node) for node in nodes}
        self._parents = np.array([joint_of[above[node][0]] if above[node] else 0 for node in nodes])
        places = avatar.world_from_node[nodes, :3, 3]
        self._offsets = places - places[self._parents]
        self._eyes = joint_of[list(avatar.face.look_at.eyes)]
        carriers, depths = np.arange(len(nodes)), np.zeros(len(nodes), int)
        for joint in range(self._bones, len(nodes)):
            carriers[joint], depths[joint] = carriers[self._parents[joint]], depths[self._parents[joint]] + 1
        self._joint_from_mesh = avatar.bone_from_mesh[carriers]
        self._joint_from_mesh[:, :3, 3] -= places - places[carriers]

        springs = sorted(avatar.springs, key=lambda spring: depths[joint_of[spring.node]])
        self._joints = joint_of[[spring.node for spring in springs]]
        self._axes = np.reshape([spring.tail for spring in springs], (-1, 3))
        self._lengths = lengths(self._axes)
        self._gravity = np.reshape([spring.gravity for spring in springs], (-1, 3)) + _TIE_BREAK
        settings = np.reshape([(s.radius, s.stiffness, s.drag) for s in springs], (-1, 3))
        self._radii, self._stiffness, self._drag = settings.T[..., None]
        # A centre above the hips is the avatar's root, which stays at the world's origin.
        centres = np.array([-1 if spring.centre is None else spring.centre for spring in springs], int)
        self._centred = np.isin(centres, avatar.gltf.subtree(nodes[0]))
        self._centres = carriers[joint_of[centres[self._centred]]]

        colliders = list({collider for spring in springs for collider in spring.colliders})
        colliders.sort(key=lambda collider: (collider.node, collider.radius, collider.ends.tolist()))
        self._holders = joint_of[[collider.node for collider in colliders]]
        self._ends = np.reshape([each.ends for each in colliders], (-1, 2, 3)) - places[self._holders, None]
        self._collider_radii = np.array([collider.radius for collider in colliders])
        hits = np.array(
            [[collider in spring.colliders for collider in colliders] for spring in springs], bool
        )
        self._levels, first = [], 0
        for _, level in groupby(depths[self._joints]):
            rows = slice(first, first := first + len(list(level)))
            met = np.flatnonzero(hits[rows].any(0))
            self._levels.append(_Level(self._joints[rows], rows, met, hits[rows, met]))

        self._frames = np.tile(np.eye(4), (len(nodes), 1, 1))
        self._tails, self._velocities = np.zeros((2, len(springs), 3))
        self._last: tuple[float, int] | None = None

    def world_from_mesh(self, pose: Pose, now: float | None) -> Floats:
        """Returns the skinning matrices (secondary nodes, 4, 4). With no time, no spring bends."""
        bones = self._avatar.on_own_bones(pose).world_from_bone
        before = self._frames[: self._bones].copy()
        seconds = (
            now - self._last[0] if now is not None and self._last and self._last[1] == pose.person else -1
        )
        self._last = None if now is None else (now, pose.person)
        if not 0 <= seconds < LONGEST_PAUSE or math.dist(bones[0, :3, 3], before[0, :3, 3]) > LONGEST_LEAP:
            self._settle(bones, 0 if now is None else SETTLING_STEPS)
        elif self._levels:
            count = min(max(math.ceil(seconds / STEP - 0.1), 1), MOST_STEPS)
            for step in range(1, count + 1):
                self._step(before + step / count * (bones - before), seconds / count)
        self._frames[: self._bones] = bones
        self._hang(self._eyes)
        if pose.face:
            turns = quaternions.to_matrix(self._avatar.face.look_at.rotations(pose.face.shapes))
            self._frames[self._eyes, :3, :3] = self._frames[self._eyes, :3, :3] @ turns
        return self._frames[self._bones :] @ self._joint_from_mesh[self._bones :]

    def _settle(self, bones: Floats, steps: int) -> None:
        self._frames[: self._bones] = bones
        self._hang(self._eyes)
        for level in self._levels:
            heads, turns = self._hang(level.joints)
            self._tails[level.rows] = heads + (turns @ self._axes[level.rows, :, None])[..., 0]
        for _ in range(steps if self._levels else 0):
            self._velocities[:] = 0
            self._step(bones, STEP)
        self._velocities[:] = 0

    def _hang(self, joints: Ints) -> tuple[Floats, Floats]:
        """Puts joints at rest on their parents. Returns their positions (k, 3) and rotations (k, 3, 3)."""
        frames = self._frames[self._parents[joints]]
        frames[:, :3, 3] += (frames[:, :3, :3] @ self._offsets[joints, :, None])[..., 0]
        self._frames[joints] = frames
        return frames[:, :3, 3], frames[:, :3, :3]

    def _step(self, bones: Floats, seconds: float) -> None:
        if len(self._centres):
            moves = (bones @ np.linalg.inv(self._frames[: self._bones]))[self._centres, :3]
            carried = (moves[..., :3] @ self._tails[self._centred, :, None])[..., 0] + moves[..., 3]
            self._tails[self._centred] = carried
        self._frames[: self._bones] = bones
        holders = self._frames[self._holders, :3]
        ends = self._ends @ holders[..., :3].swapaxes(1, 2) + holders[:, None, :, 3]
        steps, before = seconds / STEP, self._tails.copy()
        drifted = before + seconds * (self._velocities * (1 - self._drag) ** steps + steps * self._gravity)
        pulls = seconds * steps * self._stiffness / self._lengths
        for level in self._levels:
            rows = level.rows
            heads, turns = self._hang(level.joints)
            axes = (turns @ self._axes[rows, :, None])[..., 0]
            tails = heads + self._lengths[rows] * unit(drifted[rows] + pulls[rows] * axes - heads)
            self._tails[rows] = tails = self._collide(level, heads, tails, ends[level.colliders])
            swings = quaternions.to_matrix(quaternions.between(axes, tails - heads))
            self._frames[level.joints, :3, :3] = swings @ turns
        if seconds:
            self._velocities = (self._tails - before) / seconds

    def _collide(self, level: _Level, heads: Floats, tails: Floats, ends: Floats) -> Floats:
        """Pushes each tail (k, 3) out of the capsule (c, 2, 3) that it is deepest in, at the same length."""
        starts, spans = ends[:, 0], ends[:, 1] - ends[:, 0]
        along = spans / ((spans * spans).sum(1, keepdims=True) + 1e-12)
        reaches = (self._radii[level.rows] + self._collider_radii[level.colliders]) * level.hits
        for _ in range(PUSHES if len(ends) else 0):
            away = tails[:, None] - starts
            away -= spans * (away * along).sum(2, keepdims=True).clip(0, 1)
            depths = reaches - lengths(away)[..., 0]
            if depths.max() < 1e-4:
                break
            deepest = np.arange(len(tails)), depths.argmax(1)
            tails = tails + depths[deepest].clip(0)[:, None] * unit(away[deepest])
            tails = heads + self._lengths[level.rows] * unit(tails - heads)
        return tails
