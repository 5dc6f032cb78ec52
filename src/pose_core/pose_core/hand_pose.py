"""One hand's 27 values, and the model that turns them into joints in the world."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.hand import DIP_SHARE, FINGER_ANGLES, FREEDOMS, RELAXED, hand_links
from pose_core.model.skeleton import ROOT_POSITION, Skeleton
from pose_core.solver import Solver


@dataclass(frozen=True, eq=False)
class HandPose:
    side: str
    values: Floats
    """(27,) in the order of `FREEDOMS`: the wrist's place in the world in metres, then radians."""
    size: float = 1.0
    """1 is the default avatar's hand."""
    mount: Floats = field(default_factory=quaternions.IDENTITY.copy)
    """(4,) xyzw: how the arm is turned from the T-pose, before the forearm's twist."""

    @classmethod
    def relaxed(cls, side: str) -> "HandPose":
        return cls(side, np.zeros(len(FREEDOMS))).with_values(RELAXED)

    def named(self) -> dict[str, float]:
        return dict(zip(FREEDOMS, self.values.tolist(), strict=True))

    def with_values(self, changes: Mapping[str, float]) -> "HandPose":
        values = self.values.copy()
        values[[FREEDOMS.index(name) for name in changes]] = list(changes.values())
        return replace(self, values=values)


class HandModel:
    """Poses one side's hand. It keeps state between calls, so each thread needs its own."""

    def __init__(self, side: str, coupled: bool = True) -> None:
        self.skeleton = Skeleton(hand_links(side, coupled))
        self._solver = Solver(self.skeleton)
        self._size = self.skeleton.index[f"{side}_hand_size"]
        # The skeleton's wrist stays at its origin, with the arm in the T-pose.
        self._from_coordinates = np.zeros((len(FREEDOMS), len(self.skeleton.names)))
        self._to_coordinates = self._from_coordinates.T.copy()
        for row, name in enumerate(FREEDOMS[len(ROOT_POSITION) :], len(ROOT_POSITION)):
            if (column := self.skeleton.index.get(f"{side}_{name}")) is not None:
                self._from_coordinates[row, column] = self._to_coordinates[column, row] = 1
            else:
                pip = f"{side}_{name.replace('dip', 'pip')}"
                self._from_coordinates[row, self.skeleton.index[pip]] = DIP_SHARE

    def limit(self, pose: HandPose) -> HandPose:
        """The nearest pose that anatomy allows."""
        return self._pose(self._solver.limit(self._coordinates(pose)), pose)

    def set_value(self, pose: HandPose, name: str, value: float) -> HandPose:
        """An allowed pose with this value. If need be, the other angle of its joint gives way."""
        skeleton, pose = self.skeleton, pose.with_values({name: value})
        x = self._coordinates(pose).clip(skeleton.lower, skeleton.upper)
        for pair in (*skeleton.cones, *skeleton.cones[:, ::-1]):
            if self._to_coordinates[pair[0], FREEDOMS.index(name)]:
                low, high = skeleton.lower[pair], skeleton.upper[pair]
                centre, radius = (high + low) / 2, (high - low) / 2
                room = radius[1] * np.sqrt(max(1 - ((x[pair[0]] - centre[0]) / radius[0]) ** 2, 0))
                x[pair[1]] = np.clip(x[pair[1]], centre[1] - room, centre[1] + room)
        return self._pose(self._solver.limit(x), pose)

    def frames(self, pose: HandPose) -> Floats:
        """(22, 4, 4) world from each link: the forearm, then the bone that starts at each keypoint."""
        kinematics = self._solver.kinematics
        kinematics.move(self._coordinates(pose))
        turns = quaternions.to_matrix(kinematics.rotations())
        mount = quaternions.to_matrix(pose.mount)
        frames = np.tile(np.eye(4), (len(turns), 1, 1))
        frames[:, :3, 3] = kinematics.positions @ mount.T + pose.values[:3]
        frames[0, :3, :3] = mount @ turns[0]
        above = frames[1, :3, :3] = frames[0, :3, :3] @ turns[1]
        for joint in range(2, 6):
            above = frames[joint::4, :3, :3] = above @ turns[joint::4]
        return frames

    def keypoints(self, pose: HandPose) -> Floats:
        """(21, 3) in the world, in the order of `KEYPOINTS`."""
        return self.frames(pose)[1:, :3, 3]

    def reach(self, pose: HandPose, keypoint: int, target: Floats) -> HandPose:
        """Bring a keypoint as near to a point in the world as its own finger can."""
        local = quaternions.rotate(quaternions.inverse(pose.mount), target - pose.values[:3])
        stiffness = np.full(len(self.skeleton.names), 1e6)
        stiffness[self._to_coordinates[:, -len(FINGER_ANGLES) :].any(axis=1)] = 1e-4
        x = self._coordinates(pose)
        for _ in range(12):  # springs that start afresh each time damp the steps without holding the tip back
            x = self._solver.reach(x, stiffness, np.array([keypoint + 1]), local[None], np.ones(1), 1)
        fingers = self._pose(x, pose).named()
        return pose.with_values({name: fingers[name] for name in FINGER_ANGLES})

    def _coordinates(self, pose: HandPose) -> Floats:
        x = self._to_coordinates @ pose.values
        x[self._size] = np.log(pose.size)
        return x

    def _pose(self, x: Floats, like: HandPose) -> HandPose:
        values = self._from_coordinates @ x
        values[:3] = like.values[:3]
        return replace(like, values=values)
