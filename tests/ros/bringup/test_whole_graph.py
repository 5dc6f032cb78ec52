"""The graphs of the launch files under real rclpy. It may be emulated, so the clips are small and slow."""

from fractions import Fraction

import av
import numpy as np

from pose_bringup.graphs import DEMO, DUAL_CAMERA
from pose_core.rig import read_rig
from pose_ros.codecs.images import decode_frame
from pose_ros.codecs.poses import decode_poses
from pose_ros.codecs.rigs import RigReader
from pose_ros.settings import FrameSettings
from tests.support.ros.docs import check_documented
from tests.support.ros.graph import CAMERA_INFO, CLOUD, IMAGE, POSES, TF, nanoseconds, stop_cleanly
from tests.support.ros.hosts import until

CAMERAS = ("cam01", "cam04")


def shrunk(source, target):
    """The first frame at a quarter of its size, twice, four seconds apart."""
    with av.open(source) as clip, av.open(target, "w") as small:
        frame = next(clip.decode(video=0))
        stream = small.add_stream(
            "libx264", rate=Fraction(1, 4), width=frame.width // 4, height=frame.height // 4
        )
        for frame.pts in range(2):
            frame.time_base = 4
            small.mux(stream.encode(frame))
        small.mux(stream.encode())
    return target


def test_two_real_videos_drive_the_avatar(ros, shared, models):
    data, folder = shared / "data/pose2sim-single", ros.host.folder
    one, other = (shrunk(data / f"videos/{name}.mp4", folder / f"{name}.mp4") for name in CAMERAS)
    slow = {"timeout": 600, "transport": "raw", "resolution": 180, "draw_rate": 0.1}
    graph = ros.graph(DUAL_CAMERA, source1=one, source2=other, rig=data / "rig.toml", video="out.mp4", **slow)
    processes, probe = ros.start(graph), ros.probe(graph)
    pictures = [probe.listen_to_headers(IMAGE, f"/{name}/image_raw") for name in CAMERAS]
    landmarks = [probe.listen(CLOUD, f"/{name}/landmarks") for name in CAMERAS]
    avatars, tf = probe.listen(POSES, "/avatar/pose"), probe.listen(TF, "/tf_static", "latched")
    infos = {name: probe.listen(CAMERA_INFO, f"/{name}/camera_info", "latched") for name in CAMERAS}

    def tracked():
        for process in processes.values():
            process.check_running()
        return all(any(m.width for m in view) for view in landmarks) and [m for m in avatars if m.joint_names]

    def logs():
        return {name: process.output for name, process in processes.items()}

    message = until(tracked, logs, seconds=300)[-1]
    (avatar,) = decode_poses(message).people
    assert avatar.position("head")[2] > avatar.position("leftFoot")[2] + 0.8
    stamps = [{nanoseconds(header) for header in headers} for headers in pictures]
    assert nanoseconds(message.header) in stamps[0] | stamps[1]
    assert len({stamp % 10**9 for stamp in stamps[0] | stamps[1]}) == 1, "the clips are out of step"

    reader = RigReader(CAMERAS, FrameSettings())
    until(lambda: tf and all(info and info[-1].height < 1000 for info in infos.values()), "the fitted lenses")
    reader.add_tf(tf[-1])
    for name, info in infos.items():
        reader.add_info(info[-1], name)
    for camera in reader.news().cameras:
        expected = read_rig(data / "rig.toml").camera(camera.name, camera.size)
        assert np.allclose(camera.project(np.ones((1, 3))), expected.project(np.ones((1, 3))))

    check_documented(probe, "/cam01/camera", CAMERAS)
    stop_cleanly({name: processes.pop(f"{name}/camera") for name in CAMERAS})  # the others then fall idle
    for name in ("cam01/landmarks", "calibrator", "fusion", "retarget", "viewer"):
        check_documented(probe, f"/{name}", CAMERAS)
    stop_cleanly(processes)
    with av.open(folder / "out.mp4") as video:
        assert next(video.decode(video=0)).to_ndarray(format="rgb24").std() > 10


def test_the_demos_virtual_camera_films(ros):
    graph = ros.graph(DEMO, film_height=180, film_rate=0.5, transport="raw", frame_prefix="demo/")
    processes, probe = ros.start(graph, {"left/virtual_camera"}), ros.probe(graph)
    pictures = probe.listen(IMAGE, "/left/image_raw")
    message = until(lambda: processes["left/virtual_camera"].check_running() or pictures, "a picture")[0]
    assert message.header.frame_id == "demo/left_optical_frame"
    picture = decode_frame(message, "left").picture
    assert picture.size == (320, 180) and picture.rgb().std() > 10
    check_documented(probe, "/left/virtual_camera", ["left"])
    stop_cleanly(processes)
