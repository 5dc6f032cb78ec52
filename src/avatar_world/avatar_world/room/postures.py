"""Poses apart from any avatar, since each machine draws its guests with an avatar of its own.

A posture is a `Pose` with every humanoid bone and no lengths. Its hips are as high as they would be on a
figure that stands with them 1 m above the floor, so that feet meet the floor on any avatar.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.face import Face
from pose_core.geometry import quaternions
from pose_core.humanoid import PARENTS
from pose_core.pose import Pose

BONES = tuple(PARENTS)
_SEEN, _PLANTED = np.ones(len(BONES), bool), np.zeros(len(BONES), bool)


def posture(person: int, hips: Floats, rotations: Floats, face: Face | None = None) -> Pose:
    """Builds a posture from the hips' position (3,) and a rotation for each of `BONES`."""
    translations = np.zeros((len(BONES), 3))
    translations[0] = hips
    return Pose(person, BONES, translations, rotations, _SEEN, _PLANTED, face=face)


def posture_of(pose: Pose, rest: Pose) -> Pose:
    """Converts a pose of the avatar whose T-pose is `rest` to a posture."""
    rotations = np.tile(quaternions.IDENTITY, (len(BONES), 1))
    rotations[_rows(pose.bones)] = pose.rotations
    return posture(pose.person, pose.translations[0] / _stature(rest), rotations, pose.face)


def on_avatar(posture: Pose, rest: Pose) -> Pose:
    """Converts a posture to a pose of the avatar whose T-pose is `rest`."""
    translations, rotations = rest.translations.copy(), posture.rotations.copy()
    translations[0] = posture.translations[0] * _stature(rest)
    for bone, children in _missing(rest.bones):
        rotations[children] = quaternions.multiply(rotations[bone], rotations[children])
    rotations = rotations[_rows(rest.bones)]
    return replace(
        rest, person=posture.person, translations=translations, rotations=rotations, face=posture.face
    )


class PoseInterpolator:
    """Smooth motion from postures that come seldom, unevenly or not at all. It needs no common clock."""

    def __init__(self, first: Pose, now: float) -> None:
        self._from = self._to = first
        self._start, self._seconds = now, 1.0

    def set_target(self, posture: Pose, now: float, gap: float) -> None:
        """`gap` is the time since the posture before, by its sender's clock."""
        self._from, self._to = self.at(now), posture
        # A little longer than the gap, so that it still moves when the next one is late.
        self._start, self._seconds = now, min(1.25 * gap, 0.3)

    def at(self, now: float) -> Pose:
        """The face is always the newest, so that it keeps up with the voice, and a blink stays whole."""
        if now >= self._start + self._seconds:
            return self._to
        return replace(self._from.towards(self._to, (now - self._start) / self._seconds), face=self._to.face)


def _stature(rest: Pose) -> Floats:
    return np.array([1.0, 1.0, rest.translations[0, 2]])


@cache
def _rows(bones: tuple[str, ...]) -> Ints:
    return np.array([BONES.index(bone) for bone in bones])


@cache
def _missing(bones: tuple[str, ...]) -> list[tuple[int, list[int]]]:
    """Each bone that a skeleton lacks, with the children that take over its rotation. Parents come first."""
    return [
        (row, [index for index, child in enumerate(BONES) if PARENTS[child] == bone])
        for row, bone in enumerate(BONES)
        if bone not in bones and bone in PARENTS.values()
    ]
