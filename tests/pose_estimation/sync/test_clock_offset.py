"""Two cameras at 30 Hz, of which `far` is on another host. Time is the fusion host's."""

import numpy as np
import pytest

from pose_estimation.sync.clock_offset import MIN_SAMPLES, ClockOffsetEstimator
from pose_ros.meter import Meter

EPOCH = 1.8e9
OFFSETS = [0.3, 3, 7200, -0.3, -3, -7200]


def errors(host=lambda t: 0, driver=lambda t: 0, seconds=8, cameras=("far", "near"), linked=lambda t: True):
    """For each camera, each frame's error in seconds, or NaN if it was left out."""
    clocks, rng, found = ClockOffsetEstimator(), np.random.default_rng(0), {name: [] for name in cameras}
    for t in np.arange(0, seconds, 1 / 30):
        for name in cameras:
            far = name == "far"
            way, work = 0.0005 + rng.exponential(0.004 if far else 0.0002), rng.uniform(0.015, 0.025)
            stamp, arrival = EPOCH + t + far * (host(t) + driver(t)), t + work + way
            aligned = None
            if linked(t) or not far:
                aligned = clocks(name, stamp, way - far * host(t), EPOCH + arrival, arrival)
            found[name].append(np.nan if aligned is None else aligned - (EPOCH + t))
    return {name: np.array(values) for name, values in found.items()}


def test_clocks_that_agree_change_no_stamp():
    assert not any(values.any() for values in errors().values())


@pytest.mark.parametrize("offset", OFFSETS)
@pytest.mark.parametrize("cameras", [("far",), ("far", "near")])
def test_a_hosts_clock_is_corrected_to_milliseconds(offset, cameras):
    found = errors(host=lambda t: offset, cameras=cameras)
    assert np.abs(found["far"][60:]).max() < 0.004
    assert abs(offset) < 1 or np.nanmax(np.abs(found["far"])) < 0.02, "a wrong stamp got through"
    assert not found.get("near", np.zeros(1)).any()


@pytest.mark.parametrize("offset", [3, 7200, -3, -7200])
@pytest.mark.parametrize("what", ["host", "driver"])
def test_a_clock_that_is_set_and_set_right_again_never_lets_a_wrong_stamp_through(what, offset):
    found = errors(**{what: lambda t: offset * (2 < t < 5)})
    assert np.nanmax(np.abs(found["far"])) < 0.05 and np.isnan(found["far"]).sum() <= 2 * MIN_SAMPLES
    assert found["far"][-1] == 0 and not found["near"].any()


def test_an_overloaded_camera_is_not_taken_for_a_wrong_clock():
    clocks, rng = ClockOffsetEstimator(), np.random.default_rng(0)
    for t in np.arange(0, 20, 0.1):
        assert clocks("quick", t - 0.03, 0, t, t) == t - 0.03
        assert clocks("slow", t - rng.uniform(1.2, 2), 0, t, t) is None


@pytest.mark.parametrize("busy", [0.1, 0.6, 1.5])
def test_a_host_that_is_slow_to_fuse_still_corrects_a_wrong_clock(busy):
    clocks, t = ClockOffsetEstimator(), 0.0
    for name in ["near", "far"] * 2 * MIN_SAMPLES:
        if (stamp := clocks(name, EPOCH + t - 7200 * (name == "far"), 0, EPOCH + t, t)) is not None:
            assert stamp - EPOCH == pytest.approx(t, abs=0.01)
            t += busy
        t += 0.001
    assert clocks.offset("far") == pytest.approx(7200, abs=0.01) and not clocks.offset("near")


def test_a_drifting_clock_is_followed():
    assert np.abs(errors(host=lambda t: 60 - 5e-4 * t, seconds=120)["far"][30:]).max() < 0.006


@pytest.mark.parametrize("what", ["host", "driver"])
def test_the_correction_outlasts_a_cut_link(what):
    found = errors(**{what: lambda t: -3600}, seconds=40, linked=lambda t: not 3 < t < 35)
    assert np.abs(found["far"][35 * 30 + 1 :]).max() < 0.05


def test_a_message_that_was_stuck_on_its_way_is_left_out():
    clocks = ClockOffsetEstimator()
    assert [clocks("far", 10.0, transit, 10, 0) for transit in (5, 0.001, 6, 0.001)] == [None, 10, None, 10]


@pytest.mark.parametrize("rate", [0.25, 1, 4])
def test_a_recording_keeps_its_stamps_through_loops_seeks_and_pauses(rate):
    clocks, steady, lost = ClockOffsetEstimator(), 0.0, 0
    for start, pause in [(100, 0), (100, 0), (130, 0), (132, 20), (90, 0)]:
        steady += pause
        for stamp in start + np.arange(60) / 30:
            steady += 1 / 30 / rate
            aligned = [clocks(name, stamp, 0.0003, EPOCH + steady, steady) for name in "ab"]
            assert set(aligned) <= {stamp, None}
            lost += aligned.count(None)
    assert lost <= 2


def test_a_meter_tells_the_recent_rate_and_delay():
    meter = Meter(0)
    for frame in range(1, 301):
        meter.count(0.5 if frame < 100 else 0.06 if frame == 290 else 0.02, frame / 30)
    assert meter.figures(10.01) == pytest.approx({"rate_hz": 30, "delay_ms": 20, "max_delay_ms": 60})
    assert meter.figures(14) == {"rate_hz": 0}
