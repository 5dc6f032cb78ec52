"""Calibrates a rig with the people in view as its only target."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.cameras.resolution import fitted_to
from pose_core.cameras.up_direction import level_frame, moved
from pose_core.errors import PoseError
from pose_core.person import HEIGHT
from pose_core.rig import Rig
from pose_estimation.extrinsics import segments
from pose_estimation.extrinsics.bundle import FREE, CameraPrior, Solution
from pose_estimation.extrinsics.initial_guess import guess_cameras, is_mirror_image
from pose_estimation.extrinsics.moments import Clips, SampledClip, sampled
from pose_estimation.extrinsics.quality import NO_MATCH, ROUGH, angle_deviations, check_scene
from pose_estimation.extrinsics.scene import LOOSE, Scene
from pose_estimation.settings import SceneSettings

FOCAL_SPREAD, DISTORTION_SPREAD = 0.2, 0.08
"""Standard deviations of the log focal length and of k1 among phones and webcams, about `Camera.ideal`."""
MIRROR_GAIN = 0.9
"""Flipping cameras must leave at most this share of the rays' miss. It is empirical."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class PeopleCalibration:
    rig: Rig
    deviations: Floats
    """(cameras,) the standard deviation of each camera's rotation from the others, in radians."""
    focal_deviations: Floats
    """(cameras,) as a share of the focal length."""
    misses: Floats
    """(cameras,) metres by which the rays miss the joints."""
    up_deviation: float

    def report(self) -> str:
        rig = self.rig
        lines = [f"The cameras were placed from the person's motion. The scale is from {rig.scale_from}."]
        for camera, angle, focal, miss in zip(
            rig.cameras, np.degrees(self.deviations), self.focal_deviations, self.misses, strict=True
        ):
            lens = f"+-{focal:.0%}" if focal > 1e-3 else "as given"
            lines.append(
                f"{camera.name}{', a mirror image' * (camera.name in rig.mirrored)}: "
                f"{np.hypot(*camera.position[:2]):.1f} m from the person, "
                + f"{camera.position[2]:.2f} m high, "
                * rig.has_floor
                + f"direction +-{angle:.1f} deg, focal length {camera.matrix[0, 0]:.0f} px {lens}, "
                f"rays miss by {miss * 1e3:.0f} mm."
            )
        floor = (
            "" if rig.has_floor else " No two cameras saw the feet on the floor, so its height is a guess."
        )
        lines.append(f"Up is known to +-{np.degrees(self.up_deviation):.1f} deg.{floor}")
        if rig.uncertainty > ROUGH:
            lines.append("This rig is rough. For a better one, walk a circle in all views, or lay tags.")
        return "\n".join(lines)


def calibrate_from_people(clips: Clips, settings: SceneSettings, lenses: Sequence[Camera] = ()) -> Rig:
    """Returns the rig of `place_cameras`, and logs its report."""
    calibration = place_cameras(clips, settings, lenses)
    log.info("%s", calibration.report())
    return calibration.rig


def place_cameras(clips: Clips, settings: SceneSettings, lenses: Sequence[Camera] = ()) -> PeopleCalibration:
    """Finds each camera's extrinsics and, unless it is among the known `lenses`, its focal length and k1.

    The origin is on the floor, under the middle of the person's path, and X points to the first camera.
    Raises `PoseError`, with what to do, if the person's motion does not fix the rig.
    """
    samples = sampled(clips, settings.mirror, {})
    if unseen := [name for name in clips if name not in samples]:
        raise PoseError(
            f"{' and '.join(unseen)} never showed a person while another camera did, so the cameras cannot "
            "be placed. Step back until every camera sees your whole body, and walk a circle."
        )
    known = {lens.name: lens for lens in lenses}
    priors = [
        CameraPrior(replace(fitted_to(known[name], sample.size), world_from_camera=np.eye(4), delay=0.0))
        if name in known
        else CameraPrior(Camera.ideal(name, sample.size), focal=FOCAL_SPREAD, distortion=DISTORTION_SPREAD)
        for name, sample in samples.items()
    ]
    scene, solution, flipped = _solve_either_way(list(samples.values()), priors)
    mirrored = set(settings.mirror) ^ flipped

    scale = (settings.height or HEIGHT) / segments.stature(solution.lengths[0], scene.model)
    cameras, floor = enlarged(scene.cameras, scale, np.zeros(3)), scene.floor(scale)
    cameras = moved(cameras, level_frame(floor.up, floor.origin, cameras[0].position - floor.origin))
    deviations = angle_deviations(solution)
    rig = Rig(
        cameras,
        has_floor=floor.is_seen,
        mirrored=tuple(name for name in clips if name in mirrored),
        method="people",
        uncertainty=float(deviations.max()),
        scale_from=f"the given height of {settings.height:.2f} m"
        if settings.height
        else f"a typical height of {HEIGHT} m, since no --height was given",
    )
    focal_deviations = np.sqrt(np.diag(solution.covariance[:, 6, :, 6]))
    return PeopleCalibration(rig, deviations, focal_deviations, scale * scene.misses(), floor.deviation)


def _solve_either_way(
    clips: Sequence[SampledClip], priors: Sequence[CameraPrior]
) -> tuple[Scene, Solution, set[str]]:
    """Also flips the cameras that look mirrored beside the first, and names them if that fits clearly better.

    A mirror image looks much like a view from the opposite side. Only perspective tells the two apart.
    """
    suspects = {index for index in range(1, len(clips)) if is_mirror_image(clips[0], clips[index])}
    results, refusals = [], []
    for flipped in (set(), suspects) if suspects else (suspects,):
        try:
            scene, solution = solve(
                [c.flipped() if i in flipped else c for i, c in enumerate(clips)], priors, [0]
            )
        except PoseError as error:
            refusals.append(error)
            continue
        cost = scene.misses().mean() / (MIRROR_GAIN if flipped else 1)
        results.append((cost, scene, solution, {priors[index].camera.name for index in flipped}))
    if not results:
        raise refusals[0]
    return min(results, key=lambda result: result[0])[1:]


def solve(
    clips: Sequence[SampledClip], priors: Sequence[CameraPrior], placed: Sequence[int]
) -> tuple[Scene, Solution]:
    """Places all other cameras beside those that are `placed`, or raises `PoseError`."""
    scene = Scene(clips, [prior.camera for prior in priors])
    guess = guess_cameras(scene.views, scene.cameras, placed, scene.model)
    priors = [p if i in placed else replace(p, angle=FREE, position=FREE) for i, p in enumerate(priors)]
    lost = [camera.name for index, camera in enumerate(scene.cameras) if index not in guess]
    found = (
        None if lost else Scene(clips, [guess[i] for i in sorted(guess)], LOOSE).adjusted(priors, rounds=3)
    )
    if not found:
        raise PoseError(NO_MATCH.format(" and ".join(lost) or scene.cameras[-1].name))
    check_scene(*found)
    return found


def enlarged(cameras: Sequence[Camera], scale: float, centre: Floats) -> tuple[Camera, ...]:
    """The cameras, `scale` times as far from `centre`."""
    poses = np.array([camera.world_from_camera for camera in cameras])
    poses[:, :3, 3] = centre + scale * (poses[:, :3, 3] - centre)
    return tuple(replace(c, world_from_camera=pose) for c, pose in zip(cameras, poses, strict=True))
