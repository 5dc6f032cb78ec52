"""Keeps a whole recording in one world, although the fit's own world may change on the way."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.geometry import quaternions
from pose_core.geometry.easing import smoothstep
from pose_core.geometry.vectors import rigid
from pose_core.pose import PROVISIONAL_WORLD, Pose, Poses, TrackedHand
from pose_core.rig import Rig

BLEND_TIME = 0.5
"""Seconds in which a new fit takes over from the old one. Two fits differ by about 0.1 m at a joint, so this
adds a few millimetres to a frame at 30 Hz."""
GUESSED_WEIGHT = 0.05
"""The weight of a joint that either fit has only guessed. It must only decide when no joint is seen."""

_TRUNK = ("leftUpperArm", "rightUpperArm", "leftUpperLeg", "rightUpperLeg")
_IDENTITY = np.eye(4)


class WorldAnchor:
    """Moves poses from the fit's world into the recording's, which is the first world that held a person.

    When `Poses.world` changes, the transform is found again by aligning the person's trunk with the place
    where it last was. It turns only about Z, so the floor stays level.
    """

    def __init__(self) -> None:
        self.recording_from_fit = _IDENTITY
        """(4, 4)."""
        self.has_floor = True
        """Whether z = 0 is the floor of the fit's world. If it is not, heights are aligned too."""
        self.is_catching_up = False
        """Set it when a new fit starts a little in the past. It is aligned once it reaches the present."""
        self._fit_world = 0
        self._last: Poses | None = None
        """The last result that held a person."""
        self._camera_is_aligned = self._blend_is_wanted = False
        self._blend_start = -math.inf
        self._offsets: dict[int, tuple[Floats, Floats]] = {}
        """By person: the translations (n, 3) and rotation vectors (n, 3) from the new fit to the old one."""
        self._blend_epochs = itertools.count(-1, -1)
        """A blend is no motion of the person, so each of its poses gets an epoch that no fit has."""
        self._rigs: dict[Rig, Rig] = {}

    def __call__(self, poses: Poses) -> Poses:
        """Take the poses of each moment, in order."""
        if not poses.people:
            return poses
        last = self._last or poses
        if self.is_catching_up and 0 < last.stamp - poses.stamp < 2 * BLEND_TIME:
            return replace(last, stamp=poses.stamp)
        self.is_catching_up = False
        follows_on = 0 <= poses.stamp - last.stamp < BLEND_TIME
        if self._last and poses.world != self._fit_world and (follows_on or not self._camera_is_aligned):
            self._align_people(_pairs(last, poses))
        people = poses.people
        if self.recording_from_fit is not _IDENTITY:
            people = tuple(_moved(pose, self.recording_from_fit) for pose in people)
        if self._last and self._blend_is_wanted and follows_on:
            pairs = _pairs(last, replace(poses, people=people))
            self._blend_start = poses.stamp
            self._offsets = {new.person: _offset(old, new) for old, new in pairs}
        if 0 <= (progress := (poses.stamp - self._blend_start) / BLEND_TIME) < 1:
            people = tuple(self._blended(pose, 1 - smoothstep(progress)) for pose in people)
        else:
            self._blend_start = -math.inf
        hands = poses.hands
        if people is not poses.people:
            changes = {old.person: (old, new) for old, new in zip(poses.people, people, strict=True)}
            hands = tuple(_carried(hand, *changes[hand.person]) for hand in hands)
        self._fit_world, self._camera_is_aligned, self._blend_is_wanted = poses.world, False, False
        self._last = replace(poses, people=people, hands=hands, world=last.world)
        return self._last

    def blend(self) -> None:
        """Inertialisation: the next pose begins as the last one ended, and the difference fades away."""
        self._blend_is_wanted = True

    def align_camera(self, in_recording: Camera, in_fit: Camera) -> None:
        """Find the transform from a camera that is in both worlds. It holds if nobody is in view just now."""
        targets, sources = (
            np.array([camera.position, camera.position + camera.rotation[:, 0]])
            for camera in (in_recording, in_fit)
        )
        self._align(targets, sources, np.ones(2))
        self._camera_is_aligned = True

    def rig_in_recording(self, rig: Rig) -> Rig:
        """The rig, moved as the poses are. The result is the same object until the transform changes."""
        if (transform := self.recording_from_fit) is _IDENTITY:
            return rig
        if rig not in self._rigs:
            cameras = (replace(c, world_from_camera=transform @ c.world_from_camera) for c in rig.cameras)
            tags = {tag: _transformed(corners, transform) for tag, corners in rig.tags.items()}
            self._rigs[rig] = replace(rig, cameras=tuple(cameras), tags=tags)
        return self._rigs[rig]

    def _align_people(self, pairs: list[tuple[Pose, Pose]]) -> None:
        joints = [(old, new, bone) for old, new in pairs for bone in _TRUNK]
        seen = [all(pose.seen[pose.bones.index(bone)] for pose in (old, new)) for old, new, bone in joints]
        targets = np.array([old.position(bone) for old, _, bone in joints])
        sources = np.array([new.position(bone) for _, new, bone in joints])
        self._align(targets, sources, np.where(seen, 1, GUESSED_WEIGHT))

    def _align(self, targets: Floats, sources: Floats, weights: Floats) -> None:
        """Weighted Procrustes alignment of points (n, 3), with a rotation about Z only."""
        target, source = (np.average(points, axis=0, weights=weights) for points in (targets, sources))
        moments = (targets - target).T * weights @ (sources - source)
        heading = math.atan2(moments[1, 0] - moments[0, 1], moments[0, 0] + moments[1, 1])
        rotation = quaternions.to_matrix(quaternions.about_z(heading))
        translation = (target - rotation @ source) * (1, 1, not self.has_floor)
        self.recording_from_fit, self._rigs = rigid(rotation, translation), {}

    def _blended(self, pose: Pose, weight: float) -> Pose:
        if pose.person not in self._offsets:
            return pose
        count = min(len(self._offsets[pose.person][0]), len(pose.bones))
        shifts, turns = (weight * offset[:count] for offset in self._offsets[pose.person])
        translations, rotations = pose.translations.copy(), pose.rotations.copy()
        translations[:count] += shifts
        rotations[:count] = quaternions.multiply(quaternions.from_vector(turns), rotations[:count])
        return replace(pose, translations=translations, rotations=rotations, epoch=next(self._blend_epochs))


def in_calibrated_world(take: Iterable[Poses]) -> Iterator[Poses]:
    """A take that nodes recorded, with the poses from before the calibration moved into the rig's world."""
    held: list[Poses] = []
    for poses in take:
        if poses.world == PROVISIONAL_WORLD or (held and not poses.people):
            held.append(poses)
            continue
        if held:  # The anchor runs backwards in time, from the first calibrated pose.
            anchor = WorldAnchor()
            anchor.has_floor = False  # The rig may have none.
            anchor(replace(poses, stamp=-poses.stamp))
            anchor.blend()
            moved = [anchor(replace(each, stamp=-each.stamp)) for each in reversed(held)]
            yield from (replace(each, stamp=-each.stamp) for each in reversed(moved))
            held = []
        yield poses
    yield from held


def transformed_poses(poses: Poses, transform: Floats) -> Poses:
    """Everybody, with their hands, moved by a (4, 4) transform."""
    hands = tuple(replace(hand, keypoints=_transformed(hand.keypoints, transform)) for hand in poses.hands)
    return replace(poses, people=tuple(_moved(pose, transform) for pose in poses.people), hands=hands)


def _pairs(before: Poses, after: Poses) -> list[tuple[Pose, Pose]]:
    """The same people at two moments. If no id has lasted, the first person of each is taken."""
    pairs = [(old, new) for old in before.people for new in after.people if old.person == new.person]
    return pairs or [(before.people[0], after.people[0])]


def _offset(old: Pose, new: Pose) -> tuple[Floats, Floats]:
    both = slice(min(len(old.bones), len(new.bones)))  # Fingers, if there are any, follow the body's bones.
    turns = quaternions.multiply(old.rotations[both], quaternions.inverse(new.rotations[both]))
    return old.translations[both] - new.translations[both], quaternions.to_vector(turns)


def _moved(pose: Pose, transform: Floats) -> Pose:
    translations, rotations = pose.translations.copy(), pose.rotations.copy()
    translations[0] = _transformed(translations[0], transform)
    rotations[0] = quaternions.multiply(quaternions.from_matrix(transform[:3, :3]), rotations[0])
    return replace(pose, translations=translations, rotations=rotations)


def _carried(hand: TrackedHand, old: Pose, new: Pose) -> TrackedHand:
    """The hand, moved as its wrist was."""
    wrist = old.bones.index(f"{hand.side}Hand")
    transform = new.world_from_bone[wrist] @ np.linalg.inv(old.world_from_bone[wrist])
    return replace(hand, keypoints=_transformed(hand.keypoints, transform))


def _transformed(points: Floats, transform: Floats) -> Floats:
    return points @ transform[:3, :3].T + transform[:3, 3]
