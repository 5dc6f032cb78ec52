"""Keypoint retargeting for hands: a robot's fingers bend as a person's do, and pinch when theirs do.

The URDF shows which joints bend a finger, and which way. So a map need only name the fingertips.
"""

from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Flags, Floats, Ints
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import lengths, unit
from pose_core.humanoid import SIGNS
from pose_core.pose import Pose
from robot_teleop.description.model import RobotHand, RobotModel
from robot_teleop.retargeting.driving_hand import DrivingHand, finger_points, hand_bones, pinch
from robot_teleop.retargeting.ik import Targets
from robot_teleop.retargeting.model_operator import pinching, posed
from robot_teleop.retargeting.task import Task, is_seen

JOINT_WEIGHT, TIP_WEIGHT, PINCH_WEIGHT = 0.3, 2.0, 100.0
"""The last holds tips within a millimetre or two of each other, where their own targets are 0.1 m apart."""
THUMB_IN_PINCH = 0.1
"""What the thumb's own target counts for in a pinch, so that it goes to the finger.

At 1, LEAP's fingers swung sideways to meet it, and one pinch in twelve left two hooked into each other.
"""
NEAREST = 0.004
"""Metres by which a finger must be further from the thumb than another, for its pinch to count 1/e."""


@dataclass(frozen=True, eq=False)
class _Finger:
    """A person's finger is scaled to this one's length, and laid on its first joint. All is in the palm."""

    links: Ints
    """Those that get targets, of which the last is the tip."""
    shares: Floats
    """(links,) how far along the finger each lies."""
    starts: Floats
    """(links, 3) the first joint, moved sideways as far as each link's origin lies beside the finger."""
    axes: Floats
    """(3, 3) where the axes of `finger_points` point, each as long as the finger."""

    def places(self, points: Floats) -> Floats:
        """(links, 3) from a result of `finger_points`."""
        along = _distances(points)
        spots = [np.interp(self.shares * along[-1], along, values) for values in (points - points[0]).T]
        return self.starts + np.transpose(spots) / along[-1] @ self.axes


class HandTask(Task):
    """A pinch is a residual between two tips, so they meet wherever both can reach (as in DexPilot)."""

    tolerance = 0.06
    damping = 4e-3  # with a quarter of it, a pinch at the end of its reach shook from step to step

    def __init__(self, robot: RobotModel, hand: RobotHand, driver: DrivingHand) -> None:
        self._robot, self.hand, self.driver = robot, hand, driver
        self.tips, self.limbs = hand.tips, hand.limbs
        self.names = [
            f"{finger.lower()} ({robot.links[tip]})"
            for finger, tip in zip(hand.fingers, hand.tips, strict=True)
        ]
        robot.kinematics.move(robot.t_pose)
        self._has_thumb = hand.fingers[0] == "Thumb"
        flat = _FlatHand(robot, hand)
        self._fingers = [flat.finger(row, driver.part.side) for row in range(self._has_thumb, len(hand.tips))]
        if self._has_thumb:
            self._fingers.insert(0, flat.thumb(self._fingers[0]))
        self.axes = unit(self._fingers[self._has_thumb].axes)
        """(3, 3) in the palm: to the thumb's side, along the index finger, and out of its back."""
        counts = [len(finger.links) for finger in self._fingers]
        self._links = np.concatenate([finger.links for finger in self._fingers])
        self._finger_of, self._tip_rows = np.arange(len(counts)).repeat(counts), np.cumsum(counts) - 1
        self._weights = np.zeros((len(self._links), 6))
        self._weights[:, :3] = JOINT_WEIGHT
        self._weights[self._tip_rows, :3] = TIP_WEIGHT

    @property
    def follows(self) -> str:
        return f"your {self.driver.side} fingers"

    def seen(self, pose: Pose) -> Flags:
        return np.array([is_seen(pose, hand_bones(self.driver.side, name)) for name in self.hand.fingers])

    def targets(self, pose: Pose, seen: Flags, x: Floats) -> Targets:
        kinematics, palm = self._robot.kinematics, self.hand.palm
        places, tips = np.zeros((len(self._links), 3)), np.zeros((len(seen), 3))
        for row, (name, finger) in enumerate(zip(self.hand.fingers, self._fingers, strict=True)):
            if (points := finger_points(pose, self.driver.side, name)) is not None:
                places[self._finger_of == row], tips[row] = finger.places(points), points[3]
        kinematics.move(x)
        positions = kinematics.positions[palm] + places @ kinematics.orientations(palm)[0].T
        weights = self._weights * seen[self._finger_of, None]
        pairs, thumb = [], self._tip_rows[0]
        if self._has_thumb and seen[0]:
            gaps = np.where(seen, lengths(tips - tips[0])[:, 0], 1)[1:]
            weights[self._finger_of == 0] *= THUMB_IN_PINCH ** pinch(gaps.min())
            for gap, row in zip(gaps, self._tip_rows[1:], strict=True):
                if closed := pinch(gap):
                    weight = PINCH_WEIGHT * closed**2 * np.exp((gaps.min() - gap) / NEAREST)
                    pairs.append((thumb, row, (1 - closed) * (positions[row] - positions[thumb]), weight))
        return Targets(self._links, positions, np.zeros((len(weights), 3, 3)), weights, pairs)


class _FlatHand:
    """Measures a hand's fingers in the palm's frame. The kinematics must be at the T-pose."""

    def __init__(self, robot: RobotModel, hand: RobotHand) -> None:
        self._robot, self.hand, kinematics = robot, hand, robot.kinematics
        self._turn = kinematics.orientations(hand.palm)[0]
        self._points = (kinematics.positions - kinematics.positions[hand.palm]) @ self._turn
        index, middle = (hand.tips[hand.fingers.index(name)] for name in ("Index", "Middle"))
        self._thumb_side = unit(self._points[index] - self._points[middle])

    def finger(self, row: int, side: str) -> _Finger:
        tip, across = self.hand.tips[row], self.hand.axes[row][-1] @ self._turn
        across *= np.copysign(1, across @ self._thumb_side)
        links = np.append(self.hand.joints[row][self.hand.bends[row]], tip)
        beside = np.outer((self._points[links] - self._points[tip]) @ across, across)
        line = self._points[links] - beside
        along, distances = unit(line[-1] - line[0]), _distances(line)
        back = np.cross(along, across)
        axes = distances[-1] * np.array([across, along, back * self._back_sign(tip, back, side)])
        return _Finger(links[1:], distances[1:] / distances[-1], line[0] + beside[1:], axes)

    def thumb(self, index: _Finger) -> _Finger:
        """Thumbs are mounted in many ways. So the person's is turned to match, both open and in a pinch."""
        links = np.append(self.hand.joints[0], self.hand.tips[0])
        line = self._points[links]
        opened, closed, touched = (
            finger_points(posed(angles), "left", finger)
            for angles, finger in (({}, "Thumb"), (pinching("index"), "Thumb"), (pinching("index"), "Index"))
        )
        assert opened is not None and closed is not None and touched is not None
        theirs = unit(np.array([opened[3], closed[3]]) - opened[0])
        ours = unit(np.array([line[-1], index.places(touched)[-1]]) - line[0])
        mirror = np.diag([1, 1, np.copysign(1, np.linalg.det(index.axes))])
        turn = quaternions.to_matrix(quaternions.from_matrix(ours.T @ theirs @ mirror)) @ mirror
        reach = np.linalg.norm(line[-1] - line[0])
        shares = 1 - lengths(line[-2:] - line[-1])[:, 0] / reach
        return _Finger(links[-2:], shares, line[:1], reach * turn.T)

    def _back_sign(self, tip: int, back: Floats, side: str) -> float:
        """A finger closes the way that its joints have room for, or else towards the other fingertips.

        Only if neither tells does the map's side decide, so a left hand needs no word of that.
        """
        robot, own = self._robot, ~self._robot.kinematics.moves[self.hand.palm[0]]
        middle = np.mean(np.clip([robot.lower, robot.upper] - robot.t_pose, -np.pi, np.pi), 0)
        with_room = robot.kinematics.jacobian(np.array([tip]))[0] @ (middle * own) @ self._turn
        to_others = self._points[self.hand.tips].mean(0) - self._points[tip]
        return float(np.copysign(1, -(with_room + to_others) @ back - 1e-3 * SIGNS[side]))


def _distances(points: Floats) -> Floats:
    """(n,) along a line through the points (n, 3). The last is above zero."""
    return np.append(0, np.cumsum(lengths(np.diff(points, axis=0)) + 1e-9))
