import itertools
import struct
import time
import wave
from fractions import Fraction

import av
import numpy as np
import pytest

from pose_capture.sources import SourceSettings, open_source, paced
from pose_core import frame as frame_module
from pose_core.errors import PoseError
from tests.support.clips import colour_card, frames_of, number_of, numbered, write_clip

NUMBERED = [numbered(number) for number in range(40)]
NOISE = list(np.random.default_rng(0).integers(0, 255, (40, 48, 64, 3), np.uint8))


def difference(path, expected):
    return np.abs(next(frames_of(path)).picture.rgb() - expected.astype(float)).mean()


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_variable_frame_rate_gives_every_frame_at_its_true_time(tmp_path, suffix):
    times = np.cumsum(np.random.default_rng(0).choice([0.017, 0.033, 0.04, 0.12], 40))
    frames = list(frames_of(write_clip(tmp_path / f"a{suffix}", NUMBERED, times)))
    assert [number_of(frame.picture) for frame in frames] == list(range(40))
    assert [frame.stamp for frame in frames] == pytest.approx(times - times[0], abs=1e-3)


@pytest.mark.parametrize("suffix", [".avi", ".ts", ".h264", ".mov"])
def test_other_containers_start_at_zero_and_keep_their_rate(tmp_path, suffix):
    frames = list(frames_of(write_clip(tmp_path / f"a{suffix}", NUMBERED)))
    assert [frame.stamp for frame in frames] == pytest.approx(np.arange(40) / 25, abs=1e-3)


def test_real_headers_that_overstate_the_count(shared):
    stamps = [frame.stamp for frame in frames_of(shared / "data/opencap/walk/video.mp4")]
    assert len(stamps) == 75
    assert stamps[-1] == pytest.approx(74 / 60, abs=0.02)


def test_an_avi_header_that_overstates_the_count(tmp_path):
    path = write_clip(tmp_path / "a.avi", NUMBERED, codec="mpeg4")
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"strh") + 40, 900)
    path.write_bytes(data)
    assert len(list(frames_of(path))) == 40


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".h264", ".avi", ".ts"])
def test_a_clip_can_be_joined_in_the_middle_and_played_again(tmp_path, suffix):
    source = open_source(str(write_clip(tmp_path / f"a{suffix}", NUMBERED)), SourceSettings())
    for start, first in ((0.99, 25), (0.01, 1), (0, 0), (9, 40)):
        frames = list(source.frames(start))
        assert [number_of(frame.picture) for frame in frames] == list(range(first, 40))
        assert [frame.stamp for frame in frames] == pytest.approx(np.arange(first, 40) / 25)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_rotation_tag_is_obeyed(tmp_path, turns, mirrored):
    stored = np.ascontiguousarray(np.rot90(colour_card()[:, :: -1 if mirrored else 1], -turns))
    path = write_clip(
        tmp_path / "a.mp4", [stored] * 2, prepare=lambda s: s.set_display_rotation(90 * turns, hflip=mirrored)
    )
    assert difference(path, colour_card()) < 4


@pytest.mark.parametrize(
    "pixels", ["yuv420p", "yuv422p", "yuv444p", "yuv410p", "yuv420p10le", "yuv422p10le", "bgr0", "gbrp10le"]
)
def test_pixel_formats_at_an_odd_size(tmp_path, pixels):
    card = colour_card((161, 97))
    assert difference(write_clip(tmp_path / "a.mkv", [card], codec="ffv1", pixels=pixels), card) < 3


def test_grey_and_motion_jpeg(tmp_path):
    grey = colour_card()[..., [0, 0, 0]].copy()
    assert difference(write_clip(tmp_path / "a.mkv", [grey], codec="ffv1", pixels="gray"), grey) < 1.5
    path = write_clip(tmp_path / "a.avi", [colour_card()], codec="mjpeg", pixels="yuvj422p")
    assert difference(path, colour_card()) < 3


def test_pixels_that_are_not_square_are_made_so(tmp_path):
    def squeeze(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    assert (
        difference(write_clip(tmp_path / "a.mp4", [colour_card((120, 96))], prepare=squeeze), colour_card())
        < 4
    )


def test_tags_that_are_not_utf8(tmp_path):
    path = write_clip(tmp_path / "a.avi", NUMBERED[:2], codec="mpeg4")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"Caf\xe9"))
    assert len(list(frames_of(path))) == 2


def test_a_name_with_a_colon_and_accents(tmp_path, monkeypatch):
    write_clip(tmp_path / "take:1 é.mp4", NUMBERED[:2])
    monkeypatch.chdir(tmp_path)
    assert [frame.camera for frame in frames_of("take:1 é.mp4")] == ["take:1 é"] * 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", None, "does not exist"),
        ("", None, "is a folder with no numbered pictures"),
        ("a.mp4", b"", "is empty"),
        ("a.mp4", b"<html>Not found</html>", "not a video"),
        ("a.txt", b"some notes\n" * 500, "no video|not a video"),
    ],
)
def test_what_is_no_video_is_named(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(PoseError, match=cause):
        open_source(str(tmp_path / name), SourceSettings())


def test_sound_alone_is_no_video(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(1600))
    with pytest.raises(PoseError, match="holds no video"):
        open_source(str(tmp_path / "a.wav"), SourceSettings())


@pytest.mark.parametrize("kept", [0.001, 0.5, 0.97])
@pytest.mark.parametrize(
    ("suffix", "options"), [(".mp4", {}), (".mp4", {"movflags": "faststart"}), (".mkv", {}), (".avi", {})]
)
def test_a_truncated_file_is_refused_before_any_work(tmp_path, suffix, options, kept):
    path = write_clip(tmp_path / f"a{suffix}", NOISE, **options)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(PoseError, match="truncated"):
        open_source(str(path), SourceSettings())


def test_a_download_that_reserved_its_space_and_stopped_is_refused(tmp_path):
    path = write_clip(tmp_path / "a.mp4", NOISE, movflags="faststart")
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    with pytest.raises(PoseError, match="truncated or damaged: nothing after"):
        list(frames_of(path))


def test_a_damaged_frame_is_skipped_and_reported(tmp_path, caplog):
    path = write_clip(tmp_path / "a.mp4", NUMBERED)
    with av.open(str(path)) as container:
        at = list(container.demux())[15].pos
    data = bytearray(path.read_bytes() + b"a phone's own trailer")
    data[at : at + 4] = b"\x7f\xff\xff\xff"
    path.write_bytes(data)
    assert number_of(list(frames_of(path))[-1].picture) == 39
    assert "1 of its frames were skipped" in caplog.text


def test_the_limit_on_picture_size(tmp_path, monkeypatch):
    monkeypatch.setattr(frame_module, "MAX_PIXELS", 160 * 96 - 1)
    with pytest.raises(PoseError, match=r"160x96.*lower resolution"):
        open_source(str(write_clip(tmp_path / "a.mp4", NUMBERED[:1])), SourceSettings())


def test_paced_frames_come_no_earlier_than_their_stamps(tmp_path):
    path, start = write_clip(tmp_path / "a.mp4", NUMBERED), time.time() + 0.05
    for number, frame in enumerate(itertools.islice(paced(frames_of(path), start), 4)):
        assert frame.stamp == pytest.approx(start + number / 25, abs=1e-4)
        assert time.time() >= frame.stamp - 1e-3


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        *((suffix, "libx264") for suffix in (".mp4", ".mkv", ".avi", ".ts", ".flv", ".h264")),
        (".mpg", "mpeg2video"),
        (".ts", "mpeg2video"),
    ],
)
def test_any_start_gives_the_rest_of_the_whole_though_key_frames_are_far_apart(tmp_path, suffix, codec):
    def open_groups(stream):
        stream.codec_context.gop_size, stream.codec_context.max_b_frames = 70, 2
        stream.codec_context.time_base = Fraction(1, 25)
        stream.options = {"x264-params": "open-gop=1:scenecut=0:b-adapt=0", "sc_threshold": "1000000000"}

    path = write_clip(
        tmp_path / f"a{suffix}", list(map(numbered, range(145))), None, codec, prepare=open_groups
    )
    whole = [(round(frame.stamp, 3), number_of(frame.picture)) for frame in frames_of(path)]
    for first in (1, 60, 68, 69, 70, 71, 135, 144):
        frames = itertools.islice(frames_of(path, whole[first][0] - 0.001), 3)
        assert [(round(f.stamp, 3), number_of(f.picture)) for f in frames] == whole[first : first + 3]
