from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from pose_capture.sources import SourceSettings, is_recording, open_source, source_names
from pose_capture.sources.numbered_files import frame_indices
from pose_core import frame as frame_module
from pose_core.errors import PoseError
from tests.support.clips import colour_card, frames_of, number_of, numbered


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(form, numbers):
    Path(form).parent.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        Image.fromarray(numbered(number)).save(form.format(number))


def shown(spec, start=0.0):
    return [(number_of(frame.picture), round(frame.stamp * 30)) for frame in frames_of(spec, start)]


@pytest.mark.parametrize(
    ("form", "spec"),
    [
        ("cam/{}.png", "cam"),
        ("cam/{:04}.jpg", "cam/%04d.jpg"),
        ("cam/take2_{}_rgb.JPG", "cam/"),
        ("cam/a (b) é {}.webp", "cam/a (b) é %d.webp"),
        ("cam [1]/{}.tif", "cam [1]/*.tif"),
        ("50%d/{}.bmp", "50%d"),
    ],
)
def test_pictures_come_in_the_order_of_their_numbers_and_a_gap_keeps_its_time(form, spec):
    save(form, [8, 9, 10, 13, 14])
    assert is_recording(spec)
    assert shown(spec) == [(8, 0), (9, 1), (10, 2), (13, 5), (14, 6)]
    assert shown(spec, start=0.1) == [(13, 5), (14, 6)]


def test_fps_gives_the_stamps_and_the_duration():
    save("cam/{}.png", range(3))
    source = open_source("cam", SourceSettings(fps=500))
    assert [frame.stamp for frame in source.frames()] == [0, 0.002, 0.004]
    assert source.duration == pytest.approx(0.006)


@given(st.integers(0, 10**18), st.integers(1, 10**8), st.sets(st.integers(1, 28), max_size=6))
def test_numbers_may_start_anywhere_and_have_any_step(first, step, missing):
    indices = [index for index in range(30) if index not in missing]
    assert frame_indices([Path(f"cam3_{first + step * index}.png") for index in indices]) == indices


def test_names_that_are_dates_and_a_new_numbering_leave_no_gap():
    assert frame_indices([Path(f"{name}.png") for name in ("7.933", "7.967", "8.000")]) == [0, 1, 2]
    assert frame_indices([Path(f"{name}.png") for name in (1, 2, 3, 900001)]) == [0, 1, 2, 3]


def test_stray_files_are_left_out(caplog):
    save("cam/{}.png", range(4))
    save("cam/preview.jpg", [9])
    save("cam/{} copy.png", [2])
    for name in ("notes1.txt", "._0.png", "Thumbs.db"):
        Path("cam", name).write_text("other")
    assert shown("cam") == [(number, number) for number in range(4)]
    assert "left out: 2" in caplog.text


@pytest.mark.parametrize("other", ["all/cam2_{:03}.jpg", "all/mask_{:03}.png", "all/cam1_{:03}.png"])
def test_two_series_in_one_folder_need_a_pattern(other):
    save("all/cam1_{:03}.jpg", range(3))
    save(other, range(3))
    with pytest.raises(PoseError, match=r"more than one series.*such as all.(cam1|mask)_%03d"):
        shown("all")
    assert len(shown("all/cam1_%03d.jpg")) == 3


def test_a_damaged_picture_is_skipped_and_reported(caplog):
    save("cam/{}.jpg", range(4))
    Path("cam/1.jpg").write_bytes(Path("cam/1.jpg").read_bytes()[:-200])
    Path("cam/2.jpg").write_bytes(b"")
    assert shown("cam") == [(0, 0), (3, 3)]
    assert "Skipped 2 " in caplog.text


def test_bad_input_is_named(monkeypatch):
    save("cam/{}.png", range(2))
    Image.new("RGB", (96, 160)).save("cam/2.png")
    Path("text.png").write_text("no picture")
    for spec, cause in [
        ("cam", r"2\.png is 96x160.*160x96"),
        ("cam/%d.jpg", "No picture matches"),
        ("gone/%d.png", "No picture matches"),
        ("gone.png", "No such file"),
        ("text.png", "is no picture"),
    ]:
        with pytest.raises(PoseError, match=cause):
            shown(spec)
    monkeypatch.setattr(frame_module, "MAX_PIXELS", 100)
    with pytest.raises(PoseError, match="lower resolution"):
        open_source("cam", SourceSettings())


@pytest.mark.parametrize("name", ["0.jpg", "0.png", "0.tif", "0.webp"])
def test_exif_turns_a_picture_upright(name):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(colour_card())).save(name, exif=exif)
    (frame,) = frames_of(".")
    assert np.abs(frame.picture.rgb() - colour_card().astype(int)).mean() < 4


def test_grey_of_16_bits_is_scaled_and_not_clipped():
    Image.fromarray(numbered(5)[..., 0].astype(np.uint16) * 257).save("0.png")
    assert (next(frames_of("0.png")).picture.rgb() == numbered(5)).all()


@pytest.mark.parametrize(
    ("specs", "names"),
    [
        (["take/cam.1/", "take/cam.2"], ["cam.1", "cam.2"]),
        (["left/%04d.jpg", "right/frame_%04d.jpg"], ["left", "right"]),
        (["all/cam01_%d.png", "all/cam02_img%d.png"], ["cam01", "cam02"]),
        (["left/walk-%d.png", "right/walk-%d.png"], ["left", "right"]),
        (["cam01/rgb/%d.png", "cam02/rgb/%d.png"], ["cam01_rgb", "cam02_rgb"]),
    ],
)
def test_a_camera_is_named_after_its_folder_or_its_pictures(specs, names):
    for name in ("take/cam.1", "take/cam.2"):
        Path(name).mkdir(parents=True)
    assert source_names(specs) == names
