"""Early cameras wait for one that is always late, and not for one that stalled."""

import pytest

from pose_estimation.sync.delay_buffer import MAX_SKEW, CameraObservation, DelayBuffer


def waits(lateness):
    """How old the first camera's due shot is at each frame. `lateness(frame)` is the second's, or None."""
    queue, ages = DelayBuffer(), {}
    for frame in range(90):
        now, late = frame / 30, lateness(frame)
        shots = [
            CameraObservation("early", now, ()),
            *([] if late is None else [CameraObservation("late", now - late, ())]),
        ]
        for shot in queue(shots):
            if shot.camera == "early":
                ages[frame] = now - shot.stamp
    return ages


def test_a_camera_that_is_always_late_is_waited_for():
    assert waits(lambda frame: 0.2)[60] == pytest.approx(0.2 - MAX_SKEW, abs=1 / 30)


def test_a_stall_leaves_no_delay_behind():
    ages = waits(lambda frame: None if 20 <= frame < 32 else 0.4 if frame == 32 else 0.0)
    assert len(ages) == 90 and max(ages.values()) == 0


def test_nobody_waits_for_a_late_camera_that_has_gone():
    assert waits(lambda frame: 0.3 if frame < 30 else None)[60] == 0
