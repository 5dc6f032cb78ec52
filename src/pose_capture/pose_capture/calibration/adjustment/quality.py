"""The uncertainty of each camera after bundle adjustment, and the checks that a rig must pass to be saved."""

from dataclasses import dataclass

import numpy as np

from pose_capture.calibration.adjustment.bundle import CENTRE, MODEL_NOISES, Bundle
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.errors import PoseError

FINE = 0.002, np.radians(0.1)
"""Metres and radians within which tags must place a camera whose lens is known."""
COARSE = 0.03, np.radians(0.5)
SIGMAS = 1.25
"""A limit must be this many times the expected error, which is a root mean square over three axes."""
MOST_DISTORTION = 0.38
"""The k1 beyond which tags, which cover only part of the picture, say too little about the rest."""
MAX_REPROJECTION_ERROR = 1.5
"""The limit for a tag, in pixels at 720p. The median board may have twice as much."""


@dataclass(frozen=True)
class Quality:
    """How well one camera is known. The last three are expected errors."""

    tags: tuple[int, ...]
    board_views: int
    residual: float
    """Pixels, the root mean square over its observations but for outliers."""
    position: float
    """Metres."""
    angle: float
    """Radians."""
    focal: float
    """As a share of the focal length; zero if it was given."""


def resolution_scale(camera: Camera) -> float:
    """How many of its pixels count as one of a 720p picture; at least one."""
    return max(1280, *camera.size) / 1280


def assess(bundle: Bundle) -> dict[str, Quality]:
    qualities = {}
    for name, covariance in bundle.covariances().items():
        own = [o for o in bundle.observations if o.camera == name]
        errors = np.array([bundle.scene.error(observation) for observation in own])
        residual = np.sqrt(np.mean(errors[errors <= 5 * np.median(errors)] ** 2))
        tags = tuple(sorted(o.target for o in own if isinstance(o.target, int)))
        focal = np.sqrt(covariance[6, 6]) / bundle.scene.cameras[name].matrix[0, 0]
        qualities[name] = Quality(tags, len(own) - len(tags), residual, *_pose_errors(covariance), focal)
    return qualities


def check_agreement(bundle: Bundle) -> None:
    """Raise PoseError if no one scene explains what the cameras saw."""
    scene = bundle.scene
    errors = {o: scene.error(o) / resolution_scale(scene.cameras[o.camera]) for o in bundle.observations}
    for name in scene.cameras:
        own = [error for o, error in errors.items() if o.camera == name and not o.of_tag]
        if own and np.median(own) > 2 * MAX_REPROJECTION_ERROR:
            raise PoseError(
                f"Camera {name} disagrees with the others about the board, by {np.median(own):.1f} pixels. "
                "Keep the board flat and the cameras still and unmirrored, move the board slowly, start "
                "clips together, and check that --board and --intrinsics are the right ones."
            )
    worst = max((o for o in errors if o.of_tag), key=errors.__getitem__, default=None)
    if worst is not None and errors[worst] > MAX_REPROJECTION_ERROR:
        known = bundle.priors[worst.camera].known
        lens = "the given lens is not this camera's" if known else "the lens distorts too much for tags alone"
        raise PoseError(
            f"Tag {worst.target} is {errors[worst]:.1f} pixels out of place in camera {worst.camera}. It was "
            f"moved or printed twice, is bent or of another size, or {lens}. Lay each tag flat, once, and "
            "leave it; if that does not help, calibrate the lens with --board."
        )


def check_lenses(bundle: Bundle) -> None:
    """Raise PoseError if the tags contradict a given lens, or show one that they cannot measure."""
    priors = dict(bundle.priors)
    for name, prior in bundle.priors.items():
        if any(o.camera == name and not o.of_tag for o in bundle.observations):
            continue
        if prior.known:
            priors[name] = prior.freeing(focal=max(prior.camera.size), k1=0.1)
        elif abs(bundle.scene.cameras[name].distortions[0]) > MOST_DISTORTION:
            raise PoseError(
                f"The lens of camera {name} distorts too much for tags alone. Wave a board (--board), "
                "or give --intrinsics."
            )
    if priors == bundle.priors:
        return
    freed = Bundle(bundle.scene, bundle.observations, priors)
    freed.adjust()
    for name, quality in assess(freed).items():
        given, found = (each.scene.cameras[name].matrix[0, 0] for each in (bundle, freed))
        if bundle.priors[name].known and abs(found / given - 1) > max(0.03, 4 * quality.focal):
            raise PoseError(
                f"The given lens of camera {name} has a focal length of {given:.0f} pixels, but the tags "
                f"show {found:.0f}. Give this camera's own, at this zoom, or leave --intrinsics out."
            )


def check_uncertainty(bundle: Bundle, qualities: dict[str, Quality], tolerance: float) -> None:
    """Raise PoseError, with advice for each weak camera, unless all are within their limits."""
    loose = (tolerance, max(COARSE[1], tolerance / 3)) if tolerance else COARSE
    fine = _needs_fine_limits(qualities, tolerance)
    # The layout is judged as if paper, floor and lenses were perfect; what they add is held to `loose`.
    at_best = bundle.covariances({True: MODEL_NOISES[0], False: bundle.model_noise[False]})
    problems = []
    for name, quality in qualities.items():
        position, angle = SIGMAS * np.array(_pose_errors(at_best[name]))
        if len(quality.tags) + quality.board_views < 2:
            problems.append(
                f"Camera {name} sees a single {'tag' if quality.tags else 'board'}, which fits two places "
                "equally well. Put at least three tags, far apart, in its view."
            )
        elif np.any(np.greater((position, angle), FINE if fine else loose)):
            problems.append(_uncertainty_advice(bundle, name, quality, position, angle))
        elif quality.position > loose[0] or quality.angle > loose[1]:
            advice = _uncertainty_advice(bundle, name, quality, quality.position, quality.angle)
            problems.append(f"{advice} Tape the tags flat." if quality.tags else advice)
    if problems:
        raise PoseError("\n".join([*problems, "To accept less accuracy, give a larger --tolerance."]))


def uncertainty_notes(qualities: dict[str, Quality], tolerance: float) -> list[str]:
    """For each camera that passed `check_uncertainty`, but of which twice the expected error would not."""
    limit = tolerance or (FINE if _needs_fine_limits(qualities, tolerance) else COARSE)[0]
    return [
        f"Camera {name} may be up to {2000 * quality.position:.1f} mm off, and the aim is {1000 * limit:g}. "
        + ("Show it more tags, near and taped flat." if quality.tags else "Show it more of the board.")
        for name, quality in qualities.items()
        if round(2 * quality.position, 4) > limit
    ]


def _needs_fine_limits(qualities: dict[str, Quality], tolerance: float) -> bool:
    """Whether `FINE` applies: to tags alone, seen through given lenses."""
    return not tolerance and all(q.tags and not q.focal and not q.board_views for q in qualities.values())


def _uncertainty_advice(bundle: Bundle, name: str, quality: Quality, position: float, angle: float) -> str:
    camera = bundle.scene.cameras[name]
    if quality.board_views:
        advice = "Show it more of the board: near and far, tilted every way, and to another camera at once."
    elif quality.focal > 0.004:
        advice = (
            "Its view cannot tell its focal length. Let it see more tags, both near and far, at a slant; "
            "or wave a board (--board), or give --intrinsics."
        )
    else:
        low = bundle.scene.floor and camera.position[2] < 0.4 * np.linalg.norm(camera.position[:2])
        advice = "Spread more tags across its view, some nearer to it" + (", or raise it." if low else ".")
    return (
        f"Camera {name} could be {position * 1000:.1f} mm and {np.degrees(angle):.2f} degrees off. {advice}"
    )


def _pose_errors(covariance: Floats) -> tuple[float, float]:
    """The expected errors of position and angle, from a camera's covariance."""
    # A lens's centre trades against a turn of the camera, which leaves rays as they were. That is no error.
    centre = covariance[:, CENTRE]
    covariance = covariance - centre @ np.linalg.pinv(centre[CENTRE]) @ centre.T
    return float(np.sqrt(np.trace(covariance[3:6, 3:6]))), float(np.sqrt(np.trace(covariance[:3, :3])))
