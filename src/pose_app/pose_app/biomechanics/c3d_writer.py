"""Writes the markers of the TRC as C3D: millimetres, Z up, with gaps marked and gait events."""

import logging
import warnings
from pathlib import Path

import c3d
import numpy as np

from avatar_retarget.motion_files.recording import Part, Recording
from avatar_retarget.motion_files.trc_writer import MARKERS
from pose_app.biomechanics.gait import Gait, find_gait
from pose_app.biomechanics.sampling import even_times, resampled
from pose_core.arrays import Floats

MOST_EVENTS = 255
"""The format counts the rows of a parameter in one byte."""
_ICONS = {"Foot Strike": 1, "Foot Off": 2}

log = logging.getLogger(__name__)


def write_c3d(path: Path, take: Recording[Floats], part: Part[Floats]) -> None:
    times, points, period = even_times(take), resampled(take, part, part.items), take.period()
    first = round(take.skipped / period)  # the format knows a frame's time only from its number
    # Each point has x, y, z, a residual that is -1 in a gap, and a mask of cameras.
    frames = np.zeros((*points.shape[:2], 5), np.float32)
    frames[..., :3], frames[..., 3] = np.nan_to_num(1000 * points), -1.0 * np.isnan(points).any(2)
    writer = c3d.Writer(point_rate=1 / period, point_units="mm")
    writer.set_point_labels(MARKERS[: points.shape[1]])
    writer.set_screen_axis("+X", "+Z")
    writer.set_start_frame(first + 1)
    writer.add_frames([(frame, np.zeros((0, 0))) for frame in frames])
    _add_events(writer, find_gait(first * period + times, points))
    with path.open("wb") as file, warnings.catch_warnings(action="ignore"):  # it misses analogue channels
        writer.write(file)


def _add_events(writer: c3d.Writer, gait: Gait) -> None:
    """The EVENT group, with the labels and contexts that Vicon's and Mokka's gait tools look for."""
    events = [("Foot Strike", strike) for strike in gait.strikes] + [("Foot Off", off) for off in gait.offs]
    if len(events) > MOST_EVENTS:
        events = events[: min(len(gait.strikes), MOST_EVENTS)]
        log.warning(
            "C3D holds %d events, so it gets only the foot strikes up to %.1f s. "
            "For all events, write the take in parts with --start and --end.",
            MOST_EVENTS,
            events[-1][1].time,
        )
    if not events:
        return
    events.sort(key=lambda each: each[1].time)
    group, count = writer.get_create("EVENT"), len(events)
    group.add("USED", "", 2, "<h", count)
    for name, words in (
        ("LABELS", [label for label, _ in events]),
        ("CONTEXTS", [event.side.title() for _, event in events]),
        ("DESCRIPTIONS", [" "] * count),
        ("SUBJECTS", [" "] * count),
    ):
        group.add_str(name, "", *writer.pack_labels(words), count)
    for name, values in (
        ("TIMES", np.array([divmod(event.time, 60) for _, event in events], "<f4")),
        ("ICON_IDS", np.array([_ICONS[label] for label, _ in events], "<i2")),
        ("GENERIC_FLAGS", np.zeros(count, "<i2")),
    ):
        group.add_param(
            name, bytes_per_element=values.itemsize, dimensions=values.shape[::-1], bytes=values.tobytes()
        )
