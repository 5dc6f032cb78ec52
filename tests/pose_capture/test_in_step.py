import time
from itertools import islice

import pytest

from pose_capture.nodes.in_step import in_step, thinned
from pose_capture.nodes.playback_clock import PlaybackClock
from pose_core.frame import Frame


class Clock(PlaybackClock):
    """Simulated time that passes only while somebody waits or decodes."""

    def __init__(self, time):
        super().__init__(lambda: self.time)
        self.time = time
        self.stopped.wait = self.advance

    def advance(self, seconds):
        self.time += seconds

    def clip(self, seconds, cost=0.0):
        """Ten frames a second. Each picture is its own place in the clip."""

        def frames_from(start):
            for number in range(round(seconds * 10)):
                if number / 10 >= start:
                    self.time += cost
                    yield Frame("c", number / 10, number / 10)

        return frames_from


@pytest.mark.parametrize("started", [97.0, 100.0, 101.25, 131.9])
@pytest.mark.parametrize("seconds", [1.5, 2.0])
def test_whenever_a_clip_starts_it_shows_what_the_others_show(started, seconds):
    clock = Clock(started)
    frames = list(islice(in_step(clock.clip(seconds), 100.0, 2.0, clock), 50))
    assert all((frame.stamp - frame.picture) / 2 % 1 == pytest.approx(0) for frame in frames)
    assert max(started, 100) - 0.1 <= frames[0].stamp <= max(started, 100) + 0.6
    assert [frame.stamp for frame in frames] == sorted({frame.stamp for frame in frames})


@pytest.mark.parametrize(("rate", "kept"), [(60, 150), (30, 300), (29.97, 300), (25, 300)])
def test_a_fast_clip_is_thinned_and_the_others_are_left_whole(rate, kept):
    frames = (Frame("c", round(number / rate, 3), None) for number in range(300))
    assert len(list(thinned(frames, 30))) == kept


def test_without_a_period_it_plays_once():
    clock = Clock(99.0)
    assert len(list(in_step(clock.clip(2), 100.0, None, clock))) == 20
    assert list(in_step(clock.clip(2), 50.0, None, clock)) == []


def test_a_machine_that_decodes_too_slowly_does_not_fall_ever_further_behind():
    clock = Clock(100.0)
    behind = [clock.time - frame.stamp for frame in in_step(clock.clip(60, cost=0.25), 100.0, None, clock)]
    assert len(behind) > 100 and max(behind) < 2.5


def test_a_clip_begins_again_when_the_simulation_is_reset():
    clock = Clock(100.0)
    frames = in_step(clock.clip(60), 100.0, None, clock)
    assert list(islice(frames, 5))[-1].stamp == pytest.approx(100.4)
    clock.time = 1.0
    assert [(frame.stamp, frame.picture) for frame in islice(frames, 2)] == [(1.0, 0.0), (1.1, 0.1)]


def test_the_start_that_launch_gives_is_converted_once_simulated_time_has_begun():
    clock = Clock(0.0)
    assert clock.from_system_time(0.0) == clock.time > 0
    assert clock.from_system_time(time.time() - 50) == pytest.approx(clock.time - 50, abs=2)


@pytest.mark.parametrize("step", [-10, 3600])
def test_stamps_follow_a_step_of_the_system_clock_and_keep_their_spacing(monkeypatch, step):
    clock, real_time = PlaybackClock(lambda: None), time.time
    start = clock.now()
    monkeypatch.setattr(time, "time", lambda: real_time() + step)
    assert clock.wait_until(start + 0.01)
    first, second = clock.to_ros_time(start), clock.to_ros_time(start + 0.5)
    assert first == pytest.approx(start + step, abs=0.1)
    assert second - first == pytest.approx(0.5, abs=0.002)
