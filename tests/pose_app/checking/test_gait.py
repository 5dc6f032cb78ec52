import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.gait import gait_of, marker_gait
from bench.inputs.detections import Take
from pose_core.pose import Poses
from tests.support.walks import STEP_TIME, SWING, walk, walker, without


@settings(max_examples=6, deadline=None, derandomize=True)
@given(st.floats(-3, 3), st.sampled_from([0.0, 1.2]), st.sampled_from([15, 25, 60]))
def test_steps_are_found_in_any_direction_at_any_rate_and_on_a_treadmill(heading, speed, rate):
    gait = gait_of(Take(walk(2.2, rate, heading=heading, speed=speed)))
    assert [strike.side for strike in gait.strikes] == ["left", "right"] * 2
    assert [strike.time for strike in gait.strikes] == pytest.approx(STEP_TIME * np.arange(0.5, 4), abs=0.02)
    assert gait.cadence == pytest.approx(60 / STEP_TIME, rel=0.01)
    leg = np.ptp([walker(0).position(bone)[2] for bone in ("leftUpperLeg", "leftFoot")])
    assert [step.length for step in gait.steps] == pytest.approx([2 * leg * np.sin(SWING)] * 3, abs=0.03)


def test_no_step_spans_a_gap():
    gait = gait_of(Take(without(walk(5), 1.6, 2.3)))
    assert len(gait.steps) == 2 + 4
    assert all(step.duration == pytest.approx(STEP_TIME, abs=0.03) for step in gait.steps)


@pytest.mark.parametrize(
    "take",
    [walk(3, swing=0.03), [Poses(i / 10, (walker(0.3),)) for i in range(30)], walk(0.03), walk(0.6)],
    ids=["shuffling", "a lunge", "one frame", "one strike"],
)
def test_what_is_no_walk_has_no_gait(take):
    gait = gait_of(Take(take))
    assert not (gait.strikes or gait.offs or gait.steps) and np.isnan(gait.cadence)


def test_marker_capture_gives_the_peaks_and_prints_of_its_own_heels(shared):
    gait = marker_gait()
    assert [(strike.side, round(strike.time, 2)) for strike in gait.strikes] == [("left", 0.49), ("right", 1)]
    assert gait.steps[0].length == pytest.approx(0.70, abs=0.03)
