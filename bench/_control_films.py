"""Films takes through a laptop's camera and a second one, and tracks them as `pose live` would."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from avatar_retarget.avatar import Avatar
from avatar_viz.virtual_camera import Flaws, VirtualCamera
from bench._control_takes import Take
from bench.harness import cached_landmarks
from pose_core.cameras.camera import Camera, look_at
from pose_core.landmarks import Landmarks
from pose_core.pose import Poses
from pose_core.rig import Rig
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings

SIZE = (640, 480)


def track(name: str, avatar: Avatar, take: Take, random: np.random.Generator) -> dict[str, list[Poses]]:
    """By set-up. A lone camera has no calibration. The landmarks are cached under `name`."""
    cameras = _cameras(take, random)
    clips = cached_landmarks(name, lambda: _film(avatar, take, cameras))
    lone = Fusion(FusionSettings())
    tracked = {cameras[0].name: [lone([view]) for view in clips[0]]}
    if len(cameras) > 1:
        fusion = Fusion(FusionSettings(), Rig(tuple(cameras)))
        tracked["two cameras"] = [fusion(views) for views in zip(*clips, strict=True)]
    return tracked


def _cameras(take: Take, random: np.random.Generator) -> list[Camera]:
    """The laptop is on a desk: far enough to see the feet or, for waist up, a little past arm's length."""

    def camera(name: str, distance: float, bearing: float, height: float, aim: float) -> Camera:
        place = distance * np.cos(bearing), distance * np.sin(bearing), height
        return replace(Camera.ideal(name, SIZE), world_from_camera=look_at(place, (0, 0, aim)))

    bearing = random.uniform(-0.25, 0.25)
    if take.stance == "waist_up":  # the figure stands, so the desk is as far below its head as if it sat
        head = take.pose_at(0).position("head")[2]
        return [camera("waist up", random.uniform(1.1, 1.5), bearing, head - 0.25, head - 0.1)]
    path = np.array([take.pose_at(time).position("hips")[:2] for time in take.times[::15]])
    distance, aside = 3.0 + np.abs(path).max(), random.choice([-1, 1]) * random.uniform(0.8, 1.3)
    return [
        camera("laptop", distance, bearing, random.uniform(0.8, 1), 1.05),
        camera("second", distance, bearing + aside, random.uniform(1, 1.9), 1.05),
    ]


def _film(avatar: Avatar, take: Take, cameras: list[Camera]) -> list[list[Landmarks]]:
    truth, clips = [Poses(float(time), (take.pose_at(time),)) for time in take.times], []
    for camera in cameras:
        find = make_landmarker(LandmarkSettings())
        with closing(VirtualCamera(avatar, camera, flaws=Flaws(blur=0.7, noise=3.0))) as virtual:
            clips.append([find(virtual.film(poses)) for poses in truth])
    return clips
