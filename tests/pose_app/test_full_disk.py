"""`pose live` keeps what its camera showed, although no file can grow any more."""

import sys
import time
from pathlib import Path

import pytest

from pose_ros.bags.takes import read_poses
from tests.support.command import finish, read_take, read_video, started, wait_for_rows
from tests.support.streams import Phone


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the files of a running process")
def test_table_video_and_bag_are_kept(footage):
    import resource

    person = read_video("squat.mp4")[1][0, ::2, ::2].copy()
    outputs = "-o", "a.csv", "-o", "a.bvh", "-o", "a.mp4", "--record", "a.mcap", "--resolution", 180
    with Phone("http", picture=lambda _: person) as phone, started("live", phone.url, *outputs) as process:
        wait_for_rows(process)
        (video,) = Path().glob(".a.*.mp4")
        fragments = video.read_bytes().count(b"moof")
        while process.poll() is None and video.read_bytes().count(b"moof") < fragments + 3:
            time.sleep(0.2)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, 1))
        result = finish(process)
    assert result.returncode == 1 and result.stderr.count("Error: ") == 1, result.stderr
    assert sorted(path.name for path in Path().glob("*a.*")) == ["a.csv", "a.mcap", "a.mp4"]
    assert len(read_take("a.csv")["time"]) > 1 and Path("a.csv").read_text().endswith("\n")
    assert len(read_video("a.mp4")[0]) > 1
    assert any(moment.people for moment in read_poses(Path("a.mcap")))
