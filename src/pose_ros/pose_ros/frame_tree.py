"""As much of tf2 as cameras need: a tree of frames, whose moving links are interpolated in time."""

import math
from array import array
from bisect import bisect_left

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import rigid
from pose_ros.codecs.messages import Message, seconds
from pose_ros.codecs.transforms import decode_transforms

LONGEST_EXTRAPOLATION = 0.1
"""Seconds. An image may be newer than TF by a period of slow odometry. After longer, a link has stopped."""


class _Link:
    """One frame's place in its parent: a translation and a quaternion at each of some rising stamps."""

    def __init__(self, parent: str, is_static: bool) -> None:
        self.parent, self.is_static = parent, is_static
        self._stamps, self._rows = array("d"), array("d")

    def add(self, stamp: float, row: tuple[float, ...], memory: float) -> None:
        later = bisect_left(self._stamps, stamp)  # There are some when time has run back.
        del self._stamps[later:], self._rows[7 * later :]
        self._stamps.append(stamp)
        self._rows.extend(row)
        if old := bisect_left(self._stamps, stamp - memory):
            del self._stamps[:old], self._rows[: 7 * old]

    def at(self, stamp: float) -> Floats:
        """(4, 4) `parent_from_child`."""
        newest = self._stamps[-1]
        if stamp <= newest:
            row = self._interpolated(stamp)
        elif stamp <= newest + LONGEST_EXTRAPOLATION:
            row = _towards(self._interpolated(2 * newest - stamp), self._row(len(self._stamps) - 1), 2.0)
        else:
            row = self._row(len(self._stamps) - 1)
        return rigid(quaternions.to_matrix(row[3:]), row[:3])

    def _interpolated(self, stamp: float) -> Floats:
        if not (after := bisect_left(self._stamps, stamp)):
            return self._row(0)
        start, end = self._stamps[after - 1 : after + 1]
        return _towards(self._row(after - 1), self._row(after), (stamp - start) / (end - start))

    def _row(self, index: int) -> Floats:
        row = np.array(self._rows[7 * index : 7 * index + 7])
        row[3:] /= np.linalg.norm(row[3:])
        return row


def _towards(row: Floats, other: Floats, fraction: float) -> Floats:
    translation = row[:3] + fraction * (other[:3] - row[:3])
    return np.concatenate([translation, quaternions.slerp(row[3:], other[3:], fraction)])


class FrameTree:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(self, message: Message) -> None:
        """Takes a TFMessage of links that hold at all times."""
        translations, rotations = decode_transforms(link.transform for link in message.transforms)
        for link, row in zip(message.transforms, np.hstack([translations, rotations]), strict=True):
            self._link(link, is_static=True).add(-math.inf, tuple(row), math.inf)

    def add_moving(self, link: Message, memory: float = 10.0) -> None:
        """Takes a TransformStamped, and keeps it for `memory` seconds. A broken one is passed over."""
        t, q = link.transform.translation, link.transform.rotation
        if math.hypot(t.x, t.y, t.z) < 1e9 and abs(math.hypot(q.x, q.y, q.z, q.w) - 1) < 0.1:
            row = t.x, t.y, t.z, q.x, q.y, q.z, q.w
            self._link(link, is_static=False).add(seconds(link.header), row, memory)

    def lookup(self, target: str, source: str, stamp: float = math.inf) -> Floats | None:
        """(4, 4) `target_from_source` at that stamp, or the newest. None while no chain joins them."""
        if (branches := self._branches(target, source)) is None:
            return None
        fork_from_target, fork_from_source = (self._product(branch, stamp) for branch in branches)
        return np.linalg.inv(fork_from_target) @ fork_from_source

    def moving_links(self, target: str, source: str) -> set[str]:
        """The child frames of the links between the two that are not static."""
        branches = self._branches(target, source) or ()
        return {frame for branch in branches for frame in branch if not self._links[frame].is_static}

    def root(self, frame: str) -> tuple[str, Floats]:
        """The top of the frame's tree, and the newest (4, 4) `root_from_frame`."""
        *below, root = self._ancestors(frame)
        return root, self._product(below, math.inf)

    def _link(self, link: Message, is_static: bool) -> _Link:
        child, parent = link.child_frame_id.lstrip("/"), link.header.frame_id.lstrip("/")
        known = self._links.get(child)
        if not known or (known.parent, known.is_static) != (parent, is_static):
            self._links[child] = _Link(parent, is_static)
        return self._links[child]

    def _ancestors(self, frame: str) -> list[str]:
        """From the frame itself to its root. A loop ends the walk."""
        chain = {(frame := frame.lstrip("/")): None}
        while frame in self._links and (frame := self._links[frame].parent) not in chain:
            chain[frame] = None
        return list(chain)

    def _branches(self, one: str, other: str) -> tuple[list[str], list[str]] | None:
        """The frames from each of the two up to, but without, their nearest common ancestor."""
        ones, others = self._ancestors(one), self._ancestors(other)
        fork = next(filter(set(ones).__contains__, others), None)
        return None if fork is None else (ones[: ones.index(fork)], others[: others.index(fork)])

    def _product(self, branch: list[str], stamp: float) -> Floats:
        product = np.eye(4)
        for frame in branch:
            product = self._links[frame].at(stamp) @ product
        return product
