"""`pose demo`, from the checkout and from a wheel, and `pose doctor`."""

import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from avatar_retarget.avatar import load_avatar
from avatar_viz import performer
from tests.support.command import finish, joint, pose, read_take, read_video, refusal, shows_avatar, started

CHECKOUT = Path(__file__).parents[2]


def test_from_a_wheel_the_demo_calibrates_itself_and_follows_the_performer(models):
    (wheel,) = WheelBuilder(str(CHECKOUT)).build(directory=".", versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall("site")
    packages = {path.name for path in Path("site").glob("[a-z]*") if not path.suffix}
    assert packages == {path.name for path in (CHECKOUT / "src").iterdir()}

    arguments = "demo", "--seconds", 0.2, "--resolution", 180, "-o", "demo.mp4", "-o", "take.csv"
    result = pose("-m", "pose_app", *arguments, program=sys.executable, PYTHONPATH="site")
    assert "Calibrated 2 virtual cameras" in result.stderr and len(result.stderr.splitlines()) == 1
    assert shows_avatar(read_video("demo.mp4")[1][-1])

    take = read_take("take.csv")
    assert len(take["time"]) == 6
    truth = performer.demo(load_avatar().rest).pose_at(take["time"][-1])
    for name, bone in {"left_shoulder": "leftUpperArm", "right_knee": "rightLowerLeg"}.items():
        assert abs(joint(take, name)[-1, 2] - truth.position(bone)[2]) < 0.08


def test_a_demo_of_no_length_is_refused():
    assert "seconds" in refusal("demo", "--seconds", 0)


def test_the_doctor_reports_each_topic(models):
    report = pose("doctor").stdout
    assert all(topic in report for topic in ("System", "fp16", "Cameras", "Models", "OpenGL", "ROS"))


def test_the_doctor_finds_a_damaged_model_and_fetches_nothing():
    Path("pose_detection.tflite").write_text("damaged")
    with started("doctor", POSE_MODELS=".", COLUMNS="300") as process:
        result = finish(process)
    assert result.returncode == 1
    assert "pose_detection.tflite is damaged" in result.stdout
    assert [path.name for path in Path().iterdir()] == ["pose_detection.tflite"]


def test_on_a_desktop_the_demo_plays_in_a_window_until_it_is_closed(desktop, models):
    with started("demo", "--resolution", 270, DISPLAY=desktop.environment["DISPLAY"]) as process:
        desktop.wait_until(shows_avatar)
        desktop.do("search --name ^POSE$ windowfocus key q")
        result = finish(process)
    assert result.returncode == 0
    assert not list(Path().glob("*.mp4"))
