"""Checks a calibrated rig against its tags from time to time, and relocalises a camera that was bumped."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import cv2

from pose_capture.calibration.needs import Needs, needs
from pose_capture.calibration.relocalisation import displaced, relocalise
from pose_capture.calibration.targets.tag_tracker import TagTracker
from pose_capture.calibration.targets.tags import TagDetector
from pose_core.cameras.names import pair_names
from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_core.rig import Rig

CHECK_PERIOD, SUSPECT_CHECK_PERIOD = 2.0, 0.24
"""Seconds between two checks of a calibrated camera, and of one that may have been bumped."""
HISTORY_LENGTH = 4
"""The number of images from which a camera is relocalised."""

log = logging.getLogger(__name__)


class BumpMonitor:
    def __init__(self, cameras: Sequence[str]) -> None:
        self.suspects: set[str] = set()
        """The cameras that are checked more often."""
        self.troubles: dict[str, str] = {}
        """By camera, why it cannot be put right."""
        self.last_seen: tuple[Needs, ...] = ()
        """What each camera saw at the last check."""
        self._cameras = cameras
        self._trackers: dict[str, TagTracker] = {}

    @cached_property
    def _detector(self) -> TagDetector:
        return TagDetector()

    def check(self, frame: Frame, rig: Rig, tolerance: float) -> Rig:
        """The same rig, or a new one with this frame's camera at its new place."""
        name, suspect = frame.camera, frame.camera in self.suspects
        if not rig.tags:
            if suspect:
                self.troubles[name] = f"Camera {name} seems bumped, and the rig has no tags. Calibrate again."
            return rig
        name_in_rig = pair_names(self._cameras, rig.names)[name]
        if name not in self._trackers:
            self._trackers[name] = TagTracker(self._detector, name_in_rig in rig.mirrored, HISTORY_LENGTH)
        tracker = self._trackers[name]
        if not tracker.due(frame.stamp, SUSPECT_CHECK_PERIOD if suspect else CHECK_PERIOD):
            return rig
        tracker.add(frame.stamp, cv2.cvtColor(frame.picture.rgb(), cv2.COLOR_RGB2GRAY))
        self.last_seen = tuple(
            replace(each, advice="") for each in needs(self._cameras, self._trackers, None)
        )
        camera = rig.camera(name_in_rig, frame.picture.size)
        misplaced = list(displaced(camera, tracker, rig.tags).values())
        if len(tracker.history) < HISTORY_LENGTH and (any(misplaced) or suspect):
            self.suspects.add(name)
        elif sum(misplaced) > max(len(misplaced) / 2, 1) or (all(misplaced) and suspect):
            self.suspects.discard(name)
            try:
                rig = rig.updated(relocalise(camera, tracker, rig.tags, tolerance))
                log.info("Camera %s was bumped, and has been put right from the tags.", name)
                self.troubles.pop(name, None)
            except PoseError as error:
                self.troubles[name] = str(error)
        elif misplaced:
            self.suspects.discard(name)
            self.troubles.pop(name, None)
        return rig
