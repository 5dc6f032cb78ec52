"""A figure that stands behind hands that are seen with no body, and whose wrists move exactly as they do.

So an avatar, a BVH file and a robot get a lone hand's path and turn from the bones, as they get any other's.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import rigid, unit
from pose_core.humanoid import LIMBS, SIDES, SIGNS
from pose_core.model.kinematics import Kinematics
from pose_core.model.skeleton import Skeleton
from pose_core.person import BONES, person_links
from pose_core.pose import Pose
from pose_estimation.fit.hands.wrist import about_arm, twist_of

FIRST_PLACE = np.array([0.3, 0.0, -0.2])
"""Metres from its shoulder at which the first hand appears, with room to go every way."""
NEAREST, FURTHEST = 0.15, 0.95
"""The figure moves to keep a wrist so many metres in front, and within this share of the arm's length."""
THUMB_UP = 0.35
"""What the thumb's side counts for as a sign of up, beside the hand's back. It decides for a hand on edge."""
TILTS = np.radians([35, 80])
"""A hand's back that is tilted towards the camera by the first means a level camera, and by the second one
that looks straight down. On renders from 45 degrees, the network had it tilted by about 60."""
_HANGING = {"shoulder_elevation": -1.4, "elbow_flexion": 0.2}
_ARMS = {side: [BONES.index(side + bone) for bone in LIMBS["arm"]] for side in SIDES}


class StandIn:
    """It stands at the origin and faces +X. The first hand tells how the cameras' world lies to that."""

    def __init__(self) -> None:
        kinematics = Kinematics(skeleton := Skeleton(person_links()[: len(BONES)]))
        hanging = {f"{side}_{name}": angle for side in SIDES for name, angle in _HANGING.items()}
        kinematics.move(x := skeleton.coordinates({"z": 0.895} | hanging))
        translations, unseen = (
            np.concatenate([x[None, :3], kinematics.offsets[1:]]),
            np.zeros(len(BONES), bool),
        )
        self.at_rest = Pose(0, BONES, translations, kinematics.rotations(), unseen, unseen)
        """With hanging arms. Every bone is marked as guessed."""
        self._shoulders = {side: kinematics.positions[rows[0]] for side, rows in _ARMS.items()}
        self._upper, self._lower = np.linalg.norm(translations[_ARMS["left"][1:]], axis=1)
        self.restart()

    def restart(self) -> None:
        self._from_world: Floats | None = None

    def pose(
        self, person: int, hands: Mapping[str, Floats], trusts: Mapping[str, float], is_calibrated: bool
    ) -> Pose:
        """`hands` are (4, 4) in the world. An arm goes the share `trusts` of the way there from hanging."""
        if self._from_world is None:
            side = max(hands, key=lambda side: trusts[side])
            turn = operator_from_world(side, hands[side][:3, :3], is_calibrated)
            self._from_world = rigid(turn, self._shoulders[side] + FIRST_PLACE - turn @ hands[side][:3, 3])
        hands = {side: self._from_world @ hand for side, hand in hands.items()}
        spans = {side: hand[:3, 3] - self._shoulders[side] for side, hand in hands.items()}
        translations, rotations = self.at_rest.translations.copy(), self.at_rest.rotations.copy()
        translations[0] += (step := self._step(spans, trusts))
        for side, hand in hands.items():
            rows, span = _ARMS[side], spans[side] - step
            # An arm stretches only for two hands that no one person could hold so far apart.
            stretch = max(np.linalg.norm(span) / (self._upper + self._lower) / 0.999, 1)
            translations[rows[1:]] *= stretch ** trusts[side]
            reaching = self._reaching(side, span / stretch, hand[:3, :3])
            rotations[rows] = quaternions.slerp(rotations[rows], reaching, trusts[side])
        return replace(self.at_rest, person=person, translations=translations, rotations=rotations)

    def _step(self, spans: Mapping[str, Floats], trusts: Mapping[str, float]) -> Floats:
        """(3,) how far the figure must move to reach the wrists, by alternating projections."""
        step = np.zeros(3)
        for side in sorted(spans, key=lambda side: trusts[side]) * 3:
            span = spans[side] - step
            wanted = np.maximum(span, (NEAREST, -np.inf, -np.inf))
            wanted *= min(FURTHEST * (self._upper + self._lower) / float(np.linalg.norm(wanted)), 1)
            step += trusts[side] * (span - wanted)
        return step

    def _reaching(self, side: str, span: Floats, palm: Floats) -> Floats:
        """Two-bone IK: (3, 4) the arm's rotations. The elbow hangs, and lies behind the hand."""
        sign, distance = SIGNS[side], float(np.linalg.norm(span))
        ahead = np.clip((distance**2 + self._upper**2 - self._lower**2) / (2 * distance), 0, self._upper)
        along, way = span / distance, np.array([0, 0.4 * sign, -1]) - 0.7 * sign * palm[:, 1]
        aside = unit(way - along * (way @ along))
        elbow = ahead * along + math.sqrt(self._upper**2 - ahead**2) * aside
        hinge, bones = sign * quaternions.cross(along, aside), sign * unit(np.array([elbow, span - elbow]))
        frames = np.stack([quaternions.cross(bones, hinge), bones, [hinge, hinge]], 2)
        upper, lower, hand = quaternions.from_matrix(np.array([*frames, palm]))
        twist = twist_of(quaternions.multiply(quaternions.inverse(lower), hand))
        world = np.array(
            [quaternions.IDENTITY, upper, quaternions.multiply(lower, about_arm(twist / 2)), hand]
        )
        return quaternions.multiply(quaternions.inverse(world[:-1]), world[1:])


def operator_from_world(side: str, palm: Floats, is_calibrated: bool) -> Floats:
    """(3, 3) from a hand (3, 3) that lies palm down with its fingers forward, or is raised palm forward.

    With no rig, the world is that of a level camera on +X. One that sees a hand's back in fact looks down on
    it. The heading is rounded to quarter turns, so that how the hand happens to lie turns no axis.
    """
    level = np.eye(3)
    if not is_calibrated and (up := palm @ (THUMB_UP, 0, 1))[0] > 0:
        tilt = np.interp(math.atan2(up[0], up[2]), TILTS, (0, math.pi / 2))
        level = quaternions.to_matrix(quaternions.from_vector(np.array([0, -tilt, 0])))
    fingers = SIGNS[side] * level @ palm[:, 1]
    x, y, _ = fingers + abs(fingers[2]) * (-palm[:, 2] if is_calibrated else np.eye(3)[0])
    heading = math.pi / 2 * round(math.atan2(y, x) / (math.pi / 2))
    return quaternions.to_matrix(quaternions.about_z(-heading)) @ level
