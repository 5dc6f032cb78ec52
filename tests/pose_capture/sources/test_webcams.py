"""No real webcam takes part: a folder stands in for /dev and /sys, and a fake for OpenCV's capture."""

import logging
import re
import threading
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from pose_capture.sources import (
    SourceSettings,
    devices,
    list_webcams,
    live,
    open_source,
    permission,
    source_names,
)
from pose_capture.sources.webcam import RateMonitor
from pose_core import clock
from pose_core.cameras.names import pair_names
from pose_core.errors import PoseError
from tests.support.clips import number_of, numbered
from tests.support.streams import jpeg

MJPG, YUYV = (cv2.VideoWriter.fourcc(*name) for name in ("MJPG", "YUYV"))
AGE = 0.25


class Computer:
    """Each camera shows the number of its USB socket."""

    def __init__(self, root):
        self.root, self.sockets, self.formats, self.bandwidth, self.streaming = (
            root,
            {},
            {MJPG, YUYV},
            9,
            set(),
        )
        for folder in ("dev/v4l/by-id", "dev/v4l/by-path", "sys"):
            (root / folder).mkdir(parents=True)

    def plug(self, index, product, socket):
        self.sockets[index] = socket
        for part in (0, 1):  # pictures, and metadata
            node = self.root / f"sys/video{index + part}"
            node.mkdir()
            (node / "name").write_text(f"{product}\n")
            (node / "index").write_text(f"{part}\n")
            (self.root / "dev" / node.name).touch()
            for name in (f"by-id/usb-{product}", f"by-path/pci-usb-0:{socket}"):
                link = self.root / f"dev/v4l/{name}-video-index{part}"
                link.unlink(missing_ok=True)
                link.symlink_to(f"../../{node.name}")

    def unplug(self, index):
        del self.sockets[index]
        (self.root / f"dev/video{index}").unlink()


class Capture:
    def __init__(self, computer, device):
        self.computer, self.index = computer, int(Path(str(device)).name.removeprefix("video"))
        self.properties = {cv2.CAP_PROP_FOURCC: YUYV, cv2.CAP_PROP_CONVERT_RGB: 1, cv2.CAP_PROP_FPS: 25}
        self.properties |= {cv2.CAP_PROP_FRAME_WIDTH: 160, cv2.CAP_PROP_FRAME_HEIGHT: 96}

    def isOpened(self):
        return self.index in self.computer.sockets

    def set(self, key, value):
        taken = key == cv2.CAP_PROP_CONVERT_RGB or (
            key == cv2.CAP_PROP_FOURCC and value in self.computer.formats
        )
        self.properties |= {key: value} if taken else {}
        return taken

    def get(self, key):
        return (time.monotonic() - AGE) * 1e3 if key == cv2.CAP_PROP_POS_MSEC else self.properties[key]

    def read(self):
        time.sleep(0.01)
        socket = self.computer.sockets.get(self.index)
        if socket is None or len(self.computer.streaming | {self}) > self.computer.bandwidth:
            return False, None
        self.computer.streaming.add(self)
        if self.properties[cv2.CAP_PROP_CONVERT_RGB]:
            return True, numbered(socket)
        return True, np.frombuffer(jpeg(numbered(socket)), np.uint8)[None]

    def release(self):
        self.computer.streaming.discard(self)


@pytest.fixture
def computer(tmp_path, monkeypatch, caplog):
    computer = Computer(tmp_path)
    monkeypatch.setattr(devices, "V4L", True)
    monkeypatch.setattr(devices, "DEV", tmp_path / "dev")
    monkeypatch.setattr(devices, "SYSFS", tmp_path / "sys")
    monkeypatch.setattr(live, "RETRY", 0.02)
    monkeypatch.setattr(cv2, "VideoCapture", lambda device, backend: Capture(computer, device))
    caplog.set_level(logging.INFO)
    computer.plug(0, "Lid", socket=5)
    computer.plug(2, "Desk", socket=6)
    return computer


def webcam(spec):
    return closing(open_source(spec, SourceSettings()))


def test_the_list_leaves_out_metadata_nodes_and_tells_twins_apart(computer):
    computer.plug(4, "Desk", socket=7)
    assert [(found.spec, found.stable_id) for found in list_webcams()] == [
        ("0", "usb-Lid-video-index0"),
        ("1", "pci-usb-0:6-video-index0"),
        ("2", "pci-usb-0:7-video-index0"),
    ]


@pytest.mark.parametrize(
    "spec",
    [
        "1",
        "{}/video2",
        "usb-Desk-video-index0",
        "pci-usb-0:6-video-index0",
        "{}/v4l/by-id/usb-Desk-video-index0",
    ],
)
def test_by_index_path_or_stable_id_it_gives_the_cameras_own_jpeg_and_time(computer, spec):
    before = clock.now()
    with webcam(spec.format(devices.DEV)) as source:
        frame = next(source.frames())
    assert frame.picture.data == jpeg(numbered(6))
    assert before - AGE <= frame.stamp <= clock.now() - AGE
    assert not computer.streaming


def test_a_camera_without_mjpeg_works_and_its_real_mode_is_reported(computer, caplog):
    computer.formats = {YUYV}
    with webcam("0") as source:
        assert number_of(next(source.frames()).picture) == 5
    assert "160x96 at 25 fps, uncompressed; it was asked for 1280x720 at 30 fps" in caplog.text


def test_a_second_webcam_refused_for_bandwidth_is_explained(computer):
    computer.bandwidth = 1
    with webcam("0"), pytest.raises(PoseError, match=r"USB bandwidth.*another USB controller"):
        webcam("1")


@pytest.mark.parametrize("spec", ["2", "{}/video7"])
def test_a_missing_webcam_lists_the_others(computer, spec):
    with pytest.raises(PoseError, match=r"no webcam .*[27]\. .*webcam 1: Desk \(.*video2"):
        webcam(spec.format(devices.DEV))


def test_a_number_counts_cameras_and_a_path_stays_literal(computer):
    computer.plug(10, "Shelf", socket=7)
    for spec, socket in [("0", 5), ("1", 6), ("2", 7), (f"{devices.DEV}/video2", 6)]:
        with webcam(spec) as source:
            assert number_of(next(source.frames()).picture) == socket
    with pytest.raises(PoseError, match=r"Cannot open.*video1"):
        webcam(f"{devices.DEV}/video1")


@pytest.mark.parametrize(
    ("specs", "rig", "expected"),
    [
        ("0 1", "webcam0 webcam2", "webcam0 webcam2"),  # saved when numbers were those of the devices
        ("2 1", "webcam0 webcam2 webcam4", "webcam4 webcam2"),
        ("0 2", "webcam0 webcam2", "webcam0"),  # the old command now names a camera that the rig lacks
        ("1 0", "cam_0 cam_1", "cam_1 cam_0"),
        ("0 1 2", "webcam0 webcam1 webcam2", "webcam0 webcam1 webcam2"),
    ],
)
def test_a_rig_finds_its_own_cameras_and_no_others(computer, specs, rig, expected):
    computer.plug(4, "Shelf", socket=7)
    names = source_names(specs.split())
    pairs = pair_names(names, rig.split())
    assert [pairs[name] for name in names if name in pairs] == expected.split()


@pytest.mark.parametrize("step", [-10, 3600])
def test_a_step_of_the_system_clock_does_not_show_in_the_stamps(computer, monkeypatch, step):
    with webcam("0") as source:
        frames, began, real_time = source.frames(), time.monotonic(), time.time
        stamps = [next(frames).stamp]
        monkeypatch.setattr(time, "time", lambda: real_time() + step)
        stamps += [next(frames).stamp for _ in range(3)]
    assert stamps[-1] > stamps[0]
    assert stamps[-1] - stamps[0] == pytest.approx(time.monotonic() - began, abs=2)


@pytest.mark.parametrize(
    ("rates", "warned"), [([30, 26], []), ([15, 15], ["15"]), ([30, 15, 30, 7], ["15", "7"])]
)
def test_the_real_frame_rate_is_measured(caplog, rates, warned):
    monitor = RateMonitor("webcam 0", 30)
    for stamp in np.cumsum(np.concatenate([[0], *([1.0001 / rate] * 2 * rate for rate in rates)])):
        monitor.count(stamp)
    assert re.findall(r"delivers only (\d+) fps, not 30", caplog.text) == warned


@pytest.mark.parametrize("answer", [permission.AUTHORIZED, permission.DENIED, permission.NOT_DETERMINED])
@pytest.mark.parametrize("use", [list_webcams, lambda: webcam("0").thing.close() or True])
def test_macos_is_given_time_to_ask_for_permission(computer, monkeypatch, answer, use):
    asked_from = []

    def status():
        return answer if len(asked_from) > 2 else permission.NOT_DETERMINED

    def open_camera(device, backend):
        if status() == permission.AUTHORIZED:
            return Capture(computer, device)
        asked_from.append(threading.current_thread())
        return Capture(computer, 99)

    monkeypatch.setattr(devices, "V4L", False)
    monkeypatch.setattr(devices, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(permission, "time", SimpleNamespace(sleep=lambda _: None))
    monkeypatch.setattr(permission, "authorization_status", status)
    monkeypatch.setattr(cv2, "VideoCapture", open_camera)
    if answer == permission.AUTHORIZED:
        assert use()
    else:
        with pytest.raises(PoseError, match="Privacy & Security"):
            use()
    assert set(asked_from) == {threading.current_thread()}


def test_it_finds_the_same_camera_under_a_new_index_while_the_other_carries_on(computer, caplog):
    with webcam("0") as lid, webcam("1") as desk:
        computer.unplug(2)
        assert any("Lost webcam2" in caplog.text for _ in lid.frames())
        computer.plug(4, "Desk", socket=9)
        assert any(number_of(frame.picture) == 9 for frame in desk.frames())
    assert caplog.text.count("Lost") == 1


def test_on_macos_and_windows_webcams_have_indices(computer, monkeypatch):
    monkeypatch.setattr(devices, "V4L", False)
    assert [found.spec for found in list_webcams()] == ["0"]
    before = clock.now()
    with webcam("0") as source:
        frame = next(source.frames())
    assert number_of(frame.picture) == 5
    assert frame.stamp >= before


def test_sources_get_telling_and_different_names(computer):
    specs = [
        "0",
        str(devices.DEV / "video2"),
        "usb-Desk-video-index0",
        "a/video.mp4",
        "b/video.mp4",
        "cam 1.mov",
    ]
    specs += ["http://phone:81/a", "rtsp://phone:82/a", "rtsp://phone:82/b"]
    assert source_names(specs) == [
        *("webcam0", "webcam2", "usb_Desk", "a_video", "b_video", "cam 1"),
        *("stream_phone_81", "stream_phone_82", "stream_phone_82_2"),
    ]


@pytest.mark.parametrize("size", ["720p", "0x0", "1280", "99999x99999"])
def test_a_malformed_size_is_refused(size):
    with pytest.raises(PoseError, match="WIDTHxHEIGHT"):
        SourceSettings(size=size)
