"""`pose live` on files at their own pace, and on sources that misbehave."""

import signal
import threading
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import pose_app
from pose_app.live_tracker import LiveTracker
from pose_app.options import LIVE, Options
from pose_app.runs.live import track_live
from pose_capture.sources import SourceSettings, open_source, paced
from pose_core.rig import read_rig
from tests.support.command import finish, pose, read_take, read_video, started, wait_for_rows
from tests.support.streams import Phone


class Camera:
    """A live source that shows a clip, and may then fail."""

    live, duration = True, None

    def __init__(self, path, frames=None, failure=None):
        self.name, self._failure = Path(path).stem, failure
        with closing(open_source(str(path), SourceSettings())) as clip:
            self._frames = list(clip.frames())[:frames]

    def frames(self):
        yield from paced(self._frames)
        if self._failure:
            raise self._failure

    def close(self):
        pass


def record(cameras, rig=None, **arguments):
    options = Options(LIVE, {})
    return track_live(
        cameras, LiveTracker(cameras, rig, options), [Path("take.csv")], False, options, **arguments
    )


def test_with_no_display_the_picture_goes_to_a_new_video(footage):
    Path("pose.mp4").write_text("earlier")
    result = pose("live", "squat.mp4", "--resolution", 180)
    assert "pose-2.mp4" in result.stderr
    assert Path("pose.mp4").read_text() == "earlier"
    assert read_video("pose-2.mp4")[1].shape[1:] == (180, 320, 3)


def test_ctrl_c_ends_the_session_and_keeps_the_recording_whole(long_clip):
    with started("live", long_clip, "-o", "take.csv", "-o", "take.mp4", "--resolution", 180) as process:
        wait_for_rows(process)
        process.send_signal(signal.SIGINT)
        result = finish(process)
    assert result.returncode == 0
    assert sorted(path.name for path in Path().iterdir()) == ["take.csv", "take.mp4"]
    times = read_take("take.csv")["time"]
    assert f"somebody in {len(times)} of" in result.stdout
    assert (np.diff(times) > 0).all() and times[-1] < 13
    assert len(read_video("take.mp4")[0]) > 1


def test_sigterm_keeps_the_recording_even_while_the_stream_is_stalled(footage):
    person = read_video("squat.mp4")[1][0, ::2, ::2].copy()
    with (
        Phone("http", picture=lambda _: person) as phone,
        started("live", phone.url, "-o", "take.csv") as process,
    ):
        wait_for_rows(process)
        phone.state = "stalled"
        process.terminate()
        assert finish(process).returncode == 0
    assert 0 <= read_take("take.csv")["time"][0] < 5


def test_a_slow_reader_gets_the_newest_poses_and_not_all(long_clip):
    stop, stamps = threading.Event(), []

    def read_slowly(poses):
        stamps.append(poses.stamp)
        time.sleep(0.3)
        if len(stamps) == 5:
            stop.set()

    pose_app.live(long_clip, window=False, on_poses=read_slowly, stop=stop)
    assert stamps[4] - stamps[0] > 20 / 60  # five frames in a row would span 4 / 60 s
    assert not list(Path().iterdir())


def test_a_dead_camera_does_not_stop_the_other(footage, shared, caplog):
    dying = Camera("cam01.mp4", 3, pose_app.PoseError("cam01 is gone."))
    cameras = [dying, Camera(shared / "data/pose2sim-single/videos/cam04.mp4")]
    record(cameras, read_rig(Path("rig.toml")))
    assert "cam01 is gone" in caplog.text
    assert np.ptp(read_take("take.csv")["time"]) > 0.5


@pytest.mark.parametrize("failure", [pose_app.PoseError("It is gone."), RuntimeError("a bug")])
def test_a_failure_is_raised_and_the_recording_is_kept(footage, failure):
    with pytest.raises(type(failure)):
        record([Camera("squat.mp4", failure=failure)])
    assert len(read_take("take.csv")["time"])


def test_an_error_in_a_stage_ends_the_run_and_keeps_the_take(long_clip):
    threads = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        pose_app.live(long_clip, "take.csv", window=False, on_poses=lambda _: 1 / 0)
    assert threading.active_count() == threads
    assert len(read_take("take.csv")["time"]) == 1


def test_with_no_rig_and_no_tags_the_first_camera_tracks_and_says_what_is_missing(shared, models, caplog):
    caplog.set_level("INFO")
    videos = [shared / f"data/pose2sim-single/videos/cam0{number}.mp4" for number in (1, 4)]
    assert pose_app.live(videos, "take.csv", window=False).tracked
    assert "tag" in caplog.text
