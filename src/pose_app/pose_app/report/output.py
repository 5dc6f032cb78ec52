"""Gathers a run for its report."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2

from avatar_retarget.motion_files.recording import Recording
from pose_app.outputs.motion_files import MotionFile, gathering
from pose_app.report.measures import Sample, samples
from pose_app.report.page import write_report
from pose_core.frame import Frame
from pose_core.io.image_files import jpeg
from pose_core.io.output_files import OutputFile
from pose_core.landmarks import Landmarks

PICTURE_SIDE, QUALITY = 480, 75
"""Pixels of a still's longer side, and its JPEG quality. The stills of 32 cameras take about 1 MB."""


class Report(MotionFile[Sample]):
    def __init__(self, shows_views: bool) -> None:
        """If it `shows_views`, it keeps each camera's first picture of somebody."""
        super().__init__(samples)
        self.shows_views = shows_views
        self.pictures: dict[str, bytes] = {}

    def show_view(self, frame: Frame, landmarks: Landmarks) -> None:
        if self.shows_views and landmarks.people and frame.camera not in self.pictures:
            scale = min(PICTURE_SIDE / max(frame.picture.size), 1)
            small = cv2.resize(frame.picture.rgb(), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            self.pictures[frame.camera] = jpeg(small, QUALITY)


@contextmanager
def report_file(file: OutputFile, shows_views: bool) -> Iterator[Report]:
    report = Report(shows_views)

    def save(take: Recording[Sample]) -> None:
        with file.drafting() as draft:
            write_report(draft, file.path.stem, take, report.summary, report.pictures)

    with gathering(file, report, save):
        yield report
