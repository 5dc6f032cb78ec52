"""Samples every camera's landmarks at the same moments, and lifts them to 3D with the learned prior."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.cameras.camera import Camera
from pose_core.geometry.vectors import unit
from pose_core.landmarks import Landmarks, Sighting
from pose_estimation.detection.keypoint_models import keypoint_models
from pose_estimation.extrinsics import segments
from pose_estimation.extrinsics.segments import KIND, OTHER_SIDE, ROWS, TRUNK
from pose_estimation.fit.camera_rays import crop_axes
from pose_estimation.prior.features import LAGS, Windows
from pose_estimation.prior.history import LONGEST_GAP
from pose_estimation.prior.network import Predictions, predict

Clips = Mapping[str, Sequence[Landmarks]]
"""Each camera's landmarks in the order of their stamps, which are all on one clock."""

MOMENTS = 150
"""How many are sampled. Twice as many made no rig better, since the networks' errors are not independent."""
LEAST_CONFIDENCE = 0.5
"""Below it a landmark is the network's guess, which says nothing about the camera."""


@dataclass(frozen=True, eq=False)
class Lifted:
    """People in one camera's optical frame. All arrays start with the same axes, as (moments, slots)."""

    track: Ints
    """-1 for nobody."""
    rays: Floats
    """(..., points, 3) with a depth of one."""
    confidence: Floats
    """(..., points)."""
    distance: Floats
    """Metres to the trunk, if the person is of typical size."""
    sight: Floats
    """(..., 3) the unit line of sight, along which the directions are least sure."""
    directions: Floats
    """(..., segments + 1, 3) the prior's unit vector along each segment, and last up."""
    deviations: Floats
    """(..., segments + 1) the standard deviation of each direction along the line of sight."""
    touching: Floats
    """(..., parts) the probability that each touches the floor."""

    def __getitem__(self, index: object) -> "Lifted":
        return Lifted(*(array[index] for array in vars(self).values()))

    @property
    def centre(self) -> Floats:
        """(..., 3) the middle of the trunk."""
        return unit(self.rays[..., TRUNK, :].mean(-2)) * self.distance[..., None]


class SampledClip:
    """One camera's people at some times, each with the window of images that the prior reads."""

    def __init__(self, clip: Sequence[Landmarks], times: Floats) -> None:
        self.times = times
        self._down: Floats | None = None
        tracks: dict[int, list[tuple[float, Sighting]]] = defaultdict(list)
        shown = [view for view in clip if view.people]
        self.size, self.model = shown[-1].size, keypoint_models()[shown[-1].people[0].model]
        for view in shown:
            for person in view.people if view.size == self.size else ():
                if np.isfinite(person.pixels.sum() + person.metric.sum() + person.confidence.sum()):
                    tracks[person.track].append((view.stamp, person))
        slots = max(len(view.people) for view in shown)
        self._track = np.full((len(times), slots), -1)
        self._windows = np.zeros((len(times), slots, len(LAGS), len(ROWS), 3))
        self._shapes = np.zeros((len(times), slots, len(ROWS), 3))
        for number, track in enumerate(tracks.values()):
            self._add(number, track, times)

    def flipped(self) -> "SampledClip":
        """The mirror image."""
        other = copy(self)
        other._down = None
        other._windows = self._windows[..., OTHER_SIDE, :] * (-1, 1, 1) + (self.size[0] - 1, 0, 0)
        other._shapes = self._shapes[..., OTHER_SIDE, :] * (-1, 1, 1)
        return other

    def thinned(self, moments: slice | Ints) -> "SampledClip":
        """The same at only these of its moments."""
        other = copy(self)
        other.times, other._track = self.times[moments], self._track[moments]
        other._windows, other._shapes = self._windows[moments], self._shapes[moments]
        return other

    def lifted(self, camera: Camera) -> Lifted:
        """(moments, slots), as seen through this camera's lens."""
        present = self._track >= 0
        present[0, 0] = True  # The empty slots repeat a row, so there must be one.
        windows = self._windows[present]
        rays, confidence = np.ones(windows.shape), windows[..., 2]
        rays[..., :2] = camera.undistort(windows[..., :2].clip(0, camera.size)).reshape(*confidence.shape, 2)
        shapes = self._shapes[present] @ np.array([crop_axes(ray) for ray in rays[:, 0, TRUNK].mean(1)])
        prior = self._predict(unit(rays), confidence, unit(segments.vectors(shapes)))
        rays, confidence = rays[:, 0], confidence[:, 0] * (confidence[:, 0] > LEAST_CONFIDENCE)
        directions = unit(prior.vectors[:, :-1])
        # Weak perspective: the segments' extent across the line of sight, in metres and in radians.
        metres = np.linalg.norm(directions[:, :-1, :2], axis=2) * segments.typical_lengths(self.model)[KIND]
        radians = np.linalg.norm(segments.vectors(unit(rays)), axis=2)
        weights = metres * (segments.weakest_end(confidence) + 1e-6)
        found = (
            rays,
            confidence,
            (weights * metres).sum(1) / ((weights * radians).sum(1) + 1e-12),
            prior.axes[:, 2],
            directions @ prior.axes,
            prior.deviations[:, :-1, 2],
            1 / (1 + np.exp(-prior.touching)),
        )
        rows = (np.cumsum(present) - 1).reshape(present.shape)
        lifted = Lifted(self._track, *(array[rows] for array in found))
        lifted.confidence[self._track < 0] = 0
        return lifted

    @property
    def is_empty(self) -> bool:
        return bool((self._track < 0).all())

    def _predict(self, rays: Floats, confidence: Floats, directions: Floats) -> Predictions:
        """The prior expects a level camera. So the first call takes the roll out, by the prior's own up."""

        def run(down: Floats, rows: slice = slice(None)) -> Predictions:
            count = len(rays[rows])
            downs, still = np.tile(down, (count, 1)), np.zeros(count)
            return predict(Windows(rays[rows], confidence[rows], directions[rows], downs, still))

        if self._down is None:
            self._down = np.array([0.0, 1.0, 0.0])
            for _ in range(3):
                some = run(self._down, slice(None, None, len(rays) // 50 + 1))
                self._down = -unit((some.vectors[:, -2:-1] @ some.axes).sum((0, 1)))
        return run(self._down)

    def _add(self, number: int, track: Sequence[tuple[float, Sighting]], times: Floats) -> None:
        """Linear interpolation between the two images on either side of each time of each window."""
        stamps, wanted = np.array([stamp for stamp, _ in track]), times[:, None] + LAGS
        before = np.searchsorted(stamps, wanted + 1e-4) - 1
        after = np.minimum(np.searchsorted(stamps, wanted - 1e-4), len(stamps) - 1)
        gaps = stamps[after] - stamps[before]
        known = (before >= 0) & (wanted < stamps[-1] + 1e-4) & (gaps < LONGEST_GAP)
        shares = ((wanted - stamps[before]) / np.maximum(gaps, 1e-4)).clip(0, 1)[..., None, None]
        moments = np.flatnonzero(known[:, 0])
        pixels = np.array([person.pixels for _, person in track])
        confidence = np.array([person.confidence for _, person in track])
        confidence = (confidence * ((pixels >= 0) & (pixels <= self.size)).all(2))[:, ROWS]
        for moment in moments:
            first, second, share = before[moment], after[moment], shares[moment]
            metric = (1 - share[0]) * track[first[0]][1].metric + share[0] * track[second[0]][1].metric
            window, shape = self.model.corrected((1 - share) * pixels[first] + share * pixels[second], metric)
            trust = np.minimum(confidence[first], confidence[second]) * known[moment, :, None]
            slot = np.argmin(self._track[moment])
            if (trust[0] > LEAST_CONFIDENCE).sum() > len(TRUNK) and self._track[moment, slot] < 0:
                self._track[moment, slot], self._shapes[moment, slot] = number, shape[ROWS]
                self._windows[moment, slot] = np.dstack([window[:, ROWS], trust])


def sampled(clips: Clips, mirrored: Collection[str], delays: Mapping[str, float]) -> dict[str, SampledClip]:
    """Samples the cameras that show somebody, at moments that several of them show."""
    clips = {name: clip for name, clip in clips.items() if any(view.people for view in clip)}
    times = _shared_times(clips, delays) if clips else np.zeros(0)
    samples = {n: SampledClip(clip, times + delays.get(n, 0)) for n, clip in clips.items()}
    return {n: own.flipped() if n in mirrored else own for n, own in samples.items() if not own.is_empty}


def _shared_times(clips: Clips, delays: Mapping[str, float]) -> Floats:
    """Up to `MOMENTS` stamps, spaced evenly in the distance that the person has moved."""
    shown = {name: [view for view in clip if view.people] for name, clip in clips.items()}
    stamps = [np.array([view.stamp for view in views]) - delays.get(n, 0) for n, views in shown.items()]
    times, steps = np.zeros(0), np.zeros(0)
    for index, (own, views) in enumerate(zip(stamps, shown.values(), strict=True)):
        near = [np.searchsorted(s, own + LONGEST_GAP) > np.searchsorted(s, own - LONGEST_GAP) for s in stamps]
        new = (np.sum(near, axis=0) >= min(2, len(stamps))) & ~np.any(near[:index], axis=0)
        pixels = np.nan_to_num([view.people[0].pixels[ROWS] / max(view.size) for view in views])
        moves = np.median(np.linalg.norm(np.diff(pixels, axis=0, prepend=pixels[:1]), axis=2), axis=1)
        times = np.append(times, own[new])
        steps = np.append(steps, np.minimum(moves, np.quantile(moves, 0.9))[new] + 1e-6)
    if len(times) <= MOMENTS:
        return np.sort(times)
    order = np.argsort(times)
    travelled = np.cumsum(steps[order])
    return np.unique(times[order][np.searchsorted(travelled, np.linspace(0, travelled[-1], MOMENTS))])
