"""Accuracy from the virtual cameras' pixels to the avatar, where the true pose is known."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from avatar_retarget.avatar import Avatar, load_avatar
from avatar_retarget.retargeter import Retargeter
from avatar_viz import moves, performer
from avatar_viz.demo_scene import demo_rig
from avatar_viz.motion import Motion
from avatar_viz.virtual_camera import VirtualCamera
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera, look_at
from pose_core.pose import Pose, Poses
from pose_core.rig import Rig
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings

HELD = 0.4
"""Seconds of each pose that count. One frame varies by a degree from run to run."""
LIMBS = [
    (side + start, side + end)
    for chain in (("UpperArm", "LowerArm", "Hand"), ("UpperLeg", "LowerLeg", "Foot"))
    for start, end in (chain[:2], chain[1:])
    for side in ("left", "right")
]


def degrees_between(a: Floats, b: Floats) -> Floats:
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), np.sum(a * b, axis=-1)))


def limb_errors(pose: Pose, truth: Pose) -> Floats:
    """Degrees by which each limb points wrong: upper arms, forearms, thighs and shanks, left first."""
    return degrees_between(
        *(np.array([p.position(b) - p.position(a) for a, b in LIMBS]) for p in (pose, truth))
    )


def follow(
    avatar: Avatar, motion: Motion, cameras: Sequence[Camera], times: Floats, rig: Rig | None
) -> list[Pose]:
    """The avatar's pose at each time, tracked from nothing but the cameras' pictures."""
    films = [
        (VirtualCamera(avatar, camera), make_landmarker(LandmarkSettings(), len(cameras)))
        for camera in cameras
    ]
    fusion, retargeter = Fusion(FusionSettings(), rig), Retargeter(avatar.rest, avatar.geometry)
    poses = []
    for time in times:
        truth = Poses(float(time), (motion.pose_at(time),))
        poses.append(retargeter(fusion([find(camera.film(truth)) for camera, find in films])).people[0])
    for camera, _ in films:
        camera.close()
    return poses


def demo_errors(avatar: Avatar, size: tuple[int, int], rate: float) -> dict[str, Floats]:
    """Each limb's error in degrees, in each of the demo's poses: the mean over `HELD` seconds."""
    motion, rig = performer.demo(avatar.rest), demo_rig(size)
    times = np.arange(0, max(motion.marks.values()) + HELD, 1 / rate)
    poses = follow(avatar, motion, rig.cameras, times, rig)
    errors = np.array(list(map(limb_errors, poses, map(motion.pose_at, times))))
    return {name: errors[np.abs(times - mark) <= HELD / 2].mean(0) for name, mark in motion.marks.items()}


def lone_camera(avatar: Avatar, motion: Motion, tilt: float, rate: float) -> tuple[Floats, float]:
    """With one uncalibrated camera tilted down by so many degrees: the hips' path, and the worst lean."""
    place = (4.2, 0, max(0.9 + 4.2 * np.tan(np.radians(tilt)), 0.3))
    forward = (-np.cos(np.radians(tilt)), 0, -np.sin(np.radians(tilt)))
    camera = replace(
        Camera.ideal("lone", (960, 540)), world_from_camera=look_at(place, np.add(place, forward))
    )
    poses = follow(avatar, motion, [camera], np.arange(0.3, motion.duration, 1 / rate), None)
    standing = poses[round(0.4 * rate)], poses[-1]
    axes = [p.position("neck") - (p.position("leftFoot") + p.position("rightFoot")) / 2 for p in standing]
    return np.array([p.position("hips") for p in poses]), float(
        degrees_between(np.array(axes), np.eye(3)[2]).max()
    )


def main() -> None:
    avatar = load_avatar()
    print("Demo poses, two cameras: each limb's error in degrees (upper arms, forearms, thighs, shanks)")
    for name, errors in demo_errors(avatar, (1280, 720), 30).items():
        print(f"  {name:20}{errors.round(1)}")
    print("One uncalibrated camera: 2 m walks and a 0.3 m jump, and the lean of the standing body")
    for tilt in (15, -15):
        for heading in (0, 45, 90):
            path, lean = lone_camera(avatar, moves.walk(avatar.rest, 2, np.radians(heading)), tilt, 30)
            walked = np.linalg.norm(path[-1] - path[10])
            print(f"  tilt {tilt:3}, walk at {heading:2}: {walked:.2f} m, {lean:.1f}")
        path, lean = lone_camera(avatar, moves.jump(avatar.rest, 0.3), tilt, 30)
        print(f"  tilt {tilt:3}, jump:       {path[:, 2].max() - path[10, 2]:.2f} m, {lean:.1f}")


if __name__ == "__main__":
    main()
