"""Rendered people who walk past each other, and whether each id stays on its person."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np

from avatar_retarget.avatar import load_avatar
from avatar_viz import moves
from avatar_viz.demo_scene import demo_rig
from avatar_viz.rendering.figure import Figure
from avatar_viz.rendering.offscreen import LayeredRenderer
from avatar_viz.rendering.stage import Stage
from avatar_viz.virtual_camera import WEBCAM, Optics
from avatar_world.companion.looks import companion_avatar
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.frame import Frame
from pose_core.landmarks import Landmarks
from pose_core.pose import Pose
from pose_core.rig import Rig
from pose_estimation.fusion import Fusion
from pose_estimation.settings import FusionSettings

RIG = demo_rig((640, 360))
KINDS = ("pass", "stand", "turn back", "three")
"""Two walk past each other; one walks past one who stands; two meet and go back; two pass, and a third."""
SECONDS = 3.0
APART = 40
"""Pixels between two people's hips, under which one picture does not say whom a pose is of."""

Path = Callable[[float], Pose]


@dataclass(frozen=True)
class Crossing:
    truth: list[list[Pose]]
    """Everybody, at each frame."""
    frames: list[list[Frame]]
    """Each of the `RIG`'s cameras' pictures."""


@dataclass(frozen=True)
class Verdict:
    exchanges: int
    """How often an id went over to another person, if only for a frame."""
    lasting: int
    """How many ids ended on another person than they began on."""
    ids: int
    coverage: float
    """The share of people and frames that had a pose."""
    error: float | None
    """The hips' mean distance from the truth in metres, where there is a rig."""


def film(kind: str, seed: int, alike: bool, rate: float = 30) -> Crossing:
    """Unless they are `alike`, every other person wears other clothes."""
    paths, times = _paths(kind, np.random.default_rng(seed)), np.arange(0, SECONDS, 1 / rate).tolist()
    truth = [[path(time / SECONDS) for path in paths] for time in times]
    avatars = [load_avatar() if alike or i % 2 == seed % 2 else companion_avatar() for i in range(len(paths))]
    clips = []
    for camera in RIG.cameras:
        stage, optics = Stage(avatars[0]), Optics(camera, WEBCAM)
        figures = [Figure(avatar, stage.cast) for avatar in avatars]
        offscreen = LayeredRenderer(stage, camera.size, ())
        offscreen.look_through(camera)
        clips.append(clip := list[Frame]())
        with closing(offscreen.canvas):
            for time, people in zip(times, truth, strict=True):
                for figure, pose in zip(figures, people, strict=True):
                    figure.set_pose(pose)
                clip.append(optics.frame(offscreen.render(), time))
    return Crossing(truth, clips)


def judge(crossing: Crossing, clips: Sequence[Iterable[Landmarks]], rig: Rig | None) -> Verdict:
    """Fuse the cameras' landmarks as they would come live. With no `rig`, they are the first camera's."""
    count, camera = len(crossing.truth[0]), RIG.cameras[0]
    fusion = Fusion(FusionSettings(people=count), rig)
    whom: dict[int, list[int]] = {}
    errors, poses = [], 0
    for truth, *views in zip(crossing.truth, *clips, strict=True):
        for pose in fusion(views).people:
            poses += 1
            own = whom.setdefault(pose.person, [])
            if guess := fusion.camera:
                pixels = _hips(truth, camera)
                if all(np.linalg.norm(a - b) > APART for a, b in combinations(pixels, 2)):
                    own.append(int(np.linalg.norm(pixels - _hips([pose], guess), axis=1).argmin()))
            else:
                distances = np.linalg.norm(_hips(truth) - _hips([pose]), axis=1)
                own.append(int(distances.argmin()))
                errors.append(distances.min())
    exchanges = sum(a != b for own in whom.values() for a, b in pairwise(own))
    lasting = sum(own[:1] != own[-1:] for own in whom.values())
    error = float(np.mean(errors)) if errors else None
    return Verdict(exchanges, lasting, len(whom), poses / (count * len(crossing.truth)), error)


def _hips(people: Sequence[Pose], camera: Camera | None = None) -> Floats:
    hips = np.array([pose.translations[0] for pose in people])
    return camera.project(hips) if camera else hips


def _paths(kind: str, random: np.random.Generator) -> list[Path]:
    """Each takes the share of the time that has passed. They cross the first camera's line of sight."""
    towards = RIG.cameras[0].position * (1, 1, 0) / np.hypot(*RIG.cameras[0].position[:2])
    across = np.arctan2(towards[1], towards[0]) + np.pi / 2
    gap = random.uniform(0.7, 1.0) * random.choice((-1, 1))

    def walker(lane: float, heading: float, share: Callable[[float], float]) -> Path:
        walk = moves.walk(load_avatar().rest, random.uniform(2.0, 2.6), heading + random.uniform(-0.25, 0.25))
        start, end = walk.marks["start"], walk.marks["end"]

        def pose_at(passed: float) -> Pose:
            pose = walk.pose_at(start + (end - start) * share(passed))
            translations = pose.translations.copy()
            translations[0] += (lane - 0.2) * towards
            return replace(pose, translations=translations)

        return pose_at

    onward: Callable[[float], float] = float
    shares = {
        "pass": (onward, onward),
        "stand": (onward, lambda _: 0.5),
        "turn back": (lambda passed: 0.45 * np.sin(np.pi * passed),) * 2,
        "three": (onward, onward, lambda passed: 0.3 + 0.1 * passed),
    }[kind]
    lanes = gap / 2, -gap / 2, -abs(gap) / 2 - 0.8
    return [walker(lanes[i], across + np.pi * i, share) for i, share in enumerate(shares)]
