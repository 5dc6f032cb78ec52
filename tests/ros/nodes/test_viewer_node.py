"""The viewer node's video under real rclpy."""

import av

from tests.support.ros.graph import stop_cleanly
from tests.support.ros.hosts import until


def test_its_video_replaces_no_file(ros, tmp_path):
    earlier, new = tmp_path / "a.mp4", tmp_path / "a-2.mp4"
    earlier.write_text("footage")
    parameters = [f"video:={earlier}", "resolution:=180", "draw_rate:=5.0", "cameras:=[left]"]
    node = ros.run_node("avatar_viz", "viewer", [word for each in parameters for word in ("-p", each)])
    until(lambda: node.check_running() or (new.exists() and new.stat().st_size > 2000), "the video")
    stop_cleanly({"viewer": node})
    assert earlier.read_text() == "footage" and "a-2.mp4" in node.output
    with av.open(new) as video:
        assert list(video.decode())
