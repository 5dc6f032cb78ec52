"""Contact constraints with the floor for the whole body: the avatar lies, kneels or stands on its hands.

Limbs that only point where the person's do would miss the floor, since the avatar has other proportions. So
near the floor a second IK pass changes the pose as little as it can. No part may be under the floor, and a
part that rests on the floor on the person rests on it on the avatar. Planted feet stay where they are.
"""

from dataclasses import replace
from functools import cache
from math import exp

import numpy as np

from avatar_retarget.ik.avatar_ik import AvatarIk
from avatar_retarget.ik.body_geometry import BodyGeometry
from avatar_retarget.ik.person_frames import PersonFrames
from avatar_retarget.ik.solved_frames import SolvedFrames
from pose_core.arrays import Flags, Floats, Ints
from pose_core.humanoid import PARENTS, SIDES, parent_indices
from pose_core.person import ANKLE_HEIGHT
from pose_core.pose import Pose
from pose_core.solver import NormalEquations

PARTS: dict[tuple[str, ...], float] = {
    ("hips", "leftUpperLeg", "rightUpperLeg"): 0.09,
    ("chest", "spine", "upperChest", "leftUpperArm", "rightUpperArm"): 0.08,
    ("head",): 0.10,
    **{(f"{side}LowerArm",): 0.045 for side in SIDES},
    **{(f"{side}Hand",): 0.035 for side in SIDES},
    **{(f"{side}LowerLeg",): 0.055 for side in SIDES},
}
"""The joints of each part that can rest on the floor, and the metres of flesh around them on an adult."""
HANDS = [list(PARTS).index((f"{side}Hand",)) for side in SIDES]
TOUCHING, FREE = 0.04, 0.12
"""Metres above the floor under which a person's part rests on it, and over which it is not drawn to it.

The first is about the error of a tracked joint.
"""
MAX_HOVER = 0.3
"""Metres of clearance up to which a person who is not on their feet counts as being on the floor."""
HOVER_TIME, CONTACT_TIME = 0.3, 0.03
"""Time constants in seconds. The first is longer than a hop on the hands, and the second is about a frame."""
TOLERANCE = 0.003
"""Metres under the floor that are not worth raising the figure for."""
STEPS, SMALL = 4, 0.02
CONTACT_WEIGHT, FOOT_WEIGHT = 100.0, 300.0
"""For a squared metre, against the weights of a squared radian in `_WEIGHTS`."""
DAMPING = 0.3
"""Levenberg-Marquardt damping. It keeps a straight limb, whose Jacobian is singular, from snapping."""

_WEIGHTS = {
    "wrist": 0.03,
    "ankle": 0.03,
    "shoulder": 0.1,
    "elbow": 0.1,
    "hip_": 0.1,
    "knee": 0.1,
    "neck": 0.3,
}
"""Joints with a lower weight give way first. All other coordinates weigh 1."""
_RADII = np.array([*PARTS.values()]) / 0.81  # in lengths of the leg, from hip to ankle


@cache
def _joints_of_parts(bones: tuple[str, ...]) -> Ints:
    """(parts, k) indices into `bones`. The first joint of a part stands in for those that are missing."""
    rows = [[bones.index(bone) for bone in part if bone in bones] for part in PARTS]
    return np.array([np.resize(row, max(map(len, PARTS))) for row in rows])


def clearances(bones: tuple[str, ...], heights: Floats, leg: Floats | float) -> Floats:
    """(..., parts) metres between a person's `PARTS` and z = 0, from their joints' heights (..., n)."""
    return heights.take(_joints_of_parts(bones), -1).min(-1) - leg * _RADII


class RestingParts:
    """Follows which parts of one person rest on the floor."""

    def __init__(self) -> None:
        self._shares: Floats | None = None
        """None while no part rests."""
        self._hover = 0.0

    def update(self, person: PersonFrames, seconds: list[float]) -> Floats:
        """Returns shares (frames, parts), from 1 for a part that rests on the floor to 0 for a free one.

        It also lowers the person, if they lie or stand on their hands a little above the floor. A mat, a
        bench or an error in height would leave the avatar floating, since only the floor is drawn.
        """
        heights = person.world_from_bone[..., 2, 3]
        parts = clearances(person.body, heights, person.legs)
        ankles, rests = heights.take(person.limbs[1, :, 2], 1).tolist(), np.zeros(parts.shape)
        for frame, lowest in enumerate(parts.min(1).tolist()):
            ankle = min(ankles[frame])
            if not self._hover and lowest > ankle and lowest > FREE and self._shares is None:
                continue
            gap = max(min(lowest, ankle - ANKLE_HEIGHT), 0)
            wanted = gap if lowest < min(ankle, MAX_HOVER) else 0
            self._hover = min(wanted + (self._hover - wanted) * exp(-seconds[frame] / HOVER_TIME), gap)
            self._hover *= self._hover > 1e-4
            shares = ((FREE - parts[frame] + self._hover) / (FREE - TOUCHING)).clip(0, 1)
            shares = np.maximum(shares, person.planted[frame].take(_joints_of_parts(person.body)).any(1))
            if seconds[frame]:  # a low-pass filter, so that a mark that flickers moves nothing fast
                before = 0.0 if self._shares is None else self._shares
                shares += (before - shares) * exp(-seconds[frame] / CONTACT_TIME)
            rests[frame] = shares = shares * (shares > 0.01)
            self._shares = shares if shares.any() else None
            heights[frame] -= self._hover
        return rests


class FloorContact:
    def __init__(self, ik: AvatarIk, rest: Pose, geometry: BodyGeometry) -> None:
        self._ik, links = ik, ik.skeleton.link_index
        self._levers = np.concatenate([geometry.extremes[bone] for bone in rest.bones]).reshape(
            -1, 4 * len(rest.bones)
        )
        counts = [len(geometry.extremes[bone]) for bone in rest.bones]
        self._links = np.array([links[_carrier(bone, links)] for bone in rest.bones]).repeat(counts)

        # Each point belongs to the nearest joint among those that are fixed to its bone.
        joints = np.array([index for index, bone in enumerate(rest.bones) if bone in links])
        places, parents = rest.world_from_bone[:, :3, 3], np.array(parent_indices(rest.bones))
        distances = np.linalg.norm(self._posed(rest)[:, None] - places[joints], axis=2)
        carriers = joints[self._links][:, None]
        distances[(joints != carriers) & (parents[joints] != carriers)] = np.inf
        names, nearest = np.array(rest.bones)[joints], distances.argmin(1)
        distances = distances.min(1)
        self._reach = np.array([distances[nearest == link].max(initial=0) for link in range(len(joints))])
        """For each joint, the height above which none of its points can touch the floor."""
        self._reach[np.char.endswith(names, "Foot")] = -np.inf  # foot locking has seen to those
        is_finger = np.char.endswith(names, "Hand")[nearest] & (distances > 0.4 * geometry.hand)
        members = [np.isin(names[nearest], part) & ~is_finger for part in PARTS]
        self._parts = [np.flatnonzero(member) for member in members]
        # One inequality holds the lowest point of each of these groups above the floor.
        labels = 2 * nearest + is_finger
        self._groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        self._weights = np.array(
            [next((w for word, w in _WEIGHTS.items() if word in name), 1.0) for name in ik.skeleton.names]
        )
        self._weights[:2] = CONTACT_WEIGHT  # sliding along the floor meets no contact

    def is_near(self, solved: SolvedFrames, rests: Floats) -> list[bool]:
        """Whether each frame may need `solve`."""
        low = solved.positions[:, : len(self._reach), 2] < self._reach
        if not (np.count_nonzero(low) or np.count_nonzero(rests)):
            return [False] * len(rests)
        return list(np.logical_or(low.any(1), rests.any(1)))

    def solve(self, x: Floats, start: Floats, pose: Pose, rests: Floats, planted: Flags) -> Floats:
        """Returns coordinates near `x` that meet the contacts, and leaves the kinematics there.

        `pose` is the avatar at `x`, and `start` is a guess of the result. `rests` holds the shares that
        `RestingParts` gives, and `planted` (2,) marks the feet that must not move.
        """
        kinematics, feet = self._ik.kinematics, self._ik.foot_handles[planted].ravel()
        kinematics.move(x)
        everything, world = np.arange(len(self._reach)), self._posed(pose)
        frames = kinematics.orientations(self._links)
        local = ((world - kinematics.positions[self._links])[:, None] @ frames)[:, 0]
        foot_targets = kinematics.positions[feet]
        parts = [(part, share) for part, share in zip(self._parts, rests, strict=True) if share and len(part)]
        wanted = np.array([max(world[part, 2].min(), 0) * (1 - share) for part, share in parts])
        weights = CONTACT_WEIGHT * np.array([share for _, share in parts]) ** 2
        groups = [part for part, _ in parts] + self._groups
        # A planted foot is on the floor as foot locking sees it, which must not be disputed here.
        floor = np.where(np.isin(self._links, feet), np.minimum(world[:, 2], 0), 0)

        def linearise(now: Floats) -> NormalEquations:
            levers = (kinematics.orientations(everything)[self._links] @ local[..., None])[..., 0]
            heights = kinematics.positions[self._links, 2] + levers[:, 2] - floor
            lowest = np.array([group[heights[group].argmin()] for group in groups])
            jacobians = kinematics.frame_jacobian(everything).reshape(len(everything), 6, -1)
            own, (dx, dy) = jacobians[self._links[lowest]], levers[lowest, :2].T[..., None]
            rows, count = own[:, 2] + own[:, 3] * dy - own[:, 4] * dx, len(parts)
            equations = NormalEquations(
                np.diag(self._weights + DAMPING),
                self._weights * (x - now),
                (rows[count:], -heights[lowest[count:]]),
            )
            equations.add_rows(rows[:count], wanted - heights[lowest[:count]], weights)
            if len(feet):
                errors = (foot_targets - kinematics.positions[feet]).ravel()
                equations.add_rows(kinematics.jacobian(feet).reshape(len(errors), -1), errors, FOOT_WEIGHT)
            return equations

        return self._ik.solver.solve(start, linearise, STEPS, SMALL)

    def lifted(self, pose: Pose) -> Pose:
        """Raises the whole figure by what the joints' limits have left under the floor."""
        depth = -self._posed(pose)[:, 2].min() - TOLERANCE
        if depth <= 0:
            return pose
        translations = pose.translations.copy()
        translations[0, 2] += depth
        return replace(pose, translations=translations)

    def _posed(self, pose: Pose) -> Floats:
        """(p, 3) the skin's extreme points in the world, by linear blend skinning."""
        return self._levers @ pose.world_from_bone[:, :3].swapaxes(1, 2).reshape(-1, 3)


def _carrier(bone: str, links: dict[str, int]) -> str:
    """The bone itself or, for fingers and toes, the nearest ancestor that IK moves."""
    return bone if bone in links else _carrier(PARENTS[bone] or "hips", links)
