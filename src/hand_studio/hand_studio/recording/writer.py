"""Writes a recording's files, so that each frame is on the disk whole or not at all."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from avatar_viz.display.video import recording
from hand_studio.drawing.renderer import LabelImages, PosedHand
from hand_studio.recording import coco, formats, names
from hand_studio.recording.visibility import project_points
from hand_studio.settings import ORBIT, RecordSettings
from hand_studio.skin import skin_of
from hand_studio.space import studio_camera
from pose_core.arrays import Bytes
from pose_core.cameras.camera import Camera
from pose_core.io.files import replacing
from pose_core.io.image_files import png
from pose_core.rig import Rig, write_rig


@dataclass(frozen=True, eq=False)
class RenderedView:
    """What one camera saw of one frame."""

    number: int
    camera: Camera
    pixels: Bytes
    labels: LabelImages | None


class RecordingWriter:
    def __init__(self, base: Path, settings: RecordSettings) -> None:
        self.frames = 0
        """How many are on the disk."""
        self._base, self._settings = base, settings
        self._numbers, self._size = settings.camera_numbers(), settings.image_size()
        # H.264 takes only even sides, so a movie may lack the images' last column and row.
        self._movie_size = (self._size[0] // 2 * 2, self._size[1] // 2 * 2) if settings.movies else self._size
        self._coco_draft, self._movie_drafts = ExitStack(), ExitStack()

    def add(self, posed: PosedHand, views: Sequence[RenderedView]) -> None:
        """Write the next frame's files: all of them, or none."""
        if not self.frames:
            self._begin()
        time = self.frames / self._settings.fps
        angles, annotations = formats.angles(posed.pose, time), []
        with ExitStack() as drafts:
            for view in views:
                keypoints, vertices = (
                    project_points(points, view.camera) for points in (posed.keypoints, posed.vertices)
                )
                hand = vertices[:2].take(skin_of(posed.pose.side).hand_vertices, axis=1)
                box = np.array([hand.min(axis=1), hand.max(axis=1)])
                annotations.append(coco.annotation(view.camera, posed, keypoints, vertices, box))
                # Drafts take their names in reverse order, so an image never exists without its labels.
                files = self._image_files(view) | {
                    "mat": formats.matrices(view.camera, posed, box),
                    "ang": angles,
                }
                for suffix, data in files.items():
                    path = names.image_path(self._base, view.number, self.frames, suffix)
                    drafts.enter_context(replacing(path)).write_bytes(data)
            self._coco.prepare(annotations)
        self._coco.commit()
        self.frames += 1
        if self.frames == 1:
            self._write_rig()
        width, height = self._movie_size
        for movie, view in zip(self._movies, views, strict=False):
            movie.write(view.pixels[:height, :width], time)

    def finish(self, failure: BaseException | None) -> None:
        """Close the files that span all frames. After a `failure` to write, the movies cannot be kept."""
        try:
            _close_drafts(self._movie_drafts, failure)
        finally:
            if self.frames:
                self._coco.finish()
            _close_drafts(self._coco_draft, None if self.frames else failure)

    def _begin(self) -> None:
        self._base.parent.mkdir(parents=True, exist_ok=True)
        draft = self._coco_draft.enter_context(replacing(names.named(self._base, "coco.json")))
        self._coco = coco.CocoWriter(draft, self._image)
        if self._settings.overwrite:
            for path in names.existing(self._base):
                path.unlink()
        paths = [
            names.named(self._base, f"{number:03}.mp4") for number in self._numbers if self._settings.movies
        ]
        self._movies = [
            self._movie_drafts.enter_context(recording(path, self._movie_size, self._settings.fps))
            for path in paths
        ]

    def _write_rig(self) -> None:
        """Writes the rig of the fixed cameras, each named as its movie is."""
        fixed = [studio_camera(n, self._size, self._settings.zoom) for n in self._numbers if n != ORBIT]
        if fixed:
            cameras = (
                replace(each, name=f"{self._base.name}.{each.name}", size=self._movie_size) for each in fixed
            )
            write_rig(Rig(tuple(cameras), has_floor=False), names.named(self._base, "rig.toml"))

    def _image_files(self, view: RenderedView) -> dict[str, bytes]:
        settings = self._settings
        files = {settings.format: (png if settings.format == "png" else formats.sgi)(view.pixels)}
        if view.labels and settings.masks:
            files["mask.png"] = png(view.labels.parts)
        if view.labels and settings.depth:
            files["depth.png"] = png(view.labels.depth)
        return files

    def _image(self, index: int) -> coco.Entry:
        frame, place = divmod(index, len(self._numbers))
        camera, (width, height) = self._numbers[place], self._size
        name = names.image_path(self._base, camera, frame, self._settings.format).name
        return {"file_name": name, "width": width, "height": height, "camera": camera, "frame": frame}


def _close_drafts(drafts: ExitStack, failure: BaseException | None) -> None:
    """Keep the drafts, or after a failure discard them."""
    drafts.__exit__(type(failure) if failure else None, failure, None)
