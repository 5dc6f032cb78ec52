"""The initial guess for bundle adjustment: PnP from camera to camera, through the targets that they share."""

from collections.abc import Hashable, Mapping, Sequence, Set
from dataclasses import replace

import cv2
import numpy as np

from pose_capture.calibration.adjustment.scene import Observation, Scene, Target
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.geometry.vectors import rigid


def linked_cameras(seen: Mapping[str, Set[Hashable]]) -> list[str]:
    """The largest group of cameras that shared targets join, each after those it shares most with."""
    groups = []
    for first in sorted(seen, key=lambda name: -len(seen[name])):
        group, targets = [first], set(seen[first])
        while rest := [name for name in seen if name not in group and seen[name] & targets]:
            group.append(max(rest, key=lambda name: len(seen[name] & targets)))
            targets |= seen[group[-1]]
        groups.append(group)
    return max(groups, key=len)


def initial_scene(lenses: Mapping[str, Camera], observations: Sequence[Observation]) -> Scene:
    """Cameras that are all linked, and their targets, in the frame of the camera that sees most."""
    by_camera = {name: [o for o in observations if o.camera == name] for name in lenses}
    cameras: dict[str, Camera] = {}
    targets: dict[Target, Floats] = {}
    for name in linked_cameras({name: {o.target for o in own} for name, own in by_camera.items()}):
        shared = [o for o in by_camera[name] if o.target in targets]
        camera = replace(lenses[name], world_from_camera=np.eye(4))
        cameras[name] = camera = estimate_camera_pose(camera, targets, shared) if shared else camera
        for observation in by_camera[name]:
            if observation.target not in targets:
                targets[observation.target] = camera.world_from_camera @ _poses(camera, observation)[0]
    return Scene({name: cameras[name] for name in lenses}, targets)


def estimate_camera_pose(
    camera: Camera, targets: dict[Target, Floats], observations: Sequence[Observation]
) -> Camera:
    """PnP on single targets. Returns the camera at the pose with the least reprojection error over all."""
    some = observations[:: 1 + len(observations) // 8]
    candidates = [
        replace(camera, world_from_camera=targets[observation.target] @ np.linalg.inv(pose))
        for observation in some
        for pose in _poses(camera, observation)
    ]

    def disagreement(candidate: Camera) -> float:
        scene = Scene({camera.name: candidate}, targets)
        return sum(np.log1p(scene.error(observation)) for observation in some)

    return min(candidates, key=disagreement)


def _poses(camera: Camera, observation: Observation) -> list[Floats]:
    """The `camera_from_target` (4, 4) of a planar target by IPPE. It gives two if they are ambiguous."""
    rays = camera.undistort(observation.pixels)
    _, turns, shifts, errors = cv2.solvePnPGeneric(
        observation.points, rays, np.eye(3), np.zeros(5), flags=cv2.SOLVEPNP_IPPE
    )
    poses = [rigid(cv2.Rodrigues(turn)[0], shift) for turn, shift in zip(turns, shifts, strict=True)]
    if not poses or not np.isfinite(poses).all():  # the method fails on a target seen exactly squarely
        _, turn, shift = cv2.solvePnP(
            observation.points, rays, np.eye(3), np.zeros(5), flags=cv2.SOLVEPNP_SQPNP
        )
        return [rigid(cv2.Rodrigues(turn)[0], shift)]
    if np.max(errors) > 2 * np.min(errors):
        return [poses[int(np.argmin(errors))]]
    # In doubt, a tag faces up rather than down.
    return sorted(poses, key=lambda pose: pose[1, 2]) if observation.of_tag else poses
