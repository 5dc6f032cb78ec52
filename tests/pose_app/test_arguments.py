"""The types of the API's own arguments."""

import inspect
import multiprocessing
import pickle
import re
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

import pose_app
from pose_app.arguments import check_arguments
from pose_app.cli.commands import app
from pose_app.options import LIVE, Options
from pose_capture.calibration.settings import CalibrationSettings
from pose_core.cameras.camera import Camera
from pose_core.rig import Rig

RUNS = [name for name in pose_app.__all__ if name.islower()]


@pytest.mark.parametrize("name", RUNS)
def test_every_argument_refuses_a_wrong_type_by_name(name):
    run = getattr(pose_app, name)
    parameters = [p for p in inspect.signature(run).parameters.values() if p.kind != p.VAR_KEYWORD]
    required = {p.name: "absent" for p in parameters if p.default is p.empty}
    for parameter in parameters:
        for value in (object(), np.nan, b"a", {"a": "b"}, [None], "a\0"):
            with pytest.raises(
                pose_app.PoseError, match=f"^{parameter.name} is {re.escape(repr(value))}; give"
            ):
                run(**required | {parameter.name: value})


async def awaited(poses):
    pass


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"hands": "no"}, "hands is 'no'; give true or false."),
        ({"height": True}, "height is True; give a number from 0 to 2.5."),
        ({"height": "1.8"}, "height is '1.8'; give a number from 0 to 2.5, with no quotes."),
        ({"rig": True}, "rig is True"),
        ({"outputs": None}, "outputs is None"),
        ({"on_poses": []}, "on_poses is []; give a plain function"),
        ({"on_poses": awaited}, "give a plain function"),
        ({"on_progress": lambda: None}, "takes one argument"),
    ],
)
def test_a_usual_slip_is_named_before_any_source_is_opened(arguments, message):
    with pytest.raises(pose_app.PoseError, match=re.escape(message)):
        pose_app.track("absent.mp4", **arguments)


@pytest.mark.parametrize("name", ["track", "play", "robot"])
def test_a_path_that_the_system_refuses_is_bad_input(name):
    with pytest.raises(pose_app.PoseError, match="x" * 300):
        getattr(pose_app, name)("x" * 300 + ".bvh", "a.csv")


def test_right_arguments_arrive_as_plain_values():
    def run(*args, **kwargs):
        return args, kwargs

    run.__signature__ = inspect.signature(pose_app.live)
    same = {"rig": Rig((Camera.ideal("a", (64, 48)),)), "on_poses": print, "stop": multiprocessing.Event()}
    got = check_arguments(run)(iter([np.int64(0), Path("a.mp4")]), Path("a.csv"), window=np.False_, **same)
    assert got == ((("0", "a.mp4"), ("a.csv",)), same | {"window": False})


def test_a_setting_may_be_an_iterator():
    options = Options(LIVE, {"intrinsics": iter([Path("a.yaml")])})
    assert options.of(CalibrationSettings).intrinsics == ("a.yaml",)


def test_a_run_can_be_sent_to_a_process_pool():
    assert pickle.loads(pickle.dumps(pose_app.track)) is pose_app.track


def test_the_command_passes_on_just_the_options_that_were_typed(monkeypatch):
    calls = []
    monkeypatch.setattr(
        pose_app, "robot", lambda take, output, robot, urdf, **settings: calls.append(settings)
    )
    monkeypatch.setattr("pose_app.cli.terminal.session", nullcontext)
    app(["robot", "a.bvh", "-o", "a.csv", "--scale", "1", "--no-mirror-motion"], standalone_mode=False)
    assert calls == [{"scale": 1.0, "mirror_motion": False}]
