from pose_core.landmarks import Landmarks
from pose_estimation.sync.synchronizer import MAX_WAIT, ApproximateTimeSynchronizer


def view(camera, stamp=0.0):
    return Landmarks(camera, stamp, (640, 480), ())


def groups(arrivals):
    """When each group was let go, and its cameras, under a host that keeps `due`."""
    synchronizer, released = ApproximateTimeSynchronizer(), []
    for now, camera in sorted(arrivals):
        if (due := synchronizer.due) is not None and due <= now:
            released.append((due, synchronizer.flush()))
        if group := synchronizer.add(view(camera, now), now):
            released.append((now, group))
    return released


def at_30_hz(camera, start, end):
    return [(start + frame / 30, camera) for frame in range(round((end - start) * 30))]


def test_cameras_with_no_shared_shutter_pair_with_their_nearest_frames():
    for offset in (0.002, 0.012, 0.025, 0.031):
        settled = groups(at_30_hz("a", 0, 2) + at_30_hz("b", offset, 2))[3:]
        assert all(len(group) == 2 and group[1].stamp - group[0].stamp < 1 / 60 for _, group in settled)
        assert len(settled) >= 55


def test_a_stalled_camera_holds_nobody_up_and_rejoins():
    released = groups(at_30_hz("a", 0, 3) + at_30_hz("b", 0.005, 1) + at_30_hz("b", 2.005, 3))
    assert max(when - group[0].stamp for when, group in released) <= MAX_WAIT + 1e-9
    assert all(when == group[0].stamp for when, group in released if 1.3 < when < 2)
    assert all(len(group) == 2 for when, group in released if when > 2.1)
