"""Whole-body retargeting: a humanoid takes a person's posture about its hips, in its own proportions."""

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.errors import PoseError
from pose_core.humanoid import LIMBS, OPPOSITE_SIDE
from pose_core.pose import Pose
from robot_teleop.description.maps import BODY_PARTS, RobotMap
from robot_teleop.description.model import RobotModel
from robot_teleop.retargeting.ik import Targets
from robot_teleop.retargeting.task import MIRROR, Task, chest_of
from robot_teleop.settings import RobotSettings

# The weights of position and orientation, for the trunk's parts and for a limb's three links.
_WEIGHTS = {"chest": (0, 0.2), "head": (0, 0.02), "root": (0, 0.004), "middle": (0.5, 0), "end": (1, 0.004)}


class BodyTask(Task):
    """Each mapped link hangs from the one above it as in the robot's T-pose, turned as that bone is."""

    tolerance = 0.1

    def __init__(self, robot: RobotModel, robot_map: RobotMap, settings: RobotSettings) -> None:
        self._mirrored = settings.mirror_motion
        parts = [part for part in BODY_PARTS if part in robot_map.body]
        links = robot.link_indices([link for part in parts for link in robot_map.body[part]])
        self._bones = [bone for part in parts for bone in self._bones_of(part)]
        self._has_chest = "chest" in parts
        robot.kinematics.move(robot.t_pose)
        t_pose, moves = robot.kinematics.positions[links], robot.kinematics.moves[links]

        # For each link: the offsets that each bone carries on the way there, and the bones that it needs.
        offsets, needs = np.zeros((len(links), len(links), 3)), np.eye(len(links), dtype=bool)
        weights, limb_of, ends, row = np.zeros((len(links), 2)), np.zeros(len(links), int), [], 0
        for limb, part in enumerate(parts[1:]):
            above = int(self._has_chest and part != "chest" and not part.endswith("leg"))
            for role in (part,) if part in _WEIGHTS else ("root", "middle", "end"):
                row += 1
                offsets[row], needs[row] = offsets[above], needs[row] | needs[above]
                offsets[row, above] = t_pose[row] - t_pose[above]
                weights[row], limb_of[row], above = _WEIGHTS[role], limb, row
                if role == "root":  # its twist shows only in the last link before the elbow or knee
                    links[row] = robot.kinematics.model.body_parentid[links[row + 1] + 1] - 1
            ends.append(row)

        shared = moves[1] if self._has_chest else moves[ends].sum(0) > 1
        self.limbs = moves[ends] & ~shared & ~moves[0]
        if self._has_chest:
            self.limbs[0] = moves[1] & ~moves[0]
        if still := [part for part, limb in zip(parts[1:], self.limbs, strict=True) if not limb.any()]:
            raise PoseError(
                f"No joint of its own moves {still[0]}. Name other links, or leave that part out."
            )
        self.tips, self._needs = links[ends], needs[ends]
        used = weights.any(1)
        self._used, self._links, self._limb_of = np.flatnonzero(used), links[used], limb_of[used]
        self._origin, self._offsets = t_pose[0], offsets[used].reshape(used.sum(), -1)
        self._orientations = robot.kinematics.orientations(self._links)
        turn_weight = 1.0 if robot_map.turn_weight is None else robot_map.turn_weight
        self._weights = (weights[used] * [1, turn_weight]).repeat(3, 1)
        self.names = [part.replace("_", " ") for part in parts[1:]]
        self._is_leg = np.array([part.endswith("leg") for part in parts for _ in robot_map.body[part]])
        self._pose_bones: tuple[str, ...] = ()

    @property
    def follows(self) -> str:
        return "your body"

    def seen(self, pose: Pose) -> Flags:
        self._index_bones(pose)
        return ~(self._needs & ~(pose.seen[self._rows] & self._present)).any(1)

    def targets(self, pose: Pose, seen: Flags, x: Floats) -> Targets:
        self._index_bones(pose)
        turns = pose.world_from_bone[:, :3, :3]
        turns = turns.take(self._bases, 0).swapaxes(1, 2) @ turns.take(self._rows, 0)
        if self._mirrored:
            turns = MIRROR @ turns @ MIRROR
        positions = self._origin + self._offsets @ turns.swapaxes(1, 2).reshape(-1, 3)
        weights = self._weights * seen.take(self._limb_of)[:, None]
        return Targets(self._links, positions, turns.take(self._used, 0) @ self._orientations, weights)

    def _bones_of(self, part: str) -> list[str]:
        side, _, limb = part.partition("_")
        if not limb:
            return [part]
        return [(OPPOSITE_SIDE[side] if self._mirrored else side) + bone for bone in LIMBS[limb]]

    def _index_bones(self, pose: Pose) -> None:
        """Finds each mapped bone's row in the pose, and the bone that its rotation is relative to."""
        if pose.bones != self._pose_bones:
            self._pose_bones, chest = pose.bones, chest_of(pose)
            bones = [chest if bone == "chest" else bone for bone in self._bones]
            self._present = np.isin(bones, pose.bones)
            self._rows = np.array([pose.bones.index(bone) if bone in pose.bones else 0 for bone in bones])
            self._bases = np.where(self._is_leg | self._has_chest, 0, pose.bones.index(chest))
            self._bases[0] = 0
