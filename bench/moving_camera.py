"""`pose track` on a bag from a camera that drives and pans, with its TF, beside one that stands still."""

from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import pose_app
from avatar_viz.rendering.offscreen import OffscreenRenderer
from avatar_viz.rendering.stage import Stage
from avatar_viz.virtual_camera import WEBCAM, Optics
from bench.harness import DATA, Rows, cached, need, print_table, scratch
from bench.inputs.shoots import JOINTS, RATE, SIZE, Shoot
from bench.race import SCALES
from pose_core.arrays import Floats
from pose_core.frame import Frame
from pose_core.pose import Pose, Poses
from pose_ros.codecs.cameras import encode_camera_info
from pose_ros.codecs.images import encode_compressed
from pose_ros.codecs.transforms import encode_tf
from tests.support.bags import EPOCH, stamped, write_bag
from tests.support.moving_camera import camera_at, transforms
from tests.support.ros.probe import TYPES

SECONDS = 4
SEEDS = (17_006, 17_005, 17_001)[: 3 if len(SCALES) > 1 else 1]
"""Nothing is tuned to these."""
TIMES = (np.arange(SECONDS * RATE) / RATE).tolist()


def truth(shoot: Shoot, time: float) -> Pose:
    """The performer, moved to the middle of the robot's circle."""
    pose, middle = shoot.truth(time), shoot.truth(SECONDS / 2).position("hips") * (1, 1, 0)
    translations = pose.translations.copy()
    translations[0] -= middle
    return replace(pose, translations=translations)


def film(shoot: Shoot, moves: bool) -> list[Frame]:
    renderer, optics = OffscreenRenderer(Stage(shoot.avatar), SIZE), Optics(camera_at(0, size=SIZE), WEBCAM)
    frames = []
    with closing(renderer.canvas):
        for time in TIMES:
            renderer.look_through(camera_at(time if moves else SECONDS / 2, size=SIZE))
            renderer.stage.show([truth(shoot, time)], time)
            frames.append(optics.frame(renderer.render(), time))
    return frames


def joints(poses: list[Pose]) -> Floats:
    return np.array([[pose.position(bone) for bone in JOINTS.values()] for pose in poses])


def rows(seed: int, folder: Path) -> Rows:
    shoot, still = Shoot.seeded(seed, SECONDS), camera_at(SECONDS / 2, size=SIZE)
    info = 0, "/head/camera_info", encode_camera_info(TYPES, still, stamped(0, "lens"))
    fixed = 0, "/tf_static", encode_tf(TYPES, {"lens": still.world_from_camera}, stamped(0, "odom"))
    for name, moves, tf in (("still", False, [fixed]), ("moving", True, [*transforms(SECONDS, EPOCH)])):
        frames = cached(f"moving-camera-{seed}-{name}", partial(film, shoot, moves))
        images = [
            (
                f.stamp,
                "/head/image_raw/compressed",
                encode_compressed(TYPES, f.picture, stamped(f.stamp, "lens")),
            )
            for f in frames
        ]
        take: list[Poses] = []
        pose_app.track(write_bag(folder / f"{name}{seed}", [*images, info, *tf]), on_poses=take.append)
        take = [poses for poses in take if poses.people]
        found = [poses.people[0] for poses in take]
        errors = joints(found) - joints([truth(shoot, poses.stamp) for poses in take])
        world, posture = (
            np.linalg.norm(e, axis=2).mean() for e in (errors, errors - errors.mean(1, keepdims=True))
        )
        yield (
            shoot.name,
            name,
            len(take),
            len({pose.epoch for pose in found}) - 1,
            1000 * world,
            1000 * posture,
        )


def main() -> None:
    need(DATA)
    header = [
        "motion",
        "camera",
        "frames tracked",
        "restarts",
        "error in the world, mm",
        "about the body's middle",
    ]
    with scratch() as folder:
        print_table(
            "One camera, and no height given", header, (r for seed in SEEDS for r in rows(seed, folder))
        )


if __name__ == "__main__":
    main()
