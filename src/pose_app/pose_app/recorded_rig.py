"""The rig of recorded clips: from the tags or the board in view, or else from the person."""

import heapq
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, takewhile

from pose_app.bag_sources import recorded_lenses
from pose_app.inputs import with_camera_names
from pose_app.options import Options
from pose_app.recordings import OnRead, Recording, synchronised_landmarks
from pose_capture.calibration.calibrator import Calibrator
from pose_capture.calibration.settings import CalibrationSettings
from pose_capture.sources import Source
from pose_core.errors import PoseError
from pose_core.rig import Rig
from pose_core.time_range import RangeSettings, TimeRange
from pose_estimation.camera_monitor.movement import any_camera_moves
from pose_estimation.extrinsics.correction import corrected_rig
from pose_estimation.extrinsics.from_people import calibrate_from_people
from pose_estimation.settings import FusionSettings

GLANCE, WATCH = 0.5, 4.0
"""Seconds in which a camera must show a tag, and for which its tags are then measured. They are taken from
the middle of what is tracked, when nobody touches the camera."""

log = logging.getLogger(__name__)


def landmarks_and_rig(
    clips: Sequence[Source], rig: Rig | None, options: Options, on_read: OnRead
) -> tuple[Recording, Rig]:
    """A `rig` that is given has the clips' names. It and one from tags are checked against the person."""
    settings, targets = with_camera_names(options.of(FusionSettings), clips), options.of(CalibrationSettings)
    lenses = {lens.name: lens for lens in recorded_lenses(clips)}
    if rig is None:
        calibrator = Calibrator(targets, [clip.name for clip in clips])
        lenses |= calibrator.known_lenses()
        rig = _rig_from_targets(clips, calibrator, targets, options.of(RangeSettings).range)
    else:
        for clip in clips:
            _check_size(clip, rig)
    mirrored = rig and replace(rig, mirrored=(*rig.mirrored, *settings.mirror))
    recording = synchronised_landmarks(clips, options, mirrored, on_read)
    if rig is None:
        return recording, calibrate_from_people(recording.landmarks, settings, list(lenses.values()))
    if any_camera_moves(recording.landmarks.values()):  # The check needs cameras that stand still.
        return recording, rig
    return recording, corrected_rig(rig, recording.landmarks, settings)


def _check_size(clip: Source, rig: Rig) -> None:
    """Refuses a clip whose images fit none of the rig's cameras. Its name may be another's."""
    for frame in islice(clip.frames(), 1):
        for name in set(rig.names) - {clip.name}:
            with suppress(PoseError):
                rig.camera(name, frame.picture.size)
                return
        rig.camera(clip.name, frame.picture.size)


def _rig_from_targets(
    clips: Sequence[Source], calibrator: Calibrator, settings: CalibrationSettings, wanted: TimeRange
) -> Rig | None:
    """None unless every camera sees tags that place it. A board that was asked for must place them."""
    if settings.board:
        for frame in heapq.merge(*(clip.frames() for clip in clips), key=lambda frame: frame.stamp):
            calibrator.add(frame)
    elif not all(_watch_tags(clip, index, calibrator, wanted) for index, clip in enumerate(clips)):
        return None
    try:
        calibration = calibrator.solve()
    except PoseError as error:
        if settings.board:
            raise
        log.warning("The tags do not place the cameras, so the person is used. %s", error)
        return None
    source = "the board" if settings.board else f"tags of {settings.tag_size:g} m (--tag-size)"
    log.info("The cameras and the scale come from %s.\n%s", source, calibration.report())
    return calibration.rig


def _watch_tags(clip: Source, index: int, calibrator: Calibrator, wanted: TimeRange) -> bool:
    start, has_tags = max((wanted.start + min(clip.duration or 0, wanted.end) - WATCH) / 2, 0), False
    for frame in takewhile(lambda frame: frame.stamp < start + WATCH, clip.frames(start)):
        calibrator.add(frame)
        has_tags = has_tags or bool(calibrator.needs()[index].tags)
        if not has_tags and frame.stamp > start + GLANCE:
            break
    if index and not has_tags:
        log.warning("Camera %s sees no tag, so the cameras are placed from the person.", clip.name)
    return has_tags
