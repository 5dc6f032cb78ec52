"""The files are read by ezc3d, which shares no code with the writer."""

import struct
from pathlib import Path

import numpy as np
import pytest

import pose_app
from avatar_retarget.motion_files.trc_writer import MARKERS, markers
from pose_app.biomechanics import c3d_writer
from tests.support.avatar.takes import RATE, comings_and_goings, export
from tests.support.walks import STEP_TIME, walk


def read(path):
    ezc3d = pytest.importorskip("ezc3d")
    file = ezc3d.c3d(str(path))
    return file["parameters"], file["data"]["points"][:3].T / 1000, file["header"]["points"]


def events(parameters):
    group = {name: each["value"] for name, each in parameters["EVENT"].items() if "value" in each}
    assert group["USED"] == len(group["LABELS"])
    return list(zip(group["LABELS"], group["CONTEXTS"], (60, 1) @ group["TIMES"], strict=True))


def test_it_has_the_points_of_the_trc_at_their_times_with_gaps_marked():
    take = comings_and_goings()
    export(take, Path("take.c3d"))
    for name, people in (("take.c3d", (0, 7)), ("take.person3.c3d", (3,))):
        parameters, points, header = read(name)
        assert parameters["POINT"]["LABELS"]["value"] == list(MARKERS)
        assert parameters["POINT"]["UNITS"]["value"] == ["mm"]
        assert header["frame_rate"] == pytest.approx(RATE) and len(points) == 100
        expected = np.full(points.shape, np.nan)
        for poses in take:
            for person in markers(poses).keys() & people:
                expected[round((poses.stamp - take[0].stamp) * RATE)] = markers(poses)[person]
        dropped = slice(10, 13)
        assert np.isfinite(points[dropped]).all() == (0 in people)
        points[dropped] = np.nan
        np.testing.assert_allclose(points, expected, atol=1e-4)


def test_the_header_is_as_the_specification_has_it():
    export(walk(1), Path("take.c3d"))
    content = Path("take.c3d").read_bytes()
    block, key, points, analogue, first, last, _, scale, start, _, rate = struct.unpack_from(
        "<BB5Hf2Hf", content
    )
    assert (block, key, points, analogue, first, last) == (2, 0x50, 33, 0, 1, 30)
    assert scale < 0 and rate == pytest.approx(30) and content[515] == 84  # floats, in Intel's order
    assert len(content) == 512 * (start - 1 + -(-30 * 33 * 16 // 512))


def test_a_part_keeps_the_times_of_the_whole_in_its_frames_and_events():
    export(walk(3), Path("walk.mcap"))
    pose_app.play("walk.mcap", "part.c3d", start=1.0)
    parameters, _, header = read("part.c3d")
    assert header["first_frame"] == 30
    strikes = [(side, time) for label, side, time in events(parameters) if label == "Foot Strike"]
    assert [side for side, _ in strikes] == ["Left", "Right", "Left"]
    assert [time for _, time in strikes] == pytest.approx(STEP_TIME * np.array([2.5, 3.5, 4.5]), abs=0.02)
    assert {label for label, _, _ in events(parameters)} == {"Foot Strike", "Foot Off"}


def test_of_too_many_events_the_first_strikes_are_kept_and_the_user_is_told(caplog):
    export(walk(145, rate=8), Path("long.c3d"))
    found = events(read("long.c3d")[0])
    assert len(found) == c3d_writer.MOST_EVENTS and {label for label, _, _ in found} == {"Foot Strike"}
    assert found[-1][2] == pytest.approx(254.5 * STEP_TIME, abs=0.05)
    assert "--start" in caplog.text
