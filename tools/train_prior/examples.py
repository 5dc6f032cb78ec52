"""Training examples: motions on varied bodies, seen through random cameras by a network that errs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Flags, Floats, Ints
from pose_core.geometry.vectors import unit
from pose_estimation.prior.body_points import POINTS, SEGMENTS, points
from pose_estimation.prior.features import LAGS, Windows, features
from train_prior.corpus import RATE, Clip
from train_prior.keypoint_errors import detected, estimated_directions

_HIPS, _SHOULDERS = points("hip"), points("shoulder")
_UP = np.array([0, 0, 1], np.float32)


@dataclass(frozen=True, eq=False)
class Motions:
    """Clips end to end. Each array has a row for each frame."""

    positions: Floats
    first: Ints
    """The first frame of the same clip."""
    last: Ints
    contacts: Flags
    chances: Floats
    """Cumulative, of being drawn."""

    @classmethod
    def of(cls, clips: Sequence[Clip], weights: Floats) -> "Motions":
        counts = [len(clip.positions) for clip in clips]
        ends = np.cumsum(counts)
        return cls(
            np.concatenate([clip.positions for clip in clips], dtype=np.float32),
            (ends - counts).repeat(counts),
            (ends - 1).repeat(counts),
            np.concatenate([np.hstack(clip.contacts) for clip in clips]),
            np.cumsum(weights) / weights.sum(),
        )


def examples(motions: Motions, count: int, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Inputs, and targets: segments' directions, up, the hips' velocity, contacts, and whether upright."""

    def chance(share: Floats | float) -> Flags:
        return random.random(count) < share

    frames = np.searchsorted(motions.chances[:-1], random.random(count))
    tempo = np.where(
        chance(0.1), np.exp(random.uniform(-2.2, 0, count)), np.exp(random.normal(0, 0.15, count))
    )
    bodies, present, velocity = _windows(motions, frames, tempo, random)
    contacts = motions.contacts[frames]
    mirrored = chance(0.5)
    bodies[mirrored] = bodies[mirrored][:, :, [0, *(np.arange(len(POINTS) - 1) ^ 1) + 1]] * (1, -1, 1)
    contacts[mirrored] = contacts[mirrored][:, np.arange(contacts.shape[1]) ^ 1]
    velocity[mirrored, 1] *= -1
    bodies = _reshaped(bodies, random)

    trunks = unit(bodies[:, 0, _SHOULDERS].mean(1) - bodies[:, 0, _HIPS].mean(1))
    travels = np.hypot(*velocity[:, :2].T) > 0.4 * tempo
    gestures = bodies[:, 0, points("wrist"), 2].max(1) > bodies[:, 0, _SHOULDERS, 2].mean(1) - 0.15
    close = chance(0.15 + 0.15 * gestures) & (trunks[:, 2] > 0.7) & ~travels
    places, axes = _cameras(bodies[:, 0], close, random)
    translating = chance(0.06 + 0.3 * travels)  # a camera that moves mostly follows somebody
    paths = _camera_paths(bodies, translating, close, random)
    local = (
        (bodies - (places[:, None] + paths)[:, :, None]).reshape(count, -1, 3) @ axes.swapaxes(1, 2)
    ).reshape(bodies.shape)
    directions = unit(local[:, 0, SEGMENTS[:, 1]] - local[:, 0, SEGMENTS[:, 0]])
    rays, confidence = detected(local, close, random)

    turned = chance(0.1)  # footage on its side or upside down, which only the last output must tell
    roll = (
        random.normal(0, np.where(chance(0.15), 0.2, 0.05))
        + turned * random.integers(1, 4, count) * np.pi / 2
    )
    down = np.column_stack([np.sin(roll), np.cos(roll), 0 * roll]).astype(np.float32)
    estimate = estimated_directions(directions, random)
    inputs, virtual = features(Windows(rays, confidence * present[..., None], estimate, down, translating))
    vectors = np.concatenate(
        [directions, (axes @ _UP)[:, None], (axes @ velocity[..., None]).swapaxes(1, 2)], 1
    )
    targets = np.hstack([(vectors @ virtual.swapaxes(1, 2)).reshape(count, -1), contacts, ~turned[:, None]])
    usable = (confidence[:, 0] > 0).sum(1) >= 3
    return inputs[usable].astype(np.float16), targets[usable].astype(np.float16)


def _windows(
    motions: Motions, frames: Ints, tempo: Floats, random: np.random.Generator
) -> tuple[Floats, Flags, Floats]:
    """Positions (n, lags, points, 3), which lags there are, and the hips' velocity in the footage's time."""
    count, first, last = len(frames), motions.first[frames, None], motions.last[frames, None]
    times = frames[:, None] + LAGS * RATE * tempo[:, None]
    past, future = np.where(random.random((2, count, 1)) < 0.12, random.random((2, count, 1)) ** 2, 1)
    future *= random.random((count, 1)) < 0.45
    present = (times >= first) & (times <= last) & (-past <= LAGS) & (future >= LAGS)
    times = times.clip(first, last)
    before = times.astype(int)
    share = (times - before).astype(np.float32)[..., None, None]
    bodies = motions.positions[before] * (1 - share) + motions.positions[np.minimum(before + 1, last)] * share
    around = (frames[:, None] + (-1, 1)).clip(first, last)
    step = np.diff(motions.positions[around[..., None], _HIPS].mean(2), axis=1)[:, 0]
    return bodies, present, step * RATE * tempo[:, None] / np.diff(around, axis=1)


def _reshaped(bodies: Floats, random: np.random.Generator) -> Floats:
    """With other proportions. Adults' segments vary by about 5%, and models disagree on the trunk."""
    count = len(bodies)
    rows = np.tile(
        np.eye(len(POINTS), dtype=np.float32), (count, 1, 1)
    )  # each point, as a mix of the old ones

    def stretch(start: Ints, end: Ints, carried: Ints, factors: Floats) -> None:
        rows[:, carried] += factors[:, None, None] * (rows[:, end].mean(1) - rows[:, start].mean(1))[:, None]

    arm, leg = ("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle", "heel", "foot_index")
    head = points("nose", "ear")
    stretch(_HIPS, _SHOULDERS, points("nose", "ear", *arm), random.normal(0.02, 0.07, count))
    stretch(_SHOULDERS, points("ear"), head, random.normal(0, 0.15, count))
    for chain, width in ((arm, 0.12), (leg, 0.14)):
        for joint in range(3):
            factors = random.normal(0, 0.05 if joint else width, count)
            for side in ("left", "right"):
                own = [f"{side}_{name}" for name in chain]
                start = points(own[joint - 1] if joint else chain[0])
                stretch(start, points(own[joint]), points(*own[joint:]), factors)
    return rows[:, None] @ bodies


def _cameras(bodies: Floats, close: Flags, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Places (n, 3) and axes (n, 3, 3). Those that are `close` film head and shoulders, as at a desk."""
    count, shoulders = len(bodies), bodies[:, _SHOULDERS]
    left = shoulders[:, 0] - shoulders[:, 1]
    frontal = random.random(count) < np.where(close, 0.8, 0.3)
    bearing = np.arctan2(-left[:, 0], left[:, 1])
    bearing += np.where(frontal, random.normal(0, 0.5, count), random.uniform(-np.pi, np.pi, count))
    target = np.where(close[:, None], shoulders.mean(1), bodies.mean(1))
    target[:, 2] += close * random.uniform(-0.1, 0.2, count)
    far = np.where(random.random(count) < 0.1, 15, 6)
    distance = np.exp(random.uniform(np.log(np.where(close, 0.5, 1.8)), np.log(np.where(close, 1.6, far))))
    height = np.where(
        random.random(count) < 0.1, random.uniform(1.5, 4, count), random.triangular(0.1, 1.2, 2.1, count)
    )
    height = np.where(close, target[:, 2] + random.normal(-0.05, 0.25, count) * distance, height)
    places = np.column_stack(
        [target[:, :2] + distance[:, None] * np.column_stack([np.cos(bearing), np.sin(bearing)]), height]
    )
    away = unit(target - places)
    right = unit(np.cross(away, _UP))
    return places.astype(np.float32), np.stack([right, np.cross(away, right), away], 1).astype(np.float32)


def _camera_paths(bodies: Floats, translating: Flags, close: Flags, random: np.random.Generator) -> Floats:
    """(n, lags, 3) from the present place: a share of the person's travel, its own course, and a sway."""
    count, hips = len(bodies), bodies[:, :, _HIPS].mean(2)
    followed = (hips - hips[:, :1]) * (1, 1, 0.3) * random.uniform(0, 1.3, (count, 1, 1))
    own = LAGS[:, None] * random.normal(0, (0.3, 0.3, 0.05), (count, 1, 3))
    sway = np.sin(LAGS[:, None] * random.uniform(1, 9, (count, 1, 3))) * random.normal(0, 0.02, (count, 1, 3))
    hand_held = translating | (random.random(count) < 0.15)
    return (
        (followed + own) * (translating & ~close)[:, None, None] + sway * hand_held[:, None, None]
    ).astype(np.float32)
