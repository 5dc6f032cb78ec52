"""Long performances from the motion corpus, as the noisy landmarks of cameras that stand anywhere."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from bench.harness import DATA
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera, look_at
from pose_core.landmarks import JOINTS, Landmarks, Sighting
from pose_estimation.detection.keypoint_model import mirror_order

RATE = 30
MISS, JITTER = 0.02, 0.006
"""Metres by which MediaPipe misses a joint for a while, and from image to image, on renders."""
_BLEND = 15  # frames over which one clip turns into the next
_STAND_INS = {"pinky": "hand", "index": "hand", "thumb": "hand", "heel": "ankle", "foot_index": "toe"}


@cache
def _corpus() -> list[Floats]:
    """Clips (frames, 33, 3). The corpus's nearest point stands in for each that it lacks."""
    data = np.load(DATA / "motion-corpus" / "motion.npz")
    names, rows = list(data["names"]), []
    for joint in JOINTS:
        side, _, part = joint.partition("_")
        name = f"{side}_{_STAND_INS.get(part, part)}"
        rows.append(names.index(name if name in names else "head"))
    clips = np.split(data["positions"][:, rows], data["starts"][1:])
    return [
        clip for clip in clips if len(clip) > 3 * RATE and np.ptp(clip[..., :2], axis=(0, 1)).max() < 3500
    ]


def performance(seed: int, seconds: float, place: Sequence[float] = (0, 0, 0)) -> Floats:
    """(frames, 33, 3) metres at `RATE`: random clips, blended one into the next."""
    random, frames = np.random.default_rng(seed), np.zeros((0, len(JOINTS), 3))
    while len(frames) < seconds * RATE:
        clip = _corpus()[random.integers(len(_corpus()))] / 1000
        clip -= clip.mean((0, 1)) * (1, 1, 0)
        if len(frames):
            share = (1 - np.cos(np.linspace(0, np.pi, _BLEND)))[:, None, None] / 2
            clip[:_BLEND] = clip[:_BLEND] * share + frames[-_BLEND:] * (1 - share)
        frames = np.concatenate([frames[:-_BLEND], clip])
    return frames[: round(seconds * RATE)] + place


def squats(seconds: float, wave_at: float | None = None, period: float = 1.5) -> Floats:
    """(frames, 33, 3): one squat, repeated exactly, and perhaps one wave of an arm at that second."""
    upright = next(clip[0] for clip in _corpus() if clip[0, 0, 2] > 1450) / 1000
    times = np.arange(round(seconds * RATE)) / RATE
    depth = (1 - np.cos(2 * np.pi * times / period))[:, None] / 2
    frames = np.tile(upright - upright.mean(0) * (1, 1, 0), (len(times), 1, 1))
    frames[:, : JOINTS.index("left_knee"), 2] -= 0.35 * depth
    frames[:, [JOINTS.index("left_knee"), JOINTS.index("right_knee")], 0] += 0.25 * depth
    if wave_at is not None:
        arm = [JOINTS.index("left_elbow"), JOINTS.index("left_wrist")]
        frames[:, arm, 2] += np.exp(-(((times - wave_at) / 0.35) ** 2))[:, None] * (0.4, 0.9)
    return frames


def random_camera(name: str, random: np.random.Generator) -> Camera:
    """Portrait or landscape, on any side, with a lens that distorts."""
    size = (1280, 720) if random.random() < 0.5 else (720, 1280)
    bearing, reach = random.uniform(-np.pi, np.pi), random.uniform(3.5, 5)
    place = look_at((reach * np.cos(bearing), reach * np.sin(bearing), random.uniform(0.6, 2)), (0, 0, 0.9))
    lens = Camera.ideal(name, size, np.radians(random.uniform(65, 85)))
    return replace(lens, world_from_camera=place, distortions=np.eye(5)[0] * random.uniform(-0.15, 0.05))


def filmed(
    camera: Camera,
    people: Sequence[Floats],
    start: float,
    seconds: float,
    rate: float = RATE,
    drift: float = 0.0,
    exchanges: float = 0.03,
) -> list[Landmarks]:
    """A video that begins `start` seconds into the people's performances.

    Left and right are exchanged in about the share `exchanges` of its frames, in runs.
    """
    random = np.random.default_rng([round(start * 1000), *camera.name.encode()])
    stamps = np.arange(round(seconds * rate)) / rate

    def wander(duration: float, *shape: int) -> Floats:
        noise = gaussian_filter1d(random.normal(size=(len(stamps), *shape)), duration * rate, axis=0)
        return noise / noise.std()

    tracks = []
    for track, frames in enumerate(people):
        points = CubicSpline(np.arange(len(frames)) / RATE, frames)(start + stamps * (1 + drift))
        doubt = (wander(0.5, len(JOINTS)) - 1).clip(0, 0.9)
        misses = MISS * (0.8 * random.normal(size=points.shape[1:]) + 0.6 * wander(0.2, len(JOINTS), 3))
        points += (misses + random.normal(0, JITTER, points.shape)) * (1 + 2.5 * doubt[..., None])
        pixels = camera.project(points.reshape(-1, 3)).reshape(len(stamps), -1, 2)
        confidence = (1 - doubt) * ((pixels > 0) & (pixels < camera.size)).all(2)
        metric = (points - points[:, 23:25].mean(1, keepdims=True)) @ camera.rotation
        runs = wander(0.1)
        wrong = runs > np.quantile(runs, 1 - exchanges)
        for table in (pixels, confidence, metric):
            table[wrong] = table[wrong][:, mirror_order(JOINTS)]
        tracks.append([Sighting(track, *row) for row in zip(pixels, confidence, metric, strict=True)])
    return [
        Landmarks(camera.name, stamp, camera.size, tuple(seen))
        for stamp, *seen in zip(stamps.tolist(), *tracks, strict=True)
    ]
