"""Renders from one uncalibrated camera, with the true joints: floor work, and walks with a moving camera."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from avatar_retarget.avatar import Avatar
from avatar_viz import moves
from avatar_viz.display.video import recording
from avatar_viz.reenactment import Reenactment
from avatar_viz.rendering.offscreen import OffscreenRenderer
from avatar_viz.rendering.stage import Stage
from avatar_viz.virtual_camera import Flaws, Optics
from bench.harness import DATA, cached_folder
from bench.inputs.shoots import RATE, performer, write_truth
from bench.inputs.wardrobe import clutter
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera, look_at
from pose_core.pose import Pose

FLOOR_WORK = sorted((DATA / "motion-corpus" / "bvh").glob("*.bvh"))
CAMERA_MOVES = ("still", "hand-held", "panning", "following")
WALK = 5.0
"""Metres."""
LONGEST = 6.5
"""Seconds of a floor clip."""
LENS = Camera.ideal("video", (800, 600))


def floor_work(path: Path, seed: int) -> Path:
    """A folder with video.mp4 and truth.csv, filmed from any side, from 0.5 to 1.8 m up."""
    return cached_folder(f"floor-{path.stem}-{seed}", partial(_film_floor_work, path, seed))


def walk(move: str, seed: int) -> Path:
    """Likewise a walk, with one of `CAMERA_MOVES`. Even seeds are scripted, odd ones captured."""
    return cached_folder(f"walk-{move}-{seed}", partial(_film_walk, move, seed))


def _film_floor_work(path: Path, seed: int, folder: Path) -> None:
    seed = len(FLOOR_WORK) * seed + FLOOR_WORK.index(path)
    random = np.random.default_rng(seed)
    motion = Reenactment(avatar := performer(seed, random), path)
    seconds = min(motion.duration - 0.1, LONGEST)
    hips = np.array([motion.pose_at(time).position("hips") for time in np.linspace(0, seconds, 9)])
    target = np.append((hips.min(0) + hips.max(0))[:2] / 2, 0.3 + hips[:, 2].max() / 2)
    distance, bearing = 3.1 + 0.55 * np.ptp(hips[:, :2], axis=0).max(), random.uniform(-np.pi, np.pi)
    place = np.append(target[:2] + distance * _direction(bearing)[:2], random.uniform(0.5, 1.8))
    _film(folder, avatar, motion.pose_at, lambda _: look_at(place, target), seconds, random)


def _film_walk(move: str, seed: int, folder: Path) -> None:
    """A camera that stays in its place is 6 m from the middle of the path. One that follows is 3.5 m away."""
    random = np.random.default_rng([seed, CAMERA_MOVES.index(move)])
    avatar = performer(seed + CAMERA_MOVES.index(move), random)
    motion = (
        Reenactment(avatar, DATA / "bvh" / "cmu_12_01_walk.bvh")
        if seed % 2
        else moves.walk(avatar.rest, WALK)
    )
    times = np.arange(0, motion.duration - 0.1, 0.5)
    path = np.array([motion.pose_at(time).position("hips")[0] for time in times])
    bearing = random.choice([-1, 1]) * (
        random.uniform(1, 2) if move == "panning" else random.uniform(0.2, 1.2)
    )
    away, height = _direction(bearing), np.array([0, 0, random.uniform(1.1, 1.6)])
    rates, phases = random.uniform(1, 7, (3, 2, 3)), random.uniform(0, 2 * np.pi, (3, 2, 3))

    def world_from_camera(time: float) -> Floats:
        tremor, wander = np.sin(rates * time + phases).mean(0) * (move != "still")
        person = np.array([np.interp(time, times, path), 0, 0])
        place = person + 3.5 * away if move == "following" else 6 * away
        target = person * (move in ("panning", "following")) + (0, 0, 0.9)
        return look_at(place + height + 0.03 * tremor, target + 0.15 * wander)

    _film(folder, avatar, motion.pose_at, world_from_camera, motion.duration - 0.1, random)


def _direction(bearing: float) -> Floats:
    return np.array([np.cos(bearing), np.sin(bearing), 0])


def _film(
    folder: Path,
    avatar: Avatar,
    pose_at: Callable[[float], Pose],
    world_from_camera: Callable[[float], Floats],
    seconds: float,
    random: np.random.Generator,
) -> None:
    """In a room with four cluttered walls, 8 m from the origin."""
    times, stage = (np.arange(int(seconds * RATE)) / RATE).tolist(), Stage(avatar)
    for bearing in np.arange(4) * np.pi / 2:
        wall = clutter(replace(LENS, world_from_camera=look_at(_direction(bearing), (0, 0, 0))), random, 8.0)
        replace(wall, size=(16, 4)).node().reparent_to(stage.root)
    film, optics = OffscreenRenderer(stage, LENS.size), Optics(LENS, Flaws(blur=0.7, noise=3.0))
    write_truth(folder / "truth.csv", times, list(map(pose_at, times)))
    with closing(film.canvas), recording(folder / "video.mp4", LENS.size, RATE) as video:
        for time in times:
            film.look_through(replace(LENS, world_from_camera=world_from_camera(time)))
            stage.show([pose_at(time)])
            video.write(optics.frame(film.render(), time).picture.rgb(), time)
