"""Inverse kinematics for an avatar: its skeleton with human joint limits, and the points that IK moves."""

from functools import cache

import numpy as np

from avatar_retarget.ik.body_geometry import BodyGeometry
from avatar_retarget.ik.foot_locking import Foot
from avatar_retarget.ik.foot_placement import PlacedFeet
from avatar_retarget.ik.limbs import limb_indices
from avatar_retarget.ik.person_frames import PersonFrames
from avatar_retarget.ik.solved_frames import SolvedFrames
from pose_core.angles import angle_names, angles_of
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
_SCALES = np.sqrt(_WEIGHTS)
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
        self._bodies = np.array([self.kinematics.model.body(link.name).id for link in links])
        self._handles = np.array([self.skeleton.link_index[name] for name in handles])
        self.foot_handles = self._handles[-6:].reshape(2, 3)
        """(2, 3) the links by which IK holds each foot."""
        # A link's own joint does not move it, so its parent tells which coordinates do.
        parents = [self.skeleton.link_index[links[handle].parent or "hips"] for handle in self._handles]
        self._row_scales = self.kinematics.moves[parents].repeat(3, 0) * _SCALES[:, None]
        # Limbs give way freely, the hips hardly, and the trunk keeps its pose.
        loose = [any(joint in name for joint in _LIMB_JOINTS) for name in self.skeleton.names]
        self._stiffness = np.where(loose, 1e-3, 10.0)
        self._stiffness[:3] = 0.3, 0.3, 0.1
        self._prior = np.diag(self._stiffness)
        self._idle = np.array([_idle_rotation(bone) for bone in rest.bones])
        self._sides = np.char.startswith(rest.bones, "right").astype(int)

    def postures(self, person: PersonFrames) -> Floats:
        """Returns (frames, coordinates) with the person's angles, for the joints that the avatar has."""
        return angles_of(person.body, person.body_rotations).dot(_by_name(self.skeleton.names, person.body).T)

    def limbs_at(self, postures: Floats) -> Floats:
        """Forward kinematics. Returns the positions (frames, 2, 2, 3, 3) of the joints of `limb_indices`."""
        positions = np.empty((len(postures), len(self._bodies), 3))
        for frame in range(len(postures)):
            self.kinematics.move(postures[frame])
            positions[frame] = self.kinematics.positions
        return positions.take(self._limbs, 1)

    def unsolved(self, count: int) -> SolvedFrames:
        """Room for the results of so many frames."""
        return SolvedFrames(self.kinematics, self._bodies, count)

    def reach(self, posture: Floats, start: Floats, targets: Floats) -> Floats:
        """Gauss-Newton IK from `start`, with a prior at `posture`. Returns the joint coordinates.

        The `targets` (12, 3) are in metres: each arm's elbow and wrist, the knees, and each foot's handles.
        """
        linearised: tuple[Floats, Floats] | None = None

        def linearise(x: Floats) -> NormalEquations:
            nonlocal linearised
            if linearised is None or (moved := np.abs(x - start))[moved.argmax()] > NEARBY:
                jacobian = self.kinematics.carried_jacobian(self._handles) * self._row_scales
                linearised = jacobian, jacobian.T.dot(jacobian) + self._prior
            jacobian, hessian = linearised
            errors = (targets - self.kinematics.positions.take(self._handles, 0)).ravel() * _SCALES
            return NormalEquations(hessian.copy(), errors.dot(jacobian) + self._stiffness * (posture - x))

        return self.solver.solve(start, linearise, STEPS, SMALL)

    def poses(self, solved: SolvedFrames, person: PersonFrames, feet: PlacedFeet, flat: Floats) -> list[Pose]:
        """The solved frames, with the person's id, marks and fingers.

        `flat` (frames, 2) says from 0 to 1 how far each hand's untracked fingers are stretched out.
        """
        bones, idle = self._rest.bones, self._idle
        sources, fingers = _sources(bones, person.bones)
        if np.count_nonzero(flat):
            idle = quaternions.slerp(idle, self._rest.rotations, flat[:, self._sides, None])
        rotations = np.where(fingers, person.rotations.take(sources, 1), idle)
        rotations[:, self._jointed] = solved.rotations(len(self._jointed))
        for side, toes in enumerate(self._toes):
            if toes and np.count_nonzero(bends := feet.toe_bends[:, side]):
                rotations[:, toes, 1], rotations[:, toes, 3] = np.sin(bends / -2), np.cos(bends / 2)
        translations = self._rest.translations[None].repeat(len(rotations), 0)
        translations[:, 0] = solved.positions[:, 0]
        seen, planted = person.seen.take(sources, 1), np.zeros(rotations.shape[:2], bool)
        planted[:, self._ankles] = feet.held
        return [
            Pose(
                pose.person, bones, translations[i], rotations[i], seen[i], planted[i], pose.epoch, pose.face
            )
            for i, pose in enumerate(person.poses)
        ]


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
