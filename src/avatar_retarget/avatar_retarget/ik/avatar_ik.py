"""Inverse kinematics for an avatar: its skeleton with human joint limits, and the points that IK moves."""

from collections.abc import Sequence
from functools import cache
from math import cos, sin

import numpy as np

from avatar_retarget.ik.body_geometry import BodyGeometry
from avatar_retarget.ik.foot_locking import Foot, FootLocking
from avatar_retarget.ik.limbs import limb_indices
from pose_core.angles import angle_names, angle_values
from pose_core.arrays import Flags, Floats, Ints
from pose_core.body import JOINTS_BY_BONE, body_links
from pose_core.geometry import quaternions
from pose_core.humanoid import FINGERS, PARENTS, SIDES
from pose_core.model.skeleton import Link, Skeleton
from pose_core.pose import Pose
from pose_core.solver import NormalEquations, Solver

STEPS, SMALL = 2, 0.035
"""After a step under so many radians, a foot is within a third of a millimetre of where it should be."""
NEARBY = 0.15
"""Within so many radians of its start, the second step can use the first one's Jacobian."""
RELAXED_CURL = 0.3
"""Radians by which each joint of an idle finger bends."""

_WEIGHTS = np.repeat([1.0] * 4 + [0.02] * 2 + [10.0] * 6, 3)  # elbows and wrists, knees, three points a foot
_LIMB_JOINTS = ("_shoulder_", "_elbow_", "_hip_", "_knee_", "_ankle_")


class AvatarIk:
    def __init__(self, rest: Pose, geometry: BodyGeometry) -> None:
        """`rest` is the avatar's T-pose, standing on the floor."""
        self._rest = rest
        links = [link for link in body_links(rest) if link.name in JOINTS_BY_BONE]
        self._jointed = np.array([rest.bones.index(link.name) for link in links])
        self._limbs = limb_indices(tuple(link.name for link in links))
        limbs = rest.world_from_bone[limb_indices(rest.bones), :3, 3]
        self.leg_length = float(np.linalg.norm(np.diff(limbs[1, 0], axis=0), axis=1).sum())
        self.ankle_height = float(limbs[1, 0, 2, 2])
        self.hip_line = limbs[1, :, 0].mean(0) - rest.position("hips")
        """(3,) its middle, from the hips bone."""
        self._ankles = limb_indices(rest.bones)[1, :, 2]
        self._toes = [
            rest.bones.index(bone) if (bone := f"{side}Toes") in rest.bones else 0 for side in SIDES
        ]
        self.feet = [
            Foot(geometry, self.ankle_height, rest.translations[toes] if toes else None, self.leg_length)
            for toes in self._toes
        ]

        handles = [f"{side}{part}" for side in SIDES for part in ("LowerArm", "Hand")]
        handles += [f"{side}LowerLeg" for side in SIDES]
        for side, foot in zip(SIDES, self.feet, strict=True):
            _, ball, edge = foot.handles
            links += (
                Link(f"{side}Ball", f"{side}Foot", tuple(ball)),
                Link(f"{side}Edge", f"{side}Foot", tuple(edge)),
            )
            handles += (f"{side}{part}" for part in ("Foot", "Ball", "Edge"))
        self.skeleton = Skeleton(links)
        self.solver = Solver(self.skeleton)
        self.kinematics = self.solver.kinematics
        """It stands as the last `limbs_at` or `reach` left it."""
        self._handles = np.array([self.skeleton.link_index[name] for name in handles])
        self.foot_handles = self._handles[-6:].reshape(2, 3)
        """(2, 3) the links by which IK holds each foot."""
        # Limbs give way freely, the hips hardly, and the trunk keeps its pose.
        loose = [any(joint in name for joint in _LIMB_JOINTS) for name in self.skeleton.names]
        self._stiffness = np.where(loose, 1e-3, 10.0)
        self._stiffness[:3] = 0.3, 0.3, 0.1
        self._prior = np.diag(self._stiffness)
        self._idle = np.array([_idle_rotation(bone) for bone in rest.bones])
        self._sides = np.char.startswith(rest.bones, "right").astype(int)

    def posture(self, person: Pose) -> Floats:
        """Returns joint coordinates with the person's angles, for the joints that the avatar has."""
        return _by_name(self.skeleton.names, person.bones) @ angle_values(person)

    def limbs_at(self, x: Floats) -> Floats:
        """Forward kinematics. Returns the positions (2, 2, 3, 3) of the joints of `limb_indices`."""
        self.kinematics.move(x)
        return self.kinematics.positions.take(self._limbs, 0)

    def reach(
        self, posture: Floats, start: Floats, arms: Floats, knees: Floats, feet: Sequence[Floats]
    ) -> Floats:
        """Gauss-Newton IK from `start`, with a prior at `posture`. Returns the joint coordinates.

        The targets are in metres: `arms` (2, 2, 3) for elbows and wrists, `knees` (2, 3), and (3, 3) for the
        handles of each foot.
        """
        targets = np.concatenate([arms.reshape(4, 3), knees, *feet])
        linearised: tuple[Floats, Floats] | None = None

        def linearise(x: Floats) -> NormalEquations:
            nonlocal linearised
            if linearised is None or np.abs(x - start).max() > NEARBY:
                jacobian = self.kinematics.jacobian(self._handles).reshape(targets.size, -1)
                linearised = (weighted := jacobian.T * _WEIGHTS), weighted @ jacobian + self._prior
            weighted, hessian = linearised
            errors = targets - self.kinematics.positions.take(self._handles, 0)
            return NormalEquations(
                hessian.copy(), weighted @ errors.ravel() + self._stiffness * (posture - x)
            )

        return self.solver.solve(start, linearise, STEPS, SMALL)

    def pose(self, person: Pose, locks: Sequence[FootLocking], flat: Floats | None = None) -> Pose:
        """The result of the last `reach`, with the person's id, marks and fingers.

        `flat` (2,) says from 0 to 1 how far each hand's untracked fingers are stretched out.
        """
        sources, fingers = _sources(self._rest.bones, person.bones)
        translations = self._rest.translations.copy()
        idle = self._idle
        if flat is not None and flat.any():
            idle = quaternions.slerp(idle, self._rest.rotations, flat[self._sides, None])
        rotations = np.where(fingers, person.rotations.take(sources, 0), idle)
        translations[0] = self.kinematics.positions[0]
        rotations[self._jointed] = self.kinematics.rotations()[: len(self._jointed)]
        for toes, lock in zip(self._toes, locks, strict=True):
            if toes and (bend := lock.toe_bend):
                rotations[toes] = 0, -sin(bend / 2), 0, cos(bend / 2)
        seen, planted = person.seen[sources], np.zeros(len(sources), bool)
        planted[self._ankles] = [lock.held for lock in locks]
        return Pose(
            person.person, self._rest.bones, translations, rotations, seen, planted, person.epoch, person.face
        )


def _idle_rotation(bone: str) -> Floats:
    """Returns the rotation (4,) of a bone that is not tracked. Fingers curl a little."""
    if bone in JOINTS_BY_BONE or "Thumb" in bone or "Toes" in bone:
        return quaternions.IDENTITY
    return quaternions.from_vector(
        np.array([-RELAXED_CURL if bone.startswith("left") else RELAXED_CURL, 0, 0])
    )


@cache
def _by_name(coordinates: tuple[str, ...], bones: tuple[str, ...]) -> Floats:
    """Returns a selection matrix that copies each angle of a figure to the coordinate of the same name."""
    return np.array([[ours == theirs for theirs in angle_names(bones)] for ours in coordinates], float)


@cache
def _sources(bones: tuple[str, ...], theirs: tuple[str, ...]) -> tuple[Ints, Flags]:
    """Maps bones to another skeleton's.

    Returns the index (n,) in `theirs` of each bone or of its nearest ancestor, and a mask (n, 1) of the
    finger bones that both have.
    """

    def source(bone: str | None) -> int:
        return theirs.index(bone) if bone in theirs else source(PARENTS[bone or "hips"])

    fingers = [[bone in theirs and any(finger in bone for finger in FINGERS)] for bone in bones]
    return np.array([source(bone) for bone in bones]), np.array(fingers)
