"""The world as users see it: in a window with a keyboard, in the commands' videos, and in its page."""

import subprocess
import sys

import numpy as np
import pytest

from avatar_retarget.avatar import load_avatar
from avatar_viz.display.overlay import Label, Overlay
from avatar_viz.display.window import TYPED
from avatar_viz.settings import ViewerSettings
from avatar_world.drawing.dynamic_resolution import ResolutionController
from avatar_world.drawing.viewer import WorldViewer
from avatar_world.settings import WorldSettings
from avatar_world.world import World
from bench.inputs.clips import recut
from tests.support.command import pose, read_video, refusal
from tests.support.desktop import desktop  # noqa: F401

# A room that has one guest, and in which each typed line comes back.
SHOW = """
import time
from avatar_retarget.avatar import load_avatar
from avatar_viz.settings import ViewerSettings
from avatar_world.drawing.viewer import WorldViewer
from avatar_world.room.visit import Guest, Visit, Voices
from avatar_world.settings import WorldSettings
from avatar_world.world import World

avatar, said = load_avatar(), []
world = World(avatar.rest, WorldSettings(companion=False))

def visit():
    chat, said[:] = tuple(said), []
    for line in chat:
        print(line)
    return Visit((Guest("Bo", avatar.rest),), chat=chat, voices=Voices(viewer.talk != "off"))

with WorldViewer(world, avatar, ViewerSettings(resolution=270), None, visit, said.append) as viewer:
    while viewer.draw(time.time()):
        time.sleep(0.1)
"""


def grass(picture):
    red, green, blue = np.moveaxis(picture.astype(int), -1, 0)
    return np.mean((green > red + 30) & (green > blue + 50))


def prompt(picture):
    red, _, blue = picture[218:226, 6:20].T
    return np.mean(blue > red + 60) > 0.4


def test_typed_lines_are_said_and_press_no_keys(desktop):  # noqa: F811
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, "-c", SHOW], env=desktop.environment, **options) as viewer:
        try:
            desktop.wait_until(lambda picture: grass(picture) > 0.2)
            desktop.do("search --name ^POSE$ windowmove 0 0 windowfocus mousemove 100 150")
            desktop.do("key Return")
            desktop.wait_until(prompt)
            desktop.do("key n o Escape Return Q q space m x BackSpace Return")
            desktop.wait_until(lambda picture: not prompt(picture) and grass(picture[208:214, 6:16]) < 0.5)
            desktop.do("key q")
            assert (viewer.communicate(timeout=60)[0], viewer.returncode) == ("Qq m\n", 0)
        finally:
            viewer.kill()


def test_the_microphone_is_live_only_by_its_keys_and_then_the_window_shows_it(desktop):  # noqa: F811
    def live(picture):
        red, green, _ = picture[205:220, 400:470].T
        return np.mean(red > green + 100) > 0.4

    with subprocess.Popen([sys.executable, "-c", SHOW], env=desktop.environment) as viewer:
        try:
            assert not live(desktop.wait_until(lambda picture: grass(picture) > 0.2))
            desktop.do("search --name ^POSE$ windowmove 0 0 windowfocus mousemove 100 150")
            for on, off in [("keydown space", "keyup space"), ("key t", "key t")]:
                desktop.do(on), desktop.wait_until(live)
                desktop.do(off), desktop.wait_until(lambda picture: not live(picture))
            desktop.do("key Return t keydown space")
            assert not live(desktop.wait_until(prompt))
        finally:
            viewer.kill()


def test_a_slow_window_shows_the_same_scene_drawn_smaller(desktop):  # noqa: F811
    slow = "import avatar_world.drawing.dynamic_resolution as d; d.BUDGET, d.LOWEST, d._FRAMES = 0, 135, 1\n"
    script = slow + SHOW.replace("time.sleep(0.1)", "print(viewer.scale, flush=True), input()")
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], env=desktop.environment, **options) as viewer:
        try:
            pictures = []
            for _ in range(6):
                scale = float(viewer.stdout.readline())
                pictures.append(desktop.wait_until(lambda picture: grass(picture) > 0.2))
                print(file=viewer.stdin, flush=True)
        finally:
            viewer.kill()
    assert scale == 0.5 and 0.5 < np.abs(pictures[-1] - pictures[0]).mean() < 5


def test_the_resolution_falls_until_frames_fit_stays_there_and_comes_back():
    controller, scale, scales = ResolutionController(), 1.0, []
    for full_frame in [0.05] * 100 + [1.0] * 100 + [0.01] * 100:
        scales.append(scale := controller(full_frame * scale**2, 720))
    assert scales[30:100] == pytest.approx([0.64] * 70) and (scales[199], scales[-1]) == (0.5, 1)


def test_the_resolution_falls_at_once_and_does_not_flicker_where_a_step_costs_much():
    controller, scale, scales = ResolutionController(), 1.0, []
    for _ in range(1000):
        scales.append(scale := controller(0.06 if scale == 1 else 0.03 if scale > 0.6 else 0.01, 720))
    assert scales[10] == pytest.approx(0.64)
    assert sum(each > 0.6 for each in scales[30:]) <= 40


def test_a_voice_on_the_screens_left_is_in_the_left_ear_also_in_a_mirror(tmp_path):
    avatar = load_avatar()
    world = World(avatar.rest, WorldSettings(companion=False))
    with WorldViewer(world, avatar, ViewerSettings(resolution=180), tmp_path / "world.mp4") as viewer:
        viewer.orbit.drag(0.3, 0)
        for viewer.mirrored in (False, True):
            viewer.draw(0)
            rightwards = viewer.orbit.camera((320, 180)).rotation[:2, 0] * (-1 if viewer.mirrored else 1)
            assert (viewer.ears[1] - viewer.ears[0]) @ rightwards == pytest.approx(0.16)


def test_with_no_room_a_typed_line_gets_an_answer_and_quits_nothing(tmp_path):
    avatar = load_avatar()
    world = World(avatar.rest, WorldSettings(companion=False))
    with WorldViewer(world, avatar, ViewerSettings(resolution=180), tmp_path / "world.mp4") as viewer:
        for key in ("enter", TYPED + "\r", "q", TYPED + "q"):
            viewer._press(key)
        assert viewer.draw(0)
        shown = [each.node().get_wtext() for each in viewer._overlay.root.find_all_matches("label")]
    assert "Say: q_" in shown and any("Rooms need ROS" in text for text in shown)


def test_a_label_takes_no_markup():
    label = Label(Overlay())
    label.show("\x01red\x01Ada\x02 \x05picture\x05\n", 0, 0, 10)
    assert label.node.node().get_wordwrapped_wtext().split() == ["red", "Ada", "picture"]


def test_the_commands_show_the_world(shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pose("demo", "--world", "--seconds", 0.1, "--resolution", 180, "-o", "demo.mp4")
    clip = recut(shared / "data/opencap/squat/video.mp4", tmp_path, frames=40)
    told = pose("live", clip, "--world", "--resolution", 180, "-o", "take.csv").stderr
    assert "rooms need ROS" in told
    assert all(grass(read_video(video)[1][-1]) > 0.3 for video in ("demo.mp4", "pose.mp4"))
    assert "none.yaml" in refusal("live", clip, "--world", "--bindings", "none.yaml")
