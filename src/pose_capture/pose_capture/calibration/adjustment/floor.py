"""Sets the world's floor, gravity and origin from the tags, or guesses them if no tag lies on a floor."""

from dataclasses import replace

import numpy as np

from pose_capture.calibration.adjustment.scene import Scene, Target
from pose_core.arrays import Floats
from pose_core.cameras.up_direction import guess_up, guessed_frame, level_frame
from pose_core.geometry.vectors import unit


def levelled(scene: Scene) -> Scene:
    """The scene with its floor tags named, and Z up, the origin amid them and X towards the cameras."""
    cameras = list(scene.cameras.values())
    floor = _floor_tags(scene, guess_up(cameras))
    if not floor:
        centre = np.mean([pose[:3, 3] for pose in scene.targets.values()], axis=0)
        return centred(scene.moved(guessed_frame(cameras, centre)))
    up = np.median([scene.targets[tag][:3, 2] for tag in floor], axis=0)
    centre = np.mean([scene.targets[tag][:3, 3] for tag in floor], axis=0)
    scene = scene.moved(level_frame(unit(up), centre, cameras[0].position - centre))
    return centred(replace(scene, floor=frozenset(floor)))


def centred(scene: Scene) -> Scene:
    """Shifted and turned on its floor. Where cameras surround the origin, X points to the first one."""
    centre = np.mean([scene.targets[key][:3, 3] for key in scene.floor or scene.targets], axis=0) * (1, 1, 0)
    bearings = unit(np.array([(camera.position - centre) * (1, 1, 0) for camera in scene.cameras.values()]))
    forward = bearings.mean(axis=0) if np.linalg.norm(bearings.mean(axis=0)) > 0.4 else bearings[0]
    return scene.moved(level_frame(np.array([0.0, 0.0, 1.0]), centre, forward))


def _floor_tags(scene: Scene, up: Floats) -> list[Target]:
    """The largest set of tags in one plane that faces about `up`; of equal sets, the lowest."""
    tags = {key: pose[:3] for key, pose in scene.targets.items() if isinstance(key, int)}

    def in_plane_of(pose: Floats) -> list[Target]:
        # Loosely, as the lenses are not known well yet. The adjustment lets go of a tag that lies higher.
        return [
            tag
            for tag, other in tags.items()
            if pose[:, 2] @ other[:, 2] > 0.95
            and abs((step := other[:, 3] - pose[:, 3]) @ pose[:, 2]) < 0.03 + 0.08 * np.linalg.norm(step)
        ]

    lowest_first = sorted(tags.values(), key=lambda pose: pose[:, 3] @ up)
    return max((in_plane_of(pose) for pose in lowest_first if pose[:, 2] @ up > 0.4), key=len, default=[])
