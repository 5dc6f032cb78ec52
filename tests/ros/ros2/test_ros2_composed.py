"""composed:=true, wherever `ros2` is on the path."""

import os
import signal

import av
import numpy as np

from pose_ros.codecs.images import decode_frame
from pose_ros.codecs.poses import decode_poses
from tests.support.ros.docs import check_documented
from tests.support.ros.graph import DIAGNOSTICS, IMAGE, POSES, nanoseconds, statuses
from tests.support.ros.hosts import until
from tests.support.ros.workspace import NEEDS_ROS2, end_cleanly, launch, pids, probe_beside, wait_for_people

pytestmark = NEEDS_ROS2
CAMERAS = ("cam01", "cam04")


def test_one_process_has_the_same_topics_and_parameters_and_stays_on_loopback(host, videos):
    (host.folder / "a.yaml").write_text("/**/cam04/landmarks: {ros__parameters: {every_frame: true}}")
    sources = {"source1": videos[0], "source2": videos[1], "rig": videos[2], "max_rate": 5}
    shown = {"resolution": 180, "draw_rate": 2}
    launched = launch(
        host, "dual_camera", **sources, **shown, composed="true", namespace="a", params="a.yaml"
    )
    probe = probe_beside(host, launched)
    avatars, diagnostics = probe.listen(POSES, "/a/avatar/pose"), probe.listen(DIAGNOSTICS, "/diagnostics")
    wait_for_people(avatars, launched)
    (container,) = pids(launched, r"[\w.]+")
    assert container not in host.listeners()
    assert 1 < np.median([p.position("head")[2] for m in avatars for p in decode_poses(m).people]) < 1.9
    for name in ("cam01/camera", "cam01/landmarks", "calibrator", "fusion", "retarget", "viewer"):
        check_documented(probe, f"/a/{name}", CAMERAS, "/a")
    assert [probe.parameters(f"/a/{name}/landmarks")["every_frame"][0] for name in CAMERAS] == [False, True]
    assert probe.set_parameters("/a/fusion", {"height": 1.8}) is None and probe.trigger("/a/fusion", "reset")

    pictures = probe.listen(IMAGE, "/a/cam01/image_raw")  # Another process now needs them serialised.
    assert decode_frame(until(lambda: pictures, "a picture")[0], "").picture.rgb().std() > 10
    wait_for_people(avatars, launched)
    assert 2 < float(statuses(diagnostics)["/a/cam01/landmarks"]["rate_hz"]) < 7, "each comes once"
    stamps = [nanoseconds(message.header) for message in avatars]
    assert stamps == sorted(set(stamps))
    end_cleanly(launched)
    with av.open(host.folder / "pose.mp4") as video:
        assert video.duration > 0


def test_the_robot_keeps_its_process_and_a_killed_container_comes_back(host):
    launched = launch(
        host, "robot", composed="true", film_height=360, film_rate=5, resolution=180, draw_rate=1
    )
    bodies = probe_beside(host, launched).listen(POSES, "/pose/body")
    wait_for_people(bodies, launched, 3)
    os.kill(pids(launched, "container")[0], signal.SIGKILL)
    until(lambda: len(pids(launched, "container")) == 2, lambda: launched.output)
    wait_for_people(bodies, launched, 3)
    assert len(pids(launched, "robot")) == 1 and len(pids(launched, r"[\w.]+")) == 3
    end_cleanly(launched)


def test_bad_input_in_one_node_ends_the_launch_with_its_message(host, videos):
    launched = launch(host, "dual_camera", source1=videos[0], source2="missing.mp4", composed="true")
    assert launched.wait(120) != 0
    assert "missing.mp4" in launched.output and "Traceback" not in launched.output, launched.output
