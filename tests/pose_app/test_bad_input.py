"""Each bad input ends with one message that names its cause, and every file stays as it was."""

from pathlib import Path

import numpy as np
import pytest

import pose_app
from pose_core.io.output_files import OutputFile
from tests.support.clips import write_clip
from tests.support.command import folder_contents, refusal

PAIR = ["cam01.mp4", "cam04.mp4"]
EMPTY_ROOM = np.full((6, 240, 320, 3), 120, np.uint8)


@pytest.fixture(autouse=True)
def earlier_outputs(footage):
    for name in ("take.csv", "take.mp4"):
        with OutputFile(Path(name)).writing() as draft:
            draft.write_text("earlier")


def test_a_missing_video():
    assert "gone.mp4" in refusal("track", "gone.mp4", "-o", "take.csv")


def test_an_empty_video():
    Path("clip.mp4").touch()
    assert "clip.mp4 is empty" in refusal("track", "clip.mp4", "-o", "take.csv")


def test_a_truncated_video():
    whole = Path("squat.mp4").read_bytes()
    Path("clip.mp4").write_bytes(whole[: len(whole) * 3 // 4])
    message = refusal("track", "clip.mp4", "-o", "take.csv")
    assert "clip.mp4" in message and "truncated" in message


def test_a_rig_that_lacks_a_camera():
    Path("cam04.mp4").rename("garden.mp4")
    message = refusal("track", "cam01.mp4", "garden.mp4", "--rig", "rig.toml", "-o", "take.csv")
    assert "garden" in message and "cam04" in message


def test_a_rig_that_does_not_fit_the_size():
    write_clip(Path("cam04.mp4"), EMPTY_ROOM)
    message = refusal("track", *PAIR, "--rig", "rig.toml", "-o", "take.csv")
    assert "cam04" in message and "320x240" in message


def test_a_clip_with_nobody_in_it():
    write_clip(Path("room.mp4"), EMPTY_ROOM)
    assert "Nobody" in refusal("track", "room.mp4", "-o", "take.csv", "-o", "take.mp4", "--resolution", 180)
    with pytest.raises(pose_app.PoseError, match="Nobody"):
        pose_app.live("room.mp4", "take.csv", window=False)
    assert Path("take.csv").read_text() == "earlier"


def test_no_network_on_the_first_run():
    offline = {"POSE_MODELS": "models", "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "."}
    assert "network" in refusal("track", "squat.mp4", "-o", "take.csv", **offline)


def test_no_output():
    assert "--output" in refusal("track", "squat.mp4")


@pytest.mark.parametrize(
    ("sources", "outputs", "options", "words"),
    [
        (PAIR, "take.csv", {}, "[Ww]alk a circle"),
        (PAIR, "take.csv", {"offset": "cam04"}, "CAMERA=SECONDS"),
        (PAIR, "take.csv", {"offset": "cam04=soon"}, "offset of cam04.*a number"),
        (PAIR, "take.csv", {"offset": "cam02=1"}, "cannot move cam02.*choose from: cam04"),
        (PAIR, "take.csv", {"offset": "cam04.mp4=9", "rig": "rig.toml"}, "cam04 does not overlap cam01"),
        ("cam01.mp4", "take.csv", {"save_rig": "found.toml"}, "no rig to save"),
        (PAIR, "take.csv", {"rig": "gone.toml"}, "gone.toml"),
        (PAIR, "take.csv", {"rig": "squat.mp4"}, "squat.mp4"),
        (["cam01.mp4"] * 2, "take.csv", {"rig": "rig.toml"}, "given twice"),
        ([], "take.csv", {}, "give 1 to"),
        ("rig.toml", "take.csv", {}, "rig.toml"),
        ("squat.mp4", "./squat.mp4", {}, "is an input"),
        ("squat.mp4", "take.xlsx", {}, r"\.csv or \.mp4"),
        ("squat.mp4", ["take.csv", "./take.csv"], {}, "given twice"),
        ("squat.mp4", ["take.csv", "gone/take.csv"], {}, "folder that exists"),
        ("squat.mp4", "take.csv", {"height": 180}, "height is 180"),
        ("squat.mp4", "take.csv", {"hieght": 1.8}, "no setting hieght.*height"),
        ("squat.mp4", "take.csv", {"mirror": "selfie"}, "no camera selfie.*squat"),
        ("squat.mp4", "take.csv", {"model": "huge"}, "lite, full, heavy"),
    ],
)
def test_a_mistake_in_the_arguments(sources, outputs, options, words):
    before = folder_contents()
    with pytest.raises(pose_app.PoseError, match=words):
        pose_app.track(sources, outputs, **options)
    assert folder_contents() == before


def test_an_output_that_links_to_an_input():
    Path("link.mp4").symlink_to("squat.mp4")
    assert "is an input" in refusal("track", "squat.mp4", "-o", "link.mp4")


def test_calibrating_with_no_tags_in_view():
    assert "tag" in refusal("calibrate", *PAIR, "-o", "rig.toml")


def test_an_option_of_the_world_without_the_world():
    assert "--world" in refusal("live", "squat.mp4", "--repetitions", 3, "-o", "take.csv")
