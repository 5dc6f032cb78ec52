import math
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pose_core.errors import PoseError
from pose_core.pose import Poses
from pose_core.time_range import RangeSettings, TimeRange, minutes_and_seconds


@pytest.mark.parametrize(
    "start", [83.5, "83.5", " 1:23.5 ", "01:23.50", "0:01:23.5", np.float32(83.5), timedelta(seconds=83.5)]
)
def test_a_time_as_people_give_it(start):
    assert RangeSettings(start).range == TimeRange(83.5, math.inf)


@given(st.floats(0, 1e5))
def test_a_time_that_is_shown_can_be_given_back(seconds):
    assert RangeSettings(minutes_and_seconds(seconds)).range.start == pytest.approx(seconds, abs=0.00501)


@pytest.mark.parametrize("end", [-1, "1:75", "1,5", "ten", "nan", "inf", True, "1:2:3:4", "1.5:00", 1e30])
def test_what_is_no_time_is_refused(end):
    with pytest.raises(PoseError, match=r"end is .*such as 83\.5"):
        RangeSettings(end=end)


@pytest.mark.parametrize(("start", "end"), [(2, 1), ("1:00", 60), (0, 0)])
def test_the_start_must_be_before_the_end(start, end):
    with pytest.raises(PoseError, match="is not before --end"):
        RangeSettings(start, end)


def test_a_rounded_stamp_counts_as_its_true_time():
    take = [Poses(frame * 0.033333, ()) for frame in range(90)]
    assert list(TimeRange(1, 2).select(take)) == take[30:60]
