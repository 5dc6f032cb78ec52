"""The output that writes the overlay, with one picture for each moment that was tracked."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import cv2
import numpy as np

from avatar_viz.display.playback import people_between
from avatar_viz.display.thumbnail import MIDDLE, face_outlines
from pose_app.footage.excerpts import frames_in
from pose_app.outputs.output import Output
from pose_app.overlay.canvas import BLACK, YuvCanvas, even
from pose_app.overlay.figure import LINE_SHARES, Figure
from pose_app.overlay.labels import label
from pose_app.overlay.layout import side_by_side
from pose_app.overlay.legend import legend
from pose_app.overlay.video import SAMPLE_RATE, OverlayVideo
from pose_capture.sources import Source
from pose_capture.sources.video_file import VideoFile
from pose_core.frame import Frame, RgbPicture
from pose_core.io.output_files import OutputFile
from pose_core.landmarks import Landmarks
from pose_core.pose import Poses
from pose_core.time_range import WHOLE, minutes_and_seconds
from pose_estimation.fusion import Fusion
from pose_estimation.reprojection import projections


class OverlayOutput(Output):
    shows_views = True
    _fusion: Fusion

    def __init__(self, draft: Path, path: Path, clips: Sequence[Source]) -> None:
        pictures = [next(frames_in(clip, WHOLE)).picture for clip in clips]
        sizes = [even(picture.size) for picture in pictures]
        corners, whole = side_by_side(sizes)
        canvas = YuvCanvas.blank(whole, BLACK, like=pictures[0])
        self._tiles = {
            clip.name: canvas.part(*corner, *size)
            for clip, corner, size in zip(clips, corners, sizes, strict=True)
        }
        self._first, self._letters = clips[0], max(min(sizes[0]) // 36, 12)
        self._legend = legend(self._letters, canvas)
        self._undrawn: list[tuple[Frame, Landmarks]] = []
        self._before: Poses | None = None
        self.video = OverlayVideo(draft, path, canvas)

    def show_fusion(self, fusion: Fusion) -> None:
        self._fusion = fusion

    def show_view(self, frame: Frame, landmarks: Landmarks) -> None:
        self._undrawn.append((frame, landmarks))

    def write(self, bodies: Poses) -> None:
        """A camera with no new picture keeps its last one, with the skeletons of that picture's moment."""
        if not self._before and isinstance(self._first, VideoFile):
            start = bodies.stamp + self._fusion.cameras.health_of(self._first.name).delay
            self.video.add_sound(self._first.sound_from(start, SAMPLE_RATE))
        for frame, view in self._undrawn:
            self._draw(frame, view, self._before or bodies, bodies)
        self._undrawn, self._before = [], bodies
        self.video.write_canvas(bodies.stamp)

    def _draw(self, frame: Frame, view: Landmarks, before: Poses, after: Poses) -> None:
        tile, picture = self._tiles[frame.camera], frame.picture
        if even(picture.size) != tile.size:  # a recorded stream may change its size on the way
            picture = RgbPicture(cv2.resize(picture.rgb(), tile.size, interpolation=cv2.INTER_AREA))
        tile.paste(picture)
        scale = np.divide(picture.size, view.size)
        latest = {pose.person: pose for pose in after.people}
        for person, pose in people_between(before, after, frame.stamp).items():
            of_body, of_hands = (each.resized(scale) for each in projections(self._fusion, view, pose))
            figure = Figure(tile, pose, of_body)
            hands = [hand for hand in after.hands if hand.person == person and hand.seen]
            if person not in after.stand_ins:
                figure.draw_body([hand.side for hand in hands], bool(pose.face and pose.face.seen))
                figure.draw_number(self._letters)
            for hand in hands:
                wrist = f"{hand.side}Hand"  # which carries the hand back to this picture's moment
                points = hand.keypoints + pose.position(wrist) - latest[person].position(wrist)
                figure.draw_hand(hand.side, of_hands(points))
        tile.lines(
            (outline * scale for outline in face_outlines(view)), MIDDLE, LINE_SHARES[0] * max(tile.size) / 2
        )
        tile.paste(label(f"{frame.camera[:40]}   {minutes_and_seconds(frame.stamp)}", self._letters, tile))
        if frame.camera == self._first.name:
            tile.paste(self._legend, top=tile.size[1])


@contextmanager
def overlay_file(file: OutputFile, clips: Sequence[Source]) -> Iterator[Output]:
    with file.writing() as draft:
        output = OverlayOutput(draft, file.path, clips)
        with closing(output.video):
            yield output
            output.video.finish()
