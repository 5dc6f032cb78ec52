"""When every source stalls, each output says that nobody is there."""

import threading
from pathlib import Path

import pose_app
from pose_app.takes import read_take
from tests.support.avatar import vmc
from tests.support.command import read_video
from tests.support.streams import Phone


def test_vmc_the_video_the_bag_and_the_markers_say_nobody(footage):
    person = read_video("squat.mp4")[1][0, ::2, ::2].copy()
    stop, tracked = threading.Event(), []
    with Phone("http", picture=lambda _: person) as phone, vmc.receiver() as (address, packets):

        def stall_and_stop(poses):
            tracked.extend(poses.people)
            if len(tracked) >= 10:
                phone.state = "stalled"
                if not poses.people:
                    threading.Timer(2, stop.set).start()

        outputs = ["a.mp4", "a.mcap", "a.trc"]
        options = {"window": False, "resolution": 180, "vmc": address}
        pose_app.live(phone.url, outputs, on_poses=stall_and_stop, stop=stop, **options)
    statuses = [frame[-1][2][-1] for frame in vmc.frames(packets)]
    assert any(statuses) and statuses[-1] == 0
    assert not list(read_take(Path("a.mcap")))[-1].people
    assert set(Path("a.trc").read_text().splitlines()[-1].split()[2:]) == {"NaN"}
    red, _, blue = read_video("a.mp4")[1][-1, 12:28].astype(int).T
    assert (red > blue + 80).sum() > 300  # the amber notice above the held pose
