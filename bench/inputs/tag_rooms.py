"""Seeded rooms for the calibration benchmark: flawed webcams, four dropped tags and somebody walking."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from avatar_retarget.avatar import load_avatar
from avatar_viz.display.video import recording
from avatar_viz.moves import walk
from avatar_viz.simulation.placard import tag_placard
from avatar_viz.virtual_camera import WEBCAM, VirtualCamera
from bench.harness import cached, cached_folder
from bench.inputs.clips import to_and_fro
from pose_core.arrays import Bytes, Floats
from pose_core.cameras.camera import Camera, look_at
from pose_core.cameras.resolution import fitted_to
from pose_core.frame import Frame, JpegPicture
from pose_core.pose import Poses

TAG_SIZE = 0.16
RATE = 4
STAMPS = np.arange(12) / RATE


@dataclass(frozen=True)
class Scene:
    cameras: list[Camera]
    tags: Floats
    """(4, 3): x, y and yaw."""
    frames: list[Frame]


def webcam(name: str, azimuth: float, off_centre: float, random: np.random.Generator) -> Camera:
    """720p, 2.5 to 4 m away and 0.75 to 2 m high, aimed by hand at somebody's hips."""
    camera = Camera.ideal(name, (1280, 720), np.radians(random.uniform(65, 85)))
    camera.matrix[:2, 2] += off_centre * random.standard_normal(2)
    k1 = random.uniform(-0.33, 0.15)
    distance, height = random.uniform(2.5, 4), random.uniform(0.75, 2)
    position = (distance * np.cos(azimuth), distance * np.sin(azimuth), height)
    world_from_camera = look_at(position, random.normal((0, 0, 0.8), (0.15, 0.15, 0.05)))
    world_from_camera[:3, :3] @= Rotation.from_rotvec((0, 0, random.normal(0, 0.04))).as_matrix()
    distortions = np.array([k1, -k1 * random.uniform(0.3, 0.7), 0, 0, 0])
    return replace(camera, distortions=distortions, world_from_camera=world_from_camera)


def developed(rgb: Bytes, random: np.random.Generator) -> JpegPicture:
    """Blurred before it is sampled at 720p, as by a lens, and then noisy and compressed."""
    blurred = cv2.GaussianBlur(rgb, (0, 0), WEBCAM.blur * len(rgb) / 720)
    sampled = cv2.resize(blurred, (1280, 720), interpolation=cv2.INTER_AREA)[..., ::-1]
    noisy = (sampled + WEBCAM.noise * random.standard_normal(sampled.shape, np.float32)).round().clip(0, 255)
    return JpegPicture(
        cv2.imencode(".jpg", noisy.astype(np.uint8), (cv2.IMWRITE_JPEG_QUALITY, WEBCAM.jpeg))[1].tobytes()
    )


def film(seed: int, off_centre: float, fine: int) -> Scene:
    """Two to four cameras; `off_centre` is the spread of their principal points, in pixels.

    Pictures are drawn `fine` times larger at first. At 1, the renderer itself misplaces edges by 0.03 pixels.
    """
    random = np.random.default_rng(seed)
    azimuths = np.cumsum(np.radians(random.uniform(50, 100, random.choice([2, 2, 3, 4]))))
    cameras = [webcam(f"cam{i}", azimuth, off_centre, random) for i, azimuth in enumerate(azimuths)]
    angles = random.uniform(0, 7) + np.arange(4) * np.pi / 2 + random.uniform(-0.5, 0.5, 4)
    radii = random.uniform(0.5, 1.1, 4)
    tags = np.column_stack([radii * np.cos(angles), radii * np.sin(angles), random.uniform(0, 7, 4)])
    placards = [tag_placard(tag, TAG_SIZE, *place) for tag, place in enumerate(tags)]
    avatar = load_avatar()
    motion = walk(avatar.rest, 1.5, random.uniform(0, 7))
    poses = [Poses(stamp, (motion.pose_at(stamp * motion.duration / 3),)) for stamp in STAMPS]
    frames = []
    for camera in cameras:
        virtual = VirtualCamera(avatar, fitted_to(camera, (1280 * fine, 720 * fine)), placards)
        pictures = (developed(virtual.film(people).picture.rgb(), random) for people in poses)
        frames += [
            Frame(camera.name, stamp, picture) for stamp, picture in zip(STAMPS, pictures, strict=True)
        ]
        virtual.close()
    return Scene(cameras, tags, sorted(frames, key=lambda frame: frame.stamp))


def scene(seed: int, off_centre: float = 0, fine: int = 2) -> Scene:
    return cached(f"tag-room-{seed}-{off_centre:g}-{fine}", lambda: film(seed, off_centre, fine))


def videos(frames: int = len(STAMPS)) -> list[Path]:
    """A room with two cameras, and with a seed that calibration was not tuned to."""

    def write(draft: Path) -> None:
        room = scene(2029)
        for camera in room.cameras:
            pictures = [frame.picture for frame in room.frames if frame.camera == camera.name]
            with recording(draft / f"{camera.name}.mp4", camera.size, RATE) as video:
                for index, picture in enumerate(to_and_fro(pictures, frames)):
                    video.write(picture.rgb(), index / RATE)

    return sorted(cached_folder(f"tag-room-videos-{frames}", write).glob("*.mp4"))
