"""Relocalisation: finds the new extrinsics of a bumped camera from the rig's tags, in the same world."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pose_capture.calibration.adjustment.bundle import Bundle
from pose_capture.calibration.adjustment.initial_guess import estimate_camera_pose
from pose_capture.calibration.adjustment.lens_prior import LensPrior
from pose_capture.calibration.adjustment.pipeline import decoded_tags
from pose_capture.calibration.adjustment.quality import (
    COARSE,
    MAX_REPROJECTION_ERROR,
    assess,
    check_uncertainty,
    resolution_scale,
)
from pose_capture.calibration.adjustment.scene import Observation, Scene, Target
from pose_capture.calibration.targets.tag_tracker import MOVED, TagTracker
from pose_capture.calibration.targets.tags import SQUARE, shift
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.errors import PoseError
from pose_core.geometry.vectors import rigid


def displaced(camera: Camera, tracker: TagTracker, tags: Mapping[int, Floats]) -> dict[int, bool]:
    """For each of the rig's tags in view, whether it is seen away from where it should be."""
    limit = MOVED * resolution_scale(camera)
    return {
        tag: shift(corners, camera.project(tags[tag])) > limit
        for tag, corners in tracker.stable_corners().items()
        if tag in tags
    }


def relocalise(camera: Camera, tracker: TagTracker, tags: Mapping[int, Floats], tolerance: float) -> Camera:
    """The camera at its new place, given tags' corners (4, 3) in the world. Raises PoseError if in doubt."""
    poses: dict[Target, Floats] = {tag: _pose(corners) for tag, corners in tags.items()}
    observations = [
        replace(seen, points=SQUARE * np.linalg.norm(tags[seen.target][1] - tags[seen.target][0]))
        for seen in decoded_tags(camera.name, tracker, SQUARE, camera)
        if isinstance(seen.target, int) and seen.target in tags
    ]
    prior, needed = LensPrior.exact(camera), max(2, len(observations) // 2 + 1)
    while len(observations) >= needed:
        scene = Scene({camera.name: estimate_camera_pose(prior.camera, poses, observations)}, poses)
        bundle = Bundle(scene, observations, {camera.name: prior}, fixed_targets=True)
        scene = bundle.adjust()
        worst: Observation = max(observations, key=scene.error)
        if scene.error(worst) < MAX_REPROJECTION_ERROR * resolution_scale(camera):
            check_uncertainty(bundle, assess(bundle), tolerance or COARSE[0])
            return replace(scene.cameras[camera.name], delay=camera.delay)
        observations.remove(worst)  # that tag has been moved since
    raise PoseError(
        f"Camera {camera.name} does not see the tags where the rig has them. If the camera moved, let it see "
        "two that still lie where they did; if that cannot be, calibrate again."
    )


def _pose(corners: Floats) -> Floats:
    """`world_from_tag` (4, 4) from a tag's corners (4, 3)."""
    right, up = SQUARE[:, :2].T @ corners
    u, _, vt = np.linalg.svd(np.column_stack([right, up, np.cross(right, up)]))
    return rigid(u @ vt, corners.mean(axis=0))
