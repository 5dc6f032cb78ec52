"""Checks a given rig against the people in view, and mends what is clearly wrong with it."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, permutations

import numpy as np

from pose_core.cameras.camera import Camera
from pose_core.cameras.resolution import fitted_to
from pose_core.cameras.up_direction import level_frame, moved
from pose_core.errors import PoseError
from pose_core.rig import Rig
from pose_estimation.extrinsics import segments
from pose_estimation.extrinsics.bundle import CameraPrior
from pose_estimation.extrinsics.from_people import enlarged, solve
from pose_estimation.extrinsics.initial_guess import LEAST_MOMENTS
from pose_estimation.extrinsics.matching import pair_costs
from pose_estimation.extrinsics.moments import Clips, Lifted, SampledClip, sampled
from pose_estimation.extrinsics.quality import LEAST_POSES, angle_deviations, most_miss
from pose_estimation.extrinsics.scene import LOOSE, TIGHT, Scene
from pose_estimation.settings import SceneSettings

CLEARLY = 0.6
"""Another pairing of videos and cameras must leave at most this share of the disagreement."""
ALL_ORDERS = 4
"""Up to so many cameras, every pairing is tried. Among more, two at a time are exchanged."""
SPREADS = {"angle": np.radians(0.5), "position": 0.02, "focal": 0.005}
"""How far a given camera may be off, as standard deviations. Wider ones let pose2sim's world drift."""
GAIN, LEAST_GAIN = 1 / 3, 0.003
"""Refinement must take this share, and so many metres, off the rays' miss in frames that it has not used.
With the true rig of a render it takes off less: that part is the network's bias, not the rig's error."""
LEVEL, SUNKEN, RAISED = np.radians(6), 0.08, 0.2
"""A world is taken as right unless the people show more tilt, or stand more metres under or over its floor.
Somebody who stays in one place can seem tilted by 5 degrees, and may stand on a mat or a treadmill.
The angle is doubled for a rig with a floor, unless both the feet and the horizons speak against it."""

log = logging.getLogger(__name__)


def corrected_rig(rig: Rig, clips: Clips, settings: SceneSettings) -> Rig:
    """Mends exchanged names, small errors, and a world that is tilted or off the floor, and logs each.

    The `rig` has the names of the `clips`. If nothing is clearly wrong, the result is the same object.
    """
    samples = _sampled(rig, clips, settings)
    if len(samples) < 2:
        return rig
    rig = _with_names_exchanged(rig, samples)
    scene = Scene(
        list(samples.values()), [rig.camera(name, own.size) for name, own in samples.items()], LOOSE
    )
    if len(scene.matches) < LEAST_MOMENTS:
        return rig
    if refined := _refined(scene):
        scene, rig = refined, replace(_with(rig, refined.cameras), method=_also(rig, "refined"))
    return _levelled(rig, scene)


def relocated_rig(rig: Rig, clips: Clips, settings: SceneSettings, bumped: Collection[str]) -> Rig:
    """Places the `bumped` cameras anew beside the others, or raises `PoseError` with what to do.

    Where only one camera has stayed, the height in the `settings` gives the scale.
    """
    samples = _sampled(rig, clips, settings)
    placed = [index for index, name in enumerate(samples) if name not in bumped]
    if not placed or not samples.keys() >= set(bumped):
        raise PoseError(f"Step back until {' and '.join(bumped)} and another camera see your whole body.")
    priors = [CameraPrior(rig.camera(name, sample.size)) for name, sample in samples.items()]
    scene, solution = solve(list(samples.values()), priors, placed)
    cameras = scene.cameras
    if len(placed) == 1 and settings.height:
        scale = settings.height / segments.stature(solution.lengths[0], scene.model)
        cameras = enlarged(cameras, scale, cameras[placed[0]].position)
    if len(cameras) == 2 and rig.has_floor:
        # Two cameras show only that one has moved. The world stays level if the right one is blamed.
        suspect = 1 - placed[0]
        frame = priors[suspect].camera.world_from_camera @ np.linalg.inv(cameras[suspect].world_from_camera)
        floor = Scene(scene.clips, cameras).floor()
        tilts = np.arccos(np.clip([floor.up[2], frame[2, :3] @ floor.up], -1, 1))
        if tilts[0] - tilts[1] > 2 * floor.deviation:
            cameras, bumped = moved(cameras, frame), [cameras[placed[0]].name]
    log.info("Camera %s is put right from the person.", " and ".join(sorted(bumped)))
    rig = _with(rig, [camera for camera in cameras if camera.name in bumped])
    uncertainty = max(rig.uncertainty, float(angle_deviations(solution).max()))
    return replace(rig, method=_also(rig, "refined"), uncertainty=uncertainty)


def _sampled(rig: Rig, clips: Clips, settings: SceneSettings) -> dict[str, SampledClip]:
    return sampled(clips, {*rig.mirrored, *settings.mirror}, {c.name: c.delay for c in rig.cameras})


def _with(rig: Rig, cameras: Sequence[Camera]) -> Rig:
    new = {camera.name: camera for camera in cameras}
    return replace(rig, cameras=tuple(new.get(camera.name, camera) for camera in rig.cameras))


def _also(rig: Rig, step: str) -> str:
    note = f"{step} from people"
    return rig.method if note in rig.method else f"{rig.method or 'given'}, {note}"


def _with_names_exchanged(rig: Rig, samples: dict[str, SampledClip]) -> Rig:
    """Tries the other pairings of clips and cameras, if the given one does not fit."""
    names = list(samples)
    clips = [clip.thinned(slice(None, None, len(clip.times) // 16 + 1)) for clip in samples.values()]
    cameras = rig.paired(names).cameras

    @cache
    def seen(clip: int, camera: int) -> tuple[Lifted, Camera]:
        lens = fitted_to(cameras[camera], clips[clip].size)
        return clips[clip].lifted(lens), lens

    @cache
    def pair_cost(*pairs: tuple[int, int]) -> float:
        try:
            views, lenses = zip(*(seen(*pair) for pair in pairs), strict=True)
        except PoseError:  # That camera does not give images of this shape.
            return np.inf
        costs = pair_costs(views, lenses, clips[0].model).min((1, 2, 3))
        return min(float(np.median(costs[costs < np.inf])), 2 * LOOSE) if (costs < np.inf).any() else 0.0

    def costs(order: Sequence[int]) -> list[float]:
        pairs = list(enumerate(order))  # Each is compared with its next few, so that the work stays linear.
        return [pair_cost(a, b) for a, b in combinations(pairs, 2) if (b[0] - a[0]) < ALL_ORDERS]

    given = best = tuple(range(len(names)))
    while max(costs(best)) > TIGHT:
        if len(best) <= ALL_ORDERS:
            orders = list(permutations(best))
        else:
            orders = [tuple({a: b, b: a}.get(i, i) for i in best) for a, b in combinations(best, 2)]
        if not sum(costs(order := min(orders, key=lambda each: sum(costs(each))))) < sum(costs(best)):
            break
        best = order
    changed = [(old, new) for old, new in zip(costs(given), costs(best), strict=True) if old != new]
    if not changed or np.median(changed, 0)[1] > TIGHT or np.sum(changed, 0) @ (CLEARLY, -1) < 0:
        return rig
    wrong = [(names[clip], cameras[camera]) for clip, camera in enumerate(best) if clip != camera]
    log.warning(
        "The videos fit the rig only under other names, so %s. Rename the files.",
        " and ".join(f"{name} is taken as camera {camera.name}" for name, camera in wrong),
    )
    delays = {camera.name: camera.delay for camera in cameras}
    return _with(rig, [replace(camera, name=name, delay=delays[name]) for name, camera in wrong])


def _refined(scene: Scene) -> Scene | None:
    """Two-fold cross-validation on alternate stretches of the clips decides whether adjustment helps."""
    matches = scene.matches
    if (matches.weight @ (matches.views.track >= 0)).min() < LEAST_POSES:
        return None
    priors = [CameraPrior(camera, **SPREADS) for camera in scene.cameras]
    count = len(scene.clips[0].times)
    folds = [np.flatnonzero(np.arange(count) * 6 // count % 2 == fold) for fold in (0, 1)]
    halves = [Scene([clip.thinned(fold) for clip in scene.clips], scene.cameras, LOOSE) for fold in folds]
    misses = []
    for used, unused in permutations(halves):
        if not (found := used.adjusted(priors, rounds=1)):
            return None
        misses.append([unused.misses().mean(), replace(unused, cameras=found[0].cameras).misses().mean()])
        if misses[-1][1] > (1 - GAIN / 2) * misses[-1][0]:  # The rig is good, so the other fold is spared.
            return None
    before, after = np.mean(misses, axis=0)
    if not after < min((1 - GAIN) * before, before - LEAST_GAIN, most_miss(scene)):
        return None
    if found := scene.adjusted(priors, rounds=2):
        log.info(
            "The rig is refined from the person: in frames not used for that, its rays miss by %.0f mm in "
            "place of %.0f mm. Its file is unchanged; --save-rig writes the refined one.",
            after * 1e3,
            before * 1e3,
        )
    return found and found[0]


def _levelled(rig: Rig, scene: Scene) -> Rig:
    if rig.tags and rig.has_floor:  # Tags on the floor show it better than anybody's feet.
        return rig
    floor = scene.floor()
    tilt = float(np.arccos(floor.up[2].clip(-1, 1)))
    rights = np.array([camera.rotation[:, 0] for camera in rig.cameras])
    horizons_agree = np.abs(rights @ floor.up).sum() < np.abs(rights[:, 2]).sum()
    is_doubtful = rig.has_floor and not (floor.is_seen and horizons_agree)
    is_tilted = tilt > (2 * LEVEL if is_doubtful else LEVEL)
    is_off = floor.is_seen and not (rig.has_floor and -SUNKEN < floor.origin[2] < RAISED)
    if not (is_tilted or is_off):
        return rig
    # A world that is only at the wrong height keeps its axes, since they are more exact than the person's.
    up = floor.up if is_tilted or not rig.has_floor else np.array([0.0, 0.0, 1.0])
    frame = level_frame(up, floor.origin, np.array([1.0, 0.0, 0.0]))
    frame[:2, 3] += floor.origin[:2]
    log.info(
        "The rig's world is not %s, so it is turned by %.1f deg and moved up by %.2f m, as the person shows. "
        "Its file is unchanged.",
        "level" if is_tilted else "on the floor",
        np.degrees(np.arccos(up[2].clip(-1, 1))),
        -floor.origin[2],
    )
    tags = {tag: corners @ frame[:3, :3].T + frame[:3, 3] for tag, corners in rig.tags.items()}
    cameras = moved(rig.cameras, frame)
    return replace(rig, cameras=cameras, tags=tags, has_floor=floor.is_seen, method=_also(rig, "levelled"))
