"""A rig as messages: each camera's lens as CameraInfo, and its place as a frame in TF.

A mirrored camera has a negative horizontal focal length, which is its images' true projection. A rig whose
z = 0 is not the floor says so with one more frame, `NO_FLOOR`.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.rig import Rig
from pose_ros.codecs.cameras import decode_camera_info, encode_camera_info, flipped
from pose_ros.codecs.messages import Message, Types, header
from pose_ros.codecs.transforms import encode_tf
from pose_ros.frame_tree import FrameTree
from pose_ros.names import optical_frame
from pose_ros.settings import FrameSettings

NO_FLOOR = "floor_unknown"


def encode_rig(
    types: Types, rig: Rig, stamp: float, frames: FrameSettings, moving: Collection[str] = ()
) -> tuple[dict[str, Message], Message]:
    """Each camera's CameraInfo by its name, and one TFMessage, which leaves out the `moving` cameras."""
    infos, places = {}, {}
    for camera in rig.cameras:
        frame = optical_frame(camera.name, frames.frame_prefix)
        lens = flipped(camera) if camera.name in rig.mirrored else camera
        infos[camera.name] = encode_camera_info(types, lens, header(types, stamp, frame))
        if camera.name not in moving:
            places[frame] = camera.world_from_camera
    if not rig.has_floor:
        places[frames.frame_prefix + NO_FLOOR] = np.eye(4)
    return infos, encode_tf(types, places, header(types, stamp, frames.world_frame))


class RigReader:
    """Puts a rig together from camera_info and TF messages, whatever their order and stamps."""

    def __init__(self, cameras: Sequence[str], frames: FrameSettings, known: Rig | None = None) -> None:
        self.cameras, self._frames, self._known = cameras, frames, known
        self._lenses: dict[str, tuple[str, Camera]] = {}
        self.tree = FrameTree()

    def add_info(self, message: Message, camera: str) -> Camera | None:
        """Returns the lens, if it or its frame is new. Drivers repeat theirs with every image."""
        lens, frame = decode_camera_info(message, camera), message.header.frame_id
        old_frame, old = self._lenses.get(camera, ("", None))
        if lens is None or (old and old_frame == frame and _alike(lens, old)):
            return None
        self._lenses[camera] = frame, lens
        return lens

    def assume(self, lens: Camera, frame: str) -> None:
        """A lens to go by until the camera's own is known."""
        self._lenses.setdefault(lens.name, (frame, lens))

    def add_tf(self, message: Message) -> None:
        self.tree.add(message)

    def expect(self, infos: Mapping[str, Message], tf: Message) -> None:
        """Takes a rig that this node has sent, so that it is no news when it comes back."""
        for camera, info in infos.items():
            self.add_info(info, camera)
        self.add_tf(tf)
        self.news()

    @property
    def is_static(self) -> bool:
        """Whether static links alone place every camera."""
        world, frames = self._frames.world_frame, [frame for frame, _ in self._lenses.values()]
        is_placed = len(frames) == len(self.cameras) and all(
            self.tree.lookup(world, f) is not None for f in frames
        )
        return is_placed and not any(map(self.moving_links, self.cameras))

    def moving_links(self, camera: str) -> set[str]:
        """The child frames of those links between the world and the camera that are not static."""
        return self.tree.moving_links(self._frames.world_frame, self._lenses.get(camera, ("",))[0])

    def place_at(self, camera: str, stamp: float) -> Floats | None:
        """(4, 4) `world_from_camera` of a camera that has `moving_links`, and None for any other."""
        if not self.moving_links(camera):
            return None
        return self.tree.lookup(self._frames.world_frame, self._lenses[camera][0], stamp)

    def news(self) -> Rig | None:
        """The rig, once every camera is in it, and again when a lens or a static camera's place changes."""
        world, cameras, mirrored = self._frames.world_frame, [], []
        for name in self.cameras:
            frame, lens = self._lenses.get(name, ("", None))
            if lens is None or (place := self.tree.lookup(world, frame)) is None:
                return None
            if lens.matrix[0, 0] < 0:
                lens = flipped(lens)
                mirrored.append(name)
            cameras.append(replace(lens, world_from_camera=place))
        if self._known:
            pairs = list(zip(cameras, self._known.cameras, strict=True))
            is_same = all(_alike(new, old, anywhere=bool(self.moving_links(new.name))) for new, old in pairs)
            if is_same and tuple(mirrored) == self._known.mirrored:
                return None
            cameras = [replace(new, delay=old.delay) for new, old in pairs]  # no message holds a delay
        has_floor = self.tree.lookup(world, self._frames.frame_prefix + NO_FLOOR) is None
        self._known = Rig(tuple(cameras), has_floor=has_floor, mirrored=tuple(mirrored))
        return self._known


def _alike(a: Camera, b: Camera, anywhere: bool = False) -> bool:
    one, other = (np.concatenate([c.size, c.matrix.flat, np.trim_zeros(c.distortions, "b")]) for c in (a, b))
    has_same_lens = one.shape == other.shape and np.allclose(one, other, atol=1e-6)
    return has_same_lens and (anywhere or np.allclose(a.world_from_camera, b.world_from_camera, atol=1e-6))
