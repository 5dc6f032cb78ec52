"""`pose hand` as a user runs it, and the examples of docs/studio.md."""

import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from hand_studio.gestures import GESTURES
from pose_core.hand import RANGES
from tests.support.command import POSE, finish, pose, read_video, refusal, started
from tests.support.desktop import desktop  # noqa: F401
from tests.support.hand_recordings import read_ang, whole_frames
from tests.support.ros.hosts import until

PAGE = (Path(__file__).parents[2] / "docs" / "studio.md").read_text("utf-8")
ENDLESS = shlex.split("hand record -o out/a --frames 100000 --cameras 0,8 --size 96x72")


def example(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_the_documented_examples_work(capsys):
    Path("wave.toml").write_text(example("toml"))
    first, second = (shlex.split(line)[1:] for line in example("sh").splitlines())
    assert "Wrote 25 frames" in pose(*first, "--side", "right").stdout
    assert whole_frames("out/wave", [0, 1]) == 25
    assert read_ang("out/wave.001.000024.ang")["wrist_extension"] == -25
    assert Path("out/wave.001.000024.ang").read_text().startswith("# side right")
    pose(*second, "--frames", 1)
    assert len(list(Path("out").glob("set.*.png"))) == 27
    exec(example("python"), {})
    assert "(480, 640, 3)" in capsys.readouterr().out


def test_the_page_names_every_gesture_and_angle():
    assert all(f"`{name}`" in PAGE for name in GESTURES)
    for name, (low, high) in RANGES.items():
        assert re.search(
            rf"`{name.replace('index', '<finger>')}` \| ({low}° to |±){high}°", PAGE
        ) or name.startswith(("middle", "ring", "little"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("record -o a --cameras 9", "numbers from 0 to 8"),
        ("record -o a --size 99999x2", "from 16 to 4096"),
        ("record -o a --frames 0", "frames is 0"),
        ("record -o a --fps nan", "fps is nan"),
        ("record -o out/", "is a folder"),
        ("record -o a --animation none.toml", "none.toml"),
        ("--side left record -o a", "before `record`"),
        ("", "no display"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    assert message in refusal("hand", *arguments.split(), QT_QPA_PLATFORM="")


def test_a_display_that_does_not_answer_is_explained():
    assert "Check DISPLAY" in refusal("hand", DISPLAY="nonsense", QT_QPA_PLATFORM="xcb")


def test_an_interrupt_leaves_whole_frames_and_their_movies():
    with started(*ENDLESS) as process:
        until(lambda: Path("out/a.008.000005.png").exists(), "some frames")
        process.send_signal(signal.SIGINT)
        result = finish(process)
    frames = whole_frames("out/a", [0, 8])
    assert result.returncode == 130
    assert f"Wrote {frames} of 100000 frames" in result.stdout
    assert len(read_video("out/a.008.mp4")[0]) == frames


@pytest.mark.skipif(sys.platform != "linux", reason="it mounts a small disk")
@pytest.mark.parametrize("kilobytes", [300, 340])
def test_a_full_disk_leaves_whole_frames(kilobytes):
    Path("out").mkdir()
    script = f'mount -t tmpfs -o size={kilobytes}k tmpfs out && "$@"; status=$?; cp -r out kept; exit $status'
    command = ["unshare", "--mount", "--map-root-user", "sh", "-c", script, "sh", POSE, *ENDLESS]
    result = subprocess.run(command, capture_output=True, text=True, timeout=240)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1, result.stderr
    assert f"No space left on device. The first {whole_frames('kept/a', [0, 8])} frames" in result.stderr


def test_the_window_opens_on_a_desktop_and_takes_keys(desktop):  # noqa: F811
    def skin(picture):
        return (picture[..., 0] > picture[..., 2] + 40).sum()

    with started("hand", DISPLAY=desktop.environment["DISPLAY"], QT_QPA_PLATFORM="xcb") as process:
        desktop.wait_until(lambda picture: skin(picture) > 2000 and picture.mean() < 90)
        desktop.do("search --onlyvisible --name studio windowfocus --sync key d")
        desktop.wait_until(lambda picture: picture.mean() > 150)
        process.send_signal(signal.SIGTERM)
        assert finish(process).returncode == 0


def test_following_a_source_that_does_not_exist_is_refused():
    assert "none.mp4" in refusal("hand", "--follow", "none.mp4", QT_QPA_PLATFORM="offscreen")
