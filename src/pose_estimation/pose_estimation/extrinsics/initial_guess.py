"""A first guess at the cameras' places, by Procrustes alignment of the 3D shapes that each of them sees."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.geometry.vectors import rigid
from pose_estimation.detection.keypoint_model import KeypointModel
from pose_estimation.extrinsics import segments
from pose_estimation.extrinsics.matching import pair_costs
from pose_estimation.extrinsics.moments import Lifted, SampledClip

LEAST_MOMENTS = 8
"""Two tracks that share fewer moments are not compared."""
HYPOTHESES = 9
"""The most pairs of tracks that are tried for two cameras: each with each, for three people."""
AGREEING = 0.35
"""Radians by which two views' directions usually differ: each errs by about 15 degrees."""
MIRROR_RATIO = 0.7
"""A camera is mirrored if flipping it leaves at most this share of the shapes' error. It is empirical."""
FITTING = 0.12
"""The usual `pair_costs` of one person under a right first guess, in metres."""


def relative_pose(
    views: Sequence[Lifted], lenses: Sequence[Camera], model: KeypointModel
) -> tuple[float, Floats]:
    """Returns how much motion supports it, and the transform (4, 4) of the second camera in the first."""
    best = 0.0, np.eye(4)
    some = [view[:: len(view.track) // 40 + 1] for view in views]
    motion = np.minimum(_motion(some[0])[:, :, None], _motion(some[1])[:, None])
    for pose, _ in _hypotheses(*views):
        cameras = [replace(c, world_from_camera=p) for c, p in zip(lenses, (np.eye(4), pose), strict=True)]
        fits = np.exp(-((pair_costs(some, cameras, model).min(3) / FITTING) ** 2))
        if (support := float((fits * motion).max(2).sum())) > best[0]:
            best = support, pose
    return best


def guess_cameras(
    views: Sequence[Lifted], cameras: Sequence[Camera], placed: Sequence[int], model: KeypointModel
) -> dict[int, Camera]:
    """Grows a maximum spanning tree from the cameras that are `placed`. Any out of reach are left out."""
    found = {index: cameras[index] for index in placed}
    links: dict[tuple[int, int], tuple[float, Floats]] = {}
    while others := [index for index in range(len(cameras)) if index not in found]:
        pairs = [(a, b) for a in found for b in others]
        for a, b in set(pairs) - set(links):
            links[a, b] = relative_pose((views[a], views[b]), (cameras[a], cameras[b]), model)
        a, b = max(pairs, key=lambda pair: links[pair][0])
        if not links[a, b][0]:
            break
        found[b] = replace(cameras[b], world_from_camera=found[a].world_from_camera @ links[a, b][1])
    return found


def is_mirror_image(first: SampledClip, second: SampledClip) -> bool:
    """Whether the second camera's shapes agree clearly better with the first's when it is flipped."""
    reference, *ways = (
        clip.lifted(Camera.ideal("", clip.size)) for clip in (first, second, second.flipped())
    )
    kept, flipped = (min((e for _, e in _hypotheses(reference, way)), default=np.inf) for way in ways)
    return flipped < MIRROR_RATIO * kept


def _hypotheses(first: Lifted, second: Lifted) -> Iterator[tuple[Floats, float]]:
    """One for each of the pairs of tracks that share most moments, as if they showed the same person."""
    moment, slot, other_slot = np.nonzero((first.track[:, :, None] >= 0) & (second.track[:, None] >= 0))
    first, second = first[moment, slot], second[moment, other_slot]
    for (a, b), count in Counter(zip(first.track, second.track, strict=True)).most_common(HYPOTHESES):
        if count >= LEAST_MOMENTS:
            rows = (first.track == a) & (second.track == b)
            yield _aligned(first[rows], second[rows])


def _aligned(first: Lifted, second: Lifted) -> tuple[Floats, float]:
    """Each moment proposes a rotation. The one that most agree with is refined on those that agree.

    Returns the transform (4, 4), and the median of the directions' mean square errors under it.
    """
    weights = np.pad(segments.weakest_end(first.confidence * second.confidence), ((0, 0), (0, 1)), "maximum")
    weights = (weights + 1e-6) / (first.deviations**2 + second.deviations**2 + AGREEING**2)
    weights /= weights.sum(1, keepdims=True)
    moments = (first.directions * weights[..., None]).swapaxes(1, 2) @ second.directions
    cosines = _nearest_rotation(moments).reshape(-1, 9) @ moments.reshape(-1, 9).T
    votes = np.exp((cosines - 1) / AGREEING**2)
    agreeing = votes[votes.sum(1).argmax()]
    rotation = _nearest_rotation(np.tensordot(agreeing, moments, 1))
    shifts = first.centre - second.centre @ rotation.T
    error = 2 - 2 * float(np.median((moments * rotation).sum((1, 2))))
    return rigid(rotation, np.median(shifts[agreeing >= np.median(agreeing)], axis=0)), error


def _nearest_rotation(matrices: Floats) -> Floats:
    """Orthogonal Procrustes: the rotations nearest to matrices (..., 3, 3)."""
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.linalg.det(left @ right)[..., None]
    return left @ right


def _motion(views: Lifted) -> Floats:
    """(moments, slots) the spread of each track's points in metres. One still bystander fits any other."""
    spread = np.zeros(views.track.shape)
    for track in np.unique(views.track[views.track >= 0]):
        own = views[views.track == track]
        spread[views.track == track] = np.median(own.rays.std(0).sum(1)) * np.median(own.distance) + 1e-3
    return spread
