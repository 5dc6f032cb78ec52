"""Image trajectories: the limb joints of each person in one video, with their velocities, at even times."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.cameras.camera import Camera
from pose_core.landmarks import JOINTS, Landmarks

RATE = 30
"""Samples a second. After the smoothing, little of the motion is faster than a fifth of this."""
SMOOTHING = 0.06
"""Seconds: the deviation of the Gaussian filter. It keeps a running step, and removes jitter."""
MAX_GAP = 0.26
"""Seconds between two sightings that are still joined. It lets a camera run at 4 Hz."""
HANDLING = 3.0
"""Seconds at each end of a video in which a hand may be on the camera, or its owner close before it."""
MAX_LANES = 3
"""So many people of a video are compared, those who move most. The work grows with its square."""
NEAR = 1.5
"""Body sizes from which a person counts for less. Spreading the limbs alone gives less."""
JUMP = 0.1
"""Body sizes from the smooth path at which a landmark counts half. It is about 4 cm, or twice the noise."""
EXCHANGE_COST = 0.6
"""Body sizes a second for overruling the network's left and right. So an exchange of a second is undone."""
NOISE_SPEEDS = {1 / RATE: 0.5, 0.3: 0.2}
"""Body sizes a second, smoothed over so many seconds, that the landmarks of a still person stay under."""

_PARTS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
_ROWS = [JOINTS.index(f"{side}_{part}") for part in _PARTS for side in ("left", "right")]
_ARMS, _LEGS = slice(0, 6), slice(6, 12)
OTHER_SIDE = np.arange(len(_ROWS)) ^ 1


@dataclass(frozen=True, eq=False)
class Trajectories:
    """A lane holds one person at a time. Lengths are in the typical size of a body in this video."""

    start: float
    """The stamp of the first sample."""
    samples: Floats
    """(lanes, times, joints, 5): x and y, their rates of change, and a weight that is 0 where unseen."""
    camera: Camera | None = None
    """If the camera is known: the pinhole camera whose pixels x and y are."""

    @classmethod
    def of(
        cls, clip: Sequence[Landmarks], camera: Camera | None = None, mirrored: bool = False
    ) -> "Trajectories":
        """A known `camera`'s distortion is taken out. It describes a `mirrored` video flipped back."""
        rows, tracks = np.array(_ROWS)[OTHER_SIDE if mirrored else slice(None)], defaultdict(list)
        for view in clip:
            for person in view.people:
                tracks[person.track].append((view.stamp, person.pixels[rows], person.confidence[rows]))
        lasting = [
            _table(track, camera, mirrored)
            for track in tracks.values()
            if track[-1][0] - track[0][0] > 6 * SMOOTHING
        ]
        if not lasting:
            return cls(0.0, np.zeros((1, 2, len(_ROWS), 5)))
        points = np.concatenate([table[..., :2] for _, table in lasting])
        centre, size = np.median(points, (0, 1)), float(np.median(_sizes(points)))
        if camera:
            matrix = np.array([[1, 0, -centre[0]], [0, 1, -centre[1]], [0, 0, size]]) / size
            camera = replace(camera, matrix=matrix, distortions=np.zeros(5))
        times = np.arange(clip[0].stamp, clip[-1].stamp + 1.5 / RATE, 1 / RATE)
        pieces = [_resampled(stamps, table, times, centre, size) for stamps, table in lasting]
        lanes = np.zeros((MAX_LANES, len(times), len(_ROWS), 5))
        for span, samples in sorted(pieces, key=lambda piece: -_moving(piece[1]).sum()):
            for lane in lanes:
                free = lane[span, :, 4].sum(1) == 0
                lane[span][free] = samples[free]
                samples = samples * ~free[:, None, None]
        return cls(clip[0].stamp, lanes[: max(lanes.any((1, 2, 3)).sum(), 1)], camera)

    @property
    def times(self) -> Floats:
        return self.start + np.arange(self.samples.shape[1]) / RATE

    @cached_property
    def moving(self) -> Flags:
        """(times,) whether somebody moves faster than the noise."""
        return _moving(self.samples).sum(0) > 0

    def is_inner(self, stamps: Floats) -> Flags:
        return (stamps > self.start + HANDLING) & (stamps < self.times[-1] - HANDLING)

    def between(self, start: float, end: float) -> "Trajectories":
        """The samples between two stamps, and at least two."""
        first = int(np.clip((start - self.start) * RATE, 0, self.samples.shape[1] - 2))
        last = max(int((end - self.start) * RATE), first + 2)
        return Trajectories(self.start + first / RATE, self.samples[:, first:last], self.camera)

    def at(self, stamps: Floats) -> Floats:
        """(lanes, stamps, joints, 5) by linear interpolation. The weight is 0 outside the video."""
        index = (stamps - self.start) * RATE
        before = np.floor(index).astype(int).clip(0, self.samples.shape[1] - 2)
        share = (index - before)[:, None, None]
        first, second = self.samples[:, before], self.samples[:, before + 1]
        samples = first + share.clip(0, 1) * (second - first)
        samples[..., 4] *= (first[..., 4] * second[..., 4] > 0) & (np.abs(share[..., 0] - 0.5) <= 0.5)
        return samples


def smooth(values: Floats, seconds: float, axis: int = 0) -> Floats:
    """Gaussian filter along the `axis` of time, with zeros beyond the ends."""
    reach = round(3 * seconds * RATE)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / RATE / seconds) ** 2)
    kernel /= kernel.sum()
    return np.apply_along_axis(lambda row: np.convolve(row, kernel)[reach:-reach], axis, values)


def _sizes(pixels: Floats) -> Floats:
    """(frames,) the joints' root mean square distance from their middle. It is 0.45 m on a standing adult."""
    return np.sqrt(pixels.var(1).sum(1)) + 1e-6


def _moving(samples: Floats) -> Flags:
    """Whether at least two joints of samples (..., times, joints, 5) are clearly seen and moving."""
    clear = samples[..., 4] > 0.3
    velocities = samples[..., 2:4] * clear[..., None]
    fast = [np.linalg.norm(smooth(velocities, over, -3), axis=-1) > bar for over, bar in NOISE_SPEEDS.items()]
    return (np.any(fast, 0) & clear).sum(-1) >= 2


def _table(
    track: Sequence[tuple[float, Floats, Floats]], camera: Camera | None, mirrored: bool
) -> tuple[Floats, Floats]:
    """A track's stamps (n,), and its points with their confidence (n, joints, 3)."""
    stamps, pixels, confidence = (np.array(column, float) for column in zip(*track, strict=True))
    confidence *= np.isfinite(pixels).all(2)
    points = np.nan_to_num(pixels)
    if camera:
        if mirrored:
            points[..., 0] = camera.size[0] - 1 - points[..., 0]
        inside = points.clip(0, camera.size)
        points = camera.undistort(inside).reshape(points.shape) + (points - inside) / camera.matrix[0, 0]
    return stamps, np.dstack([points, np.nan_to_num(confidence)])


def _resampled(
    stamps: Floats, table: Floats, times: Floats, centre: Floats, size: float
) -> tuple[slice, Floats]:
    """The `times` that a track covers, and its samples there, by local linear regression."""
    table[..., :2] = (table[..., :2] - centre) / size
    sizes = _sizes(table[..., :2])
    for part in (_ARMS, _LEGS):
        exchanged = _exchanges(table[:, part, :2], sizes, stamps)
        table[exchanged, part] = table[exchanged][:, OTHER_SIDE][:, part]

    span = slice(*np.searchsorted(times, (stamps[0], stamps[-1])))
    # Four values for each sample, so that every frame of a fast camera counts.
    steps = np.arange(-round(12 * SMOOTHING * RATE), round(12 * SMOOTHING * RATE) + 1)
    fine = times[span.start] + np.arange(steps[0], 4 * len(times[span]) + steps[-1]) / (4 * RATE)
    lags = steps / (4 * RATE)
    kernel = np.exp(-0.5 * (lags / SMOOTHING) ** 2)
    kernel /= kernel.sum()

    def filtered(columns: Iterable[Floats], weights: Floats) -> Floats:
        return np.array([np.correlate(column, weights)[::4] for column in columns]).T

    x, y, confidence = (np.array([np.interp(fine, stamps, each) for each in column]) for column in table.T)
    after = np.searchsorted(stamps, fine).clip(1, len(stamps) - 1)
    covered = (stamps[after] - stamps[after - 1] < MAX_GAP) & (fine >= stamps[0]) & (fine <= stamps[-1])
    slope = kernel * lags / (kernel @ lags**2)
    positions, velocities = (np.dstack([filtered(x, k), filtered(y, k)]) for k in (kernel, slope))
    spread = (
        filtered(x**2 + y**2, kernel) - (positions**2).sum(2) - (velocities**2).sum(2) * (kernel @ lags**2)
    )
    size_now = np.interp(times[span], stamps, sizes)[:, None]
    jumps = spread / (JUMP * size_now) ** 2
    weights = filtered(confidence, kernel) ** 2 / (1 + jumps) ** 2 * (filtered([covered], kernel) > 0.97)
    nearness = np.maximum(size_now / NEAR, 1)  # the network's errors grow with the body's image
    return span, np.dstack([positions, velocities, weights / nearness**2])


def _exchanges(points: Floats, sizes: Floats, stamps: Floats) -> Flags:
    """Viterbi algorithm: the frames of (frames, joints, 2) in which left and right are exchanged."""
    keeps, turns = (
        np.linalg.norm(points[1:] - before, axis=2).mean(1) / sizes[1:]
        for before in (points[:-1], points[:-1, OTHER_SIDE[: points.shape[1]]])
    )
    # With two states, only the lead of the exchanged one over the other need be kept.
    leads, extras = [0.0], (turns - keeps).tolist()
    for extra, step in zip(extras, np.diff(stamps).tolist(), strict=True):
        leads.append(min(leads[-1], extra) - min(0, leads[-1] + extra) + EXCHANGE_COST * step)
    states = [leads.pop() < 0]
    for lead, extra in zip(reversed(leads), reversed(extras), strict=True):
        states.append(lead < extra if states[-1] else lead + extra < 0)
    return np.array(states[::-1])
