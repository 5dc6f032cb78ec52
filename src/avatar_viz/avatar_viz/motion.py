"""Procedural animation: turns a score into poses, with IK that holds the feet and hands at their targets."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from avatar_viz.score import Channels, Score
from avatar_viz.simulation.contacts import CONTACTS, fingers
from pose_core.arrays import Floats
from pose_core.body import body_links
from pose_core.geometry import quaternions
from pose_core.humanoid import SIDES
from pose_core.model.skeleton import Link, Skeleton
from pose_core.pose import Pose
from pose_core.solver import Solver

BREATH = 3.6
"""Seconds, roughly: a whole number of breaths fits into a motion."""
STRAIGHT = 0.9993
"""The share of its length to which a leg may stretch, which leaves the knee bent by 4 degrees."""
SOFTNESS = 0.0015
"""Metres over which a leg eases into that length."""

_HOLDS = ("reach", *CONTACTS)
_LIMB_CHANNELS = ("foot_x", "foot_y", "foot_z", "foot_yaw", "foot_pitch", "grip", *_HOLDS)
_NOWHERE = np.eye(4)
# Three points on a bone fix its place and its direction.
_POINTS = np.array([[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0]])
_FEET, _HANDS = ([side + part for side in SIDES] for part in ("Foot", "Hand"))
# The stiffness of each joint that the solver may move.
_LEGS = {"hip": 1e-6, "knee": 1e-6, "ankle": 1e-5}
_ARMS = {"collar": 3e-2, "shoulder": 1e-3, "elbow": 1e-4, "forearm": 1e-4, "wrist": 1e-4}


class Motion:
    """Gives the same pose for the same time, in any order. Each thread needs a motion of its own."""

    def __init__(
        self,
        rest: Pose,
        score: Score,
        duration: float,
        marks: dict[str, float],
        heading: float = 0.0,
        loops: bool = False,
    ) -> None:
        """The whole motion is turned about the origin by `heading`, in radians to the left of +X."""
        self.duration = duration
        self.marks = marks
        """The times of its named poses."""
        self._rest, self._score, self._loops = rest, score, loops
        self._turn = quaternions.about_z(heading)
        points = [
            Link(f"{bone}{i}", bone, tuple(at)) for bone in _FEET + _HANDS for i, at in enumerate(_POINTS)
        ]
        self._skeleton = Skeleton(body_links(rest) + points)
        self._solver = Solver(self._skeleton)
        known = {*self._skeleton.names, *(f"{side}_{name}" for side in SIDES for name in _LIMB_CHANNELS)}
        if unknown := score.at(math.inf).keys() - known:
            raise ValueError(f"No channel is called {sorted(unknown)}; choose from {sorted(known)}.")

    def pose_at(self, time: float) -> Pose:
        """A motion that does not loop stands and breathes before 0 and after its duration."""
        return self.pose_of(self.channels_at(time))

    def channels_at(self, time: float) -> defaultdict[str, float]:
        channels = self._score.at(time % self.duration if self._loops else time)
        _breathe(channels, math.tau * time / self.duration * max(round(self.duration / BREATH), 1))
        return channels

    def pose_of(self, channels: defaultdict[str, float], reached: Floats = _NOWHERE) -> Pose:
        """The pose for any channels. `reached` (4, 4) is the frame to which `reach` holds a hand."""
        x = self._skeleton.coordinates({name: math.radians(channels[name]) for name in self._skeleton.angles})
        x[:3] = self._rest.translations[0] + [channels[axis] for axis in "xyz"]
        x = self._place_hands(self._place_feet(x, channels), channels, reached)

        pose = self._pose(x)
        translations, rotations, planted = pose.translations, pose.rotations, pose.planted.copy()
        translations[0] = quaternions.rotate(self._turn, translations[0])
        rotations[0] = quaternions.multiply(self._turn, rotations[0])
        for side in SIDES:
            lift, pitch = channels[f"{side}_foot_z"], math.radians(channels[f"{side}_foot_pitch"])
            planted[pose.bones.index(f"{side}Foot")] = lift < 1e-4 and abs(pitch) < 1e-3
            toes = quaternions.from_vector(np.array([0, -max(pitch, 0) * math.exp(-lift / 0.06), 0]))
            for bone, rotation in (fingers(side, channels[f"{side}_grip"]) | {f"{side}Toes": toes}).items():
                if bone in pose.bones:
                    rotations[pose.bones.index(bone)] = rotation
        return replace(pose, planted=planted)

    def _pose(self, x: Floats) -> Pose:
        self._solver.kinematics.move(x)
        rotations = self._solver.kinematics.rotations()[: len(self._rest.bones)]
        return replace(
            self._rest, translations=np.vstack([x[:3], self._rest.translations[1:]]), rotations=rotations
        )

    def _place_feet(self, x: Floats, channels: Channels) -> Floats:
        pose, rest = self._pose(x), self._rest
        targets, headroom = [], [0.0]
        for side in SIDES:
            foot = self._foot(side, channels)
            targets.append(foot)
            length = STRAIGHT * math.dist(rest.position(f"{side}UpperLeg"), rest.position(f"{side}Foot"))
            leg = pose.position(f"{side}UpperLeg") - foot[0]
            headroom.append(math.sqrt(max(length**2 - leg[0] ** 2 - leg[1] ** 2, 0)) - leg[2])
            for joint, angle in (("hip", 0.4), ("knee", 0.8)):  # a straight leg would not know how to bend
                x[self._skeleton.index[f"{side}_{joint}_flexion"]] = angle
        # The hips sink until both feet reach. A hard minimum would make the knees snap.
        x[2] -= SOFTNESS * np.logaddexp.reduce(np.array(headroom) / -SOFTNESS)
        return self._reach(x, _LEGS, _FEET, targets)

    def _foot(self, side: str, channels: Channels) -> Floats:
        """The foot's three points (3, 3). It rocks on its ball or on its heel."""
        x, y, z, yaw, pitch = (channels[f"{side}_foot_{name}"] for name in ("x", "y", "z", "yaw", "pitch"))
        height = self._rest.position(f"{side}Foot")[2]
        pivot = np.array([0.13 if pitch > 0 else -0.06, 0, -height])
        turn, rock = quaternions.from_vector(np.radians([[0, 0, yaw], [0, pitch, 0]]))
        points = quaternions.rotate(turn, quaternions.rotate(rock, _POINTS - pivot) + pivot)
        return points + np.array([x, y, z + height])

    def _place_hands(self, x: Floats, channels: Channels, reached: Floats) -> Floats:
        if not any(channels[f"{side}_{name}"] > 1e-9 for side in SIDES for name in _HOLDS):
            return x
        frames = dict(zip(self._rest.bones, self._pose(x).world_from_bone, strict=True))
        targets = []
        for side in SIDES:
            free = frames[f"{side}Hand"]
            hand = free + channels[f"{side}_reach"] * (reached - free)
            for name, contact in CONTACTS.items():
                held = frames[contact.bone.format(side=side)] @ contact.bone_from_hand(side)
                hand = hand + channels[f"{side}_{name}"] * (held - free)
            targets.append(_POINTS @ hand[:3, :3].T + hand[:3, 3])
        return self._reach(x, _ARMS, _HANDS, targets)

    def _reach(self, x: Floats, springs: dict[str, float], bones: list[str], targets: list[Floats]) -> Floats:
        """Bring the bones' points to their targets, moving only the joints that `springs` names."""
        joints = (
            name.removeprefix("left_").removeprefix("right_").split("_")[0] for name in self._skeleton.names
        )
        stiffness = np.array([springs.get(joint, 1e4) for joint in joints])
        links = np.array([self._skeleton.link_index[f"{bone}{i}"] for bone in bones for i in range(3)])
        return self._solver.reach(x, stiffness, links, np.concatenate(targets), np.ones(len(links)), steps=8)


def _breathe(channels: Channels, phase: float) -> None:
    """Nobody stands quite still: the chest rises, and the trunk sways a little under a steady head."""
    breath, sway = math.sin(phase), math.sin(phase + 1) + 0.4 * math.sin(2 * phase)
    channels["spine_flexion"] -= 0.9 * breath
    channels["neck_flexion"] += 0.7 * breath
    channels["spine_bend"] += 0.4 * sway
    channels["neck_bend"] -= 0.3 * sway
    for side in SIDES:
        channels[f"{side}_collar_elevation"] += 0.8 * breath
