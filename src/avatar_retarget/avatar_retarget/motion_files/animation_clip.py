"""An animation clip: one person's whole motion as arrays, so that files need no loop over frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.face import SHAPES
from pose_core.geometry import quaternions
from pose_core.humanoid import PARENTS, parent_indices
from pose_core.pose import Pose, Poses

_SAME_TIME = 1e-5


@dataclass(frozen=True, eq=False)
class AnimationClip:
    """The fields of a `Pose`, for each frame."""

    bones: tuple[str, ...]
    times: Floats
    """(frames,) seconds, rising."""
    translations: Floats
    """(frames, n, 3)."""
    rotations: Floats
    """(frames, n, 4)."""
    planted: Flags
    """(frames, n)."""

    @classmethod
    def of(cls, times: Floats, poses: Sequence[Pose]) -> "AnimationClip":
        """Bones that only some of the poses have, such as fingers, stay as they last were in the others."""
        kinds = dict.fromkeys(pose.bones for pose in poses)
        bones = tuple(dict.fromkeys(bone for kind in kinds for bone in kind))
        if any(parent > child for child, parent in enumerate(parent_indices(bones))):
            bones = tuple(bone for bone in PARENTS if bone in bones)
        shape = len(poses), len(bones)
        translations, rotations = np.zeros((*shape, 3)), np.zeros((*shape, 4))
        planted, known = np.zeros(shape, bool), np.zeros(shape, bool)
        for kind in kinds:
            rows = [row for row, pose in enumerate(poses) if pose.bones == kind]
            cells = np.ix_(rows, [bones.index(bone) for bone in kind])
            translations[cells] = [poses[row].translations for row in rows]
            rotations[cells] = [poses[row].rotations for row in rows]
            planted[cells], known[cells] = [poses[row].planted for row in rows], True
        if not known.all():
            latest = np.maximum.accumulate(np.where(known, np.arange(len(poses))[:, None], known.argmax(0)))
            translations, rotations = (a[latest, np.arange(len(bones))] for a in (translations, rotations))
        return cls(bones, times, translations, rotations, planted)

    def at(self, times: Floats, gap: float) -> "AnimationClip":
        """Resamples by linear and spherical interpolation. It holds still at the ends and in longer gaps."""
        before = (np.searchsorted(self.times, times + _SAME_TIME, "right") - 1).clip(0)
        after = (before + 1).clip(max=len(self.times) - 1)
        since, step = times - self.times[before], self.times[after] - self.times[before]
        translations, rotations = self.translations[before], self.rotations[before]
        moving = np.flatnonzero((since > _SAME_TIME) & (step > 0) & (step <= gap))
        share = (since[moving] / step[moving])[:, None, None]
        translations[moving] += share * (self.translations[after[moving]] - translations[moving])
        rotations[moving] = quaternions.slerp(rotations[moving], self.rotations[after[moving]], share)
        return AnimationClip(self.bones, times, translations, rotations, self.planted[before])

    def held_in_gaps(self, gap: float) -> "AnimationClip":
        """With one more frame late in each longer gap, so that a player does not glide across it."""
        ends = self.times[1:][np.diff(self.times) > gap]
        return self.at(np.sort(np.r_[self.times, ends - gap / 10]), gap)

    @cached_property
    def _world(self) -> tuple[Floats, Floats]:
        """Each bone's position and rotation in the world."""
        return forward_kinematics(parent_indices(self.bones), self.translations, self.rotations)

    def relative(self, bone: str, other: str | None) -> tuple[Floats, Floats]:
        """A bone's positions (frames, 3) and rotations (frames, 4) in another's frame, or in the world."""
        own = self.bones.index(bone)
        parent = parent_indices(self.bones)[own]
        if other == (self.bones[parent] if own else None):
            return self.translations[:, own], self.rotations[:, own]
        positions, rotations = self._world
        if other is None:
            return positions[:, own], rotations[:, own]
        base = self.bones.index(other)
        pair = relative_to_parents((-1, 0), positions[:, [base, own]], rotations[:, [base, own]])
        return pair[0][:, 1], pair[1][:, 1]

    def poses(self) -> Iterator[Poses]:
        seen = np.ones(len(self.bones), bool)
        frames = zip(self.times.tolist(), self.translations, self.rotations, self.planted, strict=True)
        for time, translations, rotations, planted in frames:
            yield Poses(time, (Pose(0, self.bones, translations, rotations, seen, planted),))


def face_shapes(poses: Sequence[Pose]) -> Floats | None:
    """(frames, 52), at rest where a pose has no face. None if none has one."""
    rest = np.zeros(len(SHAPES))
    has_face = any(pose.face for pose in poses)
    return np.array([pose.face.shapes if pose.face else rest for pose in poses]) if has_face else None


def forward_kinematics(
    parents: Sequence[int], translations: Floats, rotations: Floats
) -> tuple[Floats, Floats]:
    """Turns translations (frames, n, 3) and rotations (frames, n, 4) from the parent into the world's."""
    positions, rotations = translations.copy("K"), rotations.copy("K")
    for child, parent in enumerate(parents):
        if parent >= 0:
            turned = quaternions.rotate(rotations[:, parent], translations[:, child])
            positions[:, child] = positions[:, parent] + turned
            rotations[:, child] = quaternions.multiply(rotations[:, parent], rotations[:, child])
    return positions, rotations


def relative_to_parents(
    parents: Sequence[int], positions: Floats, rotations: Floats
) -> tuple[Floats, Floats]:
    """The inverse of `forward_kinematics`."""
    translations, relative = positions.copy(), rotations.copy()
    for child, parent in enumerate(parents):
        if parent >= 0:
            back = quaternions.inverse(rotations[:, parent])
            translations[:, child] = quaternions.rotate(back, positions[:, child] - positions[:, parent])
            relative[:, child] = quaternions.multiply(back, rotations[:, child])
    return translations, relative
