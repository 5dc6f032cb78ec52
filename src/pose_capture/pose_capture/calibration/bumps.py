"""Glances at a calibrated rig's tags now and then, and puts a bumped camera right."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import cv2

from pose_capture.calibration.needs import Needs, needs
from pose_capture.calibration.relocation import displaced, relocate
from pose_capture.calibration.targets.tag_watch import TagWatch
from pose_capture.calibration.targets.tags import TagFinder
from pose_core.cameras.names import pair_names
from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_core.rig import Rig

CHECK, CLOSE_CHECK = 2.0, 0.24
"""Seconds between looks at a calibrated camera, and at one that may have been bumped."""
LOOKS = 4
"""That a camera is put right from."""

log = logging.getLogger(__name__)


class BumpWatch:
    def __init__(self, cameras: Sequence[str]) -> None:
        self.suspects: set[str] = set()
        """The cameras to look at closely."""
        self.troubles: dict[str, str] = {}
        """By camera, why it cannot be put right."""
        self.sights: tuple[Needs, ...] = ()
        """What each camera saw at the last look."""
        self._cameras = cameras
        self._watches: dict[str, TagWatch] = {}

    @cached_property
    def _finder(self) -> TagFinder:
        return TagFinder()

    def check(self, frame: Frame, rig: Rig, tolerance: float) -> Rig:
        """The same rig, or a new one with this frame's camera at its new place."""
        name, suspect = frame.camera, frame.camera in self.suspects
        if not rig.tags:
            if suspect:
                self.troubles[name] = f"Camera {name} seems bumped, and the rig has no tags. Calibrate again."
            return rig
        name_in_rig = pair_names(self._cameras, rig.names)[name]
        if name not in self._watches:
            self._watches[name] = TagWatch(self._finder, name_in_rig in rig.mirrored, LOOKS)
        watch = self._watches[name]
        if not watch.due(frame.stamp, CLOSE_CHECK if suspect else CHECK):
            return rig
        watch.add(frame.stamp, cv2.cvtColor(frame.picture.rgb(), cv2.COLOR_RGB2GRAY))
        self.sights = tuple(replace(each, advice="") for each in needs(self._cameras, self._watches, None))
        camera = rig.camera(name_in_rig, frame.picture.size)
        astray = list(displaced(camera, watch, rig.tags).values())
        if len(watch.looks) < LOOKS and (any(astray) or suspect):
            self.suspects.add(name)
        elif sum(astray) > max(len(astray) / 2, 1) or (all(astray) and suspect):
            self.suspects.discard(name)
            try:
                rig = rig.updated(relocate(camera, watch, rig.tags, tolerance))
                log.info("Camera %s was bumped, and has been put right from the tags.", name)
                self.troubles.pop(name, None)
            except PoseError as error:
                self.troubles[name] = str(error)
        elif astray:
            self.suspects.discard(name)
            self.troubles.pop(name, None)
        return rig
