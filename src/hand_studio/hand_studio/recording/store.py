"""Puts a recording on the disk, whole frame by whole frame."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from avatar_viz.display.video import recording
from hand_studio.drawing.renderer import Labels, Posed
from hand_studio.recording import coco, formats, names
from hand_studio.recording.visibility import projected
from hand_studio.settings import ORBIT, RecordSettings
from hand_studio.skin import skin_of
from hand_studio.space import studio_camera
from pose_core.arrays import Bytes
from pose_core.cameras.camera import Camera
from pose_core.io.files import replacing
from pose_core.io.image_files import png
from pose_core.rig import Rig, write_rig


@dataclass(frozen=True, eq=False)
class Shot:
    """What one camera saw of one frame."""

    number: int
    camera: Camera
    pixels: Bytes
    labels: Labels | None


class Store:
    def __init__(self, base: Path, settings: RecordSettings) -> None:
        self.frames = 0
        """How many are on the disk."""
        self._base, self._settings = base, settings
        self._numbers, self._size = settings.camera_numbers(), settings.picture_size()
        # H.264 takes only even sides, so a movie may lack the pictures' last column and row.
        self._movie_size = (self._size[0] // 2 * 2, self._size[1] // 2 * 2) if settings.movies else self._size
        self._index, self._reels = ExitStack(), ExitStack()

    def add(self, posed: Posed, shots: Sequence[Shot]) -> None:
        """Write the next frame's files: all of them, or none."""
        if not self.frames:
            self._begin()
        time = self.frames / self._settings.fps
        angles, annotations = formats.angles(posed.pose, time), []
        with ExitStack() as drafts:
            for shot in shots:
                keypoints, vertices = (
                    projected(points, shot.camera) for points in (posed.keypoints, posed.vertices)
                )
                hand = vertices[:2].take(skin_of(posed.pose.side).of_hand, axis=1)
                box = np.array([hand.min(axis=1), hand.max(axis=1)])
                annotations.append(coco.annotation(shot.camera, posed, keypoints, vertices, box))
                # Drafts take their names in reverse order, so a picture never exists without its labels.
                files = self._pictures(shot) | {
                    "mat": formats.matrices(shot.camera, posed, box),
                    "ang": angles,
                }
                for suffix, data in files.items():
                    path = names.of_picture(self._base, shot.number, self.frames, suffix)
                    drafts.enter_context(replacing(path)).write_bytes(data)
            self._coco.prepare(annotations)
        self._coco.commit()
        self.frames += 1
        if self.frames == 1:
            self._write_rig()
        width, height = self._movie_size
        for movie, shot in zip(self._movies, shots, strict=False):
            movie.write(shot.pixels[:height, :width], time)

    def finish(self, failure: BaseException | None) -> None:
        """Close the files that span all frames. After a `failure` to write, the movies cannot be kept."""
        try:
            _leave(self._reels, failure)
        finally:
            if self.frames:
                self._coco.finish()
            _leave(self._index, None if self.frames else failure)

    def _begin(self) -> None:
        self._base.parent.mkdir(parents=True, exist_ok=True)
        draft = self._index.enter_context(replacing(names.named(self._base, "coco.json")))
        self._coco = coco.Coco(draft, self._image)
        if self._settings.overwrite:
            for path in names.existing(self._base):
                path.unlink()
        paths = [
            names.named(self._base, f"{number:03}.mp4") for number in self._numbers if self._settings.movies
        ]
        self._movies = [
            self._reels.enter_context(recording(path, self._movie_size, self._settings.fps)) for path in paths
        ]

    def _write_rig(self) -> None:
        """Of the fixed cameras, each named as its movie is."""
        fixed = [studio_camera(n, self._size, self._settings.zoom) for n in self._numbers if n != ORBIT]
        if fixed:
            cameras = (
                replace(each, name=f"{self._base.name}.{each.name}", size=self._movie_size) for each in fixed
            )
            write_rig(Rig(tuple(cameras), has_floor=False), names.named(self._base, "rig.toml"))

    def _pictures(self, shot: Shot) -> dict[str, bytes]:
        settings = self._settings
        files = {settings.format: (png if settings.format == "png" else formats.sgi)(shot.pixels)}
        if shot.labels and settings.masks:
            files["mask.png"] = png(shot.labels.parts)
        if shot.labels and settings.depth:
            files["depth.png"] = png(shot.labels.depth)
        return files

    def _image(self, index: int) -> coco.Entry:
        frame, place = divmod(index, len(self._numbers))
        camera, (width, height) = self._numbers[place], self._size
        name = names.of_picture(self._base, camera, frame, self._settings.format).name
        return {"file_name": name, "width": width, "height": height, "camera": camera, "frame": frame}


def _leave(drafts: ExitStack, failure: BaseException | None) -> None:
    """Keep the drafts, or after a failure discard them."""
    drafts.__exit__(type(failure) if failure else None, failure, None)
